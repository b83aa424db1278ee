// The header's `vectors`: known answers of a user's own algorithm, each with a key of its own.
#pragma once

#include "adapter.h"

// Returns NULL if the library gives every one of them, or else what is wrong.
const char *vectors_check(const task *job);

// Prints the members of a JSON object with what the library makes of the first one's input.
void vectors_print_answer(const task *job);
