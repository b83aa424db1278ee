// BoringSSL, through EVP_AEAD, EVP_CIPHER and EVP_PKEY, or an algorithm's own calls if it has them.
#pragma once

#include <openssl/digest.h>

#include "closures.h"

// Null for no digest, or for one that BoringSSL lacks.
const EVP_MD *digest_named(const char *name);
instance refused();

instance setup_cipher(const task &job);
instance setup_aead(const task &job);
instance setup_hash(const task &job);
instance setup_classic(const task &job);
instance setup_modern(const task &job);
instance setup_post_quantum(const task &job);

// generate(point, seed) may write more than `seed_bytes`, which are all that is shared.
template <size_t point_bytes, size_t seed_bytes, typename Generate>
instance generator(Generate generate) {
  struct Pair {
    uint8_t point[point_bytes], seed[2 * seed_bytes];
  };
  auto latest = std::make_shared<Pair>();
  return key_generator([=] { return generate(latest->point, latest->seed); },
                       [=] {
                         set_key_part("seed", latest->seed, seed_bytes);
                         set_key_part("point", latest->point, point_bytes);
                         return true;
                       });
}
