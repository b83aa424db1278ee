// The calibration loop: fixed work whose time shows the state of the core. See docs/methods.md.
#pragma once

#include <stdint.h>
#include <time.h>

uint64_t now_ns(clockid_t clock);

uint64_t yardstick_ns(void);

// Loads the core until the loop stops improving. A phone's clock follows each task's own load.
void yardstick_settle(void);
