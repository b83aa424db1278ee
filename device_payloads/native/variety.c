#include "variety.h"

#include <string.h>

#include "keys.h"
#include "timing.h"

enum { MOST_CALLS = 16, RANDOM_CALLS = 8, COMPARED_BYTES = 4096, KEYS = 16, KEY_BYTES = 64 };
// A pool makes calls fast, so this covers many of them: half a million at 6 ns each.
static const double POOL_SPAN_NS = 3e6;
enum { MOST_STRIDE = 2048 };

static size_t compared_bytes(const workload *work) {
  return work->written < COMPARED_BYTES ? (size_t)work->written : COMPARED_BYTES;
}

static const char *call_and_collect(const timed_case *own, int slot) {
  const char *fault = timing_call(own->timed, own->work, slot);
  return fault ? fault : scope_collect(own->within);
}

// The output is not spoilt between these calls, so one that is skipped repeats the one before.
const char *variety_of_outputs(const timed_case *own, size_t calls) {
  calls = calls < MOST_CALLS ? calls + calls % 2 : MOST_CALLS;
  uint32_t previous = 0;
  for (size_t at = 0; at < calls; at++) {
    const char *fault = call_and_collect(own, (int)at % 2);
    if (fault) return fault;
    const uint32_t latest = checksum(own->work->output, compared_bytes(own->work));
    if (at && latest == previous) return "two different inputs gave the same output";
    previous = latest;
  }
  return NULL;
}

// Shanks's baby steps and giant steps: it keeps `stride` results in a row, and then looks at every
// stride-th. That finds any period up to the square, with few of the looks, which can be slow.
static const char *find_repeat(const timed_case *own, size_t least_calls,
                               uint64_t (*result)(const timed_case *), const char *repeat) {
  size_t strides = 0;
  while (strides < MOST_STRIDE &&
         (double)(strides + 1) * (double)(strides + 2) * own->least_ns < POOL_SPAN_NS)
    strides++;
  const size_t stride = strides > least_calls ? strides : least_calls;
  strides = stride ? strides * strides / stride : 0;
  uint64_t seen[MOST_STRIDE];
  for (size_t at = 0; at < stride + strides; at++) {
    const char *fault = at < stride ? NULL : timing_calls(own->timed, own->work, stride - 1);
    if (fault || (fault = call_and_collect(own, CHALLENGE_SLOT))) return fault;
    const uint64_t latest = result(own);
    for (size_t earlier = 0; earlier < at && earlier < stride; earlier++) {
      if (seen[earlier] == latest) return repeat;
    }
    if (at < stride) seen[at] = latest;
  }
  return NULL;
}

// In DER, r follows the tag and length of the sequence, and then its own. The output has room
// for whatever length a damaged signature claims.
static uint64_t of_r(const timed_case *own) {
  const uint8_t *der = own->work->output, *r = der + (der[1] & 0x80 ? 5 : 4);
  return fingerprint(r, r[-1]);
}

static uint64_t of_output(const timed_case *own) {
  return fingerprint(own->work->output, compared_bytes(own->work));
}

static uint64_t of_key(const timed_case *own) {
  keys_use_generated(own->within->new_key ? &own->within->generator : own->timed);
  return keys_generated_fingerprint();
}

const char *variety_of_nonces(const timed_case *own) {
  return find_repeat(own, RANDOM_CALLS, of_r, "two messages were signed with one nonce");
}

const char *variety_of_coins(const timed_case *own) {
  return find_repeat(own, RANDOM_CALLS, of_output, "an output that should be random came twice");
}

const char *variety_of_keys(const timed_case *own) {
  return find_repeat(own, 0, of_key, "a generated key came twice, as from a pool");
}

const char *variety_of_key_bytes(const instance *generator, const message *unused) {
  const char *const fault = "part of each generated key is not random";
  uint8_t places[KEY_BYTES][KEYS] = {0}, output[OUTPUT_SLACK_BYTES];
  size_t size_bytes = KEY_BYTES;
  for (size_t key = 0; key < KEYS; key++) {
    if (generator->once(generator->state, unused, output) != 0 || !keys_use_generated(generator))
      return "a key could not be generated";
    const bytes secret = keys_generated_secret();
    if (secret.size < size_bytes) size_bytes = secret.size;
    for (size_t at = 0; at < size_bytes; at++) places[at][key] = secret.data[at];
  }
  for (size_t at = 0; at < size_bytes; at++) {
    if (memcmp(places[at], places[at] + 1, KEYS - 1) == 0) return fault;
    for (size_t earlier = 0; earlier < at; earlier++) {
      if (memcmp(places[at], places[earlier], KEYS) == 0) return fault;
    }
  }
  return size_bytes ? NULL : "a generated key has no secret part";
}
