// Interleaving with other launches on one core. See docs/launch-line.md.
#pragma once

#include <stdint.h>

// This launch's number among those interleaved; 0 if it is not.
uint64_t turn_seat(void);

// Lets the others run until the runner gives this launch the core. Returns how long that took.
uint64_t turn_wait(void);
