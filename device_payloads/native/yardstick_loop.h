// The calibration loop's work, which the runner times too.
#pragma once

#include <stdint.h>

// About 10 microseconds on a big core. With one pass in a round, a Zen 4 core takes either of two
// speeds 8% apart, by chance and however calm it is.
enum { ROUNDS = 1750, PASSES = 4 };

// Independent chains are bound by the core's throughput, so they slow down with a lower clock and
// also when the core is shared. Aligned, so that it lies alike in every library's executable.
__attribute__((noinline, aligned(64))) static void yardstick_loop(void) {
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
