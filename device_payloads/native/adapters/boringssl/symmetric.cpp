#include <openssl/aead.h>
#include <openssl/chacha.h>
#include <openssl/cipher.h>
#include <openssl/evp.h>
#include <openssl/hkdf.h>
#include <openssl/hmac.h>
#include <openssl/rc4.h>

#include <cstdio>

#include "parts.h"

namespace {

template <typename Made>
struct Named {
  const char *name;
  const Made *(*make)();
};

template <typename Made, size_t count>
const Made *find(const Named<Made> (&known)[count], const char *name) {
  for (const Named<Made> &each : known) {
    if (is(name, each.name)) return each.make();
  }
  return nullptr;
}

const Named<EVP_MD> kDigests[] = {
    {"md5", EVP_md5},           {"sha-1", EVP_sha1},        {"sha-224", EVP_sha224},
    {"sha-256", EVP_sha256},    {"sha-384", EVP_sha384},    {"sha-512", EVP_sha512},
    {"sha3-256", EVP_sha3_256}, {"sha3-384", EVP_sha3_384}, {"sha3-512", EVP_sha3_512},
};

const Named<EVP_AEAD> kAeads[] = {
    {"aes-128-gcm", EVP_aead_aes_128_gcm},
    {"aes-192-gcm", EVP_aead_aes_192_gcm},
    {"aes-256-gcm", EVP_aead_aes_256_gcm},
    {"chacha20-poly1305", EVP_aead_chacha20_poly1305},
    {"xchacha20-poly1305", EVP_aead_xchacha20_poly1305},
    {"aes-128-gcm-siv", EVP_aead_aes_128_gcm_siv},
    {"aes-256-gcm-siv", EVP_aead_aes_256_gcm_siv},
};

const Named<EVP_CIPHER> kCiphers[] = {
    {"aes-128-cbc", EVP_aes_128_cbc},  {"aes-192-cbc", EVP_aes_192_cbc},
    {"aes-256-cbc", EVP_aes_256_cbc},  {"aes-128-cfb", EVP_aes_128_cfb},
    {"aes-192-cfb", EVP_aes_192_cfb},  {"aes-256-cfb", EVP_aes_256_cfb},
    {"aes-128-ctr", EVP_aes_128_ctr},  {"aes-192-ctr", EVP_aes_192_ctr},
    {"aes-256-ctr", EVP_aes_256_ctr},  {"aes-128-ecb", EVP_aes_128_ecb},
    {"aes-192-ecb", EVP_aes_192_ecb},  {"aes-256-ecb", EVP_aes_256_ecb},
    {"aes-128-ofb", EVP_aes_128_ofb},  {"aes-192-ofb", EVP_aes_192_ofb},
    {"aes-256-ofb", EVP_aes_256_ofb},  {"des-64-cbc", EVP_des_cbc},
    {"3des-128-cbc", EVP_des_ede_cbc}, {"3des-192-cbc", EVP_des_ede3_cbc},
    {"des-64-ecb", EVP_des_ecb},       {"3des-128-ecb", EVP_des_ede},
    {"3des-192-ecb", EVP_des_ede3},    {"blowfish-0-cbc", EVP_bf_cbc},
    {"blowfish-0-cfb", EVP_bf_cfb},    {"blowfish-0-ecb", EVP_bf_ecb},
};

struct Crypt {
  bssl::UniquePtr<EVP_CIPHER_CTX> context{EVP_CIPHER_CTX_new()};

  long piece(const message &input, bool first, uint8_t *output) {
    EVP_CIPHER_CTX *cipher = context.get();
    if (first && !EVP_CipherInit_ex(cipher, nullptr, nullptr, nullptr, input.nonce, -1))
      return REFUSED;
    int written;
    bool ok = input.size ? EVP_CipherUpdate(cipher, output, &written, input.data, int(input.size))
                         : EVP_CipherFinal_ex(cipher, output, &written);
    return ok ? written : REFUSED;
  }

  long operator()(const message &input, uint8_t *output) {
    const long body_bytes = piece(input, true, output);
    const long tail_bytes =
        body_bytes < 0 ? long{REFUSED} : piece(message{}, false, output + body_bytes);
    return tail_bytes < 0 ? long{REFUSED} : body_bytes + tail_bytes;
  }
};

}  // namespace

const EVP_MD *digest_named(const char *name) { return find(kDigests, name); }

instance setup_cipher(const task &job) {
  const bytes key = key_part("secret");
  if (is(job.primitive, "chacha20")) {
    return ready([key](const message &input, uint8_t *output) {
      CRYPTO_chacha_20(output, input.data, input.size, key.data, input.nonce, 0);
      return long(input.size);
    });
  }
  if (is(job.primitive, "rc4")) {
    // RC4 has no nonce, so a message starts by setting the key.
    return ready([key](const message &input, uint8_t *output) {
      RC4_KEY schedule;
      RC4_set_key(&schedule, unsigned(key.size), key.data);
      RC4(&schedule, input.size, input.data, output);
      return long(input.size);
    });
  }
  const bool pads = !is(job.padding, "none");
  if (pads && !((is(job.mode, "cbc") || is(job.mode, "ecb")) && is(job.padding, "pkcs5"))) {
    return unsupported("BoringSSL pads only CBC and ECB, and only by PKCS #5");
  }
  // Blowfish is one cipher for keys of any size.
  char name[32];
  snprintf(name, sizeof name, "%s-%zu-%s", job.primitive,
           is(job.primitive, "blowfish") ? 0 : job.key_bits, job.mode);
  const EVP_CIPHER *type = find(kCiphers, name);
  if (!type) return unsupported("BoringSSL has no such cipher");
  Crypt crypt;
  EVP_CIPHER_CTX *cipher = crypt.context.get();
  if (!EVP_CipherInit_ex(cipher, type, nullptr, nullptr, nullptr, is(job.operation, "encrypt")) ||
      !EVP_CIPHER_CTX_set_key_length(cipher, unsigned(key.size)) ||
      !EVP_CipherInit_ex(cipher, nullptr, nullptr, key.data, nullptr, -1) ||
      !EVP_CIPHER_CTX_set_padding(cipher, pads)) {
    return refused();
  }
  instance made = ready(std::move(crypt));
  made.piece = [](void *state, const message *input, bool first, uint8_t *output) {
    return static_cast<Crypt *>(state)->piece(*input, first, output);
  };
  return made;
}

instance setup_aead(const task &job) {
  const EVP_AEAD *type = find(kAeads, job.algorithm);
  if (!type) return unsupported("BoringSSL has no such cipher");
  const bytes key = key_part("secret"), associated = job.associated;
  bssl::UniquePtr<EVP_AEAD_CTX> context(EVP_AEAD_CTX_new(type, key.data, key.size, job.tag_bytes));
  if (!context) return refused();
  const auto crypt = is(job.operation, "encrypt") ? EVP_AEAD_CTX_seal : EVP_AEAD_CTX_open;
  return ready([context = std::move(context), crypt, associated, nonce_bytes = job.nonce_bytes](
                   const message &input, uint8_t *output) {
    size_t written;
    bool ok =
        crypt(context.get(), output, &written, input.size + EVP_AEAD_MAX_OVERHEAD, input.nonce,
              nonce_bytes, input.data, input.size, associated.data, associated.size);
    return ok ? long(written) : REFUSED;
  });
}

instance setup_hash(const task &job) {
  const EVP_MD *digest = digest_named(job.digest);
  const long size_bytes = long(EVP_MD_size(digest));
  if (is(job.family, "hash")) {
    return ready([=](const message &input, uint8_t *output) {
      return EVP_Digest(input.data, input.size, output, nullptr, digest, nullptr) ? size_bytes
                                                                                  : REFUSED;
    });
  }
  const bytes key = key_part("secret");
  if (is(job.primitive, "hkdf")) {
    return ready([=](const message &input, uint8_t *output) {
      bool ok = HKDF(output, job.secret_bytes, digest, key.data, key.size, input.nonce,
                     job.nonce_bytes, nullptr, 0);
      return ok ? long(job.secret_bytes) : REFUSED;
    });
  }
  if (is(job.family, "kdf")) {
    return ready([=](const message &input, uint8_t *output) {
      bool ok = PKCS5_PBKDF2_HMAC(reinterpret_cast<char *>(key.data), key.size, input.nonce,
                                  job.nonce_bytes, uint32_t(job.iterations), digest,
                                  size_t(size_bytes), output);
      return ok ? size_bytes : REFUSED;
    });
  }
  bssl::UniquePtr<HMAC_CTX> context(HMAC_CTX_new());
  if (!HMAC_Init_ex(context.get(), key.data, key.size, digest, nullptr)) return refused();
  return ready([mac = std::move(context), size_bytes](const message &input, uint8_t *output) {
    bool ok = HMAC_Init_ex(mac.get(), nullptr, 0, nullptr, nullptr) &&
              HMAC_Update(mac.get(), input.data, input.size) &&
              HMAC_Final(mac.get(), output, nullptr);
    return ok ? size_bytes : REFUSED;
  });
}
