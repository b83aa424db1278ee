// Crypto++, through its objects' own calls as in its benchmarks, and pipelines only for padding.
#pragma once

#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1
#include <cryptopp/cryptlib.h>
#include <cryptopp/md5.h>
#include <cryptopp/sha.h>

#include "closures.h"

// Seeded once for each thread.
CryptoPP::RandomNumberGenerator &generator();

// Calls use(hash) with an object of the digest's class, from which a lambda takes the type.
template <typename Use>
instance with_digest(const task &job, Use use) {
  if (is(job.digest, "md5")) return use(CryptoPP::Weak::MD5());
  if (is(job.digest, "sha-1")) return use(CryptoPP::SHA1());
  if (is(job.digest, "sha-224")) return use(CryptoPP::SHA224());
  if (is(job.digest, "sha-256")) return use(CryptoPP::SHA256());
  if (is(job.digest, "sha-384")) return use(CryptoPP::SHA384());
  if (is(job.digest, "sha-512")) return use(CryptoPP::SHA512());
  return unsupported("Crypto++ needs a digest for this");
}

instance setup_cipher(const task &job);
instance setup_aead(const task &job);
instance setup_hash(const task &job);
instance setup_pair(const task &job);
instance setup_agreement(const task &job);
instance setup_keygen(const task &job);
