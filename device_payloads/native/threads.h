// The timed loop on several threads at once, each with an instance and inputs of its own.
#pragma once

#include "inputs.h"

typedef struct {
  const task *job;
  section case_words;
  // A thread looks at the clock after this many calls.
  uint64_t batch_calls, window_ns;
} thread_work;

// The calls of all threads, from the first one's start to the last one's end.
typedef struct {
  uint64_t calls, wall_ns;
} thread_window;

size_t threads_allowed_cpus(void);
// Returns NULL, or what is wrong.
const char *threads_run(const thread_work *work, size_t count, thread_window *window);
