#include "proof.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHALLENGE = 2, NONCE_ROOM_BYTES = 32, MAX_BUFFER_BYTES = (64 << 20) + (64 << 10) };

// CRC-32 as in zlib. It guards against mistakes, and no measured library takes part in it.
static uint32_t digest(const uint8_t *data, size_t size_bytes) {
  static uint32_t table[256];
  if (!table[1]) {
    for (uint32_t byte = 0; byte < 256; byte++) {
      uint32_t value = byte;
      for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1 ? 0xedb88320 : 0);
      table[byte] = value;
    }
  }
  uint32_t value = UINT32_MAX;
  for (size_t at = 0; at < size_bytes; at++) value = table[(value ^ data[at]) & 255] ^ value >> 8;
  return ~value;
}

// SplitMix64, little-endian. The host derives the same bytes from the same seed.
static void fill(uint8_t *data, size_t size_bytes, uint64_t seed) {
  for (size_t at = 0; at < size_bytes; at += sizeof seed) {
    uint64_t word = seed += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    word ^= word >> 31;
    memcpy(data + at, &word, size_bytes - at < sizeof word ? size_bytes - at : sizeof word);
  }
}

static size_t buffer_size(section plan, const char *name) {
  uint64_t size_bytes = spec_number(plan, name);
  if (size_bytes > MAX_BUFFER_BYTES) die("too large in the plan", name);
  return (size_t)size_bytes;
}

static message generated(section plan, int index) {
  size_t size_bytes = buffer_size(plan, "case");
  // The stamp is a whole word even where the message is shorter.
  message made = {allocate(NONCE_ROOM_BYTES), allocate(size_bytes + sizeof(uint64_t)), size_bytes};
  uint64_t seed = spec_number(plan, "seed") + 2 * (uint64_t)index;
  fill(made.data, made.size, seed);
  fill(made.nonce, NONCE_ROOM_BYTES, seed + 1);
  return made;
}

static message given(section plan, const char *name) {
  bytes value = spec_bytes(plan, name);
  return (message){allocate(NONCE_ROOM_BYTES), value.data, value.size};
}

static void release_message(message *input) {
  free(input->nonce);
  free(input->data);
}

// Runs the inverse operation under an instance of its own, which the timed one cannot learn from.
static long invert(const task *job, const message *input, uint8_t *output) {
  task opposite = *job;
  opposite.operation = spec_text(spec_launch(), "inverse");
  instance inverse = adapter_setup(&opposite);
  if (!inverse.once) return REFUSED;
  long written = inverse.once(inverse.state, input, output);
  inverse.release(inverse.state);
  return written;
}

static const char *make_input(message *input, const task *job, section plan, int index) {
  const char *source = spec_text(spec_launch(), "source");
  if (is(source, "given")) {
    char name[16];
    snprintf(name, sizeof name, "input%d", index);
    *input = given(plan, name);
    return NULL;
  }
  *input = generated(plan, index);
  if (!is(source, "inverse")) return NULL;
  size_t input_bytes = buffer_size(plan, "input_bytes");
  uint8_t *sealed = allocate(input_bytes + input->size + OUTPUT_SLACK_BYTES);
  long written = invert(job, input, sealed);
  free(input->data);
  *input = (message){input->nonce, sealed, input_bytes};
  bool right =
      written == (long)input_bytes &&
      (index != CHALLENGE || digest(sealed, input_bytes) == spec_number(plan, "input_digest"));
  return right ? NULL : "the input, made by the inverse operation, differs from the reference";
}

const char *proof_prepare(workload *work, const task *job, section plan) {
  *work = (workload){.output_bytes = (long)buffer_size(plan, "output_bytes")};
  if (job->nonce_bytes > NONCE_ROOM_BYTES) die("too large in the plan", "nonce_bytes");
  const char *fault = make_input(&work->ring[0], job, plan, 0);
  if (is(spec_text(spec_launch(), "source"), "generated")) {
    work->ring[1] = work->ring[0];
    work->stamp = job->nonce_bytes ? work->ring[0].nonce : work->ring[0].data;
  } else {
    // A stamp would spoil a ciphertext or a public key.
    if (!fault) fault = make_input(&work->ring[1], job, plan, 1);
    work->stamp = work->unused_stamp;
  }
  if (!fault) fault = make_input(&work->challenge, job, plan, CHALLENGE);
  size_t larger = (size_t)work->output_bytes;
  if (larger < work->challenge.size) larger = work->challenge.size;
  work->output = allocate(larger + OUTPUT_SLACK_BYTES);
  return fault;
}

static bool inverts_to(const task *job, const message *input, size_t size_bytes,
                       uint64_t expected) {
  uint8_t *opened = allocate(input->size + size_bytes + OUTPUT_SLACK_BYTES);
  bool right =
      invert(job, input, opened) == (long)size_bytes && digest(opened, size_bytes) == expected;
  free(opened);
  return right;
}

// For a random output. The host's vector comes first, as two matching faults would cancel out.
static const char *check_by_inverse(const workload *work, const task *job, section plan) {
  size_t size_bytes = work->challenge.size;
  message vector = given(plan, "vector");
  bool sound = inverts_to(job, &vector, size_bytes, spec_number(plan, "vector_digest"));
  release_message(&vector);
  if (!sound) return "the inverse operation gets the reference vector wrong";
  message result = {work->challenge.nonce, work->output, (size_t)work->output_bytes};
  bool right = inverts_to(job, &result, size_bytes, spec_number(plan, "output_digest"));
  return right ? NULL : "the inverse operation does not recover the challenge from the output";
}

static bool accepts_forgery(workload *work, const instance *timed, size_t at) {
  work->challenge.data[at] ^= 1;
  long written = timed->once(timed->state, &work->challenge, work->output);
  work->challenge.data[at] ^= 1;
  return written != REFUSED;
}

const char *proof_check(workload *work, const task *job, section plan, const instance *timed) {
  const char *check = spec_text(spec_launch(), "check");
  if (is(check, "inverse")) return check_by_inverse(work, job, plan);
  if (digest(work->output, (size_t)work->output_bytes) != spec_number(plan, "output_digest")) {
    return "the output for the challenge differs from the reference";
  }
  if (is(check, "digest+forgery") && work->challenge.size > 0 &&
      (accepts_forgery(work, timed, 0) || accepts_forgery(work, timed, work->challenge.size - 1))) {
    return "a forged message was accepted";
  }
  return NULL;
}

void proof_release(workload *work) {
  if (work->ring[1].data != work->ring[0].data) release_message(&work->ring[1]);
  release_message(&work->ring[0]);
  release_message(&work->challenge);
  free(work->output);
}
