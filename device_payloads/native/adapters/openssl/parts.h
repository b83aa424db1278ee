// OpenSSL 3.0 or newer, through EVP with algorithms fetched once.
#pragma once

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

typedef struct {
  EVP_CIPHER_CTX *cipher;
  EVP_MD *digest;
  EVP_MD_CTX *hash;
  EVP_MAC_CTX *mac;
  EVP_PKEY_CTX *pair;
  // A peer's, a generated one, or one's own where each call needs it.
  EVP_PKEY *key;
  EVP_KDF_CTX *kdf;
  bytes secret, associated;
  size_t tag_bytes, result_bytes, nonce_bytes, iterations, secret_bytes;
  aead_pieces pieces;
  // Made once, as filling it in costs a short message a few per cent.
  OSSL_PARAM tag[2];
} state;

state *new_state(const task *job);
// Releases the state unless it is `ok`.
instance ready_if(bool ok, once_function once, state *self);
instance lacking(const char *reason, state *self);

instance setup_cipher(const task *job);
instance setup_hash(const task *job);
instance setup_kdf(const task *job);
instance setup_rsa(const task *job);
instance setup_signature(const task *job);
instance setup_agreement(const task *job);
instance setup_kem(const task *job);
instance setup_keygen(const task *job);

// OpenSSL's name for the kind of key.
const char *key_type(const task *job);
// Whether this version has the kind of key.
bool has_key_type(const task *job);
// The key that the operation needs, private or public, and a context for it.
state *state_for_pair(const task *job, bool private);
