#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "keys.h"

enum { MAX_BUFFER_BYTES = (64 << 20) + (64 << 10) };
// A stream's tags add less than this share to a message.
enum { BYTES_PER_ADDED_BYTE = 128 };
// Beyond the indices of the ring, the challenge and the host's vector.
enum { FIRST_UNSEEN = 8 };

// CRC-32 as in zlib. It guards against mistakes, and no measured library takes part in it.
// `table[n]` is the effect of a byte that n more bytes follow, so that eight go in one step.
uint32_t checksum(const uint8_t *data, size_t size_bytes) {
  static uint32_t table[8][256];
  for (uint32_t byte = 0; !table[7][255]; byte++) {
    uint32_t value = byte;
    for (int bit = 0; bit < 64; bit++) {
      value = value >> 1 ^ (value & 1 ? 0xedb88320 : 0);
      table[bit / 8][byte] = value;
    }
  }
  uint32_t value = UINT32_MAX;
  for (uint64_t word; size_bytes >= sizeof word; data += sizeof word, size_bytes -= sizeof word) {
    memcpy(&word, data, sizeof word);
    word ^= value;
    value = 0;
    for (int at = 0; at < 8; at++) value ^= table[7 - at][word >> 8 * at & 255];
  }
  while (size_bytes--) value = table[0][(value ^ *data++) & 255] ^ value >> 8;
  return ~value;
}

// FNV-1a.
uint64_t fingerprint(const uint8_t *data, size_t size_bytes) {
  uint64_t value = 0xcbf29ce484222325;
  while (size_bytes--) value = (value ^ *data++) * 0x100000001b3;
  return value;
}

uint8_t *spoil(uint8_t *data, size_t size_bytes) { return memset(data, 0xa5, size_bytes); }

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

static size_t buffer_size(section case_words, const char *name) {
  uint64_t size_bytes = line_number(case_words, name);
  if (size_bytes > MAX_BUFFER_BYTES) die("too large in the launch line", name);
  return (size_t)size_bytes;
}

message inputs_from_seed(size_t size_bytes, uint64_t seed, int index) {
  // The stamp is a whole word even where the message is shorter.
  message made = {allocate(NONCE_ROOM_BYTES), allocate(size_bytes + sizeof(uint64_t)), size_bytes};
  fill(made.data, made.size, seed + 2 * (uint64_t)index);
  fill(made.nonce, NONCE_ROOM_BYTES, seed + 2 * (uint64_t)index + 1);
  return made;
}

message inputs_plaintext(section case_words, int index) {
  message made =
      inputs_from_seed(buffer_size(case_words, "case"), line_number(case_words, "seed"), index);
  // Whatever the content, its start sets the inputs apart, and no one could guess a challenge's
  // end.
  uint8_t start[sizeof(uint64_t)], end[sizeof start];
  uint8_t *const last = made.data + (made.size > sizeof end ? made.size - sizeof end : 0);
  memcpy(start, made.data, sizeof start);
  memcpy(end, last, sizeof end);
  const char *content = line_text(line_header(), "content"), *own = line_text(case_words, "file");
  if (*own) {
    if (file_read(own, made.data, made.size + 1) != (long)made.size) die("cannot read", own);
  } else if (is(content, "text")) {
    for (size_t at = 0; at < made.size; at++) made.data[at] = (uint8_t)('a' + made.data[at] % 26);
  } else if (is(content, "zeros")) {
    memset(made.data, 0, made.size);
  }
  memcpy(made.data, start, sizeof start);
  if (index == CHALLENGE) memcpy(last, end, sizeof end);
  return made;
}

message inputs_signed(const message *text, bytes signature) {
  const size_t size_bytes = text->size + signature.size + 2;
  message joined = {allocate(NONCE_ROOM_BYTES), allocate(size_bytes), size_bytes};
  memcpy(joined.data, text->data, text->size);
  memcpy(joined.data + text->size, signature.data, signature.size);
  joined.data[size_bytes - 2] = (uint8_t)(signature.size >> 8);
  joined.data[size_bytes - 1] = (uint8_t)signature.size;
  return joined;
}

void inputs_release_message(message *input) {
  free(input->nonce);
  free(input->data);
}

long run_apart(const task *job, const char *operation, const message *input, uint8_t *output) {
  task other = *job;
  other.operation = operation;
  instance apart = adapter_setup(&other);
  if (!apart.once) return REFUSED;
  message given = *input;
  if (is(operation, "encapsulate")) {
    const bytes point = key_part("point");
    given = (message){input->nonce, point.data, point.size};
  }
  long written = apart.once(apart.state, &given, output);
  if (apart.release) apart.release(apart.state);
  return written;
}

static bool invert_for_slot(message *input, const task *job, int slot) {
  const char *inverse = is(job->operation, "decrypt")       ? "encrypt"
                        : is(job->operation, "verify")      ? "sign"
                        : is(job->operation, "decapsulate") ? "encapsulate"
                                                            : NULL;
  if (!inverse) return true;
  uint8_t *result = allocate(input->size + input->size / BYTES_PER_ADDED_BYTE + APART_ROOM_BYTES);
  keys_use_host(slot);
  long written = run_apart(job, inverse, input, result);
  if (is(inverse, "encapsulate")) written -= (long)job->secret_bytes;
  if (written < 0) {
    free(result);
  } else if (is(inverse, "sign")) {
    message text = *input;
    *input = inputs_signed(&text, (bytes){result, (size_t)written});
    inputs_release_message(&text);
    free(result);
  } else {
    free(input->data);
    *input = (message){input->nonce, result, (size_t)written};
  }
  return written >= 0;
}

bool inputs_invert(message *input, const task *job) {
  return invert_for_slot(input, job, CHALLENGE_SLOT);
}

bool inputs_unseen(message *input, const task *job, section case_words, int number) {
  *input = inputs_from_seed(buffer_size(case_words, "case"), line_number(case_words, "seed"),
                            FIRST_UNSEEN + number);
  if (!is(job->family, "agreement")) return inputs_invert(input, job);
  const bytes peers = line_bytes(case_words, "spare");
  free(input->data);
  input->size = peers.size / SPARE_INPUTS;
  input->data = memmove(peers.data, peers.data + (size_t)number * input->size, input->size);
  return true;
}

static const char *encrypt_input(message *input, const task *job, section case_words, int index) {
  size_t input_bytes = buffer_size(case_words, "input_bytes");
  uint8_t *sealed = allocate(input_bytes + input->size + OUTPUT_SLACK_BYTES);
  keys_use_host(index);
  long written = run_apart(job, "encrypt", input, sealed);
  free(input->data);
  *input = (message){input->nonce, sealed, input_bytes};
  size_t checked_bytes = index == CHALLENGE ? buffer_size(case_words, "input_checked_bytes") : 0;
  bool right = written == (long)input_bytes && checked_bytes <= input_bytes &&
               (!checked_bytes ||
                checksum(sealed, checked_bytes) == line_number(case_words, "input_digest"));
  return right ? NULL : "the input, made by the inverse operation, differs from the reference";
}

static const char *make_input(message *input, const task *job, section case_words, int index) {
  const char *origin = line_text(line_header(), "inputs");
  *input = inputs_plaintext(case_words, index);
  if (is(origin, "generated")) return NULL;
  if (is(origin, "inverse")) return encrypt_input(input, job, case_words, index);
  char name[16];
  snprintf(name, sizeof name, "input%d", index);
  // A file of known answers has only one input for each key.
  if (line_checks("vectors") && !*line_text(case_words, name))
    return invert_for_slot(input, job, index) ? NULL : "the inverse operation made no input";
  bytes given = line_bytes(case_words, name);
  message text = *input;
  if (is(origin, "signed")) {
    *input = inputs_signed(&text, given);
    free(given.data);
  } else {
    *input = (message){allocate(NONCE_ROOM_BYTES), given.data, given.size};
  }
  inputs_release_message(&text);
  return NULL;
}

const char *inputs_prepare(workload *work, const task *job, section case_words) {
  *work = (workload){.output_bytes = (long)buffer_size(case_words, "output_bytes"),
                     .output_min_bytes = (long)buffer_size(case_words, "output_min_bytes")};
  if (job->nonce_bytes > NONCE_ROOM_BYTES) die("too large in the launch line", "nonce_bytes");
  const char *fault = make_input(&work->ring[0], job, case_words, 0);
  if (!is(line_text(line_header(), "inputs"), "generated")) {
    // A stamp would spoil a ciphertext or a public key.
    if (!fault) fault = make_input(&work->ring[1], job, case_words, 1);
    work->stamp = work->unused_stamp;
  } else {
    work->ring[1] = work->ring[0];
    work->stamp = job->nonce_bytes ? work->ring[0].nonce : work->ring[0].data;
    if (is(line_text(line_header(), "scope"), "file")) {
      // A stamp does not reach a file, so two files alternate.
      message second = inputs_plaintext(case_words, 1);
      work->ring[1].data = second.data;
      free(second.nonce);
    }
  }
  work->timed_stamp = work->stamp;
  if (!fault) fault = make_input(&work->challenge, job, case_words, CHALLENGE);
  size_t larger = (size_t)work->output_bytes;
  if (larger < work->challenge.size) larger = work->challenge.size;
  work->room_bytes = larger + OUTPUT_SLACK_BYTES;
  work->output = allocate(work->room_bytes);
  return fault;
}

void inputs_pose(workload *work, const message *input, bool is_stamped) {
  message *slot = &work->ring[CHALLENGE_SLOT];
  // Signatures in DER differ in length.
  if (slot->size != input->size) {
    free(slot->data);
    slot->data = allocate(slot->size = input->size);
  }
  memcpy(slot->data, input->data, slot->size);
  memcpy(slot->nonce, input->nonce, NONCE_ROOM_BYTES);
  work->stamp = is_stamped ? work->timed_stamp : work->unused_stamp;
}

void inputs_release(workload *work) {
  if (work->ring[1].data != work->ring[0].data) free(work->ring[1].data);
  if (work->ring[1].nonce != work->ring[0].nonce) free(work->ring[1].nonce);
  inputs_release_message(&work->ring[0]);
  inputs_release_message(&work->challenge);
  free(work->output);
}
