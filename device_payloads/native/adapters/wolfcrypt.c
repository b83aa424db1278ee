// wolfCrypt, through its own wc_ calls.
#include <stdlib.h>
#include <string.h>

// The settings come before every other header of the library.
#define WOLFSSL_USER_SETTINGS
#include <wolfssl/wolfcrypt/settings.h>
//
#include <wolfssl/version.h>
#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/asn_public.h>
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>
#include <wolfssl/wolfcrypt/dh.h>
#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/hash.h>
#include <wolfssl/wolfcrypt/rsa.h>

#include "adapter.h"

typedef int (*aes_function)(Aes *, byte *, const byte *, word32);

typedef struct {
  Aes aes;
  aes_function aes_mode;
  ChaCha chacha;
  Poly1305 poly1305;
  wc_HashAlg hash;
  enum wc_HashType hash_type;
  RsaKey rsa;
  DhKey dh;
  byte dh_private[64];
  word32 dh_private_bytes;
  ecc_key own, peer;
  WC_RNG random;
  word32 nonce_bytes, tag_bytes;
} state;

// Freeing a part that is still all zeros does nothing.
static void release(void *opaque) {
  state *self = opaque;
  wc_AesFree(&self->aes);
  wc_HashFree(&self->hash, self->hash_type);
  wc_FreeRsaKey(&self->rsa);
  wc_FreeDhKey(&self->dh);
  wc_ecc_free(&self->own);
  wc_ecc_free(&self->peer);
  wc_FreeRng(&self->random);
  free(self);
}

static state *new_state(const task *job) {
  state *self = allocate(sizeof *self);
  self->nonce_bytes = (word32)job->nonce_bytes;
  self->tag_bytes = (word32)job->tag_bytes;
  return self;
}

static instance ready_unless(int error, once_function once, state *self) {
  if (!error) return ready(once, self, release);
  release(self);
  return setup_failed("wolfCrypt refused the key or its parameters");
}

static long aes_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = wc_AesSetIV(&self->aes, input->nonce) ||
              self->aes_mode(&self->aes, output, input->data, (word32)input->size);
  return error ? REFUSED : (long)input->size;
}

// wolfCrypt's block modes leave padding to the caller.
static long aes_pad_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const size_t tail_bytes = input->size % WC_AES_BLOCK_SIZE, body_bytes = input->size - tail_bytes;
  byte last[WC_AES_BLOCK_SIZE];
  memset(last, (int)(sizeof last - tail_bytes), sizeof last);
  memcpy(last, input->data + body_bytes, tail_bytes);
  int error =
      aes_once(self, &(message){input->nonce, input->data, body_bytes}, output) == REFUSED ||
      self->aes_mode(&self->aes, output + body_bytes, last, sizeof last);
  return error ? REFUSED : (long)(body_bytes + sizeof last);
}

static long aes_unpad_once(void *self, const message *input, uint8_t *output) {
  long written = aes_once(self, input, output);
  if (written < WC_AES_BLOCK_SIZE) return REFUSED;
  const byte padding_bytes = output[written - 1];
  if (padding_bytes < 1 || padding_bytes > WC_AES_BLOCK_SIZE) return REFUSED;
  byte wrong = 0;
  for (long at = written - padding_bytes; at < written; at++) wrong |= output[at] ^ padding_bytes;
  return wrong ? REFUSED : written - padding_bytes;
}

static instance setup_aes(const task *job) {
  const bool encrypt = is(job->operation, "encrypt"), cbc = is(job->mode, "cbc");
  aes_function mode = NULL;
  if (cbc) mode = encrypt ? wc_AesCbcEncrypt : wc_AesCbcDecrypt;
  if (is(job->mode, "ctr")) mode = wc_AesCtrEncrypt;
  if (is(job->mode, "ofb")) mode = encrypt ? wc_AesOfbEncrypt : wc_AesOfbDecrypt;
  if (!mode) return unsupported("the adapter has no such AES mode");
  state *self = new_state(job);
  self->aes_mode = mode;
  bytes key = key_part("secret");
  int error = wc_AesInit(&self->aes, NULL, INVALID_DEVID) ||
              wc_AesSetKey(&self->aes, key.data, (word32)key.size, NULL,
                           cbc && !encrypt ? AES_DECRYPTION : AES_ENCRYPTION);
  return ready_unless(error,
                      is(job->padding, "none") ? aes_once
                      : encrypt                ? aes_pad_once
                                               : aes_unpad_once,
                      self);
}

static long gcm_seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size;
  int error = wc_AesGcmEncrypt(&self->aes, output, input->data, size_bytes, input->nonce,
                               self->nonce_bytes, output + size_bytes, self->tag_bytes, NULL, 0);
  return error ? REFUSED : (long)(size_bytes + self->tag_bytes);
}

static long gcm_open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size - self->tag_bytes;
  int error =
      wc_AesGcmDecrypt(&self->aes, output, input->data, size_bytes, input->nonce, self->nonce_bytes,
                       input->data + size_bytes, self->tag_bytes, NULL, 0);
  return error ? REFUSED : (long)size_bytes;
}

static instance setup_gcm(const task *job) {
  state *self = new_state(job);
  bytes key = key_part("secret");
  int error = wc_AesInit(&self->aes, NULL, INVALID_DEVID) ||
              wc_AesGcmSetKey(&self->aes, key.data, (word32)key.size);
  return ready_unless(error, is(job->operation, "encrypt") ? gcm_seal_once : gcm_open_once, self);
}

static long chacha_seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size;
  int error =
      wc_ChaCha20Poly1305_Encrypt_ex(&self->chacha, &self->poly1305, output, input->data,
                                     size_bytes, input->nonce, output + size_bytes, NULL, 0);
  return error ? REFUSED : (long)(size_bytes + self->tag_bytes);
}

static long chacha_open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size - self->tag_bytes;
  int error =
      wc_ChaCha20Poly1305_Decrypt_ex(&self->chacha, &self->poly1305, output, input->data,
                                     size_bytes, input->nonce, input->data + size_bytes, NULL, 0);
  return error ? REFUSED : (long)size_bytes;
}

static instance setup_chacha_poly1305(const task *job) {
  state *self = new_state(job);
  bytes key = key_part("secret");
  int error = wc_Chacha_SetKey(&self->chacha, key.data, (word32)key.size);
  return ready_unless(error, is(job->operation, "encrypt") ? chacha_seal_once : chacha_open_once,
                      self);
}

// Finishing a hash also starts the next one.
static long hash_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = wc_HashUpdate(&self->hash, self->hash_type, input->data, (word32)input->size) ||
              wc_HashFinal(&self->hash, self->hash_type, output);
  return error ? REFUSED : wc_HashGetDigestSize(self->hash_type);
}

static instance setup_hash(const task *job) {
  enum wc_HashType type = WC_HASH_TYPE_NONE;
  if (is(job->digest, "md5")) type = WC_HASH_TYPE_MD5;
  if (is(job->digest, "sha-256")) type = WC_HASH_TYPE_SHA256;
  if (type == WC_HASH_TYPE_NONE) return unsupported("the adapter has no such hash");
  state *self = new_state(job);
  self->hash_type = type;
  return ready_unless(wc_HashInit(&self->hash, type), hash_once, self);
}

static long rsa_encrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int written = wc_RsaPublicEncrypt_ex(input->data, (word32)input->size, output, OUTPUT_SLACK_BYTES,
                                       &self->rsa, &self->random, WC_RSA_OAEP_PAD, WC_HASH_TYPE_SHA,
                                       WC_MGF1SHA1, NULL, 0);
  return written < 0 ? REFUSED : written;
}

static long rsa_decrypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int written =
      wc_RsaPrivateDecrypt_ex(input->data, (word32)input->size, output, (word32)input->size,
                              &self->rsa, WC_RSA_OAEP_PAD, WC_HASH_TYPE_SHA, WC_MGF1SHA1, NULL, 0);
  return written < 0 ? REFUSED : written;
}

static instance setup_rsa(const task *job) {
  if (!is(job->padding, "oaep") || !is(job->digest, "sha-1"))
    return unsupported("the adapter has no such RSA padding");
  state *self = new_state(job);
  bytes der = key_part("private");
  word32 offset = 0;
  int error = wc_InitRng(&self->random) || wc_InitRsaKey(&self->rsa, NULL) ||
              wc_RsaPrivateKeyDecode(der.data, &offset, &self->rsa, (word32)der.size) ||
              wc_RsaSetRNG(&self->rsa, &self->random);
  return ready_unless(error, is(job->operation, "encrypt") ? rsa_encrypt_once : rsa_decrypt_once,
                      self);
}

static long dh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  word32 written = (word32)input->size;
  int error = wc_DhAgree(&self->dh, output, &written, self->dh_private, self->dh_private_bytes,
                         input->data, (word32)input->size);
  return error ? REFUSED : pad_left(output, written, input->size);
}

static instance setup_dh(const task *job) {
  state *self = new_state(job);
  bytes p = key_part("p"), g = key_part("g"), x = key_part("x");
  int error = x.size > sizeof self->dh_private || wc_InitDhKey(&self->dh) ||
              wc_DhSetKey(&self->dh, p.data, (word32)p.size, g.data, (word32)g.size);
  if (!error) memcpy(self->dh_private, x.data, self->dh_private_bytes = (word32)x.size);
  return ready_unless(error, dh_once, self);
}

static long ecdh_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  word32 written = OUTPUT_SLACK_BYTES;
  int error =
      wc_ecc_import_x963_ex(input->data, (word32)input->size, &self->peer, self->own.dp->id) ||
      wc_ecc_shared_secret(&self->own, &self->peer, output, &written);
  return error ? REFUSED : (long)written;
}

static instance setup_ecdh(const task *job) {
  state *self = new_state(job);
  bytes der = key_part("private");
  word32 offset = 0;
  int error = wc_InitRng(&self->random) || wc_ecc_init(&self->own) || wc_ecc_init(&self->peer) ||
              wc_EccPrivateKeyDecode(der.data, &offset, &self->own, (word32)der.size) ||
              wc_ecc_set_rng(&self->own, &self->random);
  return ready_unless(error, ecdh_once, self);
}

const char *adapter_version(void) { return LIBWOLFSSL_VERSION_STRING; }

instance adapter_setup(const task *job) {
  static bool started;
  if (!started && wolfCrypt_Init() != 0) return setup_failed("wolfCrypt did not start");
  started = true;
  if (is(job->family, "cipher") && is(job->primitive, "aes")) return setup_aes(job);
  if (is(job->mode, "gcm") && is(job->primitive, "aes")) return setup_gcm(job);
  if (is(job->algorithm, "chacha20-poly1305")) return setup_chacha_poly1305(job);
  if (is(job->family, "hash")) return setup_hash(job);
  if (is(job->family, "public-encryption") && is(job->primitive, "rsa")) return setup_rsa(job);
  if (is(job->family, "agreement") && is(job->primitive, "dh")) return setup_dh(job);
  if (is(job->family, "agreement") && is(job->primitive, "ec")) return setup_ecdh(job);
  return unsupported("the adapter has no such algorithm");
}
