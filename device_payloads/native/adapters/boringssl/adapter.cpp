#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <cstdlib>

#include "parts.h"

#if defined(OPENSSL_ARM) || defined(OPENSSL_AARCH64)
// BoringSSL reads no variable on Arm. Its own tests hide instructions through this.
namespace bssl {
uint32_t *OPENSSL_get_armcap_pointer_for_test();
}

const char *adapter_switch_off_aes() {
  constexpr uint32_t kArmv8Aes = 1 << 2, kArmv8Pmull = 1 << 5;
  *bssl::OPENSSL_get_armcap_pointer_for_test() &= ~(kArmv8Aes | kArmv8Pmull);
  return nullptr;
}
#else
const char *adapter_switch_off_aes() {
  return getenv("OPENSSL_ia32cap") ? nullptr : "the process was started without OPENSSL_ia32cap";
}
#endif

#define QUOTED(text) #text
#define AS_TEXT(number) QUOTED(number)

// It has no releases.
const char *adapter_version() { return "API " AS_TEXT(BORINGSSL_API_VERSION); }

instance refused() { return setup_failed("BoringSSL refused the key or its parameters"); }

instance adapter_setup(const task *job) {
  const bool aead = is(job->family, "aead");
  if (is(job->family, "password-cipher")) return unsupported("the adapter has no PBE schemes");
  if (aead || is(job->family, "cipher")) {
    if (!is(job->operation, "keygen")) return aead ? setup_aead(*job) : setup_cipher(*job);
    return secret_generator(
        job, [](uint8_t *output, size_t size) { return RAND_bytes(output, size) == 1; });
  }
  if (*job->digest && !digest_named(job->digest)) return unsupported("BoringSSL has no such hash");
  if (!*job->primitive || is(job->primitive, "hkdf")) return setup_hash(*job);
  return job->key_bits ? setup_classic(*job) : setup_modern(*job);
}
