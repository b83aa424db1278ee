// The output of a device's own commands, cut down to what a pattern names.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

enum { MAX_OUTPUT_BYTES = 16 << 20, CHUNK_BYTES = 16 << 10 };

uint64_t commands_cpu_ns;

char *matching_parts(const char *text, const char *pattern) {
  regex_t compiled;
  errno = 0;
  if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_ICASE) != 0)
    die("a pattern in the list of steps is damaged; make it again");
  char *kept = NULL;
  size_t kept_bytes = 0;
  FILE *out = open_memstream(&kept, &kept_bytes);
  if (!out) die("out of memory");
  regmatch_t part;
  while (text && regexec(&compiled, text, 1, &part, 0) == 0) {
    fprintf(out, "%.*s\n", (int)(part.rm_eo - part.rm_so), text + part.rm_so);
    if ((text = strchr(text + part.rm_eo, '\n'))) text++;
  }
  fclose(out);
  regfree(&compiled);
  return kept;
}

// Returns false if the output did not end in time.
static bool drain(int source, FILE *into, uint64_t due_ns) {
  char chunk[CHUNK_BYTES];
  for (uint64_t at_ns; (at_ns = now_ns()) < due_ns && ftell(into) < MAX_OUTPUT_BYTES;) {
    if (poll_allowed(&(struct pollfd){source, POLLIN, 0}, 1, due_ns - at_ns) <= 0) continue;
    ssize_t got_bytes = read(source, chunk, sizeof chunk);
    if (got_bytes <= 0) return true;
    fwrite(chunk, 1, (size_t)got_bytes, into);
  }
  return false;
}

char *command_output(char **words, const char *pattern, uint64_t limit_ms) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) die("cannot make a pipe");
  pid_t process = fork_bound();
  if (process == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvp(words[0], words);
    _exit(127);
  }
  close(ends[1]);
  char *text = NULL;
  size_t text_bytes = 0;
  FILE *whole = open_memstream(&text, &text_bytes);
  if (!whole) die("out of memory");
  bool ended = drain(ends[0], whole, now_ns() + limit_ms * MS_NS);
  fclose(whole);
  close(ends[0]);
  kill(process, SIGKILL);
  struct rusage used = {0};
  wait4(process, NULL, 0, &used);
  commands_cpu_ns += (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000 * MS_NS +
                     (uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1000;
  char *kept = matching_parts(ended ? text : "", pattern);
  free(text);
  return kept;
}
