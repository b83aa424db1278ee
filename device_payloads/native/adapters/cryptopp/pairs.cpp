// Public-key encryption and signatures.
#include "parts.h"
//
#include <cryptopp/dsa.h>
#include <cryptopp/eccrypto.h>
#include <cryptopp/filters.h>
#include <cryptopp/pssr.h>
#include <cryptopp/rsa.h>
#include <cryptopp/xed25519.h>

using namespace CryptoPP;

namespace {

template <typename Object>
std::shared_ptr<Object> loaded(const char *part) {
  const bytes der = key_part(part);
  auto made = std::make_shared<Object>();
  made->AccessMaterial().Load(ArraySource(der.data, der.size, true).Ref());
  return made;
}

template <typename Scheme>
instance encryption(const task &job) {
  if (is(job.operation, "encrypt")) {
    return ready([key = loaded<typename Scheme::Encryptor>("public")](const message &input,
                                                                      uint8_t *output) {
      key->Encrypt(generator(), input.data, input.size, output);
      return long(key->CiphertextLength(input.size));
    });
  }
  return ready(
      [key = loaded<typename Scheme::Decryptor>("private")](const message &input, uint8_t *output) {
        const DecodingResult result = key->Decrypt(generator(), input.data, input.size, output);
        return result.isValidCoding ? long(result.messageLength) : REFUSED;
      });
}

instance raw_rsa(const task &job) {
  const bool encrypt = is(job.operation, "encrypt");
  const bytes der = key_part("private");
  auto key = std::make_shared<RSA::PrivateKey>();
  key->Load(ArraySource(der.data, der.size, true).Ref());
  return ready([=, modulus_bytes = job.key_bits / 8](const message &input, uint8_t *output) {
    const Integer number(input.data, input.size);
    (encrypt ? key->ApplyFunction(number) : key->CalculateInverse(generator(), number))
        .Encode(output, modulus_bytes);
    return long(modulus_bytes);
  });
}

// Crypto++ writes DSA's and ECDSA's two numbers bare, and converts them to and from DER.
instance signing(std::shared_ptr<PK_Signer> signer, bool in_der) {
  return ready([=](const message &input, uint8_t *output) {
    byte bare[MAX_MODULUS_BYTES];
    const size_t size_bytes =
        signer->SignMessage(generator(), input.data, input.size, in_der ? bare : output);
    if (!in_der) return long(size_bytes);
    return long(DSAConvertSignatureFormat(output, OUTPUT_SLACK_BYTES, DSA_DER, bare, size_bytes,
                                          DSA_P1363));
  });
}

instance verifying(std::shared_ptr<PK_Verifier> verifier, bool in_der) {
  return ready([=](const message &input, uint8_t *output) {
    signed_message in = split_signed(&input);
    if (in_der) {
      in.signature = {output,
                      DSAConvertSignatureFormat(output, verifier->SignatureLength(), DSA_P1363,
                                                in.signature.data, in.signature.size, DSA_DER)};
    }
    bool ok =
        verifier->VerifyMessage(in.text.data, in.text.size, in.signature.data, in.signature.size);
    return ok ? 0L : REFUSED;
  });
}

template <typename Scheme>
instance signature(const task &job) {
  const bool in_der = !is(job.primitive, "rsa");
  return is(job.operation, "sign") ? signing(loaded<typename Scheme::Signer>("private"), in_der)
                                   : verifying(loaded<typename Scheme::Verifier>("public"), in_der);
}

}  // namespace

instance setup_pair(const task &job) {
  if (is(job.primitive, "ed25519")) {
    return is(job.operation, "sign")
               ? signing(std::make_shared<ed25519::Signer>(key_part("seed").data), false)
               : verifying(std::make_shared<ed25519::Verifier>(key_part("point").data), false);
  }
  // These settings give Bouncy Castle's format.
  if (is(job.primitive, "ecies"))
    return encryption<ECIES<ECP, SHA1, NoCofactorMultiplication, true, true>>(job);
  if (is(job.primitive, "dsa")) return signature<DSA2<SHA256>>(job);
  if (is(job.family, "public-encryption") && !*job.digest) {
    return is(job.padding, "none") ? raw_rsa(job) : encryption<RSAES<PKCS1v15>>(job);
  }
  if (*job.mask_digest && !is(job.mask_digest, job.digest)) {
    return unsupported("Crypto++ masks OAEP only with its own digest");
  }
  return with_digest(job, [&job](auto sample) {
    using Hash = decltype(sample);
    if (is(job.primitive, "ec")) return signature<ECDSA<ECP, Hash>>(job);
    if (is(job.padding, "oaep")) return encryption<RSAES<OAEP<Hash>>>(job);
    return is(job.padding, "pss") ? signature<RSASS<PSS, Hash>>(job)
                                  : signature<RSASS<PKCS1v15, Hash>>(job);
  });
}
