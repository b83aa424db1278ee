// The output check, which shows that the timed code did the work. See docs/methods.md.
#pragma once

#include "scope.h"
#include "timing.h"

// These return NULL, or what is wrong. The host's fixed messages come first, as two matching faults
// would cancel out later.
const char *output_check_before(const task *job, section case_words);
const char *output_check_after(workload *work, scope *within, section case_words,
                               const instance *timed, const batches *samples);

// The checks that the case has passed, joined by `+`. Forgets them, for the next case.
const char *output_check_take_passed(void);

// Checks what another instance than the timed one has just made of the challenge.
const char *output_check_of_answer(const workload *work, const task *job, section case_words,
                                   const instance *used);
