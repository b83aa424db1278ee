// HKDF and Argon2id.
#include "parts.h"
//
#include <wolfssl/wolfcrypt/hmac.h>
#ifdef HAVE_ARGON2
#include <wolfssl/wolfcrypt/argon2.h>
#endif

typedef struct {
  task job;
  bytes secret;
} state;

#ifdef HAVE_HKDF
static long hkdf_once(void *opaque, const message *input, uint8_t *output) {
  const state *self = opaque;
  int error =
      wc_HKDF(WC_SHA256, self->secret.data, (word32)self->secret.size, input->nonce,
              (word32)self->job.nonce_bytes, NULL, 0, output, (word32)self->job.secret_bytes);
  return error ? REFUSED : (long)self->job.secret_bytes;
}
#endif

#ifdef HAVE_ARGON2
static long argon2_once(void *opaque, const message *input, uint8_t *output) {
  const state *self = opaque;
  const task *job = &self->job;
  int error = wc_Argon2(WC_ARGON2_ID, output, (word32)job->secret_bytes, self->secret.data,
                        (word32)self->secret.size, input->nonce, (word32)job->nonce_bytes,
                        (word32)job->lanes, (word32)job->memory_kib, (word32)job->passes);
  return error ? REFUSED : (long)job->secret_bytes;
}
#endif

instance setup_kdf(const task *job) {
  once_function once = NULL;
#ifdef HAVE_HKDF
  if (is(job->algorithm, "hkdf-sha256")) once = hkdf_once;
#endif
#ifdef HAVE_ARGON2
  if (is(job->primitive, "argon2id")) once = argon2_once;
#endif
  if (!once) return not_built();
  state *self = allocate(sizeof *self);
  *self = (state){*job, key_part("secret")};
  return ready(once, self, free);
}
