#include "parts.h"
//
#include <mbedtls/ctr_drbg.h>
#include <mbedtls/version.h>

instance ready_unless(int error, once_function once, void *self, void (*release)(void *)) {
  if (!error) return ready(once, self, release);
  release(self);
  return setup_failed("mbedTLS refused the key or its parameters");
}

static int entropy(void *unused, uint8_t *output, size_t size_bytes) {
  (void)unused;
  return system_random(output, size_bytes) ? 0 : -1;
}

int random_bytes(void *unused, uint8_t *output, size_t size_bytes) {
  (void)unused;
  static _Thread_local mbedtls_ctr_drbg_context generator;
  static _Thread_local bool seeded;
  if (!seeded) {
    mbedtls_ctr_drbg_init(&generator);
    seeded = mbedtls_ctr_drbg_seed(&generator, entropy, NULL, NULL, 0) == 0;
  }
  return seeded ? mbedtls_ctr_drbg_random(&generator, output, size_bytes) : -1;
}

static bool random_secret(uint8_t *output, size_t size_bytes) {
  return random_bytes(NULL, output, size_bytes) == 0;
}

const char *adapter_version(void) { return MBEDTLS_VERSION_STRING; }

// Where mbedTLS remembers what an Arm CPU has. It has no such variable on x86.
extern signed char mbedtls_aesce_has_support_result __attribute__((weak));

const char *adapter_switch_off_aes(void) {
  if (!&mbedtls_aesce_has_support_result)
    return "this build of mbedTLS has no switch for AES instructions";
  mbedtls_aesce_has_support_result = 0;
  return NULL;
}

instance adapter_setup(const task *job) {
  if (is(job->family, "password-cipher")) return unsupported("the adapter has no PBE schemes");
  if (is(job->family, "cipher") || is(job->family, "aead")) {
    return is(job->operation, "keygen") ? secret_generator(job, random_secret) : setup_cipher(job);
  }
  if (!*job->primitive || is(job->primitive, "hkdf")) return setup_hash(job);
  if (is(job->family, "agreement")) return setup_agreement(job);
  const bool signs_on_a_curve = is(job->primitive, "ec") && is(job->family, "signature");
  if (is(job->primitive, "rsa") || signs_on_a_curve) return setup_pair(job);
  return unsupported("mbedTLS has no such algorithm");
}
