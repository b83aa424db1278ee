// The fixed work that shows the state of a core, which the runner times too. See docs/methods.md.
#pragma once

#include <stdint.h>

// About 10 microseconds on a big core. With one pass in a round, a Zen 4 core takes either of two
// speeds 8% apart, by chance and however calm it is.
enum { ROUNDS = 1750, PASSES = 4 };

// Independent chains are bound by the core's throughput, so they slow down with a lower clock and
// also when the core is shared. Aligned, so that it lies alike in every library's executable.
__attribute__((noinline, aligned(64))) static void calibration_loop(void) {
  uint32_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
#pragma GCC unroll 1
  for (uint32_t round = ROUNDS; round; round--) {
#pragma GCC unroll 4
    for (int pass = 0; pass < PASSES; pass++) {
      a += round, b ^= round, c -= round, d += round, e ^= round, f -= round, g += round,
          h ^= round;
      // Keeps the compiler from folding the chains, or moving them into vectors.
      __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h));
      a ^= round, b += round, c ^= round, d ^= round, e -= round, f ^= round, g ^= round,
          h -= round;
      __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h));
    }
  }
}

// A round is long, so that its branch costs under 1% even on a core that cannot overlap it.
enum { CHAIN_ROUNDS = 128, CHAIN_LINKS = 128, CHAIN_CYCLES = 2 * CHAIN_LINKS * CHAIN_ROUNDS };

// Each operation waits for the one before. The operands are in registers, as recent cores fold
// chains of small constants, and the empty asm keeps the compiler from doing so.
#define CHAIN(name, operation)                                                   \
  __attribute__((noinline, unused, aligned(64))) static void name(void) {        \
    uint32_t value = 1, odd = 0x9e3779b9, mask = 0x7f4a7c15;                     \
    __asm__ volatile("" : "+r"(odd), "+r"(mask));                                \
    _Pragma("GCC unroll 1") for (int round = CHAIN_ROUNDS; round; round--) {     \
      _Pragma("GCC unroll 128") for (int link = 0; link < CHAIN_LINKS; link++) { \
        value = (value operation odd) ^ mask;                                    \
        __asm__ volatile("" : "+r"(value));                                      \
      }                                                                          \
    }                                                                            \
  }

// One cycle for each operation on any current core, shared or not, so its time gives the clock
// (Lemire, "Measuring the system clock frequency using loops", 2019).
CHAIN(chain_of_additions, +)
CHAIN(chain_of_multiplications, *)
