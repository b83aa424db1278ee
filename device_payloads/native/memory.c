// The memset, memcpy and allocator of static payloads. zig's C library sets memory a byte at a
// time, and asks the kernel anew for every block over 32 KiB. No phone's does, so that cost would
// be blamed on the libraries that wipe or allocate the most. Each thread keeps blocks of its
// own, so nothing is locked.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if !defined(__BIONIC__) && !defined(__GLIBC__)

// Or the compiler would turn these functions' bodies into calls of themselves.
#define LITERAL __attribute__((no_builtin))

#define FILL_BOTH_ENDS(bytes)                          \
  (__builtin_memset_inline(at, (uint8_t)value, bytes), \
   __builtin_memset_inline(end - bytes, (uint8_t)value, bytes))

LITERAL void *memset(void *to, int value, size_t size_bytes) {
  uint8_t *at = to, *const end = at + size_bytes;
  if (size_bytes < 16) {
    if (size_bytes >= 8) {
      FILL_BOTH_ENDS(8);
    } else if (size_bytes >= 4) {
      FILL_BOTH_ENDS(4);
    } else if (size_bytes) {
      at[0] = at[size_bytes / 2] = end[-1] = (uint8_t)value;
    }
  } else if (size_bytes <= 32) {
    FILL_BOTH_ENDS(16);
  } else {
    for (; end - at > 64; at += 32) __builtin_memset_inline(at, (uint8_t)value, 32);
    FILL_BOTH_ENDS(32);
  }
  return to;
}

#define COPY_BOTH_ENDS(bytes)                  \
  (__builtin_memcpy_inline(at, source, bytes), \
   __builtin_memcpy_inline(end - bytes, source_end - bytes, bytes))

// zig's takes twice as many instructions for a nonce or a tag.
LITERAL void *memcpy(void *restrict to, const void *restrict from, size_t size_bytes) {
  uint8_t *at = to, *const end = at + size_bytes;
  const uint8_t *source = from, *const source_end = source + size_bytes;
  if (size_bytes < 16) {
    if (size_bytes >= 8) {
      COPY_BOTH_ENDS(8);
    } else if (size_bytes >= 4) {
      COPY_BOTH_ENDS(4);
    } else if (size_bytes) {
      at[size_bytes / 2] = source[size_bytes / 2];
      COPY_BOTH_ENDS(1);
    }
  } else if (size_bytes <= 32) {
    COPY_BOTH_ENDS(16);
  } else {
    for (; end - at > 64; at += 32, source += 32) __builtin_memcpy_inline(at, source, 32);
    COPY_BOTH_ENDS(32);
  }
  return to;
}

// zig compares a byte at a time where Android has assembly, and OpenSSL 3 looks its parameters up
// by name. On x86-64, words would save no instructions.
#if defined(__aarch64__) || defined(__arm__)

enum { WORD_BYTES = sizeof(size_t), LEAST_PAGE_BYTES = 4096 };

static size_t word_at(const void *place) {
  size_t word;
  __builtin_memcpy_inline(&word, place, WORD_BYTES);
  return word;
}

LITERAL int memcmp(const void *first, const void *second, size_t size_bytes) {
  const uint8_t *a = first, *b = second;
  for (; size_bytes >= WORD_BYTES && word_at(a) == word_at(b); size_bytes -= WORD_BYTES)
    a += WORD_BYTES, b += WORD_BYTES;
  for (; size_bytes; size_bytes--, a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

// A word may reach past a string's end, but must not reach into the next page.
static int word_fits(const char *place) {
  return (uintptr_t)place % LEAST_PAGE_BYTES <= LEAST_PAGE_BYTES - WORD_BYTES;
}

LITERAL int strcmp(const char *a, const char *b) {
  const size_t ones = SIZE_MAX / 0xff;
  for (; word_fits(a) && word_fits(b); a += WORD_BYTES, b += WORD_BYTES) {
    const size_t word = word_at(a);
    const size_t ends = (word - ones) & ~word & (ones << 7), stops = ends | (word ^ word_at(b));
    if (!stops) continue;
    const int at = __builtin_ctzl(stops) / 8;
    return (uint8_t)a[at] - (uint8_t)b[at];
  }
  while (*a && *a == *b) a++, b++;
  return (uint8_t)*a - (uint8_t)*b;
}

#endif

// A block is a power of two long, and a freed one waits for the next request of its size. Only
// blocks beyond MAX_KEPT_BITS go back to the kernel, as those of the largest messages must.
enum { MIN_BITS = 5, SLAB_BITS = 16, MAX_KEPT_BITS = 22 };

// Lies just before what the caller gets.
typedef struct {
  _Alignas(16) uint8_t *block;
  size_t block_bytes;
} header;

static _Thread_local void *freed[MAX_KEPT_BITS + 1];

static unsigned bits_for(size_t size_bytes) {
  if (size_bytes <= 1 << MIN_BITS) return MIN_BITS;
  return (unsigned)(8 * sizeof(long)) - (unsigned)__builtin_clzl(size_bytes - 1);
}

static uint8_t *map(size_t size_bytes) {
  void *pages = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

static uint8_t *new_block(size_t size_bytes) {
  static _Thread_local uint8_t *slab;
  static _Thread_local size_t left_bytes;
  if (size_bytes >= 1 << SLAB_BITS) return map(size_bytes);
  if (left_bytes < size_bytes) left_bytes = (slab = map(1 << SLAB_BITS)) ? 1 << SLAB_BITS : 0;
  return slab ? slab + (left_bytes -= size_bytes) : NULL;
}

LITERAL void *aligned_alloc(size_t alignment, size_t size_bytes) {
  if (alignment < sizeof(header)) alignment = sizeof(header);
  if (size_bytes > PTRDIFF_MAX || alignment > PTRDIFF_MAX / 2) return errno = ENOMEM, NULL;
  size_t block_bytes = size_bytes + alignment;
  uint8_t *block = NULL;
  if (block_bytes <= 1 << MAX_KEPT_BITS) {
    const unsigned bits = bits_for(block_bytes);
    block_bytes = (size_t)1 << bits;
    if ((block = freed[bits])) freed[bits] = *(void **)block;
  }
  if (!block && !(block = new_block(block_bytes))) return NULL;
  header *given = (header *)(((uintptr_t)block + alignment) & -alignment);
  given[-1] = (header){block, block_bytes};
  return given;
}

LITERAL void free(void *memory) {
  if (!memory) return;
  const header held = ((header *)memory)[-1];
  if (held.block_bytes > 1 << MAX_KEPT_BITS) {
    munmap(held.block, held.block_bytes);
    return;
  }
  void **first = &freed[bits_for(held.block_bytes)];
  *(void **)held.block = *first;
  *first = held.block;
}

LITERAL void *malloc(size_t size_bytes) { return aligned_alloc(1, size_bytes); }

LITERAL void *memalign(size_t alignment, size_t size_bytes) {
  return aligned_alloc(alignment, size_bytes);
}

LITERAL int posix_memalign(void **memory, size_t alignment, size_t size_bytes) {
  return (*memory = aligned_alloc(alignment, size_bytes)) ? 0 : ENOMEM;
}

LITERAL void *calloc(size_t count, size_t each_bytes) {
  size_t size_bytes;
  if (__builtin_mul_overflow(count, each_bytes, &size_bytes)) return errno = ENOMEM, NULL;
  void *memory = malloc(size_bytes);
  return memory ? memset(memory, 0, size_bytes) : NULL;
}

LITERAL void *realloc(void *memory, size_t size_bytes) {
  if (!memory) return malloc(size_bytes);
  const header held = ((header *)memory)[-1];
  const size_t room_bytes = (size_t)(held.block + held.block_bytes - (uint8_t *)memory);
  if (size_bytes <= room_bytes) return memory;
  void *moved = malloc(size_bytes);
  if (!moved) return NULL;
  memcpy(moved, memory, room_bytes);
  free(memory);
  return moved;
}

#endif
