// Readings of the core's clock, and of whether it is shared. See docs/methods.md.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

uint64_t now_ns(clockid_t clock);

typedef struct {
  uint64_t loop_ns, clock_khz;
} reading;

// `clock_khz` is 0 until the chain has passed its check.
reading calibration_read(void);

// Checks that the chain counts cycles here, unless it has passed before.
void calibration_check(void);

// Loads the core until the loop stops improving. A phone's clock follows each task's own load.
void calibration_settle(void);
