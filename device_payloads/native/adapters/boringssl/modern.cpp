// X25519, Ed25519, ML-KEM-768 and ML-DSA-65, whose keys are a seed and a public string of bytes.
#include <openssl/bytestring.h>
#include <openssl/curve25519.h>
#include <openssl/mldsa.h>
#include <openssl/mlkem.h>

#include "parts.h"

namespace {

// generate(point, seed) may write more than `seed_bytes`, which are all that is shared.
template <size_t point_bytes, size_t seed_bytes, typename Generate>
instance generator(Generate generate) {
  struct Pair {
    uint8_t point[point_bytes], seed[ED25519_PRIVATE_KEY_LEN];
  };
  auto latest = std::make_shared<Pair>();
  return key_generator([=] { return generate(latest->point, latest->seed); },
                       [=] {
                         set_key_part("seed", latest->seed, seed_bytes);
                         set_key_part("point", latest->point, point_bytes);
                         return true;
                       });
}

template <typename Key>
std::shared_ptr<Key> public_key(int (*parse)(Key *, CBS *)) {
  const bytes point = key_part("point");
  CBS reader;
  CBS_init(&reader, point.data, point.size);
  auto key = std::make_shared<Key>();
  return parse(key.get(), &reader) ? key : nullptr;
}

template <typename Key>
std::shared_ptr<Key> private_key(int (*expand)(Key *, const uint8_t *, size_t)) {
  const bytes seed = key_part("seed");
  auto key = std::make_shared<Key>();
  return expand(key.get(), seed.data, seed.size) ? key : nullptr;
}

instance x25519(const task &job) {
  if (is(job.operation, "keygen")) {
    return generator<X25519_PUBLIC_VALUE_LEN, X25519_PRIVATE_KEY_LEN>(
        [](uint8_t *point, uint8_t *seed) {
          X25519_keypair(point, seed);
          return true;
        });
  }
  return ready([seed = key_part("seed")](const message &input, uint8_t *output) {
    return X25519(output, seed.data, input.data) ? long{X25519_SHARED_KEY_LEN} : REFUSED;
  });
}

instance ed25519(const task &job) {
  if (is(job.operation, "keygen")) {
    // Its private key is the seed followed by the point.
    return generator<ED25519_PUBLIC_KEY_LEN, ED25519_PRIVATE_KEY_LEN / 2>(
        [](uint8_t *point, uint8_t *both) {
          ED25519_keypair(point, both);
          return true;
        });
  }
  if (is(job.operation, "verify")) {
    return ready([point = key_part("point")](const message &input, uint8_t *) {
      const signed_message in = split_signed(&input);
      bool ok = in.signature.size == ED25519_SIGNATURE_LEN &&
                ED25519_verify(in.text.data, in.text.size, in.signature.data, point.data);
      return ok ? 0L : REFUSED;
    });
  }
  uint8_t point[ED25519_PUBLIC_KEY_LEN], both[ED25519_PRIVATE_KEY_LEN];
  ED25519_keypair_from_seed(point, both, key_part("seed").data);
  return ready([both](const message &input, uint8_t *output) {
    return ED25519_sign(output, input.data, input.size, both) ? long{ED25519_SIGNATURE_LEN}
                                                              : REFUSED;
  });
}

instance ml_kem(const task &job) {
  if (is(job.operation, "keygen")) {
    return generator<MLKEM768_PUBLIC_KEY_BYTES, MLKEM_SEED_BYTES>(
        [key = std::make_shared<MLKEM768_private_key>()](uint8_t *point, uint8_t *seed) {
          MLKEM768_generate_key(point, seed, key.get());
          return true;
        });
  }
  if (is(job.operation, "encapsulate")) {
    auto key = public_key(MLKEM768_parse_public_key);
    if (!key) return refused();
    return ready([key](const message &, uint8_t *output) {
      MLKEM768_encap(output, output + MLKEM768_CIPHERTEXT_BYTES, key.get());
      return long{MLKEM768_CIPHERTEXT_BYTES + MLKEM_SHARED_SECRET_BYTES};
    });
  }
  auto key = private_key(MLKEM768_private_key_from_seed);
  if (!key) return refused();
  return ready([key](const message &input, uint8_t *output) {
    return MLKEM768_decap(output, input.data, input.size, key.get())
               ? long{MLKEM_SHARED_SECRET_BYTES}
               : REFUSED;
  });
}

instance ml_dsa(const task &job) {
  if (is(job.operation, "keygen")) {
    return generator<MLDSA65_PUBLIC_KEY_BYTES, MLDSA_SEED_BYTES>(
        [key = std::make_shared<MLDSA65_private_key>()](uint8_t *point, uint8_t *seed) {
          return MLDSA65_generate_key(point, seed, key.get()) == 1;
        });
  }
  if (is(job.operation, "verify")) {
    auto key = public_key(MLDSA65_parse_public_key);
    if (!key) return refused();
    return ready([key](const message &input, uint8_t *) {
      const signed_message in = split_signed(&input);
      bool ok = MLDSA65_verify(key.get(), in.signature.data, in.signature.size, in.text.data,
                               in.text.size, nullptr, 0);
      return ok ? 0L : REFUSED;
    });
  }
  auto key = private_key(MLDSA65_private_key_from_seed);
  if (!key) return refused();
  return ready([key](const message &input, uint8_t *output) {
    bool ok = MLDSA65_sign(output, key.get(), input.data, input.size, nullptr, 0);
    return ok ? long{MLDSA65_SIGNATURE_BYTES} : REFUSED;
  });
}

}  // namespace

instance setup_modern(const task &job) {
  if (is(job.primitive, "x25519")) return x25519(job);
  if (is(job.primitive, "ed25519")) return ed25519(job);
  if (is(job.primitive, "ml-kem-768")) return ml_kem(job);
  return is(job.primitive, "ml-dsa-65") ? ml_dsa(job)
                                        : unsupported("BoringSSL has no such algorithm");
}
