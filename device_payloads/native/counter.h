// The kernel's count of this thread's cycles in user space, where the device allows it.
#pragma once

#include <stdint.h>

// Counts on this CPU from now on, and on no other.
void counter_follow(int cpu);
// 0 without a counter.
uint64_t counter_read(void);

// What is counted: "cycles", "task-clock", or "" with a reason.
const char *counter_event(void);
const char *counter_obstacle(void);
