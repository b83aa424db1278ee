// The timed loop, and the batches that it fills.
#pragma once

#include "calibration.h"
#include "inputs.h"

typedef struct {
  uint64_t calls, start_ns, wall_ns, cpu_ns;
  bool moved, slept;
  reading before, after;
  // The CPU at the end, what the counter counted, and how often the thread chose to wait.
  int cpu;
  uint64_t counted, waits;
  // How long it was ready to run while others had the CPU.
  uint64_t queued_ns;
} batch;

typedef struct {
  batch *items;
  size_t count;
} batches;

// These return NULL, or what is wrong. Measuring warms up and then takes the samples.
const char *timing_measure(const instance *timed, workload *work, batches *warmup,
                           batches *samples);
// One more call through the timed loop, off the clock, with the input in that slot of the ring.
const char *timing_call(const instance *timed, workload *work, int slot);
// As many calls through the timed loop, for a caller that reads the clock itself.
const char *timing_calls(const instance *timed, workload *work, uint64_t calls);

// Stays on the current CPU, which is the one that the runner chose.
void timing_pin(void);
