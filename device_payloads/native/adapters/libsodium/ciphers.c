#include "parts.h"

#define DEFINE_AEAD(name, seal, open, key)                                                    \
  static long name##_seal(void *opaque, const message *input, uint8_t *output) {              \
    const state *self = opaque;                                                               \
    unsigned long long written;                                                               \
    int error = seal(output, &written, input->data, input->size, self->associated.data,       \
                     self->associated.size, NULL, input->nonce, key);                         \
    return error ? REFUSED : (long)written;                                                   \
  }                                                                                           \
  static long name##_open(void *opaque, const message *input, uint8_t *output) {              \
    const state *self = opaque;                                                               \
    unsigned long long written;                                                               \
    int error = open(output, &written, NULL, input->data, input->size, self->associated.data, \
                     self->associated.size, input->nonce, key);                               \
    return error ? REFUSED : (long)written;                                                   \
  }

typedef struct {
  // The key, expanded once for all messages.
  crypto_aead_aes256gcm_state gcm;
  bytes secret, associated;
} state;

DEFINE_AEAD(gcm, crypto_aead_aes256gcm_encrypt_afternm, crypto_aead_aes256gcm_decrypt_afternm,
            &self->gcm)
DEFINE_AEAD(chacha, crypto_aead_chacha20poly1305_ietf_encrypt,
            crypto_aead_chacha20poly1305_ietf_decrypt, self->secret.data)
DEFINE_AEAD(xchacha, crypto_aead_xchacha20poly1305_ietf_encrypt,
            crypto_aead_xchacha20poly1305_ietf_decrypt, self->secret.data)

static long chacha_once(void *self, const message *input, uint8_t *output) {
  int error = crypto_stream_chacha20_ietf_xor(output, input->data, input->size, input->nonce,
                                              ((keyed *)self)->secret.data);
  return error ? REFUSED : (long)input->size;
}

instance setup_cipher(const task *job) {
  if (is(job->algorithm, "chacha20")) return ready_keyed(chacha_once, job);
  const bool seals = is(job->operation, "encrypt"), is_gcm = is(job->algorithm, "aes-256-gcm");
  once_function once = NULL;
  if (is_gcm) once = seals ? gcm_seal : gcm_open;
  if (is(job->algorithm, "chacha20-poly1305")) once = seals ? chacha_seal : chacha_open;
  if (is(job->algorithm, "xchacha20-poly1305")) once = seals ? xchacha_seal : xchacha_open;
  if (!once) return lacking();
  if (is_gcm && !crypto_aead_aes256gcm_is_available())
    return unsupported("libsodium has AES-GCM only in 64-bit code on a CPU with AES instructions");
  state *self = allocate(sizeof *self);
  self->secret = key_part("secret");
  self->associated = job->associated;
  if (is_gcm) crypto_aead_aes256gcm_beforenm(&self->gcm, self->secret.data);
  return ready(once, self, free);
}
