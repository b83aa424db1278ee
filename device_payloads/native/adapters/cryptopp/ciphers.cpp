#include "parts.h"
//
#include <cryptopp/aes.h>
#include <cryptopp/arc4.h>
#include <cryptopp/blowfish.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/des.h>
#include <cryptopp/filters.h>
#include <cryptopp/gcm.h>
#include <cryptopp/lea.h>
#include <cryptopp/modes.h>
#include <cryptopp/rc6.h>
#include <cryptopp/speck.h>
#include <cryptopp/twofish.h>

using namespace CryptoPP;

namespace {

template <typename Base, typename Scheme>
std::shared_ptr<Base> keyed(const task &job) {
  std::shared_ptr<Base> made;
  if (is(job.operation, "encrypt")) {
    made = std::make_shared<typename Scheme::Encryption>();
  } else {
    made = std::make_shared<typename Scheme::Decryption>();
  }
  const bytes key = key_part("secret");
  // It takes no key without some nonce.
  const byte nonce[2 * AES::BLOCKSIZE] = {};
  if (job.nonce_bytes) {
    made->SetKeyWithIV(key.data, key.size, nonce, job.nonce_bytes);
  } else {
    made->SetKey(key.data, key.size);
  }
  return made;
}

template <typename Cipher>
std::shared_ptr<SymmetricCipher> in_mode(const task &job) {
  if (is(job.mode, "cbc")) return keyed<SymmetricCipher, CBC_Mode<Cipher>>(job);
  if (is(job.mode, "cfb")) return keyed<SymmetricCipher, CFB_Mode<Cipher>>(job);
  if (is(job.mode, "ctr")) return keyed<SymmetricCipher, CTR_Mode<Cipher>>(job);
  if (is(job.mode, "ecb")) return keyed<SymmetricCipher, ECB_Mode<Cipher>>(job);
  return keyed<SymmetricCipher, OFB_Mode<Cipher>>(job);
}

std::shared_ptr<SymmetricCipher> cipher_for(const task &job) {
  if (is(job.primitive, "aes")) return in_mode<AES>(job);
  if (is(job.primitive, "blowfish")) return in_mode<Blowfish>(job);
  if (is(job.primitive, "des")) return in_mode<DES>(job);
  if (is(job.primitive, "3des"))
    return job.key_bits == 128 ? in_mode<DES_EDE2>(job) : in_mode<DES_EDE3>(job);
  if (is(job.primitive, "chacha20")) return keyed<SymmetricCipher, ChaChaTLS>(job);
  return is(job.primitive, "rc4") ? keyed<SymmetricCipher, Weak::ARC4>(job) : nullptr;
}

std::shared_ptr<AuthenticatedSymmetricCipher> aead_for(const task &job) {
  using Aead = AuthenticatedSymmetricCipher;
  if (is(job.primitive, "xchacha20")) return keyed<Aead, XChaCha20Poly1305>(job);
  if (is(job.primitive, "aes") && is(job.mode, "gcm")) return keyed<Aead, GCM<AES>>(job);
  if (is(job.primitive, "lea")) return keyed<Aead, GCM<LEA>>(job);
  if (is(job.primitive, "rc6")) return keyed<Aead, GCM<RC6>>(job);
  if (is(job.primitive, "speck128")) return keyed<Aead, GCM<SPECK128>>(job);
  if (is(job.primitive, "twofish")) return keyed<Aead, GCM<Twofish>>(job);
  return is(job.primitive, "chacha20") ? keyed<Aead, ChaCha20Poly1305>(job) : nullptr;
}

struct Sealer {
  std::shared_ptr<AuthenticatedSymmetricCipher> cipher;
  bytes associated;
  size_t tag_bytes;
  int nonce_bytes;
  aead_pieces pieces;

  long operator()(const message &input, uint8_t *output) {
    if (pieces.encrypts) {
      cipher->EncryptAndAuthenticate(output, output + input.size, tag_bytes, input.nonce,
                                     nonce_bytes, associated.data, associated.size, input.data,
                                     input.size);
      return long(input.size + tag_bytes);
    }
    const size_t size_bytes = input.size - tag_bytes;
    bool ok = cipher->DecryptAndVerify(output, input.data + size_bytes, tag_bytes, input.nonce,
                                       nonce_bytes, associated.data, associated.size, input.data,
                                       size_bytes);
    return ok ? long(size_bytes) : REFUSED;
  }
};

const aead_steps kSteps = {
    [](void *state, const uint8_t *nonce) {
      Sealer &self = *static_cast<Sealer *>(state);
      self.cipher->Resynchronize(nonce, self.nonce_bytes);
      self.cipher->Update(self.associated.data, self.associated.size);
      return true;
    },
    [](void *state, const uint8_t *data, size_t size_bytes, uint8_t *output) {
      static_cast<Sealer *>(state)->cipher->ProcessData(output, data, size_bytes);
      return long(size_bytes);
    },
    [](void *state, uint8_t *tag) {
      Sealer &self = *static_cast<Sealer *>(state);
      if (!self.pieces.encrypts) return self.cipher->TruncatedVerify(tag, self.tag_bytes);
      self.cipher->TruncatedFinal(tag, self.tag_bytes);
      return true;
    },
};

}  // namespace

instance setup_cipher(const task &job) {
  const bool pads = !is(job.padding, "none"), rekeys = is(job.primitive, "rc4");
  if (pads && !((is(job.mode, "cbc") || is(job.mode, "ecb")) && is(job.padding, "pkcs5"))) {
    return unsupported("Crypto++ pads only CBC and ECB, and never with random bytes");
  }
  auto cipher = cipher_for(job);
  if (!cipher) return unsupported("Crypto++ has no such cipher");
  const int nonce_bytes = int(job.nonce_bytes);
  return ready([=, key = key_part("secret")](const message &input, uint8_t *output) {
    // RC4 has no nonce, so a message starts by setting the key.
    if (rekeys) cipher->SetKey(key.data, key.size);
    if (nonce_bytes) cipher->Resynchronize(input.nonce, nonce_bytes);
    if (!pads) {
      cipher->ProcessData(output, input.data, input.size);
      return long(input.size);
    }
    ArraySink sink(output, input.size + AES::BLOCKSIZE);
    StreamTransformationFilter(*cipher, new Redirector(sink), BlockPaddingSchemeDef::PKCS_PADDING)
        .PutMessageEnd(input.data, input.size);
    return long(sink.TotalPutLength());
  });
}

instance setup_aead(const task &job) {
  auto cipher = aead_for(job);
  if (!cipher) return unsupported("Crypto++ has no such cipher");
  const aead_pieces pieces = {is(job.operation, "encrypt"), {}, 0};
  instance made =
      ready(Sealer{cipher, job.associated, job.tag_bytes, int(job.nonce_bytes), pieces});
  made.piece = [](void *state, const message *input, bool first, uint8_t *output) {
    return aead_piece(&kSteps, state, &static_cast<Sealer *>(state)->pieces, input, first, output);
  };
  return made;
}
