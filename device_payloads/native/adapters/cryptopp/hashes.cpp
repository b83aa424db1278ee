#include "parts.h"
//
#include <cryptopp/hkdf.h>
#include <cryptopp/hmac.h>
#include <cryptopp/pwdbased.h>
#include <cryptopp/sha3.h>

using namespace CryptoPP;

static instance digesting(std::shared_ptr<HashTransformation> hash) {
  return ready(
      [hash, size_bytes = long(hash->DigestSize())](const message &input, uint8_t *output) {
        hash->CalculateDigest(output, input.data, input.size);
        return size_bytes;
      });
}

instance setup_hash(const task &job) {
  if (is(job.digest, "sha3-224")) return digesting(std::make_shared<SHA3_224>());
  if (is(job.digest, "sha3-256")) return digesting(std::make_shared<SHA3_256>());
  if (is(job.digest, "sha3-384")) return digesting(std::make_shared<SHA3_384>());
  if (is(job.digest, "sha3-512")) return digesting(std::make_shared<SHA3_512>());
  if (is(job.primitive, "hkdf")) {
    return ready([key = key_part("secret"), job](const message &input, uint8_t *output) {
      HKDF<SHA256>().DeriveKey(output, job.secret_bytes, key.data, key.size, input.nonce,
                               job.nonce_bytes, nullptr, 0);
      return long(job.secret_bytes);
    });
  }
  return with_digest(job, [&job](auto sample) {
    using Hash = decltype(sample);
    if (is(job.family, "hash")) return digesting(std::make_shared<Hash>());
    const bytes key = key_part("secret");
    if (is(job.family, "mac")) return digesting(std::make_shared<HMAC<Hash>>(key.data, key.size));
    return ready([key, job](const message &input, uint8_t *output) {
      PKCS5_PBKDF2_HMAC<Hash>().DeriveKey(output, Hash::DIGESTSIZE, 0, key.data, key.size,
                                          input.nonce, job.nonce_bytes, unsigned(job.iterations));
      return long{Hash::DIGESTSIZE};
    });
  });
}
