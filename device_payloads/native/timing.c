#include "timing.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "counter.h"
#include "interleaving.h"

static const char WRONG_LENGTH[] = "a call failed or gave output of the wrong length";
// However slow the operation is, so that one disturbed batch does not lose the launch.
enum { MIN_SAMPLES = 3 };
// A suspend lasts far longer than this.
static const int64_t SLEEP_NS = 20000000;
// Long windows are sized from shorter ones, or warming up would take several of them.
static const uint64_t MAX_WARM_BATCH_NS = 100000000;
// Calls this much faster than all before show that those were first calls, and not yet steady.
// A shared core or a low clock explains less.
static const double STEP_DOWN = 4;

// Interleaving leaves the caches cold, so a tenth of a batch runs first, off the clock, and a
// call on each of the two inputs. Beside a call this long the difference is lost.
enum { LEAD_IN_SHARE = 10, LEAD_IN_CALLS = 2 };
static const uint64_t LONG_CALL_NS = 2000000;
// A core that powers its wide vector units up again runs at a quarter of its speed, on an Ice Lake
// Xeon for up to 2 ms. So a lead-in that is this much slower than the steady calls is repeated.
static const double STILL_COLD = 1.5;
static const uint64_t MOST_LEAD_IN_NS = 3000000;
// Batches of more calls than this differ enough between launches to shift by themselves.
enum { MOST_SHIFT_CALLS = 100 };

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

// Being preempted is counted apart, and is no cost of the code.
static uint64_t waits_so_far(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_THREAD, &usage);
  return (uint64_t)usage.ru_nvcsw;
}

// How long this thread has been ready to run, with no CPU; 0 where the kernel does not say.
static uint64_t queued_ns_so_far(void) {
  static int file = -1;
  if (file < 0) file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
  char text[64] = "";
  const char *second = pread(file, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
  return second ? strtoull(second, NULL, 10) : 0;
}

static bool time_batch(batch *taken, const instance *timed, workload *work, uint64_t calls) {
  const int cpu = sched_getcpu();
  counter_follow(cpu);
  const time_asleep before = asleep();
  const uint64_t waits_before = waits_so_far();
  taken->before = calibration_read();
  const uint64_t queued_before_ns = queued_ns_so_far();
  const uint64_t cpu_start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID), count_before = counter_read();
  taken->start_ns = now_ns(CLOCK_MONOTONIC);
  const bool right = repeat(timed, work, calls);
  taken->wall_ns = now_ns(CLOCK_MONOTONIC) - taken->start_ns;
  const uint64_t count_after = counter_read();
  taken->cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_start_ns;
  const uint64_t queued_after_ns = queued_ns_so_far();
  taken->after = calibration_read();
  taken->queued_ns = queued_after_ns > queued_before_ns ? queued_after_ns - queued_before_ns : 0;
  taken->waits = waits_so_far() - waits_before;
  taken->calls = calls;
  taken->cpu = sched_getcpu();
  taken->moved = taken->cpu != cpu;
  // After a move, the count is of a part of the batch.
  taken->counted = !taken->moved && count_after > count_before ? count_after - count_before : 0;
  taken->slept = asleep().least_ns - before.most_ns > SLEEP_NS;
  return right;
}

static void append(batches *list, const batch *taken) {
  list->items = realloc(list->items, (list->count + 1) * sizeof(batch));
  if (!list->items) die("out of memory", "take fewer samples");
  list->items[list->count++] = *taken;
}

// What the batches so far say of the time of one call.
typedef struct {
  double last_ns, steady_ns, least_ns;
} pace;

// Returns whether the batch shows that the earlier ones were not steady.
static bool note_pace(pace *known, const batch *taken) {
  const bool was_preempted = !taken->waits && taken->cpu_ns && taken->cpu_ns < taken->wall_ns;
  const double call_ns =
      (double)((was_preempted ? taken->cpu_ns : taken->wall_ns) + 1) / (double)taken->calls;
  // The faster of two, so that one rare slow call does not shorten every batch.
  known->steady_ns = known->last_ns > 0 && known->last_ns < call_ns ? known->last_ns : call_ns;
  known->last_ns = call_ns;
  const bool stepped_down = call_ns * STEP_DOWN < known->least_ns;
  if (known->least_ns == 0 || call_ns < known->least_ns) known->least_ns = call_ns;
  return stepped_down;
}

static void idle(uint64_t time_ns) {
  struct timespec left = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
  while (time_ns && nanosleep(&left, &left) != 0) {
  }
}

static bool warm_up(const instance *timed, workload *work, batches *warmup, pace *known) {
  const uint64_t batch_ns = line_number(line_header(), "batch_ns");
  const uint64_t warm_batch_ns = batch_ns < MAX_WARM_BATCH_NS ? batch_ns : MAX_WARM_BATCH_NS;
  const uint64_t warmup_ns = line_number(line_header(), "warmup_ns");
  uint64_t calls = 1, since_ns = now_ns(CLOCK_MONOTONIC);
  batch taken;
  do {
    if (!time_batch(&taken, timed, work, calls)) return false;
    append(warmup, &taken);
    if (note_pace(known, &taken)) since_ns = taken.start_ns;
    // Growth is limited, because a short batch is a poor guide to a long one.
    const uint64_t filling = (uint64_t)((double)warm_batch_ns / known->steady_ns);
    calls = (filling < 16 * calls ? filling : 16 * calls) + 1;
  } while (now_ns(CLOCK_MONOTONIC) - since_ns < warmup_ns || calls > 2 * taken.calls);
  return true;
}

static bool lead_in(const instance *timed, workload *work, uint64_t calls, double steady_ns) {
  uint64_t at_ns = now_ns(CLOCK_MONOTONIC), before_ns;
  const uint64_t end_ns = at_ns + MOST_LEAD_IN_NS;
  do {
    before_ns = at_ns;
    if (!repeat(timed, work, calls)) return false;
    at_ns = now_ns(CLOCK_MONOTONIC);
  } while ((double)(at_ns - before_ns) > STILL_COLD * steady_ns * (double)calls && at_ns < end_ns);
  return true;
}

typedef enum { SAMPLED, NOT_STEADY, WRONG } sampling;

static sampling sample(const instance *timed, workload *work, batches *samples, pace *known) {
  const section header = line_header();
  const uint64_t batch_ns = line_number(header, "batch_ns"),
                 wanted = line_number(header, "samples");
  const uint64_t pause_ns = line_number(header, "pause_ns");
  const uint64_t limit_ns = line_number(header, "limit_ns");
  const uint64_t fixed_calls = line_number(header, "calls");
  const uint64_t calls =
      fixed_calls ? fixed_calls : (uint64_t)((double)batch_ns / known->steady_ns) + 1;
  // A fixed count is a published protocol's, or is for calls that differ widely by chance.
  const bool must_be_steady = !fixed_calls && line_number(header, "warmup_ns");
  const bool leads_in = interleaving_place() && known->steady_ns < (double)LONG_CALL_NS;
  const uint64_t lead_in_calls = calls / LEAD_IN_SHARE + LEAD_IN_CALLS;
  // Unless the first lead-in varies, a slow call that comes every so many is timed in every launch
  // or in none. It varies by as long as the samples should take.
  const double planned_calls = fixed_calls ? 0 : (double)(wanted * batch_ns) / known->steady_ns;
  const uint64_t most_shift = (uint64_t)planned_calls + lead_in_calls + 1;
  uint64_t shift = now_ns(CLOCK_MONOTONIC) / 1000 %
                   (most_shift < MOST_SHIFT_CALLS ? most_shift : MOST_SHIFT_CALLS);
  uint64_t stop_at_ns = now_ns(CLOCK_MONOTONIC) + limit_ns, turn_ends_ns = 0;
  for (bool last = false; !last;) {
    // Batches of a few calls share a turn, or most calls would be the lead-in's.
    if (!fixed_calls || now_ns(CLOCK_MONOTONIC) >= turn_ends_ns) {
      stop_at_ns += interleaving_wait();
      // Before the lead-in, which then warms what opening a counter has cooled.
      counter_follow(sched_getcpu());
      // Calls that differ widely by chance have no pace to come back to.
      const double steady_ns = fixed_calls ? INFINITY : known->steady_ns;
      if (leads_in &&
          !(repeat(timed, work, shift) && lead_in(timed, work, lead_in_calls, steady_ns)))
        return WRONG;
      shift = 0;
      turn_ends_ns = now_ns(CLOCK_MONOTONIC) + batch_ns;
    }
    idle(pause_ns);
    const size_t number = samples->count + 1;
    last = number >= wanted ||
           (limit_ns && number >= MIN_SAMPLES && now_ns(CLOCK_MONOTONIC) >= stop_at_ns);
    batch taken;
    if (!time_batch(&taken, timed, work, calls)) return WRONG;
    append(samples, &taken);
    if (must_be_steady && note_pace(known, &taken)) return NOT_STEADY;
  }
  return SAMPLED;
}

const char *timing_measure(const instance *timed, workload *work, batches *warmup,
                           batches *samples) {
  idle(line_number(line_header(), "rest_ns"));
  pace known = {0};
  sampling outcome = NOT_STEADY;
  while (outcome == NOT_STEADY) {
    for (size_t at = 0; at < samples->count; at++) append(warmup, &samples->items[at]);
    samples->count = 0;
    outcome = warm_up(timed, work, warmup, &known) ? sample(timed, work, samples, &known) : WRONG;
  }
  return outcome == SAMPLED ? NULL : WRONG_LENGTH;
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
