#include "parts.h"

instance ready_keyed(once_function once, const task *job) {
  keyed *self = allocate(sizeof *self);
  *self = (keyed){*job, key_part("secret")};
  return ready(once, self, free);
}

instance lacking(void) { return unsupported("libsodium has no such algorithm"); }

static bool random_secret(uint8_t *output, size_t size_bytes) {
  randombytes_buf(output, size_bytes);
  return true;
}

const char *adapter_version(void) { return sodium_version_string(); }

const char *adapter_switch_off_aes(void) { return "libsodium has no AES without the instructions"; }

instance adapter_setup(const task *job) {
  // This chooses the code for the CPU.
  static bool started;
  if (!started && sodium_init() < 0) return setup_failed("libsodium did not start");
  started = true;
  if (is(job->family, "aead") || is(job->family, "cipher")) {
    const instance cipher = job->segment_bytes ? setup_stream(job) : setup_cipher(job);
    if (!cipher.once || !is(job->operation, "keygen")) return cipher;
    cipher.release(cipher.state);
    return secret_generator(job, random_secret);
  }
  const bool hashes = is(job->family, "hash") || is(job->family, "mac") || is(job->family, "kdf");
  return hashes ? setup_hash(job) : setup_pair(job);
}
