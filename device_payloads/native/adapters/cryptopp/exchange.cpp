// Key agreement and key generation.
#include "parts.h"
//
#include <cryptopp/dh.h>
#include <cryptopp/eccrypto.h>
#include <cryptopp/filters.h>
#include <cryptopp/oids.h>
#include <cryptopp/rsa.h>
#include <cryptopp/xed25519.h>

#include <string>

using namespace CryptoPP;

namespace {

constexpr size_t kPart25519Bytes = 32;
constexpr long kRsaExponent = 65537;

Integer number(const char *part) {
  const bytes value = key_part(part);
  return Integer(value.data, value.size);
}

// Its own validation would add the subgroup test, which the other libraries leave out.
template <typename Domain, typename Check>
instance agreement(std::shared_ptr<Domain> domain, const Integer &exponent, Check is_valid) {
  SecByteBlock own(domain->PrivateKeyLength());
  exponent.Encode(own, own.size());
  return ready([=](const message &input, uint8_t *output) {
    bool ok = is_valid(input) && domain->Agree(output, own, input.data, false);
    return ok ? long(domain->AgreedValueLength()) : REFUSED;
  });
}

void share_part(const char *name, const CryptoMaterial &key) {
  std::string der;
  key.Save(StringSink(der).Ref());
  set_key_part(name, reinterpret_cast<const uint8_t *>(der.data()), der.size());
}

OID curve_of(size_t key_bits) {
  switch (key_bits) {
    case 160:
      return ASN1::secp160r1();
    case 224:
      return ASN1::secp224r1();
    case 256:
      return ASN1::secp256r1();
    default:
      return key_bits == 384 ? ASN1::secp384r1() : ASN1::secp521r1();
  }
}

instance rsa_generator(unsigned key_bits) {
  auto key = std::make_shared<RSA::PrivateKey>();
  return key_generator(
      [=] { return key->Initialize(generator(), key_bits, Integer(kRsaExponent)), true; },
      [=] {
        share_part("private", *key);
        share_part("public", RSA::PublicKey(*key));
        return true;
      });
}

// A private key alone is only a random number; the other libraries also make the public one.
instance ec_generator(size_t key_bits) {
  DL_GroupParameters_EC<ECP> curve(curve_of(key_bits));
  curve.SetEncodeAsOID(true);
  auto key = std::make_shared<DL_PrivateKey_EC<ECP>>();
  auto point = std::make_shared<DL_PublicKey_EC<ECP>>();
  return key_generator(
      [=] {
        key->Initialize(generator(), curve);
        point->Initialize(curve, curve.ExponentiateBase(key->GetPrivateExponent()));
        return true;
      },
      [=] {
        share_part("private", *key);
        share_part("public", *point);
        return true;
      });
}

instance generator_25519(bool agrees) {
  struct Pair {
    byte seed[kPart25519Bytes], point[kPart25519Bytes];
    x25519 montgomery;
    ed25519PrivateKey edwards;
  };
  auto pair = std::make_shared<Pair>();
  return key_generator(
      [=] {
        if (agrees) {
          pair->montgomery.GenerateKeyPair(generator(), pair->seed, pair->point);
        } else {
          pair->edwards.GenerateRandom(generator(), g_nullNameValuePairs);
        }
        return true;
      },
      [=] {
        set_key_part("seed", agrees ? pair->seed : pair->edwards.GetPrivateKeyBytePtr(),
                     kPart25519Bytes);
        set_key_part("point", agrees ? pair->point : pair->edwards.GetPublicKeyBytePtr(),
                     kPart25519Bytes);
        return true;
      });
}

}  // namespace

instance setup_agreement(const task &job) {
  if (is(job.primitive, "x25519")) {
    return ready([domain = std::make_shared<x25519>(), seed = key_part("seed")](
                     const message &input, uint8_t *output) {
      return domain->Agree(output, seed.data, input.data) ? long{kPart25519Bytes} : REFUSED;
    });
  }
  if (is(job.primitive, "dh")) {
    // Decoding checks the peer's range.
    return agreement(std::make_shared<DH>(number("p"), number("g")), number("x"),
                     [](const message &) { return true; });
  }
  const bytes der = key_part("private");
  DL_PrivateKey_EC<ECP> key;
  key.Load(ArraySource(der.data, der.size, true).Ref());
  auto domain = std::make_shared<ECDH<ECP>::Domain>(curve_of(job.key_bits));
  return agreement(domain, key.GetPrivateExponent(), [domain](const message &input) {
    const ECP &curve = domain->GetGroupParameters().GetCurve();
    ECP::Point peer;
    return curve.DecodePoint(peer, input.data, input.size) && curve.VerifyPoint(peer);
  });
}

instance setup_keygen(const task &job) {
  if (is(job.primitive, "rsa")) return rsa_generator(unsigned(job.key_bits));
  return job.key_bits ? ec_generator(job.key_bits) : generator_25519(is(job.family, "agreement"));
}
