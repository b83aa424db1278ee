// X25519 and Ed25519.
#include "parts.h"

#if defined(HAVE_CURVE25519) && defined(HAVE_ED25519)
#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/ed25519.h>

enum { PART_BYTES = 32 };

typedef struct {
  curve25519_key own, peer;
  ed25519_key signer;
} state;

static void release(void *opaque) {
  state *self = opaque;
  wc_curve25519_free(&self->own);
  wc_curve25519_free(&self->peer);
  wc_ed25519_free(&self->signer);
  free(self);
}

static long agree_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  word32 written = PART_BYTES;
  int error = wc_curve25519_import_public_ex(input->data, (word32)input->size, &self->peer,
                                             EC25519_LITTLE_ENDIAN) ||
              wc_curve25519_shared_secret_ex(&self->own, &self->peer, output, &written,
                                             EC25519_LITTLE_ENDIAN);
  return error ? REFUSED : (long)written;
}

static long sign_once(void *self, const message *input, uint8_t *output) {
  word32 written = ED25519_SIG_SIZE;
  int error = wc_ed25519_sign_msg(input->data, (word32)input->size, output, &written,
                                  &((state *)self)->signer);
  return error ? REFUSED : (long)written;
}

static long verify_once(void *self, const message *input, uint8_t *output) {
  (void)output;
  const signed_message in = split_signed(input);
  int valid = 0;
  int error = wc_ed25519_verify_msg(in.signature.data, (word32)in.signature.size, in.text.data,
                                    (word32)in.text.size, &valid, &((state *)self)->signer);
  return error || !valid ? REFUSED : 0;
}

static long generate_x_once(void *self, const message *input, uint8_t *output) {
  (void)input, (void)output;
  return wc_curve25519_make_key(&generator, PART_BYTES, &((state *)self)->own) ? REFUSED : 0;
}

static long generate_ed_once(void *self, const message *input, uint8_t *output) {
  (void)input, (void)output;
  return wc_ed25519_make_key(&generator, PART_BYTES, &((state *)self)->signer) ? REFUSED : 0;
}

static bool share_pair(void *opaque) {
  state *self = opaque;
  byte seed[PART_BYTES], point[PART_BYTES];
  word32 seed_bytes = sizeof seed, point_bytes = sizeof point;
  int error = self->signer.pubKeySet
                  ? wc_ed25519_export_private_only(&self->signer, seed, &seed_bytes) ||
                        wc_ed25519_export_public(&self->signer, point, &point_bytes)
                  : wc_curve25519_export_key_raw_ex(&self->own, seed, &seed_bytes, point,
                                                    &point_bytes, EC25519_LITTLE_ENDIAN);
  if (error) return false;
  set_key_part("seed", seed, seed_bytes);
  set_key_part("point", point, point_bytes);
  return true;
}

instance setup_25519(const task *job) {
  const bool agrees = is(job->family, "agreement");
  state *self = allocate(sizeof *self);
  int error = wc_curve25519_init(&self->own) || wc_curve25519_init(&self->peer) ||
              wc_ed25519_init(&self->signer);
#ifdef WOLFSSL_CURVE25519_BLINDING
  error = error || wc_curve25519_set_rng(&self->own, &generator);
#endif
  if (is(job->operation, "keygen")) {
    return with_sharing(
        ready_unless(error, agrees ? generate_x_once : generate_ed_once, self, release),
        share_pair);
  }
  const bytes seed = key_part("seed"), point = key_part("point");
  if (agrees) {
    error = error || wc_curve25519_import_private_ex(seed.data, (word32)seed.size, &self->own,
                                                     EC25519_LITTLE_ENDIAN);
    return ready_unless(error, agree_once, self, release);
  }
  if (is(job->operation, "verify")) {
    error = error || wc_ed25519_import_public(point.data, (word32)point.size, &self->signer);
    return ready_unless(error, verify_once, self, release);
  }
  error = error || wc_ed25519_import_private_key(seed.data, (word32)seed.size, point.data,
                                                 (word32)point.size, &self->signer);
  return ready_unless(error, sign_once, self, release);
}
#else
instance setup_25519(const task *job) { return (void)job, not_built(); }
#endif
