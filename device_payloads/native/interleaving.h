// Interleaving with other launches on one core. See docs/launch-line.md.
#pragma once

#include <stdint.h>

// This launch's number among those interleaved; 0 if it is not.
uint64_t interleaving_place(void);

// Lets the others run until the runner gives this launch the core. Returns how long that took.
uint64_t interleaving_wait(void);
