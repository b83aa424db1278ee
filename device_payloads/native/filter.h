// Apps, and so Termux, run under a seccomp filter that allows little more than the system calls
// of Android's own C library, and answers any other with SIGSYS. filter.c makes musl's do there.
#pragma once

#include <signal.h>

// Whether the filter has refused a call that is newer than it is.
extern volatile sig_atomic_t filter_is_old;
