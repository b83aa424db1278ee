// X25519 and Ed25519, whose keys are a seed and a public string of bytes.
#include <openssl/curve25519.h>

#include "parts.h"

namespace {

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

}  // namespace

instance setup_modern(const task &job) {
  if (is(job.primitive, "x25519")) return x25519(job);
  return is(job.primitive, "ed25519") ? ed25519(job) : setup_post_quantum(job);
}
