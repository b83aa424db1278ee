// Crypto++'s bare block ciphers, for which their designers published vectors.
#include <cryptopp/lea.h>
#include <cryptopp/rc6.h>
#include <cryptopp/speck.h>
#include <cryptopp/twofish.h>

#include "closures.h"

template <typename Cipher>
static instance one_block() {
  const bytes key = key_part("secret");
  auto cipher = std::make_shared<typename Cipher::Encryption>(key.data, key.size);
  return ready([cipher](const message &input, uint8_t *output) {
    cipher->ProcessBlock(input.data, output);
    return long(input.size);
  });
}

const char *adapter_version() { return ""; }

instance adapter_setup(const task *job) {
  if (is(job->primitive, "lea")) return one_block<CryptoPP::LEA>();
  if (is(job->primitive, "rc6")) return one_block<CryptoPP::RC6>();
  return is(job->primitive, "twofish") ? one_block<CryptoPP::Twofish>()
                                       : one_block<CryptoPP::SPECK128>();
}
