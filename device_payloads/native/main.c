// Runs the launch described on standard input and prints one JSON line per case.
// With the argument `list`, it says for each line of input whether the library supports it.
// With `answer`, it prints for each line what the library makes of a given input.
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"
#include "files.h"
#include "interleaving.h"
#include "keys.h"
#include "output_check.h"
#include "probes.h"
#include "report.h"
#include "timing.h"
#include "vectors.h"

static task read_task(void) {
  section header = line_header();
  return (task){
      .algorithm = line_text(header, "algorithm"),
      .family = line_text(header, "family"),
      .primitive = line_text(header, "primitive"),
      .mode = line_text(header, "mode"),
      .padding = line_text(header, "padding"),
      .digest = line_text(header, "digest"),
      .operation = line_text(header, "operation"),
      .key_bits = (size_t)line_number(header, "key_bits"),
      .nonce_bytes = (size_t)line_number(header, "nonce_bytes"),
      .tag_bytes = (size_t)line_number(header, "tag_bytes"),
      .mask_digest = line_text(header, "mask_digest"),
      .iterations = (size_t)line_number(header, "iterations"),
      .associated = line_bytes(header, "associated"),
      .secret_bytes = (size_t)line_number(header, "secret_bytes"),
      .lanes = (size_t)line_number(header, "lanes"),
      .passes = (size_t)line_number(header, "passes"),
      .memory_kib = (size_t)line_number(header, "memory_kib"),
      .segment_bytes = (size_t)line_number(header, "segment_bytes"),
  };
}

static void print_text(const char *name, const char *text) {
  fprintf(harness_output, ",\"%s\":\"", name);
  for (; *text; text++)
    fputc(*text < ' ' || *text > '~' || *text == '"' || *text == '\\' ? '?' : *text,
          harness_output);
  fputc('"', harness_output);
}

static void print_batches(const char *name, const batches *list) {
  fprintf(harness_output, ",\"%s\":[", name);
  for (size_t at = 0; at < list->count; at++) {
    const batch *each = &list->items[at];
    fprintf(harness_output, "%s[%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s,%s",
            at ? "," : "", each->calls, each->start_ns, each->wall_ns, each->cpu_ns,
            each->moved ? "true" : "false", each->slept ? "true" : "false");
    fprintf(harness_output, ",%" PRIu64 ",%" PRIu64 ",%d,%" PRIu64, each->before.loop_ns,
            each->after.loop_ns, each->cpu, each->counted);
    fprintf(harness_output, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]",
            each->before.clock_khz, each->after.clock_khz, each->waits, each->queued_ns);
  }
  fputc(']', harness_output);
}

// A hypervisor or a vendor's kernel may open a counter that never moves.
static void print_counter(const batches *samples) {
  bool stood_still = *counter_event();
  for (size_t at = 0; at < samples->count; at++) stood_still &= !samples->items[at].counted;
  print_text("counter", stood_still ? "" : counter_event());
  print_text("counter_reason",
             stood_still ? "the cycle counter counted nothing" : counter_obstacle());
}

static void open_line(uint64_t size_bytes, const char *status, const char *reason) {
  fprintf(harness_output, "{\"size_bytes\":%" PRIu64, size_bytes);
  print_text("status", status);
  print_text("reason", reason ? reason : "");
  print_text("library_version", adapter_version());
}

static void close_line(void) {
  fputs("}\n", harness_output);
  fflush(harness_output);
}

// A library asks the CPU only once, so a process keeps the setting of its first line.
static const char *apply_hardware(void) {
  static enum { UNSET, AUTO, OFF } setting;
  static const char *obstacle;
  const bool off = is(line_text(line_header(), "hardware"), "off");
  if (setting == UNSET && off) obstacle = adapter_switch_off_aes();
  if (setting == (off ? AUTO : OFF))
    die("the launch line changes a setting of the process", "hardware");
  setting = off ? OFF : AUTO;
  return obstacle;
}

static instance set_up(scope *within, const task *job) {
  const char *obstacle = apply_hardware();
  *within = (scope){0};
  return obstacle ? unsupported(obstacle) : scope_open(within, job);
}

static void run_case(const task *job, section case_words) {
  uint64_t size_bytes = line_number(case_words, "case");
  interleaving_wait();
  const char *fault = apply_hardware() ? NULL : probe_before(job, case_words);
  scope within;
  instance timed = set_up(&within, job);
  if (!timed.once) {
    open_line(size_bytes, timed.error ? "failed" : "unsupported",
              timed.error ? timed.error : timed.unsupported);
    close_line();
    scope_close(&within);
    file_take_fault();
    return;
  }
  workload work = {0};
  batches warmup = {0}, samples = {0};
  if (!fault) fault = inputs_prepare(&work, job, case_words);
  if (!fault) fault = output_check_before(job, case_words);
  if (!fault) fault = scope_stage(&within, &work);
  if (!fault) fault = timing_measure(&timed, &work, &warmup, &samples);
  if (!fault) fault = probe_after(job, case_words, &timed, &work, samples.items);
  if (!fault) fault = output_check_after(&work, &within, case_words, &timed, &samples);
  const char *of_files = file_take_fault();
  if (of_files) fault = of_files;

  open_line(size_bytes, fault ? "failed" : "measured", fault);
  print_text("check", output_check_take_passed());
  if (!fault) {
    fprintf(harness_output, ",\"cpu\":%d", sched_getcpu());
    print_counter(&samples);
    print_batches("warmup", &warmup);
    print_batches("samples", &samples);
    probe_print();
  }
  close_line();
  free(warmup.items);
  free(samples.items);
  scope_close(&within);
  inputs_release(&work);
}

static void list_support(const task *job, bool answers) {
  scope within;
  instance tried = set_up(&within, job);
  // A setup that fails is not unsupported: measuring it will report the failure.
  open_line(0, tried.unsupported ? "unsupported" : "supported", tried.unsupported);
  if (answers) vectors_print_answer(job);
  close_line();
  scope_close(&within);
}

int main(int argc, char **argv) {
  const bool answers = argc > 1 && is(argv[1], "answer");
  const bool listing = answers || (argc > 1 && is(argv[1], "list"));
  timing_pin();
  if (!listing) {
    counter_follow(sched_getcpu());
    calibration_settle();
  }
  char *line = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) {
    if (strlen(line) != (size_t)length) die("the launch line is damaged", "it holds a zero byte");
    line_parse(line);
    keys_forget();
    task job = read_task();
    if (listing) list_support(&job, answers);
    for (size_t at = line_skip(); !listing && at < line_case_count(); at++) {
      run_case(&job, line_case(at));
    }
    free(job.associated.data);
  }
  free(line);
  return 0;
}
