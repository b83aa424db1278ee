// The payload's standard output, which is the harness's alone.
#pragma once

#include <stdio.h>

// What a library prints to `stdout` goes to standard error instead.
extern FILE *harness_output;
