// wolfCrypt, through its own wc_ calls. A packaged build may lack any of the optional parts.
#pragma once

#include <stdlib.h>
#include <string.h>

// The settings come before every other header of the library.
#if __has_include(<user_settings.h>)
#define WOLFSSL_USER_SETTINGS
#else
#include <wolfssl/options.h>
#endif
#include <wolfssl/wolfcrypt/settings.h>
//
#include <wolfssl/version.h>
#include <wolfssl/wolfcrypt/asn_public.h>
#include <wolfssl/wolfcrypt/hash.h>
#include <wolfssl/wolfcrypt/random.h>

#include "adapter.h"

// Seeded once for each thread.
extern _Thread_local WC_RNG generator;

// Releases the state if there is an error.
instance ready_unless(int error, once_function once, void *self, void (*release)(void *));
instance with_sharing(instance keygen, bool (*share_key)(void *));
instance not_built(void);

// WC_HASH_TYPE_NONE for no digest, or for one that this build lacks.
enum wc_HashType digest_type(const char *name);
// Replaces the text by its digest in `room`, unless the type is WC_HASH_TYPE_NONE.
int digest_into(enum wc_HashType type, bytes *text, uint8_t *room);

instance setup_cipher(const task *job);
instance setup_aead(const task *job);
instance setup_hash(const task *job);
instance setup_rsa(const task *job);
instance setup_ec(const task *job);
instance setup_dh(void);
instance setup_dsa(const task *job);
instance setup_25519(const task *job);
instance setup_ml_kem(const task *job);
instance setup_ml_dsa(const task *job);
instance setup_slh_dsa(const task *job);
instance setup_kdf(const task *job);
