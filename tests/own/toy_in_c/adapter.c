// Made-up algorithms of every family, which protect nothing. toy.py defines them.
// With WRONG they agree with themselves but not with toy.py. With SHORT they are right only for
// messages of up to 64 bytes.
#include "adapter.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 8 };
typedef struct {
  task job;
  uint8_t secret[SIZE], point[SIZE];
} state;

static uint64_t mix(uint64_t value, const uint8_t *data, size_t size_bytes) {
#ifdef SHORT
  if (size_bytes > 64) size_bytes = 64;
#endif
#ifdef WRONG
  value++;
#endif
  for (size_t at = 0; at < size_bytes; at++) {
    value = (value ^ data[at]) * 0x9e3779b97f4a7c15;
    value ^= value >> 29;
  }
  return value;
}

static long put(uint8_t *output, uint64_t value) { return memcpy(output, &value, SIZE), SIZE; }

static void mask(uint64_t seed, const uint8_t *data, size_t size_bytes, uint8_t *output) {
  for (size_t at = 0; at < size_bytes; at++)
    output[at] = data[at] ^ (uint8_t)(seed = mix(seed, (const uint8_t *)"k", 1));
}

static long once(void *opaque, const message *input, uint8_t *output) {
  state *self = opaque;
  const char *operation = self->job.operation;
  const uint8_t *data = input->data;
  const uint64_t keyed = mix(1, self->secret, SIZE), paired = mix(1, self->point, SIZE);
  uint8_t made[SIZE];
  if (is(operation, "hash")) return put(output, mix(1, data, input->size));
  if (is(operation, "mac")) return put(output, mix(keyed, data, input->size));
  if (is(operation, "run"))
    return put(output, mix(2, data, input->size)) + put(output + SIZE, input->size);
  if (is(operation, "keygen")) {
    system_random(self->secret, SIZE);
    return put(self->point, mix(1, self->secret, SIZE)), 0;
  }
  if (is(operation, "encapsulate")) {
    system_random(output, SIZE);
    return SIZE + put(output + SIZE, mix(mix(1, data, SIZE), output, SIZE));
  }
  if (is(operation, "decapsulate"))
    return put(made, keyed), put(output, mix(mix(1, made, SIZE), data, SIZE));
  if (is(operation, "sign"))
    return put(made, keyed), put(output, mix(mix(1, made, SIZE), data, input->size));
  if (is(operation, "verify")) {
    const signed_message parts = split_signed(input);
    put(made, mix(paired, parts.text.data, parts.text.size));
    return parts.signature.size == SIZE && !memcmp(made, parts.signature.data, SIZE) ? 0 : REFUSED;
  }
  const bool seals = is(operation, "encrypt");
  const size_t size_bytes = input->size - (seals ? 0 : self->job.tag_bytes);
  const uint64_t seed = mix(keyed, input->nonce, SIZE);
  mask(seed, data, size_bytes, output);
  if (!self->job.tag_bytes) return (long)size_bytes;
  const bytes associated = self->job.associated;
  put(made, mix(mix(seed, associated.data, associated.size), seals ? output : data, size_bytes));
  if (seals) return memcpy(output + size_bytes, made, SIZE), (long)size_bytes + SIZE;
  return memcmp(made, data + size_bytes, SIZE) ? REFUSED : (long)size_bytes;
}

static bool share_key(void *opaque) {
  state *self = opaque;
  set_key_part("private", self->secret, SIZE);
  set_key_part("point", self->point, SIZE);
  return true;
}

const char *adapter_version(void) { return "1"; }

instance adapter_setup(const task *job) {
  if (!is(job->primitive, "own")) return unsupported("it has only toys");
  state *self = allocate(sizeof *self);
  self->job = *job;
  const bytes secret = key_part(job->key_bits ? "secret" : "private"), point = key_part("point");
  memcpy(self->secret, secret.data, secret.size);
  memcpy(self->point, point.data, point.size);
  instance made = ready(once, self, free);
  made.share_key = share_key;
  return made;
}
