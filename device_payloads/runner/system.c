#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

_Noreturn void die(const char *what) {
  fprintf(stderr, "runner: %s%s%s\n", what, errno ? ": " : "", errno ? strerror(errno) : "");
  exit(1);
}

uint64_t clock_ns(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t now_ns(void) { return clock_ns(CLOCK_MONOTONIC); }

static struct timespec span_of(uint64_t duration_ns) {
  return (struct timespec){(time_t)(duration_ns / 1000000000), (long)(duration_ns % 1000000000)};
}

void sleep_ns(uint64_t duration_ns) {
  const struct timespec duration = span_of(duration_ns);
  nanosleep(&duration, NULL);
}

pid_t fork_allowed(void) {
#if defined(__x86_64__) && !defined(__BIONIC__) && !defined(__GLIBC__)
  // musl blocks every signal while it forks, so filter.c could not step in. With one thread, the
  // C library has no locks to look after.
  return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#else
  return fork();
#endif
}

int poll_allowed(struct pollfd *ends, size_t count, uint64_t limit_ns) {
  const struct timespec limit = span_of(limit_ns);
  return ppoll(ends, count, &limit, NULL);
}

pid_t fork_bound(void) {
  pid_t runner = getpid(), process = fork_allowed();
  if (process < 0) die("cannot start a process");
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != runner) _exit(127);
  }
  return process;
}

const char *first_line(const char *path) {
  static char line[256];
  FILE *file = fopen(path, "re");
  if (!file || !fgets(line, sizeof line, file)) line[0] = '\0';
  if (file) fclose(file);
  line[strcspn(line, "\n")] = '\0';
  return line;
}

const char *path_in(const char *folder, const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

void random_id(char id[17]) {
  uint64_t value;
  FILE *source = fopen("/dev/urandom", "re");
  if (!source || fread(&value, sizeof value, 1, source) != 1) die("cannot read /dev/urandom");
  fclose(source);
  snprintf(id, 17, "%016" PRIx64, value);
}

// Each byte becomes one code point, so that text in no valid encoding still makes valid JSON.
void print_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at == '"' || *at == '\\') fputc('\\', out);
    fprintf(out, *at < ' ' || *at > '~' ? "\\u%04x" : "%c", *at);
  }
  fputc('"', out);
}

char *copy(const char *text) {
  char *copied = strdup(text);
  if (!copied) die("out of memory");
  return copied;
}

char **copy_words(char **words) {
  size_t count = 0;
  while (words[count]) count++;
  char **copied = calloc(count + 1, sizeof *copied);
  if (!copied) die("out of memory");
  while (count--) copied[count] = copy(words[count]);
  return copied;
}

void free_words(char **words) {
  for (char **each = words; *each; each++) free(*each);
  free(words);
}
