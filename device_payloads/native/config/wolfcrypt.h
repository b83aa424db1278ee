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
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define HAVE_CHACHA
#define HAVE_POLY1305
#define HAVE_ECC
#define ECC_SHAMIR
#define HAVE_HASHDRBG
#define WOLFSSL_SHA384
#define WOLFSSL_SHA512

#define WOLFSSL_SP
#define WOLFSSL_SP_MATH_ALL
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_LARGE_CODE
#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_HAVE_SP_DH
#define WOLFSSL_HAVE_SP_ECC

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
// An Armv8.1 instruction, which a Cortex-A53 lacks.
#define WOLFSSL_AARCH64_NO_SQRDMLSH
#define WOLFSSL_SP_ARM64
#define WOLFSSL_SP_ARM64_ASM
#else
#define WOLFSSL_ARMASM
#define WOLFSSL_ARMASM_INLINE
#define WOLFSSL_ARMASM_NO_HW_CRYPTO
#define WOLFSSL_ARM_ARCH 7
#define WOLFSSL_SP_ARM32
#define WOLFSSL_SP_ARM32_ASM
#endif
