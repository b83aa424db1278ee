// A job is a folder with a file `steps`: one step per line, its fields separated by tabs.
// The first line is `job` and the JSON members that describe the campaign.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runner.h"

enum { MAX_FIELDS = 64 };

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

static void take_step(long step, char **fields, size_t count, long cases_done) {
  if (strcmp(fields[0], "launch") == 0 && count >= 7) {
    launch(step, fields + 1, cases_done);
  } else if (strcmp(fields[0], "unsupported") == 0 && count == 2) {
    fprintf(journal_begin("unsupported", step), ",%s", fields[1]);
    journal_commit();
  } else {
    errno = 0;
    die("the list of steps is damaged or from another version; make it again");
  }
}

void job_run(const char *folder) {
  FILE *steps = fopen(path_in(folder, "steps"), "re");
  if (!steps) die("cannot read the list of steps");
  progress reached = journal_open(path_in(folder, "journal.jsonl"));
  char *line = NULL, *fields[MAX_FIELDS + 1];
  size_t capacity = 0;
  long step = 0;
  for (; !reached.finished && getline(&line, &capacity, steps) > 0; step++) {
    size_t count = split(line, fields);
    if (step == 0 && count == 2 && strcmp(fields[0], "job") == 0) {
      begin_run(fields[1], reached.step);
    } else if (step >= reached.step) {
      take_step(step, fields, count, reached.cases);
      reached.cases = 0;
    }
  }
  if (!reached.finished) {
    journal_begin("end", step);
    journal_commit();
    journal_sync();
  }
  free(line);
  fclose(steps);
}
