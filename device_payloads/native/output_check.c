#include "output_check.h"

#include <stdlib.h>
#include <string.h>

#include "keys.h"
#include "timing.h"
#include "variety.h"

// More than any signature or encapsulation.
enum { TRIAL_ROOM_BYTES = 32 << 10, X25519_BYTES = 32, X25519_BASE_POINT = 9 };

// Shorter messages, or their outputs, may be the same by chance.
enum { DISTINCT_BYTES = 8 };
// The part of a message that is sought in its ciphertext: near the end, but before any last block.
enum { SOUGHT_BYTES = 16, SOUGHT_FROM_END_BYTES = 64, SEARCHED_BYTES = 2048 };

static char passed[128];

// Passes `fault` on, and notes the check if there is none.
static const char *note(const char *check, const char *fault) {
  if (!fault) strcat(strcat(passed, *passed ? "+" : ""), check);
  return fault;
}

const char *output_check_take_passed(void) {
  static char taken[sizeof passed];
  strcpy(taken, passed);
  *passed = '\0';
  return taken;
}

static bool same(const uint8_t *data, long size_bytes, bytes wanted) {
  return size_bytes == (long)wanted.size && memcmp(data, wanted.data, wanted.size) == 0;
}

static bool verifies(const task *job, const message *text, bytes signature, uint8_t *scratch) {
  message joined = inputs_signed(text, signature);
  bool accepted = run_apart(job, "verify", &joined, scratch) == 0;
  // A verifier that accepts anything would vouch for any signer.
  joined.data[0] ^= 1;
  accepted = accepted && run_apart(job, "verify", &joined, scratch) == REFUSED;
  inputs_release_message(&joined);
  return accepted;
}

// Whether `result` is what the current key makes of `text`, by the word of the inverse operation.
static bool undoes(const task *job, const message *text, bytes result) {
  if (is(job->family, "agreement")) return same(result.data, (long)result.size, key_part("point"));
  const size_t room_bytes = result.size + text->size + OUTPUT_SLACK_BYTES;
  uint8_t *opened = spoil(allocate(room_bytes), room_bytes);
  message sealed = {text->nonce, result.data, result.size};
  bool right;
  if (is(job->family, "signature")) {
    right = verifies(job, text, result, opened);
  } else if (is(job->family, "kem")) {
    right = result.size > job->secret_bytes;
    sealed.size -= job->secret_bytes;
    right = right && same(opened, run_apart(job, "decapsulate", &sealed, opened),
                          (bytes){result.data + sealed.size, job->secret_bytes});
  } else {
    right =
        same(opened, run_apart(job, "decrypt", &sealed, opened), (bytes){text->data, text->size});
  }
  free(opened);
  return right;
}

static message fixed_message(section case_words, const char *size_word, const char *seed_word) {
  return inputs_from_seed((size_t)line_number(case_words, size_word),
                          line_number(case_words, seed_word), CHALLENGE);
}

static const char *check_known_answer(const task *job, section case_words) {
  message text = fixed_message(case_words, "known_bytes", "known_seed");
  uint8_t *sealed = allocate(text.size + OUTPUT_SLACK_BYTES);
  long written = run_apart(job, "encrypt", &text, sealed);
  bool matches =
      written >= 0 && checksum(sealed, (size_t)written) == line_number(case_words, "known_digest");
  free(sealed);
  inputs_release_message(&text);
  if (is(line_text(case_words, "known_is_wrong"), "1"))
    return note("padding", matches ? "the padding is not random" : NULL);
  return note("known-answer",
              matches ? NULL : "the output for a fixed message differs from the known answer");
}

const char *output_check_before(const task *job, section case_words) {
  keys_use_host(CHALLENGE_SLOT);
  if (*line_text(case_words, "vector")) {
    message text = fixed_message(case_words, "vector_bytes", "vector_seed");
    bytes vector = line_bytes(case_words, "vector");
    bool sound = undoes(job, &text, vector);
    free(vector.data);
    inputs_release_message(&text);
    if (!sound) return "the inverse operation gets the reference vector wrong";
  }
  const bool has_known = *line_text(case_words, "known_digest") || line_checks("known-answer") ||
                         line_checks("padding");
  return has_known ? check_known_answer(job, case_words) : NULL;
}

// `result` was made under the generator's latest key, so the next key must not undo it.
static const char *check_next_key(const task *job, const instance *generator, const message *text,
                                  bytes result) {
  uint8_t unused[OUTPUT_SLACK_BYTES];
  if (generator->once(generator->state, text, unused) != 0 || !keys_use_generated(generator)) {
    return "a call failed or gave output of the wrong length";
  }
  if (!keys_have_full_size()) return "a generated key has the wrong size";
  if (undoes(job, text, result)) return "two generated keys are the same";
  note("trial", NULL);
  return line_checks("varied") ? note("varied", variety_of_keys(generator, text)) : NULL;
}

static const char *check_generated_key(const task *job, section case_words,
                                       const instance *generator) {
  const bool agrees = is(job->family, "agreement");
  message text = fixed_message(case_words, "trial_bytes", "seed");
  if (agrees) {
    // Agreeing with the base point gives one's own public key.
    text.size = X25519_BYTES;
    memset(text.data, 0, text.size);
    text.data[0] = X25519_BASE_POINT;
  }
  bytes result = {allocate(TRIAL_ROOM_BYTES), 0};
  long written = keys_use_generated(generator)
                     ? run_apart(job, line_text(line_header(), "trial"), &text, result.data)
                     : REFUSED;
  result.size = (size_t)written;
  const char *fault = written > 0 && undoes(job, &text, result)
                          ? check_next_key(job, generator, &text, result)
                          : "a generated key does not work";
  free(result.data);
  inputs_release_message(&text);
  return fault;
}

static const char *check_ring(workload *work, scope *within, section case_words,
                              const instance *timed, size_t calls) {
  const char *family = within->job.family, *fault = NULL;
  const bool has_message = !is(family, "agreement") && !is(family, "kem") && !is(family, "kdf");
  if (has_message && line_number(case_words, "case") < DISTINCT_BYTES) return NULL;
  if (line_checks("fresh")) fault = note("fresh", variety_of_outputs(timed, work, within, calls));
  if (!fault && line_checks("nonce")) fault = note("nonce", variety_of_nonces(timed, work, within));
  return fault;
}

static const char *answer_challenge(workload *work, scope *within, const instance *timed) {
  scope_spoil(within);
  const char *fault = scope_stage(within, work);
  if (!fault) fault = timing_call(timed, work, CHALLENGE_SLOT);
  return fault ? fault : scope_collect(within);
}

// Whatever the host foresaw is compared, even if `check` does not name it.
static const char *check_digest(const workload *work, section case_words) {
  if (!line_checks("digest") && !*line_text(case_words, "checked_bytes")) return NULL;
  const uint64_t checked_bytes = line_number(case_words, "checked_bytes");
  if (checked_bytes > (uint64_t)work->written ||
      checksum(work->output, (size_t)checked_bytes) != line_number(case_words, "output_digest")) {
    return "the output for the challenge differs from the reference";
  }
  const bool is_whole = line_checks("digest") && work->written == 0;
  return checked_bytes || is_whole ? note("digest", NULL) : NULL;
}

static const char *check_scrambled(const message *text, bytes sealed) {
  if (!line_checks("scrambled") || text->size < SOUGHT_FROM_END_BYTES) return NULL;
  const size_t searched_bytes = sealed.size < SEARCHED_BYTES ? sealed.size : SEARCHED_BYTES;
  const bool shows = memmem(sealed.data + sealed.size - searched_bytes, searched_bytes,
                            text->data + text->size - SOUGHT_FROM_END_BYTES, SOUGHT_BYTES);
  return note("scrambled", shows ? "the challenge's ciphertext holds its plaintext" : NULL);
}

static const char *check_way_back(const workload *work, scope *within, section case_words) {
  // Made afresh, in case the timed code wrote over its input.
  message text = inputs_plaintext(case_words, CHALLENGE);
  const bytes result = {work->output, (size_t)work->written};
  const bytes input = {work->challenge.data, work->challenge.size};
  const char *fault = check_scrambled(&text, is(within->job.operation, "decrypt") ? input : result);
  if (!fault && within->round_trip) {
    const bool recovers = memcmp(within->reopened, text.data, text.size) == 0;
    fault = note("round-trip", recovers ? NULL : "the round trip does not recover the challenge");
  }
  if (!fault && line_checks("inverse")) {
    fault = note("inverse",
                 undoes(&within->job, &text, result)
                     ? NULL
                     : "the inverse operation does not recover the challenge from the output");
  }
  if (!fault && within->new_key)
    fault = check_next_key(&within->job, &within->generator, &text, result);
  inputs_release_message(&text);
  return fault;
}

static bool refuses_forgery(workload *work, scope *within, const instance *timed, size_t at) {
  uint8_t *changed = &work->ring[CHALLENGE_SLOT].data[at];
  *changed ^= 1;
  const bool refused = !scope_stage(within, work) && timing_call(timed, work, CHALLENGE_SLOT) &&
                       work->written == REFUSED;
  *changed ^= 1;
  return refused;
}

static const char *check_forgeries(workload *work, scope *within, const instance *timed) {
  // The last byte of the tag or signature.
  const size_t from_end = is(within->job.operation, "verify") ? 3 : 1;
  const bool refused = work->challenge.size >= from_end &&
                       refuses_forgery(work, within, timed, 0) &&
                       refuses_forgery(work, within, timed, work->challenge.size - from_end);
  return note("forgery", refused ? NULL : "a forged message was accepted");
}

const char *output_check_after(workload *work, scope *within, section case_words,
                               const instance *timed, size_t calls) {
  if (is(within->job.operation, "keygen"))
    return check_generated_key(&within->job, case_words, timed);
  const char *fault = check_ring(work, within, case_words, timed, calls);
  inputs_pose_challenge(work);
  if (!fault) fault = answer_challenge(work, within, timed);
  if (!fault) fault = check_digest(work, case_words);
  if (!fault && (line_checks("inverse") || line_checks("scrambled") || within->round_trip))
    fault = check_way_back(work, within, case_words);
  if (!fault && line_checks("forgery")) fault = check_forgeries(work, within, timed);
  if (!fault && line_checks("random"))
    fault = note("random", variety_of_coins(timed, work, within));
  if (!fault && line_checks("rekey") && within->sets_up) note("rekey", NULL);
  const bool is_answered =
      strstr(passed, "digest") || strstr(passed, "inverse") || strstr(passed, "forgery");
  return fault || is_answered ? fault : "nothing checked the output for the challenge";
}

const char *output_check_of_answer(const workload *work, const task *job, section case_words,
                                   const instance *used) {
  // The record names the checks of the samples. These are further ones.
  char before[sizeof passed];
  strcpy(before, passed);
  const char *fault = is(job->operation, "keygen") ? check_generated_key(job, case_words, used)
                                                   : check_digest(work, case_words);
  if (!fault && !is(job->operation, "keygen"))
    fault = check_way_back(work, &(scope){.job = *job}, case_words);
  strcpy(passed, before);
  keys_use_host(CHALLENGE_SLOT);
  return fault;
}
