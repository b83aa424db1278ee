#include "freestanding.h"

#include "mbedtls/platform_util.h"

bool cpu_has_aes;

unsigned long getauxval(unsigned long type) {
  (void)type;
  return cpu_has_aes ? ~0UL : 0;
}

// Never inlined, so that every JNI call and its baseline run the very same copy.
__attribute__((noinline)) void *memcpy(void *restrict to, const void *restrict from,
                                       size_t size_bytes) {
  enum { STRIDE_BYTES = 16 };
  uint8_t *target = to;
  const uint8_t *origin = from;
  size_t at = 0;
  for (; size_bytes - at >= STRIDE_BYTES; at += STRIDE_BYTES)
    __builtin_memcpy_inline(target + at, origin + at, STRIDE_BYTES);
  for (; at < size_bytes; at++) target[at] = origin[at];
  return to;
}

void *memmove(void *to, const void *from, size_t size_bytes) {
  volatile uint8_t *target = to;
  for (size_t done = 0; done < size_bytes; done++) {
    size_t at = (uintptr_t)to < (uintptr_t)from ? done : size_bytes - 1 - done;
    target[at] = ((const uint8_t *)from)[at];
  }
  return to;
}

void *memset(void *to, int value, size_t size_bytes) {
  for (volatile uint8_t *at = to; size_bytes--;) *at++ = (uint8_t)value;
  return to;
}

void mbedtls_platform_zeroize(void *memory, size_t size_bytes) { memset(memory, 0, size_bytes); }

void sodium_memzero(void *memory, size_t size_bytes) { memset(memory, 0, size_bytes); }

void sodium_misuse(void) { __builtin_trap(); }
