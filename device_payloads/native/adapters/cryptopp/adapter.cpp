#include "parts.h"
//
#include <cryptopp/cpu.h>
#include <cryptopp/osrng.h>

#include <string>

CryptoPP::RandomNumberGenerator &generator() {
  thread_local CryptoPP::AutoSeededRandomPool pool;
  return pool;
}

const char *adapter_version() {
  static const std::string version = std::to_string(CRYPTOPP_MAJOR) + "." +
                                     std::to_string(CRYPTOPP_MINOR) + "." +
                                     std::to_string(CRYPTOPP_REVISION);
  return version.c_str();
}

// Asking first makes it detect the CPU, which would otherwise set these again. Carry-less multiply
// stays, as in Saraiva's study: the other ciphers that AES is set against use it for GCM too.
const char *adapter_switch_off_aes() {
#if CRYPTOPP_BOOL_X64
  CryptoPP::HasAESNI();
  CryptoPP::g_hasAESNI = false;
  return nullptr;
#elif CRYPTOPP_BOOL_ARMV8
  CryptoPP::HasAES();
  CryptoPP::g_hasAES = false;
  return nullptr;
#else
  return "Crypto++ never uses AES instructions in 32-bit code";
#endif
}

static instance dispatch(const task &job) {
  const bool aead = is(job.family, "aead");
  if (is(job.family, "password-cipher")) return unsupported("the adapter has no PBE schemes");
  if (aead || is(job.family, "cipher")) {
    if (!is(job.operation, "keygen")) return aead ? setup_aead(job) : setup_cipher(job);
    return secret_generator(&job, [](uint8_t *output, size_t size_bytes) {
      generator().GenerateBlock(output, size_bytes);
      return true;
    });
  }
  if (!*job.primitive || is(job.primitive, "hkdf")) return setup_hash(job);
  if (!job.key_bits && !is(job.primitive, "x25519") && !is(job.primitive, "ed25519")) {
    return unsupported("Crypto++ has no such algorithm");
  }
  if (is(job.operation, "keygen")) return setup_keygen(job);
  return is(job.family, "agreement") ? setup_agreement(job) : setup_pair(job);
}

instance adapter_setup(const task *job) {
  try {
    return dispatch(*job);
  } catch (const CryptoPP::Exception &) {
    return setup_failed("Crypto++ refused the key or its parameters");
  }
}
