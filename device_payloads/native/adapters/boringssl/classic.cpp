// RSA, the NIST curves, DSA and Diffie-Hellman.
#include <openssl/bn.h>
#include <openssl/bytestring.h>
#include <openssl/dh.h>
#include <openssl/dsa.h>
#include <openssl/ec_key.h>
#include <openssl/ecdh.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include <cstdio>

#include "parts.h"

namespace {

using Key = std::shared_ptr<EVP_PKEY>;
using Context = bssl::UniquePtr<EVP_PKEY_CTX>;

Key load(bool secret) {
  const bytes der = key_part(secret ? "private" : "public");
  CBS reader;
  CBS_init(&reader, der.data, der.size);
  return Key(secret ? EVP_parse_private_key(&reader) : EVP_parse_public_key(&reader),
             EVP_PKEY_free);
}

bool share_part(const char *name, const EVP_PKEY *key, int (*marshal)(CBB *, const EVP_PKEY *)) {
  bssl::ScopedCBB writer;
  if (!CBB_init(writer.get(), 0) || !marshal(writer.get(), key)) return false;
  set_key_part(name, CBB_data(writer.get()), CBB_len(writer.get()));
  return true;
}

instance generator(const task &job) {
  const bool rsa = is(job.primitive, "rsa");
  char curve[16];
  snprintf(curve, sizeof curve, "P-%zu", job.key_bits);
  Context context(EVP_PKEY_CTX_new_id(rsa ? EVP_PKEY_RSA : EVP_PKEY_EC, nullptr));
  if (!context || !EVP_PKEY_keygen_init(context.get()) ||
      !(rsa ? EVP_PKEY_CTX_set_rsa_keygen_bits(context.get(), int(job.key_bits))
            : EVP_PKEY_CTX_set_ec_paramgen_curve_nid(context.get(), EC_curve_nist2nid(curve)))) {
    return refused();
  }
  auto latest = std::make_shared<bssl::UniquePtr<EVP_PKEY>>();
  return key_generator(
      [context = std::move(context), latest] {
        EVP_PKEY *made = nullptr;
        const bool ok = EVP_PKEY_keygen(context.get(), &made);
        latest->reset(made);
        return ok;
      },
      [latest] {
        return share_part("private", latest->get(), EVP_marshal_private_key) &&
               share_part("public", latest->get(), EVP_marshal_public_key);
      });
}

instance rsa_encryption(const task &job) {
  const bool encrypt = is(job.operation, "encrypt"), oaep = is(job.padding, "oaep");
  const bool raw = is(job.padding, "none");
  const Key key = load(!encrypt);
  Context context(key ? EVP_PKEY_CTX_new(key.get(), nullptr) : nullptr);
  EVP_PKEY_CTX *rsa = context.get();
  if (!rsa || !(encrypt ? EVP_PKEY_encrypt_init : EVP_PKEY_decrypt_init)(rsa) ||
      !EVP_PKEY_CTX_set_rsa_padding(rsa, raw    ? RSA_NO_PADDING
                                         : oaep ? RSA_PKCS1_OAEP_PADDING
                                                : RSA_PKCS1_PADDING) ||
      (oaep && !(EVP_PKEY_CTX_set_rsa_oaep_md(rsa, digest_named(job.digest)) &&
                 EVP_PKEY_CTX_set_rsa_mgf1_md(rsa, digest_named(job.mask_digest))))) {
    return refused();
  }
  return ready([context = std::move(context), encrypt, raw, modulus_bytes = job.key_bits / 8](
                   const message &input, uint8_t *output) {
    uint8_t block[MAX_MODULUS_BYTES];
    const bytes in = raw && encrypt ? bytes{as_block(&input, block, modulus_bytes), modulus_bytes}
                                    : bytes{input.data, input.size};
    size_t written = modulus_bytes;
    bool ok = (encrypt ? EVP_PKEY_encrypt : EVP_PKEY_decrypt)(context.get(), output, &written,
                                                              in.data, in.size);
    return ok ? long(written) : REFUSED;
  });
}

// Replaces the text by its digest in `room`, unless the algorithm has no digest.
bool digest_into(const EVP_MD *digest, bytes &text, uint8_t *room) {
  if (!digest) return true;
  const bool ok = EVP_Digest(text.data, text.size, room, nullptr, digest, nullptr);
  text = {room, EVP_MD_size(digest)};
  return ok;
}

// sign(text, output, &written) and verify(text, signature) work on the digest.
template <typename Sign, typename Verify>
instance signature(const task &job, Sign sign, Verify verify) {
  const EVP_MD *digest = digest_named(job.digest);
  if (is(job.operation, "verify")) {
    return ready([=](const message &input, uint8_t *output) {
      signed_message in = split_signed(&input);
      return digest_into(digest, in.text, output) && verify(in.text, in.signature) ? 0L : REFUSED;
    });
  }
  return ready([=](const message &input, uint8_t *output) {
    uint8_t room[EVP_MAX_MD_SIZE];
    bytes text = {input.data, input.size};
    size_t written = OUTPUT_SLACK_BYTES;
    return digest_into(digest, text, room) && sign(text, output, &written) ? long(written)
                                                                           : REFUSED;
  });
}

// EVP_PKEY reads DSA keys but does not sign with them.
instance dsa_signature(const task &job, const Key &key) {
  return signature(
      job,
      [key](bytes text, uint8_t *output, size_t *written) {
        unsigned size_bytes = 0;
        const bool ok =
            DSA_sign(0, text.data, text.size, output, &size_bytes, EVP_PKEY_get0_DSA(key.get()));
        *written = size_bytes;
        return ok;
      },
      [key](bytes text, bytes given) {
        return DSA_verify(0, text.data, text.size, given.data, given.size,
                          EVP_PKEY_get0_DSA(key.get())) == 1;
      });
}

instance signing(const task &job) {
  const bool signs = is(job.operation, "sign");
  const Key key = load(signs);
  if (!key) return refused();
  if (is(job.primitive, "dsa")) return dsa_signature(job, key);
  const std::shared_ptr<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new(key.get(), nullptr),
                                              EVP_PKEY_CTX_free);
  EVP_PKEY_CTX *raw = context.get();
  if (!raw || !(signs ? EVP_PKEY_sign_init : EVP_PKEY_verify_init)(raw) ||
      (is(job.padding, "pss") &&
       !(EVP_PKEY_CTX_set_rsa_padding(raw, RSA_PKCS1_PSS_PADDING) &&
         EVP_PKEY_CTX_set_rsa_pss_saltlen(raw, RSA_PSS_SALTLEN_DIGEST)))) {
    return refused();
  }
  if (*job.digest && !EVP_PKEY_CTX_set_signature_md(raw, digest_named(job.digest))) {
    return unsupported("BoringSSL does not sign with this digest");
  }
  return signature(
      job,
      [context](bytes text, uint8_t *output, size_t *written) {
        return EVP_PKEY_sign(context.get(), output, written, text.data, text.size) == 1;
      },
      [context](bytes text, bytes given) {
        return EVP_PKEY_verify(context.get(), given.data, given.size, text.data, text.size) == 1;
      });
}

instance ecdh(const task &job) {
  const Key key = load(true);
  if (!key) return refused();
  const EC_KEY *own = EVP_PKEY_get0_EC_KEY(key.get());
  const EC_GROUP *curve = EC_KEY_get0_group(own);
  bssl::UniquePtr<EC_POINT> point(EC_POINT_new(curve));
  return ready([key, own, curve, peer = std::move(point), size_bytes = (job.key_bits + 7) / 8](
                   const message &input, uint8_t *output) -> long {
    if (!EC_POINT_oct2point(curve, peer.get(), input.data, input.size, nullptr)) return REFUSED;
    return ECDH_compute_key(output, size_bytes, peer.get(), own, nullptr);
  });
}

BIGNUM *number(const char *part) {
  const bytes value = key_part(part);
  return BN_bin2bn(value.data, value.size, nullptr);
}

instance dh() {
  bssl::UniquePtr<DH> group(DH_new());
  if (!DH_set0_pqg(group.get(), number("p"), nullptr, number("g")) ||
      !DH_set0_key(group.get(), nullptr, number("x"))) {
    return refused();
  }
  return ready([own = std::move(group), peer = bssl::UniquePtr<BIGNUM>(BN_new())](
                   const message &input, uint8_t *output) -> long {
    if (!BN_bin2bn(input.data, input.size, peer.get())) return REFUSED;
    return DH_compute_key_padded(output, peer.get(), own.get());
  });
}

}  // namespace

instance setup_classic(const task &job) {
  if (is(job.primitive, "ecies")) return unsupported("BoringSSL has no such algorithm");
  if (is(job.operation, "keygen")) return generator(job);
  if (is(job.family, "public-encryption")) return rsa_encryption(job);
  if (is(job.family, "signature")) return signing(job);
  return is(job.primitive, "dh") ? dh() : ecdh(job);
}
