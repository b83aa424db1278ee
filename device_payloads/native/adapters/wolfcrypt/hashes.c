#include "parts.h"
//
#include <wolfssl/wolfcrypt/hmac.h>
#include <wolfssl/wolfcrypt/pwdbased.h>

typedef struct {
  union {
    wc_HashAlg hash;
    Hmac hmac;
  };
  enum wc_HashType type;
  bytes secret;
  int salt_bytes, iterations;
} state;

enum wc_HashType digest_type(const char *name) {
  static const struct {
    const char *name;
    enum wc_HashType type;
  } known[] = {
      {"md5", WC_HASH_TYPE_MD5},           {"sha-1", WC_HASH_TYPE_SHA},
      {"sha-224", WC_HASH_TYPE_SHA224},    {"sha-256", WC_HASH_TYPE_SHA256},
      {"sha-384", WC_HASH_TYPE_SHA384},    {"sha-512", WC_HASH_TYPE_SHA512},
      {"sha3-224", WC_HASH_TYPE_SHA3_224}, {"sha3-256", WC_HASH_TYPE_SHA3_256},
      {"sha3-384", WC_HASH_TYPE_SHA3_384}, {"sha3-512", WC_HASH_TYPE_SHA3_512},
  };
  for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
    if (is(name, known[at].name) && wc_HashGetDigestSize(known[at].type) > 0) return known[at].type;
  }
  return WC_HASH_TYPE_NONE;
}

int digest_into(enum wc_HashType type, bytes *text, uint8_t *room) {
  if (type == WC_HASH_TYPE_NONE) return 0;
  int error = wc_Hash(type, text->data, (word32)text->size, room, WC_MAX_DIGEST_SIZE);
  *text = (bytes){room, (size_t)wc_HashGetDigestSize(type)};
  return error;
}

// Finishing a hash or a MAC also starts the next one.
static long hash_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = wc_HashUpdate(&self->hash, self->type, input->data, (word32)input->size) ||
              wc_HashFinal(&self->hash, self->type, output);
  return error ? REFUSED : wc_HashGetDigestSize(self->type);
}

static void release_hash(void *opaque) {
  state *self = opaque;
  wc_HashFree(&self->hash, self->type);
  free(self);
}

static long mac_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = wc_HmacUpdate(&self->hmac, input->data, (word32)input->size) ||
              wc_HmacFinal(&self->hmac, output);
  return error ? REFUSED : wc_HashGetDigestSize(self->type);
}

static void release_mac(void *self) {
  wc_HmacFree(&((state *)self)->hmac);
  free(self);
}

#ifndef NO_PWDBASED
static long derive_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const int size_bytes = wc_HashGetDigestSize(self->type);
  int error = wc_PBKDF2(output, self->secret.data, (int)self->secret.size, input->nonce,
                        self->salt_bytes, self->iterations, size_bytes, (int)self->type);
  return error ? REFUSED : size_bytes;
}
#endif

instance setup_hash(const task *job) {
  state *self = allocate(sizeof *self);
  self->type = digest_type(job->digest);
  if (is(job->family, "hash")) {
    return ready_unless(wc_HashInit(&self->hash, self->type), hash_once, self, release_hash);
  }
  self->secret = key_part("secret");
  if (is(job->family, "mac")) {
    int error =
        wc_HmacInit(&self->hmac, NULL, INVALID_DEVID) ||
        wc_HmacSetKey(&self->hmac, (int)self->type, self->secret.data, (word32)self->secret.size);
    return ready_unless(error, mac_once, self, release_mac);
  }
#ifndef NO_PWDBASED
  self->salt_bytes = (int)job->nonce_bytes;
  self->iterations = (int)job->iterations;
  return ready(derive_once, self, free);
#else
  free(self);
  return not_built();
#endif
}
