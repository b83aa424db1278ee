#include "parts.h"
//
#include <mbedtls/hkdf.h>
#include <mbedtls/pkcs5.h>

typedef struct {
  mbedtls_md_context_t hash;
  const mbedtls_md_info_t *digest;
  bytes secret;
  size_t salt_bytes, iterations;
} state;

static void release(void *self) {
  mbedtls_md_free(&((state *)self)->hash);
  free(self);
}

mbedtls_md_type_t digest_type(const char *name) {
  static const struct {
    const char *name;
    mbedtls_md_type_t type;
  } known[] = {
      {"md5", MBEDTLS_MD_MD5},           {"sha-1", MBEDTLS_MD_SHA1},
      {"sha-224", MBEDTLS_MD_SHA224},    {"sha-256", MBEDTLS_MD_SHA256},
      {"sha-384", MBEDTLS_MD_SHA384},    {"sha-512", MBEDTLS_MD_SHA512},
      {"sha3-224", MBEDTLS_MD_SHA3_224}, {"sha3-256", MBEDTLS_MD_SHA3_256},
      {"sha3-384", MBEDTLS_MD_SHA3_384}, {"sha3-512", MBEDTLS_MD_SHA3_512},
  };
  for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
    if (is(name, known[at].name)) return known[at].type;
  }
  return MBEDTLS_MD_NONE;
}

static long hash_once(void *opaque, const message *input, uint8_t *output) {
  mbedtls_md_context_t *hash = &((state *)opaque)->hash;
  int error = mbedtls_md_starts(hash) || mbedtls_md_update(hash, input->data, input->size) ||
              mbedtls_md_finish(hash, output);
  return error ? REFUSED : mbedtls_md_get_size(mbedtls_md_info_from_ctx(hash));
}

static long mac_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = mbedtls_md_hmac_reset(&self->hash) ||
              mbedtls_md_hmac_update(&self->hash, input->data, input->size) ||
              mbedtls_md_hmac_finish(&self->hash, output);
  return error ? REFUSED : mbedtls_md_get_size(self->digest);
}

static long derive_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const uint8_t size_bytes = mbedtls_md_get_size(self->digest);
  int error = mbedtls_pkcs5_pbkdf2_hmac_ext(mbedtls_md_get_type(self->digest), self->secret.data,
                                            self->secret.size, input->nonce, self->salt_bytes,
                                            (unsigned)self->iterations, size_bytes, output);
  return error ? REFUSED : size_bytes;
}

static long hkdf_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const uint8_t size_bytes = mbedtls_md_get_size(self->digest);
  int error = mbedtls_hkdf(self->digest, input->nonce, self->salt_bytes, self->secret.data,
                           self->secret.size, NULL, 0, output, size_bytes);
  return error ? REFUSED : size_bytes;
}

instance setup_hash(const task *job) {
  const mbedtls_md_info_t *digest = mbedtls_md_info_from_type(digest_type(job->digest));
  if (!digest) return unsupported("mbedTLS has no such hash");
  state *self = allocate(sizeof *self);
  *self = (state){.digest = digest,
                  .secret = key_part("secret"),
                  .salt_bytes = job->nonce_bytes,
                  .iterations = job->iterations};
  mbedtls_md_init(&self->hash);
  if (is(job->family, "kdf"))
    return ready(job->iterations ? derive_once : hkdf_once, self, release);
  const bool keyed = is(job->family, "mac");
  int error = mbedtls_md_setup(&self->hash, digest, keyed) ||
              (keyed && mbedtls_md_hmac_starts(&self->hash, self->secret.data, self->secret.size));
  return ready_unless(error, keyed ? mac_once : hash_once, self, release);
}
