// Before each pass, looks for a CPU of the cluster that is not shared, and waits a little for one.
// This only makes undisturbed batches more common. The host still judges each by its own readings.
#include "calibration_loops.h"
#include "runner.h"

// As the host's.
static const double TOLERANCE = 1.10;
// Waiting lengthens a job by an eighth at most, and a device that is never calm is still measured.
enum { WORK_PER_WAIT = 8 };
static const uint64_t LONGEST_WAIT_NS = 2000 * MS_NS;
// Long enough for a CPU that was idle to be at its usual speed, and short beside a spell.
enum { TRIES_PER_VISIT = 8 };

// The least times seen, of the loop and of the chain. A low clock slows both alike.
typedef struct {
  uint64_t loop_ns, chain_ns;
} level;

// By the first CPU of each cluster.
static level levels[CPU_SETSIZE];
static uint64_t credit_ns;

static double over_least(void (*work)(void), uint64_t *least_ns) {
  const uint64_t start_ns = now_ns();
  work();
  const uint64_t reading_ns = now_ns() - start_ns + 1;
  if (!*least_ns || reading_ns < *least_ns) *least_ns = reading_ns;
  return (double)reading_ns / (double)*least_ns;
}

static bool is_calm(level *best) {
  // Two in a row, as a busy neighbour leaves short gaps.
  for (int tries = 0, in_a_row = 0; tries < TRIES_PER_VISIT; tries++) {
    const double loop = over_least(calibration_loop, &best->loop_ns);
    const double chain = over_least(chain_of_additions, &best->chain_ns);
    in_a_row = loop <= TOLERANCE * chain ? in_a_row + 1 : 0;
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
  level *best = &levels[next_of(&taken->alike, -1)];
  const uint64_t start_ns = now_ns();
  int tried = cpu;
  bool found = is_calm(best);
  while (!found && now_ns() - start_ns < credit_ns) {
    tried = next_of(&taken->alike, tried);
    found = pin_to(0, tried) && is_calm(best);
  }
  const uint64_t waited_ns = now_ns() - start_ns;
  credit_ns -= waited_ns < credit_ns ? waited_ns : credit_ns;
  if (!found) pin_to(0, cpu);
  return found ? tried : cpu;
}
