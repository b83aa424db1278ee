#include "parts.h"

static long hash_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  unsigned written;
  bool ok = EVP_DigestInit_ex2(self->hash, NULL, NULL) == 1 &&
            EVP_DigestUpdate(self->hash, input->data, input->size) == 1 &&
            EVP_DigestFinal_ex(self->hash, output, &written) == 1;
  return ok ? (long)written : REFUSED;
}

static long mac_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  bool ok = EVP_MAC_init(self->mac, NULL, 0, NULL) == 1 &&
            EVP_MAC_update(self->mac, input->data, input->size) == 1 &&
            EVP_MAC_final(self->mac, output, &written, EVP_MAX_MD_SIZE) == 1;
  return ok ? (long)written : REFUSED;
}

static long derive_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const int size_bytes = EVP_MD_get_size(self->digest);
  int ok = PKCS5_PBKDF2_HMAC((char *)self->secret.data, (int)self->secret.size, input->nonce,
                             (int)self->nonce_bytes, (int)self->iterations, self->digest,
                             size_bytes, output);
  return ok == 1 ? size_bytes : REFUSED;
}

instance setup_hash(const task *job) {
  state *self = new_state(job);
  self->digest = EVP_MD_fetch(NULL, job->digest, NULL);
  if (!self->digest) return lacking("OpenSSL has no such hash", self);
  if (is(job->family, "hash")) {
    self->hash = EVP_MD_CTX_new();
    return ready_if(EVP_DigestInit_ex2(self->hash, self->digest, NULL) == 1, hash_once, self);
  }
  self->secret = key_part("secret");
  if (is(job->family, "kdf")) return ready_if(true, derive_once, self);
  EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
  self->mac = hmac ? EVP_MAC_CTX_new(hmac) : NULL;
  EVP_MAC_free(hmac);
  OSSL_PARAM digest[] = {
      OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)job->digest, strlen(job->digest)),
      OSSL_PARAM_END};
  bool ok = self->mac && EVP_MAC_init(self->mac, self->secret.data, self->secret.size, digest) == 1;
  return ready_if(ok, mac_once, self);
}

static long kdf_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const OSSL_PARAM salt[] = {
      OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, input->nonce, self->nonce_bytes),
      OSSL_PARAM_END};
  int ok = EVP_KDF_derive(self->kdf, output, self->secret_bytes, salt);
  return ok == 1 ? (long)self->secret_bytes : REFUSED;
}

instance setup_kdf(const task *job) {
  state *self = new_state(job);
  EVP_KDF *kdf = EVP_KDF_fetch(NULL, job->primitive, NULL);
  if (!kdf) return lacking("OpenSSL has no such algorithm", self);
  self->kdf = EVP_KDF_CTX_new(kdf);
  EVP_KDF_free(kdf);
  const bytes secret = key_part("secret");
  uint32_t passes = (uint32_t)job->passes, memory_kib = (uint32_t)job->memory_kib;
  uint32_t lanes = (uint32_t)job->lanes;
  const OSSL_PARAM hkdf[] = {
      OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)job->digest, strlen(job->digest)),
      OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, secret.data, secret.size), OSSL_PARAM_END};
  // Versions before 3.2 have no names for the memory and the lanes.
  const OSSL_PARAM argon2[] = {
      OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, secret.data, secret.size),
      OSSL_PARAM_uint32(OSSL_KDF_PARAM_ITER, &passes), OSSL_PARAM_uint32("memcost", &memory_kib),
      OSSL_PARAM_uint32("lanes", &lanes), OSSL_PARAM_END};
  return ready_if(EVP_KDF_CTX_set_params(self->kdf, passes ? argon2 : hkdf) == 1, kdf_once, self);
}
