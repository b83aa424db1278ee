#include <openssl/provider.h>

#include "parts.h"

// Inlined, and with the calls of one direction, since one more call is a few per cent of a short
// message's time.
__attribute__((always_inline)) static inline long run_cipher(state *self, bool encrypts,
                                                             const message *input,
                                                             size_t size_bytes, uint8_t *output,
                                                             const OSSL_PARAM *parameters) {
  EVP_CIPHER_CTX *const cipher = self->cipher;
  __auto_type update = encrypts ? EVP_EncryptUpdate : EVP_DecryptUpdate;
  __auto_type finish = encrypts ? EVP_EncryptFinal_ex : EVP_DecryptFinal_ex;
  int body_bytes, tail_bytes;
  bool ok = EVP_CipherInit_ex2(cipher, NULL, NULL, input->nonce, encrypts, parameters) == 1 &&
            (!self->associated.size || update(cipher, NULL, &body_bytes, self->associated.data,
                                              (int)self->associated.size) == 1) &&
            update(cipher, output, &body_bytes, input->data, (int)size_bytes) == 1 &&
            finish(cipher, output + body_bytes, &tail_bytes) == 1;
  return ok ? body_bytes + tail_bytes : REFUSED;
}

static long crypt_once(void *self, const message *input, uint8_t *output) {
  return run_cipher(self, ((state *)self)->pieces.encrypts, input, input->size, output, NULL);
}

static long seal_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  long written = run_cipher(self, true, input, input->size, output, NULL);
  if (written == REFUSED) return REFUSED;
  self->tag->data = output + written;
  return EVP_CIPHER_CTX_get_params(self->cipher, self->tag) == 1 ? written + (long)self->tag_bytes
                                                                 : REFUSED;
}

static long open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t size_bytes = input->size - self->tag_bytes;
  self->tag->data = input->data + size_bytes;
  return run_cipher(self, false, input, size_bytes, output, self->tag);
}

// RC4 has no nonce, so a message starts by setting the key.
static long rc4_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  int written;
  bool ok = EVP_CipherInit_ex2(self->cipher, NULL, self->secret.data, NULL, -1, NULL) == 1 &&
            EVP_CipherUpdate(self->cipher, output, &written, input->data, (int)input->size) == 1;
  return ok ? written : REFUSED;
}

// OpenSSL takes ChaCha20's block counter as the start of its IV.
static long chacha_once(void *self, const message *input, uint8_t *output) {
  uint8_t counter_and_nonce[16] = {0};
  memcpy(counter_and_nonce + 4, input->nonce, 12);
  return crypt_once(self, &(message){counter_and_nonce, input->data, input->size}, output);
}

static long crypt_piece(void *opaque, const message *input, bool first, uint8_t *output) {
  EVP_CIPHER_CTX *cipher = ((state *)opaque)->cipher;
  if (first && EVP_CipherInit_ex2(cipher, NULL, NULL, input->nonce, -1, NULL) != 1) return REFUSED;
  int written;
  int ok = input->size ? EVP_CipherUpdate(cipher, output, &written, input->data, (int)input->size)
                       : EVP_CipherFinal_ex(cipher, output, &written);
  return ok == 1 ? written : REFUSED;
}

static bool begin_aead(void *opaque, const uint8_t *nonce) {
  state *self = opaque;
  int written;
  return EVP_CipherInit_ex2(self->cipher, NULL, NULL, nonce, -1, NULL) == 1 &&
         (!self->associated.size ||
          EVP_CipherUpdate(self->cipher, NULL, &written, self->associated.data,
                           (int)self->associated.size) == 1);
}

static long update_aead(void *self, const uint8_t *data, size_t size_bytes, uint8_t *output) {
  int written;
  int ok = EVP_CipherUpdate(((state *)self)->cipher, output, &written, data, (int)size_bytes);
  return ok == 1 ? written : REFUSED;
}

static bool finish_aead(void *opaque, uint8_t *tag) {
  state *self = opaque;
  OSSL_PARAM named[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, self->tag_bytes),
                        OSSL_PARAM_END};
  uint8_t nothing[EVP_MAX_BLOCK_LENGTH];
  int written;
  return (self->pieces.encrypts || EVP_CIPHER_CTX_set_params(self->cipher, named) == 1) &&
         EVP_CipherFinal_ex(self->cipher, nothing, &written) == 1 &&
         (!self->pieces.encrypts || EVP_CIPHER_CTX_get_params(self->cipher, named) == 1);
}

static long sealed_piece(void *self, const message *input, bool first, uint8_t *output) {
  static const aead_steps steps = {begin_aead, update_aead, finish_aead};
  return aead_piece(&steps, self, &((state *)self)->pieces, input, first, output);
}

// OpenSSL derives GCM-SIV's keys for a message only when it is given the key again.
static long siv_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  if (EVP_CipherInit_ex2(self->cipher, NULL, self->secret.data, input->nonce, -1, NULL) != 1)
    return REFUSED;
  // It keeps the last message's associated data, until it is given none.
  int written;
  if (self->associated.size)
    EVP_CipherUpdate(self->cipher, NULL, &written, self->associated.data, 0);
  const message keyed = {NULL, input->data, input->size};
  return (self->pieces.encrypts ? seal_once : open_once)(self, &keyed, output);
}

static EVP_CIPHER *fetch(const task *job) {
  char name[64];
  if (is(job->primitive, "aes")) {
    snprintf(name, sizeof name, "aes-%zu-%s", job->key_bits, job->mode);
  } else if (is(job->primitive, "3des")) {
    snprintf(name, sizeof name, "des-ede%s-%s", job->key_bits == 192 ? "3" : "", job->mode);
  } else {
    snprintf(name, sizeof name, "%s%s%s", is(job->primitive, "blowfish") ? "bf" : job->primitive,
             *job->mode ? "-" : "", job->mode);
  }
  // Only on demand, since a second provider slows down every later fetch.
  static bool has_legacy;
  if (!has_legacy &&
      (is(job->primitive, "des") || is(job->primitive, "blowfish") || is(job->primitive, "rc4"))) {
    has_legacy = OSSL_PROVIDER_load(NULL, "default") && OSSL_PROVIDER_load(NULL, "legacy");
  }
  return EVP_CIPHER_fetch(NULL, name, NULL);
}

instance setup_cipher(const task *job) {
  const bool chained = is(job->mode, "cbc") || is(job->mode, "ecb");
  if (!is(job->padding, "none") && !(chained && is(job->padding, "pkcs5"))) {
    return unsupported("OpenSSL pads only CBC and ECB, and only by PKCS #5");
  }
  EVP_CIPHER *cipher = fetch(job);
  if (!cipher) return unsupported("OpenSSL has no such cipher");
  const bool encrypt = is(job->operation, "encrypt");
  state *self = new_state(job);
  self->cipher = EVP_CIPHER_CTX_new();
  self->secret = key_part("secret");
  bool ok = EVP_CipherInit_ex2(self->cipher, cipher, NULL, NULL, encrypt, NULL) == 1 &&
            EVP_CIPHER_CTX_set_key_length(self->cipher, (int)self->secret.size) == 1 &&
            EVP_CipherInit_ex2(self->cipher, NULL, self->secret.data, NULL, encrypt, NULL) == 1;
  // Only where it means something: the setting is applied again, at a cost, to every message.
  if (ok && chained && is(job->padding, "none")) {
    ok = EVP_CIPHER_CTX_set_padding(self->cipher, 0) == 1;
  }
  EVP_CIPHER_free(cipher);
  self->pieces.encrypts = encrypt;
  self->tag[0] =
      (OSSL_PARAM)OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, job->tag_bytes);
  self->tag[1] = (OSSL_PARAM)OSSL_PARAM_END;
  if (is(job->mode, "gcm-siv")) return ready_if(ok, siv_once, self);
  if (job->tag_bytes) {
    instance sealed = ready_if(ok, encrypt ? seal_once : open_once, self);
    sealed.piece = sealed_piece;
    return sealed;
  }
  if (!*job->mode) return ready_if(ok, is(job->primitive, "rc4") ? rc4_once : chacha_once, self);
  instance made = ready_if(ok, crypt_once, self);
  made.piece = crypt_piece;
  return made;
}
