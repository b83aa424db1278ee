// Readings of the core's clock, and of whether it is shared. See docs/methods.md.
#pragma once

#include <stdint.h>
#include <time.h>

uint64_t now_ns(clockid_t clock);

typedef struct {
  uint64_t loop_ns, clock_khz;
} reading;

// `clock_khz` is 0 until the chain has shown that it counts cycles here.
reading calibration_read(void);

// Loads the core until the loop stops improving. A phone's clock follows each task's own load.
void calibration_settle(void);
