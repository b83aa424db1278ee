// mbedTLS, through its generic cipher and digest layers.
// A Diffie-Hellman context has no call that sets its private key.
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include <ctype.h>
#include <mbedtls/cipher.h>
#include <mbedtls/ctr_drbg.h>
#include <mbedtls/dhm.h>
#include <mbedtls/ecdh.h>
#include <mbedtls/md.h>
#include <mbedtls/pk.h>
#include <mbedtls/version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

typedef struct {
  mbedtls_cipher_context_t cipher;
  mbedtls_md_context_t hash;
  mbedtls_pk_context pair;
  mbedtls_dhm_context dh;
  mbedtls_ecdh_context ecdh;
  mbedtls_ctr_drbg_context random;
  size_t nonce_bytes, tag_bytes;
} state;

static int entropy(void *unused, uint8_t *output, size_t size_bytes) {
  (void)unused;
  return system_random(output, size_bytes) ? 0 : -1;
}

static state *new_state(const task *job) {
  state *self = allocate(sizeof *self);
  mbedtls_cipher_init(&self->cipher);
  mbedtls_md_init(&self->hash);
  mbedtls_pk_init(&self->pair);
  mbedtls_dhm_init(&self->dh);
  mbedtls_ecdh_init(&self->ecdh);
  mbedtls_ctr_drbg_init(&self->random);
  self->nonce_bytes = job->nonce_bytes;
  self->tag_bytes = job->tag_bytes;
  return self;
}

static void release(void *opaque) {
  state *self = opaque;
  mbedtls_cipher_free(&self->cipher);
  mbedtls_md_free(&self->hash);
  mbedtls_pk_free(&self->pair);
  mbedtls_dhm_free(&self->dh);
  mbedtls_ecdh_free(&self->ecdh);
  mbedtls_ctr_drbg_free(&self->random);
  free(self);
}

static instance ready_unless(int error, once_function once, state *self) {
  if (!error) return ready(once, self, release);
  release(self);
  return setup_failed("mbedTLS refused the key or its parameters");
}

static long crypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_cipher_crypt(&self->cipher, input->nonce, self->nonce_bytes, input->data,
                                   input->size, output, &written);
  return error ? REFUSED : (long)written;
}

static long seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_cipher_auth_encrypt_ext(
      &self->cipher, input->nonce, self->nonce_bytes, NULL, 0, input->data, input->size, output,
      input->size + self->tag_bytes, &written, self->tag_bytes);
  return error ? REFUSED : (long)written;
}

static long open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_cipher_auth_decrypt_ext(&self->cipher, input->nonce, self->nonce_bytes, NULL,
                                              0, input->data, input->size, output, input->size,
                                              &written, self->tag_bytes);
  return error ? REFUSED : (long)written;
}

static instance setup_cipher(const task *job) {
  char name[64];
  snprintf(name, sizeof name, "%s-%zu-%s", job->primitive, job->key_bits, job->mode);
  if (!is(job->primitive, "aes")) snprintf(name, sizeof name, "%s", job->algorithm);
  for (char *letter = name; *letter; letter++) *letter = (char)toupper(*letter);
  const mbedtls_cipher_info_t *cipher = mbedtls_cipher_info_from_string(name);
  if (!cipher) return unsupported("mbedTLS has no such cipher");
  bool encrypt = is(job->operation, "encrypt");
  state *self = new_state(job);
  int error = mbedtls_cipher_setup(&self->cipher, cipher) ||
              mbedtls_cipher_setkey(&self->cipher, key_part("secret").data, (int)job->key_bits,
                                    encrypt ? MBEDTLS_ENCRYPT : MBEDTLS_DECRYPT);
  if (!error && is(job->mode, "cbc")) {
    error = mbedtls_cipher_set_padding_mode(
        &self->cipher, is(job->padding, "none") ? MBEDTLS_PADDING_NONE : MBEDTLS_PADDING_PKCS7);
  }
  return ready_unless(error, !job->tag_bytes ? crypt_once : encrypt ? seal_once : open_once, self);
}

static mbedtls_md_type_t digest_type(const task *job) {
  if (is(job->digest, "md5")) return MBEDTLS_MD_MD5;
  if (is(job->digest, "sha-1")) return MBEDTLS_MD_SHA1;
  if (is(job->digest, "sha-256")) return MBEDTLS_MD_SHA256;
  return MBEDTLS_MD_NONE;
}

static long hash_once(void *opaque, const message *input, uint8_t *output) {
  mbedtls_md_context_t *hash = &((state *)opaque)->hash;
  int error = mbedtls_md_starts(hash) || mbedtls_md_update(hash, input->data, input->size) ||
              mbedtls_md_finish(hash, output);
  return error ? REFUSED : mbedtls_md_get_size(mbedtls_md_info_from_ctx(hash));
}

static instance setup_hash(const task *job) {
  const mbedtls_md_info_t *digest = mbedtls_md_info_from_type(digest_type(job));
  if (!digest) return unsupported("mbedTLS has no such hash");
  state *self = new_state(job);
  return ready_unless(mbedtls_md_setup(&self->hash, digest, 0), hash_once, self);
}

static int seed(state *self) {
  return mbedtls_ctr_drbg_seed(&self->random, entropy, NULL, NULL, 0);
}

static int load_private_key(state *self) {
  bytes der = key_part("private");
  return seed(self) || mbedtls_pk_parse_key(&self->pair, der.data, der.size, NULL, 0,
                                            mbedtls_ctr_drbg_random, &self->random);
}

static long rsa_encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_pk_encrypt(&self->pair, input->data, input->size, output, &written,
                                 OUTPUT_SLACK_BYTES, mbedtls_ctr_drbg_random, &self->random);
  return error ? REFUSED : (long)written;
}

static long rsa_decrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_pk_decrypt(&self->pair, input->data, input->size, output, &written,
                                 OUTPUT_SLACK_BYTES, mbedtls_ctr_drbg_random, &self->random);
  return error ? REFUSED : (long)written;
}

static instance setup_rsa(const task *job) {
  if (!is(job->padding, "oaep")) return unsupported("the adapter has no such RSA padding");
  state *self = new_state(job);
  int error =
      load_private_key(self) ||
      mbedtls_rsa_set_padding(mbedtls_pk_rsa(self->pair), MBEDTLS_RSA_PKCS_V21, digest_type(job));
  return ready_unless(error, is(job->operation, "encrypt") ? rsa_encrypt_once : rsa_decrypt_once,
                      self);
}

static long dh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_dhm_read_public(&self->dh, input->data, input->size) ||
              mbedtls_dhm_calc_secret(&self->dh, output, input->size, &written,
                                      mbedtls_ctr_drbg_random, &self->random);
  return error ? REFUSED : pad_left(output, written, input->size);
}

static int read_number(mbedtls_mpi *number, const char *part) {
  bytes value = key_part(part);
  return mbedtls_mpi_read_binary(number, value.data, value.size);
}

static instance setup_dh(const task *job) {
  state *self = new_state(job);
  int error = seed(self) || read_number(&self->dh.P, "p") || read_number(&self->dh.G, "g") ||
              read_number(&self->dh.X, "x");
  return ready_unless(error, dh_once, self);
}

static long ecdh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  // mbedTLS reads a point as TLS sends it, after its length.
  uint8_t point[1 + UINT8_MAX] = {(uint8_t)input->size};
  memcpy(point + 1, input->data, point[0]);
  size_t written;
  int error = mbedtls_ecdh_read_public(&self->ecdh, point, 1 + input->size) ||
              mbedtls_ecdh_calc_secret(&self->ecdh, &written, output, OUTPUT_SLACK_BYTES,
                                       mbedtls_ctr_drbg_random, &self->random);
  return error ? REFUSED : (long)written;
}

static instance setup_ecdh(const task *job) {
  state *self = new_state(job);
  int error = load_private_key(self) ||
              mbedtls_ecdh_get_params(&self->ecdh, mbedtls_pk_ec(self->pair), MBEDTLS_ECDH_OURS);
  return ready_unless(error, ecdh_once, self);
}

const char *adapter_version(void) { return MBEDTLS_VERSION_STRING; }

instance adapter_setup(const task *job) {
  if (is(job->family, "cipher") || is(job->family, "aead")) return setup_cipher(job);
  if (is(job->family, "hash")) return setup_hash(job);
  if (is(job->family, "public-encryption") && is(job->primitive, "rsa")) return setup_rsa(job);
  if (is(job->family, "agreement") && is(job->primitive, "dh")) return setup_dh(job);
  if (is(job->family, "agreement") && is(job->primitive, "ec")) return setup_ecdh(job);
  return unsupported("the adapter has no such algorithm");
}
