#include "parts.h"
//
#include <ctype.h>
#include <mbedtls/cipher.h>
#include <stdio.h>

typedef struct {
  mbedtls_cipher_context_t cipher;
  size_t nonce_bytes, tag_bytes;
  bytes associated;
  aead_pieces pieces;
} state;

static void release(void *self) {
  mbedtls_cipher_free(&((state *)self)->cipher);
  free(self);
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
      &self->cipher, input->nonce, self->nonce_bytes, self->associated.data, self->associated.size,
      input->data, input->size, output, input->size + self->tag_bytes, &written, self->tag_bytes);
  return error ? REFUSED : (long)written;
}

static long open_once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  size_t written;
  int error = mbedtls_cipher_auth_decrypt_ext(
      &self->cipher, input->nonce, self->nonce_bytes, self->associated.data, self->associated.size,
      input->data, input->size, output, input->size, &written, self->tag_bytes);
  return error ? REFUSED : (long)written;
}

static bool begin_aead(void *opaque, const uint8_t *nonce) {
  state *self = opaque;
  return !mbedtls_cipher_set_iv(&self->cipher, nonce, self->nonce_bytes) &&
         !mbedtls_cipher_reset(&self->cipher) &&
         !mbedtls_cipher_update_ad(&self->cipher, self->associated.data, self->associated.size);
}

static long update_aead(void *self, const uint8_t *data, size_t size_bytes, uint8_t *output) {
  size_t written;
  int error = mbedtls_cipher_update(&((state *)self)->cipher, data, size_bytes, output, &written);
  return error ? REFUSED : (long)written;
}

static bool finish_aead(void *opaque, uint8_t *tag) {
  state *self = opaque;
  return self->pieces.encrypts ? !mbedtls_cipher_write_tag(&self->cipher, tag, self->tag_bytes)
                               : !mbedtls_cipher_check_tag(&self->cipher, tag, self->tag_bytes);
}

static long sealed_piece(void *self, const message *input, bool first, uint8_t *output) {
  static const aead_steps steps = {begin_aead, update_aead, finish_aead};
  return aead_piece(&steps, self, &((state *)self)->pieces, input, first, output);
}

// mbedTLS takes ECB a block at a time.
static long ecb_once(void *opaque, const message *input, uint8_t *output) {
  mbedtls_cipher_context_t *cipher = &((state *)opaque)->cipher;
  const size_t block_bytes = mbedtls_cipher_get_block_size(cipher);
  for (size_t at = 0, written; at < input->size; at += block_bytes) {
    if (mbedtls_cipher_update(cipher, input->data + at, block_bytes, output + at, &written)) {
      return REFUSED;
    }
  }
  return (long)input->size;
}

static const mbedtls_cipher_info_t *find(const task *job) {
  char name[64];
  if (is(job->primitive, "aes")) {
    snprintf(name, sizeof name, "aes-%zu-%s", job->key_bits,
             is(job->mode, "cfb") ? "cfb128" : job->mode);
  } else if (is(job->primitive, "3des")) {
    snprintf(name, sizeof name, "des-ede%s-%s", job->key_bits == 192 ? "3" : "", job->mode);
  } else {
    snprintf(name, sizeof name, "%s%s%s", job->primitive, *job->mode ? "-" : "", job->mode);
  }
  for (char *letter = name; *letter; letter++) *letter = (char)toupper(*letter);
  return mbedtls_cipher_info_from_string(name);
}

instance setup_cipher(const task *job) {
  const mbedtls_cipher_info_t *cipher = find(job);
  if (!cipher) return unsupported("mbedTLS has no such cipher");
  const bool encrypt = is(job->operation, "encrypt"), cbc = is(job->mode, "cbc");
  if (!is(job->padding, "none") && !(cbc && is(job->padding, "pkcs5"))) {
    return unsupported("mbedTLS pads only CBC, and not by ISO 10126");
  }
  state *self = allocate(sizeof *self);
  *self = (state){
      .nonce_bytes = job->nonce_bytes, .tag_bytes = job->tag_bytes, .associated = job->associated};
  mbedtls_cipher_init(&self->cipher);
  int error = mbedtls_cipher_setup(&self->cipher, cipher) ||
              mbedtls_cipher_setkey(&self->cipher, key_part("secret").data, (int)job->key_bits,
                                    encrypt ? MBEDTLS_ENCRYPT : MBEDTLS_DECRYPT);
  if (!error && cbc) {
    error = mbedtls_cipher_set_padding_mode(
        &self->cipher, is(job->padding, "none") ? MBEDTLS_PADDING_NONE : MBEDTLS_PADDING_PKCS7);
  }
  once_function once = is(job->mode, "ecb") ? ecb_once : crypt_once;
  if (job->tag_bytes) once = encrypt ? seal_once : open_once;
  self->pieces.encrypts = encrypt;
  instance made = ready_unless(error, once, self, release);
  if (job->tag_bytes) made.piece = sealed_piece;
  return made;
}
