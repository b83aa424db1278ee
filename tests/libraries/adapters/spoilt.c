// Wraps a real adapter and spoils it as the variable FAULT says.
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

instance real_setup(const task *job);

static long do_nothing(void *state, const message *input, uint8_t *output) {
  (void)state, (void)input, (void)output;
  return 0;
}

static long copy(void *state, const message *input, uint8_t *output) {
  (void)state;
  memcpy(output, input->data, input->size);
  return (long)input->size;
}

instance adapter_setup(const task *job) {
  const char *fault = getenv("FAULT");
  task changed = *job;
  if (is(fault, "mode")) changed.mode = "ofb";
  if (is(fault, "short-key") && is(job->operation, "keygen")) changed.key_bits = 512;
  if (is(fault, "no-associated")) changed.associated.size = 0;
  if (is(fault, "one-iteration")) changed.iterations = 1;
  instance real = real_setup(&changed);
  if (is(fault, "same-key") && is(job->operation, "keygen")) {
    real.once(real.state, NULL, NULL);
    real.once = do_nothing;
  }
  if (is(fault, "trusting") && is(job->operation, "verify")) real.once = do_nothing;
  if (is(fault, "idle")) real.once = copy;
  return real;
}
