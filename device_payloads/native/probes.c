#include "probes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "calibration.h"
#include "keys.h"
#include "output_check.h"
#include "report.h"
#include "threads.h"

enum { CLOCK_READINGS = 1000, MOST_THREADS = 256 };

static struct {
  uint64_t setup_ns, first_ns, resident_bytes, peak_bytes, clock_ns;
  uint64_t *calls_ns;
  size_t call_count, thread_count;
  thread_window windows[MOST_THREADS];
} found;

static bool asks_for(const char *probe) { return is(line_text(line_header(), "probe"), probe); }

// 0 if the kernel has no such file or field.
static uint64_t kernel_bytes(const char *path, const char *field) {
  FILE *file = fopen(path, "r");
  uint64_t size_kib = 0;
  for (char line[256]; file && fgets(line, sizeof line, file);) {
    if (strncmp(line, field, strlen(field)) == 0)
      size_kib = strtoull(line + strlen(field), NULL, 10);
  }
  if (file) fclose(file);
  return size_kib << 10;
}

// The status file's counters can lag by many pages. Kernels before 4.14 have nothing else.
static uint64_t resident_bytes(void) {
  const uint64_t exact_bytes = kernel_bytes("/proc/self/smaps_rollup", "Rss:");
  return exact_bytes ? exact_bytes : kernel_bytes("/proc/self/status", "VmRSS:");
}

static uint64_t peak_bytes(void) {
  const uint64_t now_bytes = resident_bytes();
  const uint64_t mark_bytes = kernel_bytes("/proc/self/status", "VmHWM:");
  return mark_bytes > now_bytes ? mark_bytes : now_bytes;
}

// The first call answers the challenge, so that this very call is checked.
static const char *call_first(const task *job, section case_words, workload *work) {
  const bool weighs = asks_for("memory");
  keys_decode_host();
  spoil(work->output, work->room_bytes);
  // Twice, so that the pages of the reading itself are in it.
  if (weighs && peak_bytes()) found.resident_bytes = resident_bytes();
  const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
  const instance cold = adapter_setup(job);
  const uint64_t set_up_ns = now_ns(CLOCK_MONOTONIC);
  // The case's own set-up will say why.
  if (!cold.once) return NULL;
  work->written = cold.once(cold.state, &work->challenge, work->output);
  found.first_ns = now_ns(CLOCK_MONOTONIC) - start_ns;
  found.setup_ns = set_up_ns - start_ns;
  if (weighs) found.peak_bytes = peak_bytes();
  const bool fits = work->written >= work->output_min_bytes && work->written <= work->output_bytes;
  const char *fault = fits ? output_check_of_answer(work, job, case_words, &cold)
                           : "the first call failed or gave output of the wrong length";
  if (cold.release) cold.release(cold.state);
  return fault;
}

const char *probe_before(const task *job, section case_words) {
  if (!asks_for("first-call") && !asks_for("memory")) return NULL;
  static bool has_called;
  if (has_called || is(line_text(line_header(), "inputs"), "inverse"))
    return "the library was used before its first call";
  has_called = true;
  workload work;
  const char *fault = inputs_prepare(&work, job, case_words);
  if (!fault) fault = call_first(job, case_words, &work);
  inputs_release(&work);
  return fault;
}

static const char *call_singly(const instance *timed, workload *work) {
  const size_t wanted = (size_t)line_number(line_header(), "probe_count");
  free(found.calls_ns);
  found.calls_ns = allocate(wanted * sizeof *found.calls_ns);
  uint64_t end_ns = now_ns(CLOCK_MONOTONIC);
  const uint64_t stop_at_ns = end_ns + line_number(line_header(), "probe_ns");
  for (found.call_count = 0; found.call_count < wanted && end_ns < stop_at_ns;) {
    const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
    const char *fault = timing_calls(timed, work, 1);
    end_ns = now_ns(CLOCK_MONOTONIC);
    if (fault) return fault;
    found.calls_ns[found.call_count++] = end_ns - start_ns;
  }
  // In all, since a phone's clock ticks more slowly than it is read.
  const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
  for (int at = 0; at < CLOCK_READINGS; at++) end_ns = now_ns(CLOCK_MONOTONIC);
  found.clock_ns = (end_ns - start_ns) / CLOCK_READINGS;
  return NULL;
}

static const char *call_on_threads(const task *job, section case_words, const batch *sample) {
  size_t most = (size_t)line_number(line_header(), "probe_count");
  if (!most) most = threads_allowed_cpus();
  const thread_work work = {job, case_words, sample->calls, line_number(line_header(), "probe_ns")};
  const char *fault = NULL;
  for (found.thread_count = 0; !fault && found.thread_count < most; found.thread_count++) {
    if (found.thread_count == MOST_THREADS) die("too large in the launch line", "probe_count");
    fault = threads_run(&work, found.thread_count + 1, &found.windows[found.thread_count]);
  }
  return fault;
}

const char *probe_after(const task *job, section case_words, const instance *timed, workload *work,
                        const batch *sample) {
  if (asks_for("single-calls")) return call_singly(timed, work);
  return asks_for("threads") ? call_on_threads(job, case_words, sample) : NULL;
}

void probe_print(void) {
  if (asks_for("")) return;
  fprintf(harness_output,
          ",\"probe\":{\"setup_ns\":%" PRIu64 ",\"first_ns\":%" PRIu64
          ",\"resident_bytes\":%" PRIu64 ",\"peak_bytes\":%" PRIu64 ",\"clock_ns\":%" PRIu64
          ",\"calls_ns\":[",
          found.setup_ns, found.first_ns, found.resident_bytes, found.peak_bytes, found.clock_ns);
  for (size_t at = 0; at < found.call_count; at++)
    fprintf(harness_output, "%s%" PRIu64, at ? "," : "", found.calls_ns[at]);
  fputs("],\"windows\":[", harness_output);
  for (size_t at = 0; at < found.thread_count; at++) {
    fprintf(harness_output, "%s[%zu,%" PRIu64 ",%" PRIu64 "]", at ? "," : "", at + 1,
            found.windows[at].calls, found.windows[at].wall_ns);
  }
  fputs("]}", harness_output);
}
