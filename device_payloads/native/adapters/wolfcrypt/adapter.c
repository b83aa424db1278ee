#include "parts.h"
//
#include <wolfssl/wolfcrypt/cpuid.h>

_Thread_local WC_RNG generator;

instance ready_unless(int error, once_function once, void *self, void (*release)(void *)) {
  if (!error) return ready(once, self, release);
  release(self);
  return setup_failed("wolfCrypt refused the key or its parameters");
}

instance with_sharing(instance keygen, bool (*share_key)(void *)) {
  keygen.share_key = share_key;
  return keygen;
}

instance not_built(void) { return unsupported("this build of wolfCrypt leaves it out"); }

static bool random_secret(uint8_t *output, size_t size_bytes) {
  return wc_RNG_GenerateBlock(&generator, output, (word32)size_bytes) == 0;
}

const char *adapter_version(void) { return LIBWOLFSSL_VERSION_STRING; }

const char *adapter_switch_off_aes(void) {
#if defined(WOLFSSL_AESNI) && defined(CPUID_VAES)
  cpuid_get_flags();
  cpuid_clear_flag(CPUID_AESNI | CPUID_VAES);
  return NULL;
#elif (defined(HAVE_CPUID_AARCH64) || defined(HAVE_CPUID_ARM32)) && \
    !defined(WOLFSSL_ARMASM_NO_HW_CRYPTO)
  cpuid_get_flags();
  cpuid_clear_flag(CPUID_AES | CPUID_PMULL);
  return NULL;
#else
  return "this build of wolfCrypt has no switch for AES instructions";
#endif
}

instance adapter_setup(const task *job) {
  static _Thread_local bool started;
  if (!started && (wolfCrypt_Init() || wc_InitRng(&generator))) {
    return setup_failed("wolfCrypt did not start");
  }
  started = true;
  const char *primitive = job->primitive;
  const bool aead = is(job->family, "aead");
  if (is(job->family, "password-cipher")) return unsupported("the adapter has no PBE schemes");
  if (aead || is(job->family, "cipher")) {
    if (is(job->operation, "keygen")) return secret_generator(job, random_secret);
    return aead ? setup_aead(job) : setup_cipher(job);
  }
  if (*job->digest && digest_type(job->digest) == WC_HASH_TYPE_NONE) return not_built();
  if (!*primitive) return setup_hash(job);
  if (is(primitive, "rsa")) return setup_rsa(job);
  if (is(primitive, "ec")) return setup_ec(job);
  if (is(primitive, "dh")) return setup_dh();
  if (is(primitive, "dsa")) return setup_dsa(job);
  if (is(primitive, "x25519") || is(primitive, "ed25519")) return setup_25519(job);
  if (is(job->family, "kdf")) return setup_kdf(job);
  if (strstr(primitive, "ml-kem-")) return setup_ml_kem(job);
  if (strstr(primitive, "ml-dsa-")) return setup_ml_dsa(job);
  if (strstr(primitive, "slh-dsa-")) return setup_slh_dsa(job);
  return unsupported("wolfCrypt has no such algorithm");
}
