// mbedTLS 3.6, through its generic cipher, digest and public-key layers.
#pragma once

// A Diffie-Hellman context has no call that sets its private key.
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include <mbedtls/md.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

// Releases the state if there is an error.
instance ready_unless(int error, once_function once, void *self, void (*release)(void *));

// The process's CTR_DRBG, in the form that mbedTLS takes as `f_rng`.
int random_bytes(void *unused, uint8_t *output, size_t size_bytes);

mbedtls_md_type_t digest_type(const char *name);

instance setup_cipher(const task *job);
instance setup_hash(const task *job);
instance setup_pair(const task *job);
instance setup_agreement(const task *job);
