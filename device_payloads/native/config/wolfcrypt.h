// wolfCrypt's user_settings.h: what its configure script enables for speed, hardening left on.
#pragma once

#define WOLFCRYPT_ONLY
#define SINGLE_THREADED
#define WOLFSSL_IGNORE_FILE_WARN
#define WOLFSSL_ASN_TEMPLATE

#define TFM_TIMING_RESISTANT
#define ECC_TIMING_RESISTANT
#define WC_RSA_BLINDING

#define WOLFSSL_AES_DIRECT
#define WOLFSSL_AES_COUNTER
#define WOLFSSL_AES_OFB
#define WOLFSSL_AES_CFB
#define HAVE_AES_ECB
#define WOLFSSL_DES_ECB
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define WOLFSSL_AESGCM_STREAM
#define WOLFSSL_AESGCM_SIV
#define HAVE_CHACHA
#define HAVE_XCHACHA
#define HAVE_HKDF
#define HAVE_BLAKE2B
#define HAVE_ARGON2
#define HAVE_POLY1305
#define HAVE_ECC
#define ECC_SHAMIR
#define HAVE_HASHDRBG
#define WOLFSSL_KEY_GEN
#define WC_RSA_PSS
#define WC_RSA_NO_PADDING
#define HAVE_CURVE25519
#define HAVE_ED25519
#define WOLFSSL_HAVE_MLKEM
// A private key keeps its matrix, as OpenSSL's and BoringSSL's do.
#define WOLFSSL_MLKEM_CACHE_A
#define WOLFSSL_HAVE_MLDSA
#define WOLFSSL_HAVE_SLHDSA
#define WOLFSSL_WC_SLHDSA
#define WOLFSSL_SLHDSA_SHA2
#define WOLFSSL_EXPERIMENTAL_SETTINGS
#define HAVE_ASCON
#define WOLFSSL_SHA3
#define WOLFSSL_SHAKE128
#define WOLFSSL_SHAKE256
#define WOLFSSL_SHA224
#define WOLFSSL_SHA384
#define WOLFSSL_SHA512

#define WOLFSSL_SP
#define WOLFSSL_SP_MATH_ALL
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_LARGE_CODE
#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_HAVE_SP_DH
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_384
#define WOLFSSL_SP_521
#define WOLFSSL_SP_4096
#define SP_INT_BITS 4096

#if defined(__x86_64__)
#define HAVE___UINT128_T 1
#define WOLFSSL_X86_64_BUILD
#define WOLFSSL_AESNI
#define USE_INTEL_SPEEDUP
#define WOLFSSL_SP_X86_64
#define WOLFSSL_SP_X86_64_ASM
#elif defined(__aarch64__)
#define HAVE___UINT128_T 1
#define WOLFSSL_AARCH64_BUILD
#define WOLFSSL_ARMASM
// The library asks the CPU before it uses these, as it does for AES.
// Not its _SHA3: that Keccak suits Apple's cores, and Cortex cores run the plain one faster.
#define WOLFSSL_ARMASM_CRYPTO_SHA512
#define WOLFSSL_SP_ARM64
#define WOLFSSL_SP_ARM64_ASM
#else
#define WOLFSSL_ARMASM
#define WOLFSSL_ARMASM_INLINE
#define WOLFSSL_ARM_ARCH 7
#define WOLFSSL_SP_ARM32
#define WOLFSSL_SP_ARM32_ASM
#endif
