// A stream cipher that is right for the empty message alone, so that only the harness takes time.
#include "adapter.h"

#include <stdlib.h>

static long nothing(void *state, const message *input, uint8_t *output) {
  (void)state, (void)input, (void)output;
  return 0;
}

const char *adapter_version(void) { return "empty"; }

instance adapter_setup(const task *job) {
  (void)job;
  return ready(nothing, NULL, free);
}
