// Before each pass, looks for a CPU of the cluster that is at its best, and waits a little for one.
// This only makes undisturbed batches more common. The host still judges each by its own readings.
#include "runner.h"
#include "yardstick_loop.h"

// As the host's. A boosting clock wanders by several per cent below its best reading, and a tighter
// limit would spend the wait on leaving a CPU that is calm.
static const double TOLERANCE = 1.10;
// Waiting lengthens a job by an eighth at most, and a device that is never calm is still measured.
enum { WORK_PER_WAIT = 8 };
static const uint64_t LONGEST_WAIT_NS = 2000 * MS_NS;
// Long enough for a CPU that was idle to be at its usual speed, and short beside a spell.
enum { TRIES_PER_VISIT = 8 };

// By the first CPU of each cluster.
static uint64_t best_ns[CPU_SETSIZE];
static uint64_t credit_ns;

static bool is_calm(uint64_t *level_ns) {
  // Two in a row, as a busy neighbour leaves short gaps.
  for (int tries = 0, in_a_row = 0; tries < TRIES_PER_VISIT; tries++) {
    const uint64_t start_ns = now_ns();
    yardstick_loop();
    const uint64_t reading_ns = now_ns() - start_ns;
    if (!*level_ns || reading_ns < *level_ns) *level_ns = reading_ns;
    in_a_row = (double)reading_ns <= TOLERANCE * (double)*level_ns ? in_a_row + 1 : 0;
    if (in_a_row == 2) return true;
  }
  return false;
}

static int next_of(const cpu_set_t *cores, int cpu) {
  do cpu = (cpu + 1) % CPU_SETSIZE;
  while (!CPU_ISSET((size_t)cpu, cores));
  return cpu;
}

int calm_find(const pin *taken, int cpu, uint64_t worked_ns) {
  credit_ns += worked_ns / WORK_PER_WAIT;
  if (credit_ns > LONGEST_WAIT_NS) credit_ns = LONGEST_WAIT_NS;
  if (cpu < 0) return cpu;
  uint64_t *level_ns = &best_ns[next_of(&taken->alike, -1)];
  const uint64_t start_ns = now_ns();
  int tried = cpu;
  bool found = is_calm(level_ns);
  while (!found && now_ns() - start_ns < credit_ns) {
    tried = next_of(&taken->alike, tried);
    found = pin_to(0, tried) && is_calm(level_ns);
  }
  const uint64_t waited_ns = now_ns() - start_ns;
  credit_ns -= waited_ns < credit_ns ? waited_ns : credit_ns;
  if (!found) pin_to(0, cpu);
  return found ? tried : cpu;
}
