#include "vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inputs.h"
#include "keys.h"
#include "report.h"

enum { NUMBER, SECRET, POINT, NONCE, ASSOCIATED, INPUT, OUTPUT, FIELDS };

// Each field follows its length, in four bytes. Returns where the next vector starts.
static size_t split(bytes all, size_t at, bytes *fields) {
  for (bytes *field = fields; field < fields + FIELDS; field++) {
    uint32_t size_bytes = 0;
    if (all.size - at >= sizeof size_bytes) memcpy(&size_bytes, all.data + at, sizeof size_bytes);
    at += sizeof size_bytes;
    if (at > all.size || size_bytes > all.size - at) die("cut short in the launch line", "vectors");
    *field = (bytes){all.data + at, size_bytes};
    at += size_bytes;
  }
  return at;
}

// `result` gets new memory, of which it says how much was written. Returns whether the call worked.
static bool answer(const task *job, const char *operation, const bytes *fields, bytes *result) {
  task own = *job;
  own.associated = fields[ASSOCIATED];
  keys_use_given(fields[SECRET], fields[POINT]);
  // Aligned as the timed inputs are.
  message input = inputs_from_seed(fields[INPUT].size, 0, 0);
  memcpy(input.data, fields[INPUT].data, input.size);
  if (fields[NONCE].size > NONCE_ROOM_BYTES) die("too large in the launch line", "vectors");
  memcpy(input.nonce, fields[NONCE].data, fields[NONCE].size);
  const size_t room_bytes = input.size + fields[OUTPUT].size + APART_ROOM_BYTES;
  result->data = spoil(allocate(room_bytes), room_bytes);
  const long written = run_apart(&own, operation, &input, result->data);
  result->size = written < 0 ? 0 : (size_t)written;
  inputs_release_message(&input);
  return written >= 0;
}

const char *vectors_check(const task *job) {
  static char fault[96];
  const bytes all = line_bytes(line_header(), "vectors");
  bytes fields[FIELDS], result;
  bool right = all.size > 0;
  strcpy(fault, "there is no known answer");
  for (size_t at = 0; right && at < all.size; free(result.data)) {
    at = split(all, at, fields);
    right = answer(job, line_text(line_header(), "vectors_operation"), fields, &result) &&
            result.size == fields[OUTPUT].size &&
            memcmp(result.data, fields[OUTPUT].data, result.size) == 0;
    snprintf(fault, sizeof fault, "the output differs from the known answer on line %.*s",
             (int)fields[NUMBER].size, fields[NUMBER].data);
  }
  free(all.data);
  keys_use_host(CHALLENGE_SLOT);
  return right ? NULL : fault;
}

static void print_bytes(const char *name, bytes value) {
  fprintf(harness_output, ",\"%s\":\"", name);
  for (size_t at = 0; at < value.size; at++) fprintf(harness_output, "%02x", value.data[at]);
  fputc('"', harness_output);
}

static void print_new_pair(const task *job) {
  const instance generator = adapter_setup(job);
  message unused = inputs_from_seed(0, 0, 0);
  uint8_t output[OUTPUT_SLACK_BYTES];
  if (generator.once && generator.once(generator.state, &unused, output) == 0 &&
      keys_use_generated(&generator)) {
    print_bytes("answer", key_part("private"));
    print_bytes("point", key_part("point"));
  }
  if (generator.once && generator.release) generator.release(generator.state);
  inputs_release_message(&unused);
}

void vectors_print_answer(const task *job) {
  if (is(job->operation, "keygen")) return print_new_pair(job);
  const bytes all = line_bytes(line_header(), "vectors");
  bytes fields[FIELDS], result;
  split(all, 0, fields);
  if (answer(job, job->operation, fields, &result)) print_bytes("answer", result);
  free(result.data);
  free(all.data);
}
