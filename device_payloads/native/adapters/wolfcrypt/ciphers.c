// Ciphers without authentication.
#include "parts.h"
//
#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/arc4.h>
#include <wolfssl/wolfcrypt/chacha.h>
#include <wolfssl/wolfcrypt/des3.h>

enum { MAX_BLOCK_BYTES = 16, DES3_BYTES = 24 };

typedef struct state state;
struct state {
  union {
    Aes aes;
#ifndef NO_DES3
    Des des;
    Des3 des3;
#endif
#ifndef NO_RC4
    Arc4 rc4;
#endif
#ifdef HAVE_CHACHA
    ChaCha chacha;
#endif
  };
  int (*aes_mode)(Aes *, byte *, const byte *, word32);
  // A message is started with its nonce, and then run through in one or more parts.
  int (*start)(state *self, const byte *nonce);
  int (*run)(state *self, byte *output, const byte *input, word32 size_bytes);
  bytes secret;
  size_t block_bytes;
  bool encrypt, ecb;
};

static void release(void *opaque) {
  state *self = opaque;
  if (self->aes_mode) wc_AesFree(&self->aes);
  free(self);
}

static long crypt_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int error = (!self->ecb && self->start(self, input->nonce)) ||
              (input->size && self->run(self, output, input->data, (word32)input->size));
  return error ? REFUSED : (long)input->size;
}

// wolfCrypt's block modes leave padding to the caller.
static long pad_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const size_t tail_bytes = input->size % self->block_bytes, body_bytes = input->size - tail_bytes;
  byte last[MAX_BLOCK_BYTES];
  memset(last, (int)(self->block_bytes - tail_bytes), sizeof last);
  memcpy(last, input->data + body_bytes, tail_bytes);
  int error =
      crypt_once(self, &(message){input->nonce, input->data, body_bytes}, output) == REFUSED ||
      self->run(self, output + body_bytes, last, (word32)self->block_bytes);
  return error ? REFUSED : (long)(body_bytes + self->block_bytes);
}

static long unpad_once(void *opaque, const message *input, uint8_t *output) {
  const long block_bytes = (long)((state *)opaque)->block_bytes;
  long written = crypt_once(opaque, input, output);
  if (written < block_bytes) return REFUSED;
  const byte padding_bytes = output[written - 1];
  if (padding_bytes < 1 || padding_bytes > block_bytes) return REFUSED;
  byte wrong = 0;
  for (long at = written - padding_bytes; at < written; at++) wrong |= output[at] ^ padding_bytes;
  return wrong ? REFUSED : written - padding_bytes;
}

static int aes_start(state *self, const byte *nonce) {
  // Older versions keep the rest of the last block's key stream when the nonce changes.
  self->aes.left = 0;
  return wc_AesSetIV(&self->aes, nonce);
}

static int aes_run(state *self, byte *output, const byte *input, word32 size_bytes) {
  return self->aes_mode(&self->aes, output, input, size_bytes);
}

// Each of these leaves `run` empty if this build lacks the cipher or mode.
static int key_aes(state *self, const char *mode) {
  const bool encrypt = self->encrypt, cbc = is(mode, "cbc");
  if (cbc) self->aes_mode = encrypt ? wc_AesCbcEncrypt : wc_AesCbcDecrypt;
#ifdef HAVE_AES_ECB
  if (self->ecb) self->aes_mode = encrypt ? wc_AesEcbEncrypt : wc_AesEcbDecrypt;
#endif
#ifdef WOLFSSL_AES_COUNTER
  if (is(mode, "ctr")) self->aes_mode = wc_AesCtrEncrypt;
#endif
#ifdef WOLFSSL_AES_CFB
  if (is(mode, "cfb")) self->aes_mode = encrypt ? wc_AesCfbEncrypt : wc_AesCfbDecrypt;
#endif
#ifdef WOLFSSL_AES_OFB
  if (is(mode, "ofb")) self->aes_mode = encrypt ? wc_AesOfbEncrypt : wc_AesOfbDecrypt;
#endif
  if (!self->aes_mode) return 0;
  self->start = aes_start;
  self->run = aes_run;
  self->block_bytes = 16;
  return wc_AesInit(&self->aes, NULL, INVALID_DEVID) ||
         wc_AesSetKey(&self->aes, self->secret.data, (word32)self->secret.size, NULL,
                      (cbc || self->ecb) && !encrypt ? AES_DECRYPTION : AES_ENCRYPTION);
}

#ifndef NO_DES3
static int des_start(state *self, const byte *nonce) {
  if (self->secret.size > DES_KEY_SIZE) return wc_Des3_SetIV(&self->des3, nonce);
  wc_Des_SetIV(&self->des, nonce);
  return 0;
}

static int des_run(state *self, byte *output, const byte *input, word32 size_bytes) {
  const bool triple = self->secret.size > DES_KEY_SIZE;
#ifdef WOLFSSL_DES_ECB
  // The key schedule decides the direction.
  if (self->ecb) {
    return triple ? wc_Des3_EcbEncrypt(&self->des3, output, input, size_bytes)
                  : wc_Des_EcbEncrypt(&self->des, output, input, size_bytes);
  }
#endif
  if (triple) {
    return (self->encrypt ? wc_Des3_CbcEncrypt : wc_Des3_CbcDecrypt)(&self->des3, output, input,
                                                                     size_bytes);
  }
  return (self->encrypt ? wc_Des_CbcEncrypt : wc_Des_CbcDecrypt)(&self->des, output, input,
                                                                 size_bytes);
}

static int key_des(state *self, const char *mode) {
  if (is(mode, "cbc")) self->run = des_run;
#ifdef WOLFSSL_DES_ECB
  if (self->ecb) self->run = des_run;
#endif
  self->start = des_start;
  self->block_bytes = DES_BLOCK_SIZE;
  const int direction = self->encrypt ? DES_ENCRYPTION : DES_DECRYPTION;
  if (self->secret.size == DES_KEY_SIZE)
    return wc_Des_SetKey(&self->des, self->secret.data, NULL, direction);
  // Two-key 3DES repeats its first key.
  byte key[DES3_BYTES];
  for (size_t at = 0; at < sizeof key; at++) key[at] = self->secret.data[at % self->secret.size];
  return wc_Des3Init(&self->des3, NULL, INVALID_DEVID) ||
         wc_Des3_SetKey(&self->des3, key, NULL, direction);
}
#endif

#ifndef NO_RC4
// RC4 has no nonce, so a message starts by setting the key.
static int rc4_start(state *self, const byte *nonce) {
  (void)nonce;
  return wc_Arc4SetKey(&self->rc4, self->secret.data, (word32)self->secret.size);
}

static int rc4_run(state *self, byte *output, const byte *input, word32 size_bytes) {
  return wc_Arc4Process(&self->rc4, output, input, size_bytes);
}
#endif

#ifdef HAVE_CHACHA
static int chacha_start(state *self, const byte *nonce) {
  return wc_Chacha_SetIV(&self->chacha, nonce, 0);
}

static int chacha_run(state *self, byte *output, const byte *input, word32 size_bytes) {
  return wc_Chacha_Process(&self->chacha, output, input, size_bytes);
}
#endif

static int key(state *self, const task *job) {
#ifndef NO_DES3
  if (is(job->primitive, "des") || is(job->primitive, "3des")) return key_des(self, job->mode);
#endif
#ifndef NO_RC4
  if (is(job->primitive, "rc4")) self->start = rc4_start, self->run = rc4_run;
#endif
#ifdef HAVE_CHACHA
  if (is(job->primitive, "chacha20")) {
    self->start = chacha_start, self->run = chacha_run;
    return wc_Chacha_SetKey(&self->chacha, self->secret.data, (word32)self->secret.size);
  }
#endif
  return is(job->primitive, "aes") ? key_aes(self, job->mode) : 0;
}

instance setup_cipher(const task *job) {
  const bool pads = !is(job->padding, "none"), ecb = is(job->mode, "ecb");
  if (pads && !((ecb || is(job->mode, "cbc")) && is(job->padding, "pkcs5"))) {
    return unsupported("the adapter pads only CBC and ECB, and only by PKCS #5");
  }
  state *self = allocate(sizeof *self);
  self->secret = key_part("secret");
  self->encrypt = is(job->operation, "encrypt");
  self->ecb = ecb;
  int error = key(self, job);
  if (self->run) {
    return ready_unless(error,
                        !pads           ? crypt_once
                        : self->encrypt ? pad_once
                                        : unpad_once,
                        self, release);
  }
  release(self);
  return unsupported("this build of wolfCrypt has no such cipher or mode");
}
