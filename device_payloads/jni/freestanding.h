// All that jni_calls.c needs of a C library. It links none: musl is not safe inside Android's
// runtime, and Bionic comes only with the NDK. The build makes each libc header include this one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size_bytes);
void *memmove(void *to, const void *from, size_t size_bytes);
void *memset(void *to, int value, size_t size_bytes);
// Declared for the libraries' sources. No code that is kept uses them, as the link proves.
void *calloc(size_t count, size_t size_bytes);
void free(void *memory);
extern int errno;
enum { ENOSYS = 38 };

// Without this, each of a library's small copies would be a call, as it is in no ordinary build.
#ifdef INLINE_COPIES
#define memcpy __builtin_memcpy
#endif
#if defined(INLINE_COPIES) && defined(HAS_GCM)
#define memset __builtin_memset
#endif

// mbedTLS asks the kernel this way whether an Arm CPU has AES instructions. Java tells us instead.
extern bool cpu_has_aes;
enum { AT_HWCAP = 16, AT_HWCAP2 = 26 };
unsigned long getauxval(unsigned long type);
