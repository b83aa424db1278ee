#include "interleaving.h"

#include <stdio.h>

#include "calibration.h"
#include "line.h"
#include "report.h"

uint64_t interleaving_place(void) {
  return line_has("seat") ? line_number(line_header(), "seat") : 0;
}

uint64_t interleaving_wait(void) {
  if (!interleaving_place()) return 0;
  const uint64_t start_ns = now_ns(CLOCK_MONOTONIC);
  fputs("turn?\n", harness_output);
  fflush(harness_output);
  if (getchar() == EOF) die("no turn came", "the runner has gone");
  return now_ns(CLOCK_MONOTONIC) - start_ns;
}
