// Waits for a slot of the local day that no earlier round has used. A missed slot costs nothing:
// the round takes the next. The last one used is kept on the device, so a job can be stopped.
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

enum { DAY_S = 86400, LOOK_EVERY_MS = 10000 };

// A static executable cannot read Android's time zone files, but the device's `date` can.
static int64_t local_time_s(void) {
  char *zone = command_output((char *[]){"date", "+%z", NULL}, "^[+-][0-9]{4}", LOOK_EVERY_MS);
  time_t unix_s = time(NULL);
  long hhmm = atol(zone);
  long offset_s = *zone ? hhmm / 100 * 3600 + hhmm % 100 * 60 : localtime(&unix_s)->tm_gmtoff;
  free(zone);
  return (int64_t)unix_s + offset_s;
}

// Returns the name of the slot that is open, if any, and the local time at which it opened.
static const char *open_slot(char **slots, int64_t *opened_s) {
  int64_t local_s = local_time_s();
  for (; slots[0] && slots[1] && slots[2]; slots += 3) {
    int64_t since_s = (local_s - atol(slots[1])) % DAY_S;
    *opened_s = local_s - since_s;
    if (since_s < atol(slots[2])) return slots[0];
  }
  return NULL;
}

static void remember(const char *path, long round, int64_t opened_s) {
  FILE *file = fopen("slot.new", "we");
  if (!file || fprintf(file, "%ld %" PRId64 "\n", round, opened_s) < 0 || fflush(file) != 0 ||
      fsync(fileno(file)) != 0 || fclose(file) != 0 || rename("slot.new", path) != 0)
    die("cannot record the time slot");
}

void wait_slot(char **fields) {
  long round = atol(fields[2]), last_round = 0;
  int64_t opened_s = 0, last_opened_s = 0;
  sscanf(first_line(fields[1]), "%ld %" SCNd64, &last_round, &last_opened_s);
  uint64_t start_ns = now_ns();
  const char *name;
  bool waited = false;
  while (!(name = open_slot(fields + 3, &opened_s)) ||
         (round > last_round && opened_s == last_opened_s)) {
    if (!waited) wait_announce(fields[0]);
    waited = true;
    sleep_ns(LOOK_EVERY_MS * MS_NS);
  }
  if (waited) {
    // The room is warmer or cooler than it was hours ago.
    sensors_read(true);
    cooling_note_start();
  }
  remember(fields[1], round, opened_s);
  FILE *record = wait_close(fields[0], start_ns, "done");
  fprintf(record, ",\"slot_opened_local_s\":%" PRId64 ",\"slot\":", opened_s);
  print_string(record, name);
  journal_commit();
}
