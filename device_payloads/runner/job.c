// A job is a folder with a file `steps`: one step per line, its fields separated by tabs.
// The first line is `job` and the JSON members that describe the campaign.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runner.h"

enum { MAX_FIELDS = 64 };

long current_step, skip_through_step = -1;
static progress reached;

static size_t split(char *line, char *fields[MAX_FIELDS + 1]) {
  size_t count = 0;
  line[strcspn(line, "\r\n")] = '\0';
  while (line && count < MAX_FIELDS) fields[count++] = strsep(&line, "\t");
  fields[count] = NULL;
  return count;
}

static void begin_run(const char *members, long step) {
  FILE *record = journal_begin("run", step);
  fprintf(record, ",%s,\"unix_time_s\":%" PRId64 ",\"device\":", members, (int64_t)time(NULL));
  print_facts(record);
  journal_commit();
}

static void record_unsupported(char **fields) {
  fprintf(journal_begin("unsupported", current_step), ",%s", fields[0]);
  journal_commit();
}

// The launches that wait for the rest of their group, and how many of those are still to come.
static launch group[MAX_SEATS];
static int group_count, group_to_come;

static _Noreturn void refuse(void) {
  errno = 0;
  die("the list of steps is damaged or from another version; make it again");
}

// Field: how many of the launches that follow are interleaved.
static void expect_group(char **fields) {
  const int count = atoi(fields[0]);
  if (group_to_come || count < 1 || count > MAX_SEATS) refuse();
  group_to_come = count;
}

static void add_launch(char **fields, bool pins_thread) {
  if (!journal_has_ended(current_step)) {
    launch added = launch_of(current_step, fields, pins_thread);
    if (current_step <= skip_through_step)
      launch_skip(&added);
    else
      group[group_count++] = added;
  }
  const bool interleaved = group_to_come > 0;
  if (interleaved && --group_to_come) return;
  const uint64_t start_ns = now_ns();
  interleave(group, group_count, interleaved);
  wait_earn(now_ns() - start_ns);
  group_count = 0;
}

static void take_launch(char **fields) { add_launch(fields, false); }

// For a runtime with threads of its own. The payload names the one that measures.
static void take_threaded_launch(char **fields) { add_launch(fields, true); }

static const struct {
  const char *name;
  size_t least_fields;
  void (*take)(char **fields);
  // Such a step is taken again by a runner that resumes beyond it.
  bool always;
} KINDS[] = {
    {"files", 4, sensors_add_files, true},
    {"command", 3, sensors_add_command, true},
    {"sample", 2, sensors_start, true},
    {"probe", 3, wait_probe, true},
    {"require", 3, wait_require, true},
    {"turns", 1, expect_group, true},
    {"launch", 6, take_launch, true},
    {"launch-thread", 6, take_threaded_launch, true},
    {"unsupported", 1, record_unsupported, false},
    {"rest", 2, wait_rest, false},
    {"heat", 3, wait_heat, false},
    {"cool", 6, wait_cool, false},
    {"unplugged", 3, wait_unplugged, false},
    {"answer", 3, wait_answer, false},
    {"slot", 6, wait_slot, false},
};

static void take_step(char **fields, size_t count) {
  for (size_t at = 0; at < sizeof KINDS / sizeof *KINDS; at++) {
    if (strcmp(fields[0], KINDS[at].name) != 0 || count <= KINDS[at].least_fields) continue;
    if (KINDS[at].always || (current_step >= reached.step && current_step > skip_through_step))
      KINDS[at].take(fields + 1);
    return;
  }
  refuse();
}

void job_run(const char *folder) {
  FILE *steps = fopen(path_in(folder, "steps"), "re");
  if (!steps) die("cannot read the list of steps");
  reached = journal_open(path_in(folder, "journal.jsonl"));
  srandom((unsigned)now_ns());
  char *line = NULL, *fields[MAX_FIELDS + 1];
  size_t capacity = 0;
  for (; !reached.finished && getline(&line, &capacity, steps) > 0; current_step++) {
    size_t count = split(line, fields);
    if (current_step == 0 && count == 2 && strcmp(fields[0], "job") == 0) {
      begin_run(fields[1], reached.step);
    } else {
      take_step(fields, count);
    }
  }
  if (group_to_come) refuse();
  if (!reached.finished) {
    journal_begin("end", current_step);
    journal_commit();
    journal_sync();
  }
  free(line);
  fclose(steps);
}
