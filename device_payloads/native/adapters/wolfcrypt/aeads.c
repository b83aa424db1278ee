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
      ChaChaPoly_Aead chacha_stream;
    };
#endif
#ifdef HAVE_ASCON
    wc_AsconAEAD128 ascon;
#endif
  };
  crypt_function *crypt;
  const byte *secret, *associated;
  word32 secret_bytes, associated_bytes, nonce_bytes, tag_bytes;
  bool encrypt, is_aes;
  const aead_steps *steps;
  aead_pieces pieces;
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

#ifdef WOLFSSL_AESGCM_STREAM
static bool begin_gcm(void *opaque, const uint8_t *nonce) {
  state *self = opaque;
  return !wc_AesGcmInit(&self->aes, NULL, 0, nonce, self->nonce_bytes) &&
         !(self->encrypt ? wc_AesGcmEncryptUpdate : wc_AesGcmDecryptUpdate)(
             &self->aes, NULL, NULL, 0, self->associated, self->associated_bytes);
}

static long update_gcm(void *opaque, const uint8_t *data, size_t size_bytes, uint8_t *output) {
  state *self = opaque;
  int error = (self->encrypt ? wc_AesGcmEncryptUpdate : wc_AesGcmDecryptUpdate)(
      &self->aes, output, data, (word32)size_bytes, NULL, 0);
  return error ? REFUSED : (long)size_bytes;
}

static bool finish_gcm(void *opaque, uint8_t *tag) {
  state *self = opaque;
  return self->encrypt ? !wc_AesGcmEncryptFinal(&self->aes, tag, self->tag_bytes)
                       : !wc_AesGcmDecryptFinal(&self->aes, tag, self->tag_bytes);
}

static const aead_steps GCM_STEPS = {begin_gcm, update_gcm, finish_gcm};
#endif

#ifdef HAS_CHACHA_POLY1305
static bool begin_chacha(void *opaque, const uint8_t *nonce) {
  state *self = opaque;
  return !wc_ChaCha20Poly1305_Init(&self->chacha_stream, self->secret, nonce, self->encrypt) &&
         !wc_ChaCha20Poly1305_UpdateAad(&self->chacha_stream, self->associated,
                                        self->associated_bytes);
}

static long update_chacha(void *self, const uint8_t *data, size_t size_bytes, uint8_t *output) {
  int error = wc_ChaCha20Poly1305_UpdateData(&((state *)self)->chacha_stream, data, output,
                                             (word32)size_bytes);
  return error ? REFUSED : (long)size_bytes;
}

static bool finish_chacha(void *opaque, uint8_t *tag) {
  state *self = opaque;
  byte own[CHACHA20_POLY1305_AEAD_AUTHTAG_SIZE];
  return !wc_ChaCha20Poly1305_Final(&self->chacha_stream, self->encrypt ? tag : own) &&
         (self->encrypt || !wc_ChaCha20Poly1305_CheckTag(tag, own));
}

static const aead_steps CHACHA_STEPS = {begin_chacha, update_chacha, finish_chacha};
#endif

static long sealed_piece(void *opaque, const message *input, bool first, uint8_t *output) {
  state *self = opaque;
  return aead_piece(self->steps, self, &self->pieces, input, first, output);
}

#ifdef WOLFSSL_AESGCM_SIV
static int gcm_siv(state *self, const byte *nonce, const byte *input, word32 size_bytes,
                   byte *output, byte *tag) {
  return self->encrypt
             ? wc_AesGcmSivEncrypt(self->secret, self->secret_bytes, nonce, self->nonce_bytes,
                                   self->associated, self->associated_bytes, input, size_bytes,
                                   output, tag, self->tag_bytes)
             : wc_AesGcmSivDecrypt(self->secret, self->secret_bytes, nonce, self->nonce_bytes,
                                   self->associated, self->associated_bytes, input, size_bytes,
                                   output, tag, self->tag_bytes);
}
#endif

#ifdef HAVE_XCHACHA
// It finds the tag after the ciphertext by itself.
static int xchacha(state *self, const byte *nonce, const byte *input, word32 size_bytes,
                   byte *output, byte *tag) {
  (void)tag;
  const size_t sealed_bytes = size_bytes + self->tag_bytes;
  // Older versions refuse a null pointer even to no bytes.
  const byte *associated = self->associated_bytes ? self->associated : nonce;
  return (self->encrypt ? wc_XChaCha20Poly1305_Encrypt : wc_XChaCha20Poly1305_Decrypt)(
      output, sealed_bytes, input, self->encrypt ? size_bytes : sealed_bytes, associated,
      self->associated_bytes, nonce, self->nonce_bytes, self->secret, self->secret_bytes);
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
  self->secret_bytes = (word32)secret.size;
  self->encrypt = self->pieces.encrypts = is(job->operation, "encrypt");
  int error = 0;
#ifdef HAVE_AESGCM
  if ((self->is_aes = is(job->primitive, "aes") && is(job->mode, "gcm"))) {
    self->crypt = gcm;
#ifdef WOLFSSL_AESGCM_STREAM
    self->steps = &GCM_STEPS;
#endif
    error = wc_AesInit(&self->aes, NULL, INVALID_DEVID) ||
            wc_AesGcmSetKey(&self->aes, secret.data, (word32)secret.size);
  }
#endif
#ifdef HAS_CHACHA_POLY1305
  if (is(job->primitive, "chacha20")) {
    self->crypt = chacha;
    self->steps = &CHACHA_STEPS;
    error = wc_Chacha_SetKey(&self->chacha, secret.data, (word32)secret.size);
  }
#endif
#ifdef HAVE_ASCON
  if (is(job->primitive, "ascon")) self->crypt = ascon;
#endif
#ifdef WOLFSSL_AESGCM_SIV
  if (is(job->mode, "gcm-siv")) self->crypt = gcm_siv;
#endif
#ifdef HAVE_XCHACHA
  if (is(job->primitive, "xchacha20")) self->crypt = xchacha;
#endif
  if (!self->crypt) {
    release(self);
    return unsupported("this build of wolfCrypt has no such cipher or mode");
  }
  instance made = ready_unless(error, self->encrypt ? seal_once : open_once, self, release);
  if (made.once && self->steps) made.piece = sealed_piece;
  return made;
}
