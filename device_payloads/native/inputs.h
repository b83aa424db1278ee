// The inputs of a case, and the room for its output.
#pragma once

#include "line.h"

// The challenge is the third input, and takes the place of the second.
enum { CHALLENGE = 2, CHALLENGE_SLOT = 1 };
// How many further peers the host gives for a key agreement.
enum { SPARE_INPUTS = 16 };
// More than any signature or encapsulation adds to a message.
enum { APART_ROOM_BYTES = 32 << 10 };
enum { NONCE_ROOM_BYTES = 32 };

typedef struct {
  // Calls alternate between these, so that no call can reuse the answer of the one before.
  message ring[2];
  // No call sees this until the samples are taken.
  message challenge;
  // Where each call writes its number: into the nonce, the data, or `unused_stamp`.
  uint8_t *stamp, *timed_stamp;
  uint8_t unused_stamp[sizeof(uint64_t)];
  uint8_t *output;
  size_t room_bytes;
  // The two bounds differ only for signatures in DER. `written` is the last call's length.
  long output_min_bytes, output_bytes, written;
} workload;

// Returns NULL, or what is wrong.
const char *inputs_prepare(workload *work, const task *job, section case_words);
// Copies an input into the challenge's slot. Unless it `is_stamped` as the timed ones were, calls
// leave it as it is.
void inputs_pose(workload *work, const message *input, bool is_stamped);
void inputs_release(workload *work);

message inputs_from_seed(size_t size_bytes, uint64_t seed, int index);
// The case's message, with the content that the launch line asks for.
message inputs_plaintext(section case_words, int index);
// What split_signed takes apart.
message inputs_signed(const message *text, bytes signature);
// Turns a message into the input of the task, by the inverse operation if that is needed. Returns
// false, and leaves the message as it is, if the library lacks that.
bool inputs_invert(message *input, const task *job);
// Makes an input that no call has seen, for each `number`. Returns false as above.
bool inputs_unseen(message *input, const task *job, section case_words, int number);
void inputs_release_message(message *input);

uint32_t checksum(const uint8_t *data, size_t size_bytes);
// For comparing so many results that two would share a checksum by chance.
uint64_t fingerprint(const uint8_t *data, size_t size_bytes);
// Fills a buffer with what no answer is, so that a part that is never written shows.
uint8_t *spoil(uint8_t *data, size_t size_bytes);

// Runs an operation under an instance of its own, which the timed one cannot learn from.
// It encapsulates to the current key, whatever the input.
long run_apart(const task *job, const char *operation, const message *input, uint8_t *output);
