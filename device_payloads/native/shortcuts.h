// Checks that compare times, for code whose output is right but whose work is off the clock.
#pragma once

#include "scope.h"

typedef struct {
  uint64_t cpu_ns, wall_ns;
} stopwatch;

stopwatch stopwatch_start(void);
// Without the time in which other processes had the core.
double stopwatch_ns(stopwatch started);

// What the samples and the challenge have shown of a case.
typedef struct {
  const instance *timed;
  workload *work;
  scope *within;
  section case_words;
  // One call in the fastest sample, and the call that answered the challenge.
  double least_ns, challenge_ns;
} timed_case;

// What these return is NULL, or what is wrong. Noise only ever adds time, so each finds fault only
// if every one of many tries does.

// Calls on inputs that are new in every block must take about as long as the timed ones. `changing`
// are further bytes that each call reads. `is_made` is false if the library cannot make an input.
const char *shortcuts_by_caching(const timed_case *own, bytes changing, bool *is_made);
// For an adapter that copied its associated data or RC4's key: a call must still cost that work.
const char *shortcuts_by_setting_up(const task *job);
// A key must be whole when the timed call ends. `text` is a message that tries it out.
const char *shortcuts_by_deferring(const timed_case *own, const message *text);
