#include "report.h"

#include <unistd.h>

#include "line.h"

FILE *harness_output;

// Straight after filter.c's, since a library's constructors can print too.
__attribute__((constructor(102))) static void take_output(void) {
  harness_output = fdopen(dup(STDOUT_FILENO), "w");
  if (!harness_output) die("cannot report", "standard output is closed");
  dup2(STDERR_FILENO, STDOUT_FILENO);
}
