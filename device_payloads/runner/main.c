// The runner's commands. They are all that a target needs beyond copying files, so the host
// depends on none of a device's own utilities.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

static const char USAGE[] =
    "usage: runner ROOT describe        the device's facts, as JSON\n"
    "       runner ROOT boot            a name for the running system\n"
    "       runner ROOT run JOB         execute or resume the steps in the folder JOB\n"
    "       runner ROOT start JOB       the same, detached\n"
    "       runner ROOT poll JOB OFFSET the device's id, the job's state, free bytes, the journal\n"
    "       runner ROOT stop JOB\n"
    "       runner ROOT shuffle SEED    a bundle's steps, from standard input, in another order\n";
enum { POLL_BYTES = 4 << 20, STOP_WAIT_MS = 10000 };

// The kernel drops a lock with its holder, so no lock is ever stale.
static bool lock(const char *path, bool wait) {
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (file < 0) die(path);
  return fcntl(file, wait ? F_SETLKW : F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

// The holder's process id; -1 if it is in another container; 0 if there is none.
static pid_t holder(const char *path) {
  struct flock probe = {.l_type = F_WRLCK};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  bool held = file >= 0 && fcntl(file, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
  if (file >= 0) close(file);
  return !held ? 0 : probe.l_pid > 0 ? probe.l_pid : -1;
}

static void on_signal(int number) {
  launch_abandon();
  _exit(128 + number);
}

static void claim(const char *job) {
  if (!lock(path_in(job, "lock"), false)) {
    errno = 0;
    die("this job is already running");
  }
  orphans_adopt();
  atexit(launch_abandon);
  signal(SIGTERM, on_signal);
  signal(SIGINT, on_signal);
  // A write past a size limit should fail with a message, as on a full disk.
  signal(SIGXFSZ, SIG_IGN);
  // A payload may die before it has read its input.
  signal(SIGPIPE, SIG_IGN);
}

// Jobs queue for the device, as two at once would slow each other.
static void run(const char *job) {
  if (!lock("lock", true)) die("cannot lock the device");
  job_run(job);
}

static int start(const char *job) {
  int claimed[2];
  if (pipe2(claimed, O_CLOEXEC) != 0) die("cannot make a pipe");
  signal(SIGHUP, SIG_IGN);
  pid_t detached = fork_allowed();
  if (detached < 0) die("cannot start a process");
  if (detached > 0) {
    close(claimed[1]);
    char byte;
    return read(claimed[0], &byte, 1) == 1 ? 0 : 1;
  }
  setsid();
  claim(job);
  int log = open(path_in(job, "log"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (log < 0 || nothing < 0) die("cannot open the log");
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  if (write(claimed[1], "", 1) != 1) return 1;
  run(job);
  return 0;
}

// The state is taken first: if it is `idle`, the journal that follows is complete.
static void poll_job(const char *job, const char *offset) {
  pid_t own = holder(path_in(job, "lock")), device = holder("lock");
  struct statvfs disk = {0};
  statvfs(".", &disk);
  printf("%s %s %" PRIu64 "\n", device_id(),
         !own                      ? "idle"
         : device && device != own ? "queued"
                                   : "running",
         (uint64_t)disk.f_bavail * disk.f_frsize);
  FILE *journal = fopen(path_in(job, "journal.jsonl"), "re");
  if (!journal || fseeko(journal, (off_t)strtoll(offset, NULL, 10), SEEK_SET) != 0) return;
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length, sent_bytes = 0;
  while (sent_bytes < POLL_BYTES && (length = getline(&line, &capacity, journal)) > 0 &&
         line[length - 1] == '\n') {
    sent_bytes += (ssize_t)fwrite(line, 1, (size_t)length, stdout);
    if (ferror(stdout)) break;
  }
  free(line);
  fclose(journal);
}

static void stop(const char *job) {
  pid_t process;
  for (int waited_ms = 0; (process = holder(path_in(job, "lock"))); waited_ms += 10) {
    errno = 0;
    if (process < 0 || waited_ms > 2 * STOP_WAIT_MS) die("cannot stop the job");
    kill(process, waited_ms < STOP_WAIT_MS ? SIGTERM : SIGKILL);
    nanosleep(&(struct timespec){0, 10000000}, NULL);
  }
}

int main(int argc, char **argv) {
  const char *command = argc > 2 ? argv[2] : "";
  if (argc > 2 && chdir(argv[1]) != 0) die(argv[1]);
  environment_clean();
  if (argc == 3 && strcmp(command, "describe") == 0) {
    print_facts(stdout);
    putchar('\n');
  } else if (argc == 3 && strcmp(command, "boot") == 0) {
    print_boot(stdout);
  } else if (argc == 4 && strcmp(command, "run") == 0) {
    claim(argv[3]);
    run(argv[3]);
  } else if (argc == 4 && strcmp(command, "start") == 0) {
    return start(argv[3]);
  } else if (argc == 5 && strcmp(command, "poll") == 0) {
    poll_job(argv[3], argv[4]);
  } else if (argc == 4 && strcmp(command, "stop") == 0) {
    stop(argv[3]);
  } else if (argc == 4 && strcmp(command, "shuffle") == 0) {
    shuffle_steps(strtoull(argv[3], NULL, 10));
  } else {
    fputs(USAGE, stderr);
    return 2;
  }
  return 0;
}
