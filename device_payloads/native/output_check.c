#include "output_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "instructions.h"
#include "keys.h"
#include "shortcuts.h"
#include "variety.h"
#include "vectors.h"

enum { X25519_BYTES = 32, X25519_BASE_POINT = 9 };

// Shorter messages, or their outputs, may be the same by chance.
enum { DISTINCT_BYTES = 8 };
// The part of a message that is sought in its ciphertext: near the end, but before any last block.
enum { SOUGHT_BYTES = 16, SOUGHT_FROM_END_BYTES = 64, SEARCHED_BYTES = 2048 };

// How many bytes of a message are changed, one at a time, to show that all of it is read.
// Fewer are signed, which can take a second each.
enum { ALTERED_PLACES = 32, SIGNED_PLACES = 4 };

static char passed[256];

// Passes `fault` on, and notes the check if there is none.
static const char *note(const char *check, const char *fault) {
  if (!fault) strcat(strcat(passed, *passed ? "+" : ""), check);
  return fault;
}

static bool has_passed(const char *check) { return strstr(passed, check); }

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
  const char *fault = line_checks("vectors") ? note("vectors", vectors_check(job)) : NULL;
  if (fault) return fault;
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
  return line_checks("varied") ? note("varied", variety_of_key_bytes(generator, text)) : NULL;
}

static message trial_message(const task *job, section case_words) {
  message text = fixed_message(case_words, "trial_bytes", "seed");
  if (is(job->family, "agreement")) {
    // Agreeing with the base point gives one's own public key.
    text.size = X25519_BYTES;
    memset(text.data, 0, text.size);
    text.data[0] = X25519_BASE_POINT;
  }
  return text;
}

static const char *check_generated_key(const task *job, section case_words,
                                       const instance *generator) {
  message text = trial_message(job, case_words);
  bytes result = {allocate(APART_ROOM_BYTES), 0};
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

static const char *check_generator(const timed_case *own) {
  const char *fault = check_generated_key(&own->within->job, own->case_words, own->timed);
  message text = trial_message(&own->within->job, own->case_words);
  if (!fault && line_checks("finished"))
    fault = note("finished", shortcuts_by_deferring(own, &text));
  if (!fault && line_checks("unpooled")) fault = note("unpooled", variety_of_keys(own));
  inputs_release_message(&text);
  return fault;
}

static bool has_distinct_inputs(const timed_case *own) {
  const char *family = own->within->job.family;
  return is(family, "agreement") || is(family, "kem") || is(family, "kdf") ||
         line_number(own->case_words, "case") >= DISTINCT_BYTES;
}

static const char *check_ring(const timed_case *own, size_t calls) {
  if (!has_distinct_inputs(own)) return NULL;
  const char *fault = line_checks("fresh") ? note("fresh", variety_of_outputs(own, calls)) : NULL;
  if (!fault && line_checks("nonce")) fault = note("nonce", variety_of_nonces(own));
  return fault;
}

static const char *answer_challenge(timed_case *own) {
  inputs_pose(own->work, &own->work->challenge, false);
  scope_spoil(own->within);
  const char *fault = scope_stage(own->within, own->work);
  const stopwatch started = stopwatch_start();
  if (!fault) fault = timing_call(own->timed, own->work, CHALLENGE_SLOT);
  own->challenge_ns = stopwatch_ns(started);
  return fault ? fault : scope_collect(own->within);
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

// Calls with one bit changed, and returns what the call wrote.
static long call_altered(const timed_case *own, uint8_t *changed) {
  *changed ^= 1;
  own->work->written = 0;
  if (!scope_stage(own->within, own->work)) timing_call(own->timed, own->work, CHALLENGE_SLOT);
  *changed ^= 1;
  return own->work->written;
}

static const char *check_forgeries(const timed_case *own) {
  const message *posed = &own->work->ring[CHALLENGE_SLOT];
  // The last byte of the tag or signature.
  const size_t from_end = is(own->within->job.operation, "verify") ? 3 : 1;
  const bool refused = posed->size >= from_end && call_altered(own, posed->data) == REFUSED &&
                       call_altered(own, posed->data + posed->size - from_end) == REFUSED;
  return note("forgery", refused ? NULL : "a forged message was accepted");
}

// Of the tag if there is one, since a ciphertext would change even where its tag does not.
static uint64_t of_answer(const timed_case *own) {
  const size_t written = (size_t)own->work->written, tag_bytes = own->within->job.tag_bytes;
  const size_t size_bytes = tag_bytes && tag_bytes < written ? tag_bytes : written;
  return fingerprint(own->work->output + written - size_bytes, size_bytes);
}

// The places start at the last byte, and step by the golden ratio, so that they fit no block size.
static const char *check_whole(const timed_case *own, uint64_t answer) {
  const uint64_t size_bytes = line_number(own->case_words, "case");
  if (!size_bytes) return note("whole", NULL);
  const task *job = &own->within->job;
  const bool signs = is(job->operation, "sign");
  for (uint32_t at = 0; at < (signs ? SIGNED_PLACES : ALTERED_PLACES); at++) {
    const uint64_t place = size_bytes - 1 - ((uint32_t)(at * 0x9e3779b9u) * size_bytes >> 32);
    if (call_altered(own, own->work->ring[CHALLENGE_SLOT].data + place) == REFUSED) continue;
    if (line_checks("forgery")) return "a forged message was accepted";
    const bytes result = {own->work->output, (size_t)own->work->written};
    if (scope_collect(own->within) ||
        (signs ? undoes(job, &own->work->challenge, result) : of_answer(own) == answer))
      return "the output does not depend on all of the message";
  }
  return note("whole", NULL);
}

// Under an instance of its own, since a library need not be usable after an error.
static const char *check_invalid(const timed_case *own) {
  workload *work = own->work;
  bool refused = work->challenge.size > 0;
  if (refused) {
    uint8_t *last = work->challenge.data + work->challenge.size - 1;
    *last ^= 1;
    refused = run_apart(&own->within->job, own->within->job.operation, &work->challenge,
                        work->output) == REFUSED;
    *last ^= 1;
  }
  return note("invalid", refused ? NULL : "an invalid input was accepted");
}

static const char *check_rejection(const timed_case *own) {
  const message *posed = &own->work->ring[CHALLENGE_SLOT];
  const uint64_t places[] = {0, line_number(own->case_words, "altered_at")};
  const bytes secrets = line_bytes(own->case_words, "rejected");
  const size_t secret_bytes = secrets.size / 2;
  bool rejects = places[1] < posed->size;
  for (size_t at = 0; rejects && at < 2; at++) {
    rejects = same(own->work->output, call_altered(own, posed->data + places[at]),
                   (bytes){secrets.data + at * secret_bytes, secret_bytes});
  }
  free(secrets.data);
  return note("rejection",
              rejects ? NULL : "an altered ciphertext does not give the implicit-rejection secret");
}

// Whether the answer to the challenge, which is still in the output, depends on these bytes.
static bool reads_each_time(const timed_case *own, bytes part) {
  workload *work = own->work;
  const uint32_t answer = checksum(work->output, (size_t)work->written);
  // Some libraries refuse a nonce twice in a row.
  inputs_pose(work, &work->challenge, true);
  timing_call(own->timed, work, 0);
  inputs_pose(work, &work->challenge, false);
  const long written = call_altered(own, part.data);
  if (written < 0) return true;
  return line_checks("random")
             ? !undoes(&own->within->job, &work->challenge, (bytes){work->output, (size_t)written})
             : checksum(work->output, (size_t)written) != answer;
}

// Sets `changing` to the bytes besides its input that each call was seen to read.
static const char *check_per_message(const timed_case *own, bytes *changing) {
  const task *job = &own->within->job;
  const bytes part = job->associated.size ? job->associated : key_part("secret");
  if (!reads_each_time(own, part)) return note("per-message", shortcuts_by_setting_up(job));
  *changing = part;
  return note("per-message", NULL);
}

static const char *check_unseen(const timed_case *own, bytes changing) {
  if (!has_distinct_inputs(own)) return NULL;
  keys_use_host(CHALLENGE_SLOT);
  if (own->within->sets_up) changing = key_part("secret");
  bool is_made;
  const char *fault = shortcuts_by_caching(own, changing, &is_made);
  return is_made ? note("unseen", fault) : fault;
}

static const char *check_challenge(timed_case *own) {
  const char *fault = answer_challenge(own);
  if (!fault) fault = check_digest(own->work, own->case_words);
  if (!fault && (line_checks("inverse") || line_checks("scrambled") || own->within->round_trip))
    fault = check_way_back(own->work, own->within, own->case_words);
  const uint64_t answer = !fault && line_checks("whole") ? of_answer(own) : 0;
  bytes changing = {0};
  if (!fault && line_checks("per-message")) fault = check_per_message(own, &changing);
  if (!fault && line_checks("whole")) fault = check_whole(own, answer);
  if (!fault && line_checks("forgery")) fault = check_forgeries(own);
  if (!fault && line_checks("invalid")) fault = check_invalid(own);
  if (!fault && line_checks("rejection")) fault = check_rejection(own);
  if (!fault && line_checks("random")) fault = note("random", variety_of_coins(own));
  if (!fault && line_checks("rekey")) note("rekey", NULL);
  if (!fault && line_checks("unseen")) fault = check_unseen(own, changing);
  return fault;
}

static const char *check_timed(workload *work, scope *within, section case_words,
                               const instance *timed, const batches *samples) {
  timed_case own = {timed, work, within, case_words, INFINITY, INFINITY};
  for (const batch *each = samples->items; each < samples->items + samples->count; each++) {
    const double call_ns = (double)(each->wall_ns + 1) / (double)each->calls;
    if (call_ns < own.least_ns) own.least_ns = call_ns;
  }
  if (is(within->job.operation, "keygen")) return check_generator(&own);
  const char *fault = check_ring(&own, (size_t)samples->items->calls);
  if (!fault) fault = check_challenge(&own);
  // What follows calls as the samples did.
  inputs_pose(work, &work->challenge, true);
  if (!fault) fault = scope_stage(within, work);
  if (!fault && line_checks("unpooled") &&
      (within->new_key || has_passed("nonce") || has_passed("random")))
    fault = note("unpooled", within->new_key ? variety_of_keys(&own) : NULL);
  if (!fault && line_checks("software"))
    fault = note("software", instructions_without_aes(timed, work));
  const bool is_answered = has_passed("digest") || has_passed("inverse") || has_passed("forgery") ||
                           (has_passed("vectors") && has_passed("whole"));
  return fault || is_answered ? fault : "nothing checked the output for the challenge";
}

const char *output_check_after(workload *work, scope *within, section case_words,
                               const instance *timed, const batches *samples) {
  const char *fault = check_timed(work, within, case_words, timed, samples);
  if (line_checks("reference")) note("reference", fault);
  if (line_checks("agrees-with")) note("agrees-with", fault);
  return fault;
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
