#include "parts.h"
//
#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>
#ifdef HAVE_ASCON
#include <wolfssl/wolfcrypt/ascon.h>
#endif

#if defined(HAVE_CHACHA) && defined(HAVE_POLY1305)
#define HAS_CHACHA_POLY1305
#endif

typedef struct state state;
// In both directions `tag` is the end of the sealed message.
typedef int crypt_function(state *self, const byte *nonce, const byte *input, word32 size_bytes,
                           byte *output, byte *tag);
struct state {
  union {
    Aes aes;
#ifdef HAS_CHACHA_POLY1305
    struct {
      ChaCha chacha;
      Poly1305 poly1305;
    };
#endif
#ifdef HAVE_ASCON
    wc_AsconAEAD128 ascon;
#endif
  };
  crypt_function *crypt;
  const byte *secret, *associated;
  word32 associated_bytes, nonce_bytes, tag_bytes;
  bool encrypt, is_aes;
};

static void release(void *opaque) {
  state *self = opaque;
  if (self->is_aes) wc_AesFree(&self->aes);
  free(self);
}

static long seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size;
  int error = self->crypt(self, input->nonce, input->data, size_bytes, output, output + size_bytes);
  return error ? REFUSED : (long)(size_bytes + self->tag_bytes);
}

static long open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const word32 size_bytes = (word32)input->size - self->tag_bytes;
  int error =
      self->crypt(self, input->nonce, input->data, size_bytes, output, input->data + size_bytes);
  return error ? REFUSED : (long)size_bytes;
}

#ifdef HAVE_AESGCM
static int gcm(state *self, const byte *nonce, const byte *input, word32 size_bytes, byte *output,
               byte *tag) {
  return self->encrypt
             ? wc_AesGcmEncrypt(&self->aes, output, input, size_bytes, nonce, self->nonce_bytes,
                                tag, self->tag_bytes, self->associated, self->associated_bytes)
             : wc_AesGcmDecrypt(&self->aes, output, input, size_bytes, nonce, self->nonce_bytes,
                                tag, self->tag_bytes, self->associated, self->associated_bytes);
}
#endif

#ifdef HAS_CHACHA_POLY1305
static int chacha(state *self, const byte *nonce, const byte *input, word32 size_bytes,
                  byte *output, byte *tag) {
#if LIBWOLFSSL_VERSION_HEX >= 0x05009004
  return self->encrypt ? wc_ChaCha20Poly1305_Encrypt_ex(&self->chacha, &self->poly1305, output,
                                                        input, size_bytes, nonce, tag,
                                                        self->associated, self->associated_bytes)
                       : wc_ChaCha20Poly1305_Decrypt_ex(&self->chacha, &self->poly1305, output,
                                                        input, size_bytes, nonce, tag,
                                                        self->associated, self->associated_bytes);
#else
  return self->encrypt
             ? wc_ChaCha20Poly1305_Encrypt(self->secret, nonce, self->associated,
                                           self->associated_bytes, input, size_bytes, output, tag)
             : wc_ChaCha20Poly1305_Decrypt(self->secret, nonce, self->associated,
                                           self->associated_bytes, input, size_bytes, tag, output);
#endif
}
#endif

#ifdef HAVE_ASCON
// Finishing a message clears the key, which Ascon has no schedule for anyway.
static int ascon(state *self, const byte *nonce, const byte *input, word32 size_bytes, byte *output,
                 byte *tag) {
  wc_AsconAEAD128 *cipher = &self->ascon;
  if (wc_AsconAEAD128_Init(cipher) || wc_AsconAEAD128_SetKey(cipher, self->secret) ||
      wc_AsconAEAD128_SetNonce(cipher, nonce) ||
      wc_AsconAEAD128_SetAD(cipher, self->associated, self->associated_bytes)) {
    return -1;
  }
  return self->encrypt ? wc_AsconAEAD128_EncryptUpdate(cipher, output, input, size_bytes) ||
                             wc_AsconAEAD128_EncryptFinal(cipher, tag)
                       : wc_AsconAEAD128_DecryptUpdate(cipher, output, input, size_bytes) ||
                             wc_AsconAEAD128_DecryptFinal(cipher, tag);
}
#endif

instance setup_aead(const task *job) {
  const bytes secret = key_part("secret");
  state *self = allocate(sizeof *self);
  self->secret = secret.data;
  self->associated = job->associated.size ? job->associated.data : NULL;
  self->associated_bytes = (word32)job->associated.size;
  self->nonce_bytes = (word32)job->nonce_bytes;
  self->tag_bytes = (word32)job->tag_bytes;
  self->encrypt = is(job->operation, "encrypt");
  int error = 0;
#ifdef HAVE_AESGCM
  if ((self->is_aes = is(job->primitive, "aes"))) {
    self->crypt = gcm;
    error = wc_AesInit(&self->aes, NULL, INVALID_DEVID) ||
            wc_AesGcmSetKey(&self->aes, secret.data, (word32)secret.size);
  }
#endif
#ifdef HAS_CHACHA_POLY1305
  if (is(job->primitive, "chacha20")) {
    self->crypt = chacha;
    error = wc_Chacha_SetKey(&self->chacha, secret.data, (word32)secret.size);
  }
#endif
#ifdef HAVE_ASCON
  if (is(job->primitive, "ascon")) self->crypt = ascon;
#endif
  if (self->crypt) return ready_unless(error, self->encrypt ? seal_once : open_once, self, release);
  release(self);
  return unsupported("this build of wolfCrypt has no such cipher or mode");
}
