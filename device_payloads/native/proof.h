// The inputs of a case, and the checks that show that the timed code did the work.
#pragma once

#include "spec.h"

typedef struct {
  // Calls alternate between these, so that no call can reuse the answer of the one before.
  message ring[2];
  // The input of the last timed call. Nothing that is timed sees it earlier.
  message challenge;
  // Where each call writes its number: into the nonce, the data, or `unused_stamp`.
  uint8_t *stamp;
  uint8_t unused_stamp[sizeof(uint64_t)];
  uint8_t *output;
  long output_bytes;
} workload;

// These return NULL, or what is wrong.
const char *proof_prepare(workload *work, const task *job, section plan);
const char *proof_check(workload *work, const task *job, section plan, const instance *timed);

void proof_release(workload *work);
