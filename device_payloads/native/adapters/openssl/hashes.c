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
