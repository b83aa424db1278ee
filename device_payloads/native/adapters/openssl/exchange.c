// RSA encryption, key agreement and key encapsulation.
#include <openssl/dh.h>
#include <openssl/rsa.h>

#include "parts.h"

static long rsa_encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written = self->result_bytes;
  return EVP_PKEY_encrypt(self->pair, output, &written, input->data, input->size) == 1
             ? (long)written
             : REFUSED;
}

static long rsa_decrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written = self->result_bytes;
  return EVP_PKEY_decrypt(self->pair, output, &written, input->data, input->size) == 1
             ? (long)written
             : REFUSED;
}

static long rsa_raw_once(void *self, const message *input, uint8_t *output) {
  const size_t size_bytes = ((state *)self)->result_bytes;
  uint8_t block[MAX_MODULUS_BYTES];
  return rsa_encrypt_once(self, &(message){NULL, as_block(input, block, size_bytes), size_bytes},
                          output);
}

instance setup_rsa(const task *job) {
  const bool encrypt = is(job->operation, "encrypt"), raw = is(job->padding, "none");
  const bool oaep = is(job->padding, "oaep");
  const int padding = raw ? RSA_NO_PADDING : oaep ? RSA_PKCS1_OAEP_PADDING : RSA_PKCS1_PADDING;
  state *self = state_for_pair(job, !encrypt);
  bool ok = (encrypt ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(self->pair) == 1 &&
            EVP_PKEY_CTX_set_rsa_padding(self->pair, padding) == 1;
  if (ok && oaep) {
    ok = EVP_PKEY_CTX_set_rsa_oaep_md_name(self->pair, job->digest, NULL) == 1 &&
         EVP_PKEY_CTX_set_rsa_mgf1_md_name(self->pair, job->mask_digest, NULL) == 1;
  }
  return ready_if(ok, !encrypt ? rsa_decrypt_once : raw ? rsa_raw_once : rsa_encrypt_once, self);
}

// Decoding checks the peer's range or curve. The subgroup test is left out, as in the other
// libraries.
static long agree_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written = self->result_bytes;
  bool ok = EVP_PKEY_set1_encoded_public_key(self->key, input->data, input->size) == 1 &&
            EVP_PKEY_derive_set_peer_ex(self->pair, self->key, 0) == 1 &&
            EVP_PKEY_derive(self->pair, output, &written) == 1;
  return ok ? (long)written : REFUSED;
}

instance setup_agreement(const task *job) {
  state *self = state_for_pair(job, true);
  // The context keeps one's own key, which makes room here for the peer's.
  EVP_PKEY *own = self->key;
  self->key = EVP_PKEY_new();
  bool ok =
      own && EVP_PKEY_copy_parameters(self->key, own) == 1 && EVP_PKEY_derive_init(self->pair) == 1;
  EVP_PKEY_free(own);
  if (ok && is(job->primitive, "dh")) ok = EVP_PKEY_CTX_set_dh_pad(self->pair, 1) == 1;
  return ready_if(ok, agree_once, self);
}

// A KEM's key cannot be changed, so each peer needs a key and a context of its own, as in TLS.
static long encapsulate_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  OSSL_PARAM sent[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, input->data, input->size),
                       OSSL_PARAM_END};
  EVP_PKEY *peer = NULL;
  if (EVP_PKEY_fromdata(self->pair, &peer, EVP_PKEY_PUBLIC_KEY, sent) != 1) return REFUSED;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, peer, NULL);
  size_t capsule_bytes = (size_t)EVP_PKEY_get_size(peer), secret_bytes = self->secret_bytes;
  bool ok = context && EVP_PKEY_encapsulate_init(context, NULL) == 1 &&
            EVP_PKEY_encapsulate(context, output, &capsule_bytes, output + capsule_bytes,
                                 &secret_bytes) == 1;
  EVP_PKEY_CTX_free(context);
  EVP_PKEY_free(peer);
  return ok ? (long)(capsule_bytes + secret_bytes) : REFUSED;
}

static long decapsulate_once(void *opaque, const message *input, uint8_t *output) {
  size_t written = ((state *)opaque)->secret_bytes;
  int ok =
      EVP_PKEY_decapsulate(((state *)opaque)->pair, output, &written, input->data, input->size);
  return ok == 1 ? (long)written : REFUSED;
}

instance setup_kem(const task *job) {
  if (is(job->operation, "decapsulate")) {
    state *self = state_for_pair(job, true);
    return ready_if(EVP_PKEY_decapsulate_init(self->pair, NULL) == 1, decapsulate_once, self);
  }
  state *self = new_state(job);
  self->pair = EVP_PKEY_CTX_new_from_name(NULL, key_type(job), NULL);
  return ready_if(self->pair && EVP_PKEY_fromdata_init(self->pair) == 1, encapsulate_once, self);
}
