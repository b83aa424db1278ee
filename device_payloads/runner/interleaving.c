// Interleaving: live processes on one CPU, of which only one runs at a time. Each asks for a turn
// before every batch, so that all of them meet the same conditions.
#include <stdlib.h>

#include "runner.h"

static long cases_left(const launch *each) {
  return each->has_ended ? -1 : each->cases - each->cases_done;
}

// One turn for each launch at the earliest size, in random order. Those that have finished that
// size wait for the others. Returns false if all have ended.
static bool take_pass(launch *launches, int count) {
  launch *due[MAX_SEATS];
  int due_count = 0;
  for (launch *each = launches; each < launches + count; each++) {
    if (each->has_ended) continue;
    if (due_count && cases_left(each) > cases_left(due[0])) due_count = 0;
    if (!due_count || cases_left(each) == cases_left(due[0])) due[due_count++] = each;
  }
  for (int left = due_count; left > 0; left--) {
    const long chosen = random() % left;
    launch_advance(due[chosen]);
    due[chosen] = due[left - 1];
  }
  return due_count > 0;
}

void interleave(launch *launches, int count, bool interleaved) {
  if (!count) return;
  const pin taken = pin_take(launch_core(launches));
  if (!interleaved) pin_away_from(0, taken.cpu);
  uint64_t from_ns = now_ns();
  for (int at = 0; at < count; at++) launch_begin(&launches[at], &taken, interleaved ? at + 1 : 0);
  for (int cpu = taken.cpu; interleaved;) {
    cpu = calm_find(&taken, cpu, now_ns() - from_ns);
    from_ns = now_ns();
    for (int at = 0; at < count; at++) launch_move(&launches[at], cpu);
    interleaved = take_pass(launches, count);
  }
  orphans_end();
  journal_sync();
  pin_release(&taken);
}
