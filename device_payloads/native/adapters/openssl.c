// OpenSSL, through EVP with algorithms fetched once.
#include <openssl/core_names.h>
#include <openssl/dh.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter.h"

typedef struct {
  EVP_CIPHER_CTX *cipher;
  EVP_MD_CTX *hash;
  EVP_PKEY_CTX *pair;
  EVP_PKEY *peer;
  size_t tag_bytes, result_bytes;
} state;

static void release(void *opaque) {
  state *self = opaque;
  EVP_CIPHER_CTX_free(self->cipher);
  EVP_MD_CTX_free(self->hash);
  EVP_PKEY_CTX_free(self->pair);
  EVP_PKEY_free(self->peer);
  free(self);
}

static instance ready_if(bool ok, once_function once, state *self) {
  if (ok) return ready(once, self, release);
  release(self);
  return setup_failed("OpenSSL refused the key or its parameters");
}

static long run_cipher(state *self, const message *input, size_t size_bytes, uint8_t *output,
                       const OSSL_PARAM *parameters) {
  int body_bytes, tail_bytes;
  bool ok =
      EVP_CipherInit_ex2(self->cipher, NULL, NULL, input->nonce, -1, parameters) == 1 &&
      EVP_CipherUpdate(self->cipher, output, &body_bytes, input->data, (int)size_bytes) == 1 &&
      EVP_CipherFinal_ex(self->cipher, output + body_bytes, &tail_bytes) == 1;
  return ok ? body_bytes + tail_bytes : REFUSED;
}

static long crypt_once(void *self, const message *input, uint8_t *output) {
  return run_cipher(self, input, input->size, output, NULL);
}

static long seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  long written = run_cipher(self, input, input->size, output, NULL);
  if (written == REFUSED) return REFUSED;
  OSSL_PARAM tag[] = {
      OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, output + written, self->tag_bytes),
      OSSL_PARAM_END};
  return EVP_CIPHER_CTX_get_params(self->cipher, tag) == 1 ? written + (long)self->tag_bytes
                                                           : REFUSED;
}

static long open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t size_bytes = input->size - self->tag_bytes;
  OSSL_PARAM tag[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, input->data + size_bytes,
                                              self->tag_bytes),
                      OSSL_PARAM_END};
  return run_cipher(self, input, size_bytes, output, tag);
}

static instance setup_cipher(const task *job) {
  char name[64];
  snprintf(name, sizeof name, "%s-%zu-%s", job->primitive, job->key_bits, job->mode);
  EVP_CIPHER *cipher =
      EVP_CIPHER_fetch(NULL, is(job->primitive, "aes") ? name : job->algorithm, NULL);
  if (!cipher) return unsupported("OpenSSL has no such cipher");
  bool encrypt = is(job->operation, "encrypt");
  state *self = allocate(sizeof *self);
  *self = (state){.cipher = EVP_CIPHER_CTX_new(), .tag_bytes = job->tag_bytes};
  bool ok =
      EVP_CipherInit_ex2(self->cipher, cipher, key_part("secret").data, NULL, encrypt, NULL) == 1;
  // Only where it means something: the setting is applied again, at a cost, to every message.
  if (ok && EVP_CIPHER_get_block_size(cipher) > 1 && is(job->padding, "none")) {
    ok = EVP_CIPHER_CTX_set_padding(self->cipher, 0) == 1;
  }
  EVP_CIPHER_free(cipher);
  return ready_if(ok, !job->tag_bytes ? crypt_once : encrypt ? seal_once : open_once, self);
}

static long hash_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  unsigned written;
  bool ok = EVP_DigestInit_ex2(self->hash, NULL, NULL) == 1 &&
            EVP_DigestUpdate(self->hash, input->data, input->size) == 1 &&
            EVP_DigestFinal_ex(self->hash, output, &written) == 1;
  return ok ? (long)written : REFUSED;
}

static instance setup_hash(const task *job) {
  EVP_MD *digest = EVP_MD_fetch(NULL, job->digest, NULL);
  if (!digest) return unsupported("OpenSSL has no such hash");
  state *self = allocate(sizeof *self);
  self->hash = EVP_MD_CTX_new();
  bool ok = EVP_DigestInit_ex2(self->hash, digest, NULL) == 1;
  EVP_MD_free(digest);
  return ready_if(ok, hash_once, self);
}

static EVP_PKEY *private_key(void) {
  bytes der = key_part("private");
  const uint8_t *cursor = der.data;
  return d2i_AutoPrivateKey(NULL, &cursor, (long)der.size);
}

// Takes over the key.
static state *state_for_pair(EVP_PKEY *key) {
  state *self = allocate(sizeof *self);
  self->pair = key ? EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL) : NULL;
  self->result_bytes = (size_t)EVP_PKEY_get_size(key);
  EVP_PKEY_free(key);
  return self;
}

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

static instance setup_rsa(const task *job) {
  if (!is(job->padding, "oaep")) return unsupported("the adapter has no such RSA padding");
  bool encrypt = is(job->operation, "encrypt");
  state *self = state_for_pair(private_key());
  bool ok = (encrypt ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(self->pair) == 1 &&
            EVP_PKEY_CTX_set_rsa_padding(self->pair, RSA_PKCS1_OAEP_PADDING) == 1 &&
            EVP_PKEY_CTX_set_rsa_oaep_md_name(self->pair, job->digest, NULL) == 1;
  return ready_if(ok, encrypt ? rsa_encrypt_once : rsa_decrypt_once, self);
}

// Decoding checks the peer's range or curve. The subgroup test is left out, as in the other
// libraries.
static long agree_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written = self->result_bytes;
  bool ok = EVP_PKEY_set1_encoded_public_key(self->peer, input->data, input->size) == 1 &&
            EVP_PKEY_derive_set_peer_ex(self->pair, self->peer, 0) == 1 &&
            EVP_PKEY_derive(self->pair, output, &written) == 1;
  return ok ? (long)written : REFUSED;
}

static instance setup_agreement(const task *job) {
  EVP_PKEY *own = private_key(), *peer = EVP_PKEY_new();
  bool ok = own && EVP_PKEY_copy_parameters(peer, own) == 1;
  state *self = state_for_pair(own);
  self->peer = peer;
  ok = ok && EVP_PKEY_derive_init(self->pair) == 1;
  if (ok && is(job->primitive, "dh")) ok = EVP_PKEY_CTX_set_dh_pad(self->pair, 1) == 1;
  return ready_if(ok, agree_once, self);
}

const char *adapter_version(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

instance adapter_setup(const task *job) {
  if (is(job->family, "cipher") || is(job->family, "aead")) return setup_cipher(job);
  if (is(job->family, "hash")) return setup_hash(job);
  if (is(job->family, "public-encryption") && is(job->primitive, "rsa")) return setup_rsa(job);
  if (is(job->family, "agreement")) return setup_agreement(job);
  return unsupported("the adapter has no such algorithm");
}
