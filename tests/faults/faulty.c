// Wraps a real adapter and spoils it as the file `fault` in the current folder says: a name, then
// a number. Each setup adds a byte to the file `setups`, which so counts the cases that began.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter.h"

instance real_setup(const task *job);

static char fault[32];
static long number;

typedef struct {
  instance real;
  size_t seen_size;
  long length, repeats;
  uint8_t answer[4096];
} state;

static long once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  if (self->length == 0 || self->seen_size != input->size) {
    self->length = self->real.once(self->real.state, input, self->answer);
    self->seen_size = input->size;
  }
  message changed = *input;
  if (is(fault, "length-query")) return self->length;
  if (is(fault, "cached")) {
    memcpy(output, self->answer, (size_t)self->length);
    return self->length;
  }
  if (is(fault, "zero-length")) changed.size = 0;
  if (is(fault, "fixed-length") && changed.size > 64) changed.size = 64;
  if (is(fault, "crash") && (long)input->size == number) raise(SIGSEGV);
  if (is(fault, "abort") && (long)input->size == number) {
    // More than a pipe holds, and then what a failed assertion prints.
    for (int line = 0; line < 9000; line++) fputs("  chatter\n", stderr);
    fputs("\"md5.c\": out of range\n  at md5_update\n", stderr);
    abort();
  }
  if (is(fault, "hang") && (long)input->size == number) pause();
  for (long at = 0; at < self->repeats; at++) self->real.once(self->real.state, input, output);
  long written = self->real.once(self->real.state, &changed, output);
  if (is(fault, "last-byte")) output[written - 1] ^= 1;
  if (is(fault, "error-code")) return ++number % 2 ? REFUSED : written;
  // Like the faults that were published, these credit a whole message whatever was done.
  bool lies = is(fault, "zero-length") || is(fault, "fixed-length") || is(fault, "no-tag-check");
  return lies ? self->length : written;
}

static void release(void *opaque) {
  state *self = opaque;
  self->real.release(self->real.state);
  free(self);
}

static void read_fault(void) {
  FILE *file = fopen("fault", "r");
  if (!file || fscanf(file, "%31s %ld", fault, &number) < 1) fault[0] = '\0';
  if (file) fclose(file);
}

instance adapter_setup(const task *job) {
  int counter = open("setups", O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (write(counter, ".", 1) != 1) return setup_failed("cannot count");
  long setups = (long)lseek(counter, 0, SEEK_CUR);
  close(counter);
  // A gate holds the job after that many cases, so that a test can act at a known point.
  for (read_fault(); is(fault, "gate") && setups > number; read_fault()) usleep(10000);
  if (is(fault, "daemon") && fork() == 0) {
    // It keeps the payload's output open, and has a child of its own.
    setsid();
    if (fork() == 0) setsid();
    for (read_fault(); !is(fault, "none"); read_fault()) usleep(100000);
    _exit(0);
  }
  if (is(fault, "daemon") && setups == number) pause();
  if (is(fault, "killed-once") && setups == number) raise(SIGKILL);
  if (is(fault, "crash-once") && setups == number) raise(SIGSEGV);
  if (is(fault, "hang-once") && setups == number) pause();
  if (is(fault, "wrong-once") && setups == number) strcpy(fault, "last-byte");

  // The inverse operation, which makes a decryption's input, stays sound.
  static char timed_operation[32];
  if (!timed_operation[0]) snprintf(timed_operation, sizeof timed_operation, "%s", job->operation);
  instance real = real_setup(job);
  if (!real.once || !is(job->operation, timed_operation)) return real;
  state *self = allocate(sizeof *self);
  self->real = real;
  self->repeats = is(fault, "uneven") && setups % 9 < 3 ? 20 : 0;
  return ready(once, self, release);
}
