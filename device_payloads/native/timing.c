#include "timing.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "counter.h"
#include "turn.h"
#include "yardstick.h"

static const char WRONG_LENGTH[] = "a call failed or gave output of the wrong length";
// Fewer samples than this have no median worth the name, however slow the operation is.
enum { MIN_SAMPLES = 3 };
// A suspend lasts far longer than this.
static const int64_t SLEEP_NS = 20000000;
// Long windows are sized from shorter ones, or warming up would take several of them.
static const uint64_t MAX_WARM_BATCH_NS = 100000000;

// Interleaving leaves the caches cold, so a tenth of a batch runs first, off the clock, and a
// call on each of the two inputs. Beside a call this long the difference is lost.
enum { LEAD_IN_SHARE = 10, LEAD_IN_CALLS = 2 };
static const uint64_t LONG_CALL_NS = 2000000;

// The boot clock is read between two others, so that being preempted here does not look like sleep.
typedef struct {
  int64_t least_ns, most_ns;
} time_asleep;

static time_asleep asleep(void) {
  uint64_t before_ns = now_ns(CLOCK_MONOTONIC), boot_ns = now_ns(CLOCK_BOOTTIME);
  return (time_asleep){(int64_t)(boot_ns - now_ns(CLOCK_MONOTONIC)),
                       (int64_t)(boot_ns - before_ns)};
}

static _Thread_local uint64_t calls_so_far;

// Never inlined, so that the checked calls run the very code that was timed.
__attribute__((noinline)) static bool repeat(const instance *timed, workload *work,
                                             uint64_t calls) {
  const once_function once = timed->once;
  void *const state = timed->state;
  uint8_t *const stamp = work->stamp, *const output = work->output;
  const long least_bytes = work->output_min_bytes, most_bytes = work->output_bytes;
  long written = least_bytes;
  uint64_t number = calls_so_far;
  for (const uint64_t end = calls_so_far += calls; number++ < end;) {
    memcpy(stamp, &number, sizeof number);
    written = once(state, &work->ring[number & 1], output);
    if (written < least_bytes || written > most_bytes) break;
  }
  work->written = written;
  return written >= least_bytes && written <= most_bytes;
}

const char *timing_call(const instance *timed, workload *work, int slot) {
  calls_so_far += (calls_so_far & 1) == (uint64_t)slot;
  return repeat(timed, work, 1) ? NULL : WRONG_LENGTH;
}

const char *timing_calls(const instance *timed, workload *work, uint64_t calls) {
  return repeat(timed, work, calls) ? NULL : WRONG_LENGTH;
}

static bool add_batch(batches *into, const instance *timed, workload *work, uint64_t calls) {
  into->items = realloc(into->items, (into->count + 1) * sizeof(batch));
  if (!into->items) die("out of memory", "take fewer samples");
  batch *taken = &into->items[into->count++];
  const int cpu = sched_getcpu();
  const time_asleep before = asleep();
  taken->before_ns = yardstick_ns();
  const uint64_t cpu_start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID), count_before = counter_read();
  taken->start_ns = now_ns(CLOCK_MONOTONIC);
  const bool right = repeat(timed, work, calls);
  taken->wall_ns = now_ns(CLOCK_MONOTONIC) - taken->start_ns;
  const uint64_t count_after = counter_read();
  taken->cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_ns;
  taken->after_ns = yardstick_ns();
  taken->counted = count_after > count_before ? count_after - count_before : 0;
  taken->calls = calls;
  taken->cpu = sched_getcpu();
  taken->moved = taken->cpu != cpu;
  taken->slept = asleep().least_ns - before.most_ns > SLEEP_NS;
  return right;
}

// Growth is limited, because a short batch is a poor guide to a long one.
static uint64_t calls_to_fill(uint64_t batch_ns, const batch *previous, double max_growth) {
  // CPU time, where it is the shorter, leaves out what another process took.
  uint64_t spent_ns = previous->cpu_ns && previous->cpu_ns < previous->wall_ns ? previous->cpu_ns
                                                                               : previous->wall_ns;
  double growth = (double)batch_ns / (double)(spent_ns + 1);
  return (uint64_t)((double)previous->calls * (growth < max_growth ? growth : max_growth)) + 1;
}

static void idle(uint64_t time_ns) {
  struct timespec left = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
  while (time_ns && nanosleep(&left, &left) != 0) {
  }
}

const char *timing_measure(const instance *timed, workload *work, batches *warmup,
                           batches *samples) {
  const section header = line_header();
  const uint64_t batch_ns = line_number(header, "batch_ns");
  const uint64_t warm_batch_ns = batch_ns < MAX_WARM_BATCH_NS ? batch_ns : MAX_WARM_BATCH_NS;
  idle(line_number(header, "rest_ns"));
  const uint64_t warm_at_ns = now_ns(CLOCK_MONOTONIC) + line_number(header, "warmup_ns");
  uint64_t calls = 1;
  const batch *previous;
  do {
    if (!add_batch(warmup, timed, work, calls)) return WRONG_LENGTH;
    previous = &warmup->items[warmup->count - 1];
    calls = calls_to_fill(warm_batch_ns, previous, 16);
  } while (now_ns(CLOCK_MONOTONIC) < warm_at_ns || calls > 2 * previous->calls);

  const uint64_t wanted = line_number(header, "samples");
  const uint64_t fixed_calls = line_number(header, "calls");
  const uint64_t pause_ns = line_number(header, "pause_ns");
  const uint64_t limit_ns = line_number(header, "limit_ns");
  uint64_t stop_at_ns = now_ns(CLOCK_MONOTONIC) + limit_ns;
  const bool leads_in = turn_seat() && previous->wall_ns / previous->calls < LONG_CALL_NS;
  calls = fixed_calls ? fixed_calls : calls_to_fill(batch_ns, previous, 1e12);
  for (bool last = false; !last;) {
    stop_at_ns += turn_wait();
    idle(pause_ns);
    if (leads_in && !repeat(timed, work, calls / LEAD_IN_SHARE + LEAD_IN_CALLS))
      return WRONG_LENGTH;
    const size_t number = samples->count + 1;
    last = number >= wanted ||
           (limit_ns && number >= MIN_SAMPLES && now_ns(CLOCK_MONOTONIC) >= stop_at_ns);
    if (!add_batch(samples, timed, work, calls)) return WRONG_LENGTH;
  }
  return NULL;
}

void timing_pin(void) {
  int cpu = sched_getcpu();
  if (cpu < 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)cpu, &one);
  // If this is refused, batches in which the process moved are still marked.
  sched_setaffinity(0, sizeof one, &one);
}
