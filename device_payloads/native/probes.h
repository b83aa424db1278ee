// What the experiments on an app's costs measure besides a case's samples.
#pragma once

#include "timing.h"

// These return NULL, or what is wrong. The first must come before the library is first used.
const char *probe_before(const task *job, section case_words);
const char *probe_after(const task *job, section case_words, const instance *timed, workload *work,
                        const batch *sample);

// The member `probe` of the case's JSON, if the launch line asks for one.
void probe_print(void);
