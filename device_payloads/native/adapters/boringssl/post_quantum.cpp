// ML-KEM, its hybrid with X25519, ML-DSA and SLH-DSA.
#include <openssl/bytestring.h>
#include <openssl/curve25519.h>
#include <openssl/mldsa.h>
#include <openssl/mlkem.h>
#include <openssl/slhdsa.h>

#include "parts.h"

namespace {

// Null if BoringSSL refuses it.
template <typename Key>
std::shared_ptr<Key> public_key(int (*parse)(Key *, CBS *), size_t size_bytes) {
  CBS reader;
  CBS_init(&reader, key_part("point").data, size_bytes);
  auto key = std::make_shared<Key>();
  return parse(key.get(), &reader) ? key : nullptr;
}

template <typename Key>
std::shared_ptr<Key> private_key(int (*expand)(Key *, const uint8_t *, size_t), size_t size_bytes) {
  auto key = std::make_shared<Key>();
  return expand(key.get(), key_part("seed").data, size_bytes) ? key : nullptr;
}

// A hybrid makes the calls that BoringSSL's TLS makes for X25519MLKEM768.
template <size_t point_bytes, size_t capsule_bytes, bool is_hybrid, typename Private,
          typename Public>
instance ml_kem(const task &job, void (*generate)(uint8_t *, uint8_t *, Private *),
                int (*parse)(Public *, CBS *), int (*expand)(Private *, const uint8_t *, size_t),
                void (*encapsulate)(uint8_t *, uint8_t *, const Public *),
                int (*decapsulate)(uint8_t *, const uint8_t *, size_t, const Private *)) {
  constexpr size_t curve_bytes = is_hybrid ? X25519_PUBLIC_VALUE_LEN : 0;
  constexpr long secret_bytes = MLKEM_SHARED_SECRET_BYTES + curve_bytes;
  if (is(job.operation, "keygen")) {
    return generator<point_bytes + curve_bytes, MLKEM_SEED_BYTES + curve_bytes>(
        [=, key = std::make_shared<Private>()](uint8_t *point, uint8_t *seed) {
          generate(point, seed, key.get());
          if (is_hybrid) X25519_keypair(point + point_bytes, seed + MLKEM_SEED_BYTES);
          return true;
        });
  }
  if (is(job.operation, "encapsulate")) {
    return ready([=, key = std::make_shared<Public>()](const message &input, uint8_t *output) {
      CBS reader;
      CBS_init(&reader, input.data, point_bytes);
      if (input.size != point_bytes + curve_bytes || !parse(key.get(), &reader))
        return long{REFUSED};
      uint8_t *secret = output + capsule_bytes + curve_bytes, own[X25519_PRIVATE_KEY_LEN];
      encapsulate(output, secret, key.get());
      if (is_hybrid) X25519_keypair(output + capsule_bytes, own);
      bool ok =
          !is_hybrid || X25519(secret + MLKEM_SHARED_SECRET_BYTES, own, input.data + point_bytes);
      return ok ? long{capsule_bytes + curve_bytes} + secret_bytes : REFUSED;
    });
  }
  auto key = private_key(expand, MLKEM_SEED_BYTES);
  if (!key) return refused();
  return ready([=, own = key_part("seed").data + MLKEM_SEED_BYTES](const message &input,
                                                                   uint8_t *output) {
    bool ok =
        input.size == capsule_bytes + curve_bytes &&
        decapsulate(output, input.data, capsule_bytes, key.get()) &&
        (!is_hybrid || X25519(output + MLKEM_SHARED_SECRET_BYTES, own, input.data + capsule_bytes));
    return ok ? secret_bytes : REFUSED;
  });
}

template <size_t point_bytes, long signature_bytes, typename Private, typename Public,
          typename Sign, typename Verify>
instance ml_dsa(const task &job, int (*generate)(uint8_t *, uint8_t *, Private *),
                int (*parse)(Public *, CBS *), int (*expand)(Private *, const uint8_t *, size_t),
                Sign sign, Verify verify) {
  if (is(job.operation, "keygen")) {
    return generator<point_bytes, MLDSA_SEED_BYTES>(
        [=, key = std::make_shared<Private>()](uint8_t *point, uint8_t *seed) {
          return generate(point, seed, key.get()) == 1;
        });
  }
  if (is(job.operation, "verify")) {
    auto key = public_key(parse, point_bytes);
    if (!key) return refused();
    return ready([=](const message &input, uint8_t *) {
      const signed_message in = split_signed(&input);
      bool ok = verify(key.get(), in.signature.data, in.signature.size, in.text.data, in.text.size,
                       nullptr, 0);
      return ok ? 0L : REFUSED;
    });
  }
  auto key = private_key(expand, MLDSA_SEED_BYTES);
  if (!key) return refused();
  return ready([=](const message &input, uint8_t *output) {
    return sign(output, key.get(), input.data, input.size, nullptr, 0) ? signature_bytes : REFUSED;
  });
}

instance slh_dsa(const task &job) {
  if (is(job.operation, "keygen")) {
    return generator<SLHDSA_SHA2_128S_PUBLIC_KEY_BYTES, SLHDSA_SHA2_128S_PRIVATE_KEY_BYTES>(
        [](uint8_t *point, uint8_t *seed) {
          SLHDSA_SHA2_128S_generate_key(point, seed);
          return true;
        });
  }
  if (is(job.operation, "verify")) {
    return ready([point = key_part("point")](const message &input, uint8_t *) {
      const signed_message in = split_signed(&input);
      bool ok = SLHDSA_SHA2_128S_verify(in.signature.data, in.signature.size, point.data,
                                        in.text.data, in.text.size, nullptr, 0);
      return ok ? 0L : REFUSED;
    });
  }
  return ready([seed = key_part("seed")](const message &input, uint8_t *output) {
    bool ok = SLHDSA_SHA2_128S_sign(output, seed.data, input.data, input.size, nullptr, 0);
    return ok ? long{SLHDSA_SHA2_128S_SIGNATURE_BYTES} : REFUSED;
  });
}

}  // namespace

#define ML_KEM(set, is_hybrid)                                                                   \
  ml_kem<set##_PUBLIC_KEY_BYTES, set##_CIPHERTEXT_BYTES, is_hybrid>(                             \
      job, set##_generate_key, set##_parse_public_key, set##_private_key_from_seed, set##_encap, \
      set##_decap)
#define ML_DSA(set)                                                                             \
  ml_dsa<set##_PUBLIC_KEY_BYTES, set##_SIGNATURE_BYTES>(                                        \
      job, set##_generate_key, set##_parse_public_key, set##_private_key_from_seed, set##_sign, \
      set##_verify)

instance setup_post_quantum(const task &job) {
  if (is(job.primitive, "ml-kem-768")) return ML_KEM(MLKEM768, false);
  if (is(job.primitive, "ml-kem-1024")) return ML_KEM(MLKEM1024, false);
  if (is(job.primitive, "x25519-ml-kem-768")) return ML_KEM(MLKEM768, true);
  if (is(job.primitive, "ml-dsa-44")) return ML_DSA(MLDSA44);
  if (is(job.primitive, "ml-dsa-65")) return ML_DSA(MLDSA65);
  if (is(job.primitive, "ml-dsa-87")) return ML_DSA(MLDSA87);
  if (is(job.primitive, "slh-dsa-sha2-128s")) return slh_dsa(job);
  return unsupported("BoringSSL has no such algorithm");
}
