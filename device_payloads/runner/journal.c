// The journal is the raw run: JSON Lines, appended whole. A run's id and a line's number within
// the run name that line for ever, so that the host can collect it twice and store it once.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"

static int journal = -1;
static char run_id[17];
static long next_seq;
static FILE *pending;
static char *pending_text;
static size_t pending_bytes;

// For each step, how many of its cases are in the journal. Interleaved ones end in any order.
enum { ENDED = -1, MAX_STEPS = 1 << 24 };
static long *done, done_count;

static long *done_of(long step) {
  if (step >= done_count) {
    if (!(done = realloc(done, 2 * (size_t)(step + 1) * sizeof *done))) die("out of memory");
    while (done_count < 2 * (step + 1)) done[done_count++] = 0;
  }
  return &done[step];
}

long journal_cases_done(long step) { return *done_of(step); }

bool journal_has_ended(long step) { return *done_of(step) == ENDED; }

static void advance(progress *reached, const char *line) {
  char record[16];
  long step;
  if (sscanf(line, "{\"record\":\"%15[a-z]\",\"run\":\"%*16[0-9a-f]\",\"seq\":%*d,\"step\":%ld",
             record, &step) != 2 ||
      step < 0 || step > MAX_STEPS)
    return;
  if (strcmp(record, "case") == 0) ++*done_of(step);
  if (strcmp(record, "exit") == 0 || strcmp(record, "unsupported") == 0) {
    *done_of(step) = ENDED;
    if (step >= reached->step) reached->step = step + 1;
  }
  if (strcmp(record, "end") == 0) reached->finished = true;
}

progress journal_open(const char *path) {
  journal = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  FILE *earlier = fopen(path, "re");
  if (journal < 0 || !earlier) die("cannot open the journal");
  progress reached = {0};
  char *line = NULL;
  size_t capacity = 0;
  off_t whole_bytes = 0;
  for (ssize_t length;
       (length = getline(&line, &capacity, earlier)) > 0 && line[length - 1] == '\n';) {
    advance(&reached, line);
    whole_bytes += length;
  }
  free(line);
  fclose(earlier);
  // A line that a crash cut short never counted as finished.
  if (ftruncate(journal, whole_bytes) != 0) die("cannot mend the journal");
  random_id(run_id);
  return reached;
}

FILE *journal_begin(const char *record, long step) {
  pending = open_memstream(&pending_text, &pending_bytes);
  if (!pending) die("out of memory");
  fprintf(pending, "{\"record\":\"%s\",\"run\":\"%s\",\"seq\":%ld,\"step\":%ld", record, run_id,
          next_seq++, step);
  return pending;
}

void journal_commit(void) {
  fputs("}\n", pending);
  if (fclose(pending) != 0) die("out of memory");
  for (size_t done_bytes = 0; done_bytes < pending_bytes;) {
    ssize_t written = write(journal, pending_text + done_bytes, pending_bytes - done_bytes);
    if (written <= 0) die("cannot write the journal");
    done_bytes += (size_t)written;
  }
  free(pending_text);
}

void journal_sync(void) {
  if (fdatasync(journal) != 0) die("cannot write the journal");
}
