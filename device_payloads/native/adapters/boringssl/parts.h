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
