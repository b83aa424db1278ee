#include "shortcuts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "keys.h"
#include "timing.h"

// A warm cache or branch predictor saves less than half of a call. A stored answer saves more.
static const double MOST_SAVED_BY_REPEATING = 2;
enum { UNSEEN_TRIES = 32 };

// A key pair costs about as much as using it once, or an eighth where tables or retries differ.
static const double MOST_DEFERRED = 8;
// Drawing a secret, which is all that a deferring generator does, takes far less.
static const double SLOW_KEY_NS = 1e6;
enum { DEFERRED_TRIES = 256 };

// RC4's key schedule has 256 steps like those that make a byte, so the long message costs five
// times the short one at most. The most associated data costs far more than a fifth of a call.
enum { SHORT_BYTES = 1, RC4_LONG_BYTES = 1025, LONG_ASSOCIATED_BYTES = 4096 };
static const double RC4_LEAST_SHARE = 1.0 / 8, ASSOCIATED_LEAST_SHARE = 1.2;
enum { WINDOWS = 256, WINDOW_CALLS = 16 };

stopwatch stopwatch_start(void) {
  const uint64_t cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
  return (stopwatch){cpu_ns, now_ns(CLOCK_MONOTONIC)};
}

double stopwatch_ns(stopwatch started) {
  const uint64_t wall_ns = now_ns(CLOCK_MONOTONIC) - started.wall_ns;
  const uint64_t cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - started.cpu_ns;
  return (double)(cpu_ns && cpu_ns < wall_ns ? cpu_ns : wall_ns);
}

static double lesser(double first, double second) { return first < second ? first : second; }

// Every input is copied in just before its call, so that all meet the same memory caches.
static const char *time_call(const timed_case *own, int slot, const message *input,
                             double *least_ns) {
  inputs_pose(own->work, input, true);
  const char *fault = scope_stage(own->within, own->work);
  const stopwatch started = stopwatch_start();
  if (!fault) fault = timing_call(own->timed, own->work, slot);
  *least_ns = lesser(*least_ns, stopwatch_ns(started));
  return fault;
}

static void swap(bytes changing, uint8_t *other) {
  for (size_t at = 0; at < changing.size; at++) {
    const uint8_t held = changing.data[at];
    changing.data[at] = other[at];
    other[at] = held;
  }
}

// One call on a new input. After the first try, three on inputs that were seen come just before it.
static const char *try_unseen(const timed_case *own, bytes changing, int number, bool *is_made,
                              bool *is_as_fast) {
  // Letters, since the bytes may be a password.
  message other = inputs_from_seed(changing.size, (uint64_t)number, 0), input;
  for (size_t at = 0; at < other.size; at++) other.data[at] = (uint8_t)('a' + other.data[at] % 26);
  swap(changing, other.data);
  *is_made = inputs_unseen(&input, &own->within->job, own->case_words, number);
  swap(changing, other.data);

  const char *fault = NULL;
  double seen_ns = number ? INFINITY : 0, unseen_ns = INFINITY;
  for (int at = 0; *is_made && number && !fault && at < 3; at++)
    fault = time_call(own, at % 2, &own->work->challenge, &seen_ns);
  swap(changing, other.data);
  if (*is_made && !fault) fault = time_call(own, CHALLENGE_SLOT, &input, &unseen_ns);
  swap(changing, other.data);
  *is_as_fast = unseen_ns <= MOST_SAVED_BY_REPEATING * seen_ns ||
                unseen_ns <= MOST_SAVED_BY_REPEATING * own->least_ns;
  inputs_release_message(&input);
  inputs_release_message(&other);
  return fault;
}

const char *shortcuts_by_caching(const timed_case *own, bytes changing, bool *is_made) {
  *is_made = true;
  // The challenge is such an input, so most cases need no further call.
  const bool was_unseen = !changing.size && is(line_text(line_header(), "content"), "random");
  if (was_unseen && own->challenge_ns <= MOST_SAVED_BY_REPEATING * own->least_ns) return NULL;
  const int tries = is(own->within->job.family, "agreement") ? SPARE_INPUTS : UNSEEN_TRIES;
  for (int number = 0; number < tries; number++) {
    bool is_as_fast;
    const char *fault = try_unseen(own, changing, number, is_made, &is_as_fast);
    if (fault || is_as_fast || !*is_made) return fault;
  }
  return "calls on new inputs take over twice as long as the timed ones, as with a cache";
}

typedef struct {
  instance used;
  // Two, since a library may refuse a nonce twice in a row.
  message inputs[2];
  double least_ns;
} contrast;

static contrast contrast_of(const task *job, size_t size_bytes) {
  contrast made = {.used = adapter_setup(job), .least_ns = INFINITY};
  for (int at = 0; at < 2; at++) {
    made.inputs[at] = inputs_from_seed(size_bytes + job->tag_bytes, 0, at);
    // A forgery will do where the library only decrypts.
    inputs_invert(&made.inputs[at], job);
  }
  return made;
}

// Twice running, so that a change of speed between the two does not count.
static bool costs_at_least(contrast first, double share, contrast second) {
  contrast *const both[] = {&first, &second};
  uint8_t output[RC4_LONG_BYTES + OUTPUT_SLACK_BYTES];
  int running = first.used.once && second.used.once ? 0 : 2;
  for (int window = 0; running < 2 && window < WINDOWS; window++) {
    for (int at = 0; at < 2 * WINDOW_CALLS; at++) {
      contrast *each = both[at % 2];
      const stopwatch started = stopwatch_start();
      each->used.once(each->used.state, &each->inputs[at / 2 % 2], output);
      const double call_ns = stopwatch_ns(started);
      // The set-up may have begun the first message's work.
      if (window || at >= 2) each->least_ns = lesser(each->least_ns, call_ns);
    }
    running = first.least_ns >= share * second.least_ns ? running + 1 : 0;
  }
  for (int at = 0; at < 2; at++) {
    if (both[at]->used.once && both[at]->used.release) both[at]->used.release(both[at]->used.state);
    inputs_release_message(&both[at]->inputs[0]);
    inputs_release_message(&both[at]->inputs[1]);
  }
  return running == 2;
}

const char *shortcuts_by_setting_up(const task *job) {
  if (!job->associated.size) {
    return costs_at_least(contrast_of(job, SHORT_BYTES), RC4_LEAST_SHARE,
                          contrast_of(job, RC4_LONG_BYTES))
               ? NULL
               : "the key is scheduled once, but RC4 needs a key for each message";
  }
  static uint8_t associated[LONG_ASSOCIATED_BYTES];
  task with = *job, without = *job;
  with.associated = (bytes){associated, sizeof associated};
  without.associated.size = 0;
  return costs_at_least(contrast_of(&with, SHORT_BYTES), ASSOCIATED_LEAST_SHARE,
                        contrast_of(&without, SHORT_BYTES))
             ? NULL
             : "the associated data is processed once, but it belongs to each message";
}

static double time_sharing(const instance *generator) {
  const stopwatch started = stopwatch_start();
  keys_use_generated(generator);
  return stopwatch_ns(started);
}

static double time_trial(const task *job, const message *text) {
  task trial = *job;
  trial.operation = line_text(line_header(), "trial");
  const instance used = adapter_setup(&trial);
  if (!used.once) return INFINITY;
  uint8_t *output = allocate(APART_ROOM_BYTES);
  const stopwatch started = stopwatch_start();
  used.once(used.state, text, output);
  const double trial_ns = stopwatch_ns(started);
  if (used.release) used.release(used.state);
  free(output);
  return trial_ns;
}

const char *shortcuts_by_deferring(const timed_case *own, const message *text) {
  const double most_ns = MOST_DEFERRED * own->least_ns;
  const bool is_pair = !*line_text(line_header(), "key.secret");
  const uint64_t shared = keys_generated_fingerprint();
  keys_use_generated(own->timed);
  if (keys_generated_fingerprint() != shared) return "the key is made after the timed call";
  if (own->least_ns > SLOW_KEY_NS) return NULL;
  double again_ns = is_pair ? 0 : INFINITY;
  for (int tried = 0; tried < DEFERRED_TRIES; tried++) {
    const char *fault = timing_call(own->timed, own->work, CHALLENGE_SLOT);
    if (fault) return fault;
    const double sharing_ns = time_sharing(own->timed);
    // Sharing a secret again costs only its copy. A pair may be derived again each time.
    if (!is_pair) again_ns = lesser(again_ns, time_sharing(own->timed));
    if (sharing_ns <= most_ns + 2 * again_ns) return NULL;
    if (is_pair && time_trial(&own->within->job, text) <= most_ns) return NULL;
  }
  return "most of the key's work is done after the timed call, when the key is handed over";
}
