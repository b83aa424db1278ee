#include "calibration.h"

#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "calibration_loops.h"
#include "filter.h"

// Governors look at the load every 10 or 20 ms. Without one, the clock has nothing to learn.
static const uint64_t QUIET_NS = 25000000, QUIET_WITHOUT_GOVERNOR_NS = 1000000;
static const uint64_t SETTLE_LIMIT_NS = 1000000000;
// Less than any step of a phone's clock.
static const double IMPROVED = 0.98;
// A multiplication takes a whole number of cycles, from 2 to 6.
static const double LEAST_CYCLES = 2, MOST_CYCLES = 6, CYCLES_TOLERANCE = 0.12;
enum { TRIALS_IN_A_ROW = 4 };

static int trials_passed;
// What reading the time takes: a system call on some 32-bit kernels, and 2% of the chain there.
static uint64_t overhead_ns = UINT64_MAX;

uint64_t now_ns(clockid_t clock) {
#if defined(SYS_clock_gettime32)
  // musl would try the newer call each time, and put a signal on the clock.
  long parts[2];
  if (filter_is_old && syscall(SYS_clock_gettime32, clock, parts) == 0)
    return (uint64_t)parts[0] * 1000000000 + (uint64_t)parts[1];
#endif
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t time_ns(void (*work)(void)) {
  const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
  work();
  return now_ns(CLOCK_MONOTONIC) - start_ns;
}

static void read_time_often(void) {
  for (int count = 1; count < 64; count++) now_ns(CLOCK_MONOTONIC);
}

static double chain_ns(void (*chain)(void)) {
  const uint64_t whole_ns = time_ns(chain);
  return whole_ns > overhead_ns ? (double)(whole_ns - overhead_ns) : 1;
}

static bool chain_counts_cycles(void) {
  const uint64_t each_ns = time_ns(read_time_often) / 64;
  if (each_ns < overhead_ns) overhead_ns = each_ns;
  // A link is two cycles in one chain, and one more than a multiplication in the other.
  const double cycles = 2 * chain_ns(chain_of_multiplications) / chain_ns(chain_of_additions) - 1;
  for (double whole = LEAST_CYCLES; whole <= MOST_CYCLES; whole++)
    if (cycles > whole - CYCLES_TOLERANCE && cycles < whole + CYCLES_TOLERANCE) return true;
  return false;
}

reading calibration_read(void) {
  if (trials_passed < TRIALS_IN_A_ROW)
    trials_passed = chain_counts_cycles() ? trials_passed + 1 : 0;
  reading taken = {time_ns(calibration_loop), 0};
  if (trials_passed == TRIALS_IN_A_ROW)
    taken.clock_khz = (uint64_t)(1e6 * CHAIN_CYCLES / chain_ns(chain_of_additions));
  return taken;
}

void calibration_settle(void) {
  const bool has_governor = access("/sys/devices/system/cpu/cpu0/cpufreq", F_OK) == 0;
  const uint64_t quiet_ns = has_governor ? QUIET_NS : QUIET_WITHOUT_GOVERNOR_NS;
  const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
  uint64_t best_ns = calibration_read().loop_ns, improved_at_ns = start_ns;
  for (uint64_t at_ns; (at_ns = now_ns(CLOCK_MONOTONIC)) - improved_at_ns < quiet_ns &&
                       at_ns - start_ns < SETTLE_LIMIT_NS;) {
    const uint64_t reading_ns = calibration_read().loop_ns;
    if ((double)reading_ns > IMPROVED * (double)best_ns) continue;
    best_ns = reading_ns;
    improved_at_ns = at_ns;
  }
}
