// What adapter.h offers to adapters.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spec.h"

enum { CACHE_LINE_BYTES = 64, MAX_KEY_PARTS = 16 };

bool is(const char *fact, const char *value) { return strcmp(fact, value) == 0; }

void *allocate(size_t size_bytes) {
  void *memory;
  if (posix_memalign(&memory, CACHE_LINE_BYTES, size_bytes + 1) != 0) {
    die("out of memory", "choose a smaller size");
  }
  // Writing also maps the pages, which must not happen on the clock.
  return memset(memory, 0, size_bytes + 1);
}

bytes key_part(const char *name) {
  // A part stays valid until MAX_KEY_PARTS more have been asked for, so adapters free nothing.
  static bytes parts[MAX_KEY_PARTS];
  static size_t asked;
  char word[64];
  snprintf(word, sizeof word, "key.%s", name);
  bytes *part = &parts[asked++ % MAX_KEY_PARTS];
  free(part->data);
  return *part = spec_bytes(spec_launch(), word);
}

bool system_random(uint8_t *output, size_t size_bytes) {
  // Kernels before 3.17, which old phones run, have no getrandom().
  static int source = -1;
  if (source < 0) source = open("/dev/urandom", O_RDONLY);
  return read(source, output, size_bytes) == (ssize_t)size_bytes;
}

long pad_left(uint8_t *number, size_t size_bytes, size_t wanted_bytes) {
  if (size_bytes > wanted_bytes) return REFUSED;
  memmove(number + wanted_bytes - size_bytes, number, size_bytes);
  memset(number, 0, wanted_bytes - size_bytes);
  return (long)wanted_bytes;
}
