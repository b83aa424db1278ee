// Hashes, HMAC, HKDF and Argon2id.
#include "parts.h"

#define DEFINE_HASH(name)                                                        \
  static long name##_once(void *unused, const message *input, uint8_t *output) { \
    (void)unused;                                                                \
    return crypto_hash_##name(output, input->data, input->size)                  \
               ? REFUSED                                                         \
               : (long)crypto_hash_##name##_BYTES;                               \
  }

// The key is set once, and each message starts from a copy of that state.
#define DEFINE_MAC(name)                                                           \
  static long name##_once(void *with_key, const message *input, uint8_t *output) { \
    crypto_auth_##name##_state mac = *(crypto_auth_##name##_state *)with_key;      \
    int error = crypto_auth_##name##_update(&mac, input->data, input->size) ||     \
                crypto_auth_##name##_final(&mac, output);                          \
    return error ? REFUSED : (long)crypto_auth_##name##_BYTES;                     \
  }                                                                                \
  static instance setup_##name(void) {                                             \
    const bytes secret = key_part("secret");                                       \
    crypto_auth_##name##_state *with_key = allocate(sizeof *with_key);             \
    crypto_auth_##name##_init(with_key, secret.data, secret.size);                 \
    return ready(name##_once, with_key, free);                                     \
  }

DEFINE_HASH(sha256)
DEFINE_HASH(sha512)
#ifdef crypto_hash_sha3256_BYTES
DEFINE_HASH(sha3256)
DEFINE_HASH(sha3512)
#endif
DEFINE_MAC(hmacsha256)
DEFINE_MAC(hmacsha512)

#ifdef crypto_kdf_hkdf_sha256_KEYBYTES
static long hkdf_once(void *opaque, const message *input, uint8_t *output) {
  const keyed *self = opaque;
  uint8_t extracted[crypto_kdf_hkdf_sha256_KEYBYTES];
  int error = crypto_kdf_hkdf_sha256_extract(extracted, input->nonce, self->job.nonce_bytes,
                                             self->secret.data, self->secret.size) ||
              crypto_kdf_hkdf_sha256_expand(output, self->job.secret_bytes, NULL, 0, extracted);
  return error ? REFUSED : (long)self->job.secret_bytes;
}
#endif

static long argon2_once(void *opaque, const message *input, uint8_t *output) {
  const keyed *self = opaque;
  int error = crypto_pwhash(output, self->job.secret_bytes, (char *)self->secret.data,
                            self->secret.size, input->nonce, self->job.passes,
                            self->job.memory_kib << 10, crypto_pwhash_ALG_ARGON2ID13);
  return error ? REFUSED : (long)self->job.secret_bytes;
}

instance setup_hash(const task *job) {
  if (job->lanes > 1) return unsupported("libsodium has Argon2id only with one lane");
  if (is(job->algorithm, "hmac-sha256")) return setup_hmacsha256();
  if (is(job->algorithm, "hmac-sha512")) return setup_hmacsha512();
  static const struct {
    const char *algorithm;
    once_function once;
  } known[] = {
      {"sha-256", sha256_once},   {"sha-512", sha512_once},   {"argon2id", argon2_once},
#ifdef crypto_hash_sha3256_BYTES
      {"sha3-256", sha3256_once}, {"sha3-512", sha3512_once},
#endif
#ifdef crypto_kdf_hkdf_sha256_KEYBYTES
      {"hkdf-sha256", hkdf_once},
#endif
  };
  for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
    if (is(job->algorithm, known[at].algorithm)) return ready_keyed(known[at].once, job);
  }
  return lacking();
}
