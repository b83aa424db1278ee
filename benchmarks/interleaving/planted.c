// Wraps OpenSSL's adapter. Under the name mbedtls, it does every hundredth call twice.
#include <stdlib.h>

#include "line.h"

instance real_setup(const task *job);

typedef struct {
  instance real;
  long period, left;
} state;

static long once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  if (--self->left == 0) {
    self->left = self->period;
    self->real.once(self->real.state, input, output);
  }
  return self->real.once(self->real.state, input, output);
}

static void release(void *opaque) {
  state *self = opaque;
  self->real.release(self->real.state);
  free(self);
}

instance adapter_setup(const task *job) {
  state *self = allocate(sizeof *self);
  self->real = real_setup(job);
  self->left = self->period = is(line_text(line_header(), "library"), "mbedtls") ? 100 : -1;
  return ready(once, self, release);
}
