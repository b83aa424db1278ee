// One launch: a fresh process whose lines of output become the journal's cases.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

// Android kills processes for reasons of its own, which say nothing about the payload.
enum { ATTEMPTS_IF_KILLED = 3 };
// The status with which a shell, too, says that a program could not be started.
enum { UNSTARTED = 127 };
enum { MAX_LINE_BYTES = 64 << 20, CHUNK_BYTES = 64 << 10 };
enum { NOTE, CASES, DEADLINE_MS, CORE, LINE, COMMAND };
static const char CASE_START[] = "{\"size_bytes\":";

static volatile pid_t processes[MAX_SEATS + 1];

void launch_abandon(void) {
  for (int seat = 0; seat <= MAX_SEATS; seat++)
    if (processes[seat] > 0) kill(-processes[seat], SIGKILL);
  orphans_end();
}

static _Noreturn void become_payload(const launch *self, int input, int output, int errors) {
  setpgid(0, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(SIGPIPE, SIG_DFL);
  // A runtime sizes its collector by the CPUs that it sees at its start.
  pin_away_from(0, -1);
  if (!self->pins_thread) pin_to(0, self->cpu);
  dup2(input, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  char **command = self->fields + COMMAND;
  while (*command && strchr(*command, '=')) putenv(*command++);
  if (*command) execvp(*command, command);
  fprintf(stderr, "runner: cannot start %s: %s\n", *command ? *command : "nothing",
          strerror(errno));
  _exit(UNSTARTED);
}

static void start(launch *self) {
  int input[2], output[2], errors[2];
  if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 ||
      pipe2(errors, O_CLOEXEC) != 0)
    die("cannot make a pipe");
  const pid_t process = fork_bound();
  if (process == 0) become_payload(self, input[0], output[1], errors[1]);
  setpgid(process, process);
  processes[self->seat] = process;
  close(input[0]);
  close(output[1]);
  close(errors[1]);
  // A payload that never reads must not block the runner.
  fcntl(input[1], F_SETFL, O_NONBLOCK);
  self->input = input[1];
  self->output = output[0];
  fcntl(errors[0], F_SETFL, O_NONBLOCK);
  self->errors = errors[0];
  *self->last_words = '\0';
  if (asprintf(&self->line, "skip=%ld seat=%d %s\n", self->cases_done, self->seat,
               self->fields[LINE]) < 0)
    die("out of memory");
  self->unsent = self->line;
  self->held_bytes = 0;
  self->left_ns = self->deadline_ns;
  self->attempts++;
}

// The input stays open for as long as there are turns to give.
static void send_some(launch *self) {
  if (self->input < 0) return;
  if (*self->unsent) {
    ssize_t sent_bytes = write(self->input, self->unsent, strlen(self->unsent));
    if (sent_bytes > 0) self->unsent += sent_bytes;
    if (sent_bytes < 0 && errno != EAGAIN) self->unsent = "";
  }
  if (*self->unsent || (self->seat && self->cases_done < self->cases)) return;
  close(self->input);
  self->input = -1;
}

// Java cannot keep a library's native code from printing, and that may have left a line open.
static const char *harness_part(const char *line, size_t length) {
  const char *const starts[] = {CASE_START, "turn?", "pin-thread="};
  for (size_t at = 0; at < sizeof starts / sizeof *starts; at++) {
    const char *found = memmem(line, length, starts[at], strlen(starts[at]));
    if (found) return found;
  }
  return line;
}

static void take_line(launch *self, const char *whole, size_t whole_length) {
  const char *line = harness_part(whole, whole_length);
  const size_t length = whole_length - (size_t)(line - whole);
  const bool is_case = length > sizeof CASE_START &&
                       strncmp(line, CASE_START, sizeof CASE_START - 1) == 0 &&
                       line[length - 1] == '}' && self->cases_done < self->cases;
  if (is_case) {
    FILE *record = journal_begin("case", self->step);
    fputc(',', record);
    fwrite(line + 1, 1, length - 2, record);
    journal_commit();
    self->cases_done++;
    self->left_ns = self->deadline_ns;
  } else if (self->seat && strcmp(line, "turn?") == 0) {
    self->is_waiting = true;
  } else if (self->pins_thread && sscanf(line, "pin-thread=%d", &self->thread) == 1) {
    pin_only_thread(processes[self->seat], self->thread, self->cpu);
  } else {
    fprintf(stderr, "%.1000s\n", whole);
  }
}

// Returns false once the payload has closed its output.
static bool receive_some(launch *self) {
  if (!(self->text = realloc(self->text, self->held_bytes + CHUNK_BYTES))) die("out of memory");
  const ssize_t got_bytes = read(self->output, self->text + self->held_bytes, CHUNK_BYTES);
  if (got_bytes > 0) self->held_bytes += (size_t)got_bytes;
  for (char *end; (end = memchr(self->text, '\n', self->held_bytes));) {
    *end = '\0';
    take_line(self, self->text, (size_t)(end - self->text));
    self->held_bytes -= (size_t)(end + 1 - self->text);
    memmove(self->text, end + 1, self->held_bytes);
  }
  return got_bytes > 0;
}

// Passes the payload's error text on and keeps its end. Returns false if there is none just now.
static bool hear_errors(launch *self) {
  char text[2 * sizeof self->last_words];
  const size_t kept_bytes = strlen(strcpy(text, self->last_words));
  const ssize_t got_bytes = read(self->errors, text + kept_bytes, sizeof self->last_words);
  if (got_bytes == 0) {
    close(self->errors);
    self->errors = -1;
  }
  if (got_bytes <= 0) return false;
  fwrite(text + kept_bytes, 1, (size_t)got_bytes, stderr);
  const size_t all_bytes = kept_bytes + (size_t)got_bytes, room_bytes = sizeof self->last_words - 1;
  text[all_bytes] = '\0';
  const char *kept = text;
  if (all_bytes > room_bytes) {
    // From the start of a line, unless the last one alone fills the room.
    kept += all_bytes - room_bytes;
    const char *end = strchr(kept, '\n');
    if (end && end[1]) kept = end + 1;
  }
  strcpy(self->last_words, kept);
  return true;
}

// Between turns the runner shares the payloads' CPU, so that it never idles. Sensors are read
// from elsewhere.
static void read_sensors(const launch *self) {
  if (now_ns() < sensors_due_ns()) return;
  pin_away_from(0, self->cpu);
  sensors_tick();
  if (self->seat) pin_to(0, self->cpu);
}

static bool has_exited(const launch *self) {
  siginfo_t ended = {0};
  waitid(P_PID, (id_t)processes[self->seat], &ended, WEXITED | WNOHANG | WNOWAIT);
  return ended.si_pid != 0;
}

// Until it asks for a turn, ends or passes its deadline, which counts only its own
// time and is renewed by each finished case.
static void follow(launch *self) {
  for (bool open = true;
       open && !self->is_waiting && self->left_ns && self->held_bytes < MAX_LINE_BYTES;) {
    read_sensors(self);
    const uint64_t from_ns = now_ns();
    send_some(self);
    uint64_t wait_ns = sensors_due_ns() > from_ns ? sensors_due_ns() - from_ns : 0;
    if (wait_ns > self->left_ns) wait_ns = self->left_ns;
    struct pollfd ends[] = {{self->output, POLLIN, 0},
                            {*self->unsent ? self->input : -1, POLLOUT, 0},
                            {self->errors, POLLIN, 0}};
    const int ready = poll_allowed(ends, 3, wait_ns < 1000 * MS_NS ? wait_ns : 1000 * MS_NS);
    const uint64_t spent_ns = now_ns() - from_ns;
    self->left_ns -= spent_ns < self->left_ns ? spent_ns : self->left_ns;
    if (ready > 0 && ends[2].revents) hear_errors(self);
    if (ready > 0 && ends[0].revents)
      open = receive_some(self);
    else if (has_exited(self))
      // A child of its own may hold the output open.
      open = poll_allowed(ends, 1, 0) > 0;
  }
}

static const char *end_attempt(launch *self, int *status) {
  const pid_t process = processes[self->seat];
  if (self->input >= 0) close(self->input);
  // The output can close before the process ends.
  const uint64_t due_ns = now_ns() + (self->held_bytes < MAX_LINE_BYTES ? self->left_ns : 0);
  bool in_time = false;
  while (now_ns() < due_ns && !(in_time = has_exited(self)))
    if (!hear_errors(self)) sleep_ns(200000);
  kill(-process, SIGKILL);
  waitpid(process, status, 0);
  processes[self->seat] = 0;
  close(self->output);
  // A process that left the payload's group could write for ever.
  for (int reads = 0; reads < 256 && hear_errors(self); reads++) {
  }
  if (self->errors >= 0) close(self->errors);
  free(self->line);

  if (self->cases_done == self->cases) return "finished";
  if (!in_time) return "hung";
  if (WIFEXITED(*status)) return WEXITSTATUS(*status) == UNSTARTED ? "unstarted" : "crashed";
  return WTERMSIG(*status) == SIGKILL || WTERMSIG(*status) == SIGTERM ? "killed" : "crashed";
}

static void record_start(const launch *self, const pin *taken) {
  FILE *record = journal_begin("launch", self->step);
  fprintf(record,
          ",%s,\"skip\":%ld,\"pinned\":%s,\"start_ns\":%" PRIu64 ",\"unix_time_s\":%" PRId64,
          self->fields[NOTE], self->cases_done, taken->as_wanted ? "true" : "false", now_ns(),
          (int64_t)time(NULL));
  fprintf(record, ",\"seat\":%d,\"cpus\":[", self->seat);
  for (int cpu = 0, count = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET((size_t)cpu, &taken->wanted)) fprintf(record, "%s%d", count++ ? "," : "", cpu);
  // Android's names are plain words. A computer's may name its user or container.
  const char *cpuset = first_line("/proc/self/cpuset");
  const bool is_plain = *cpuset && !cpuset[1 + strspn(cpuset + 1, "abcdefghijklmnopqrstuvwxyz-")];
  fputs("],\"cpuset\":", record);
  print_string(record, is_plain ? cpuset : "");
  journal_commit();
}

static void record_exit(launch *self, const char *outcome, int status) {
  FILE *record = journal_begin("exit", self->step);
  fprintf(record, ",\"outcome\":\"%s\",\"status\":%d,\"signal\":%d,\"elapsed_ns\":%" PRIu64,
          outcome, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          WIFSIGNALED(status) ? WTERMSIG(status) : 0, self->spent_ns);
  if (self->cases_done < self->cases && *self->last_words) {
    fputs(",\"last_words\":", record);
    print_string(record, self->last_words);
  }
  journal_commit();
  free(self->text);
  free_words(self->fields);
  self->has_ended = true;
}

launch launch_of(long step, char **fields, bool pins_thread) {
  return (launch){.step = step,
                  .fields = copy_words(fields),
                  .cases = atol(fields[CASES]),
                  .cases_done = journal_cases_done(step),
                  .deadline_ns = strtoull(fields[DEADLINE_MS], NULL, 10) * MS_NS,
                  .pins_thread = pins_thread};
}

const char *launch_core(const launch *self) { return self->fields[CORE]; }

void launch_skip(launch *self) {
  record_start(self, &(pin){.as_wanted = true});
  record_exit(self, "skipped", 0);
}

void launch_begin(launch *self, const pin *taken, int seat) {
  self->cpu = taken->cpu;
  self->seat = seat;
  record_start(self, taken);
  launch_advance(self);
}

void launch_move(launch *self, int cpu) {
  if (self->has_ended || self->cpu == cpu) return;
  self->cpu = cpu;
  if (self->pins_thread)
    pin_only_thread(processes[self->seat], self->thread, cpu);
  else
    pin_to(processes[self->seat], cpu);
}

void launch_advance(launch *self) {
  if (self->is_waiting) self->unsent = "\n";
  self->is_waiting = false;
  while (!self->has_ended && !self->is_waiting) {
    const uint64_t from_ns = now_ns();
    if (!processes[self->seat]) start(self);
    follow(self);
    int status = 0;
    const char *outcome = self->is_waiting ? NULL : end_attempt(self, &status);
    self->spent_ns += now_ns() - from_ns;
    if (outcome && strcmp(outcome, "killed") == 0 && self->attempts < ATTEMPTS_IF_KILLED) {
      // If the device is shutting down, the runner goes in this second too, and blames nobody.
      sleep(1);
    } else if (outcome) {
      record_exit(self, outcome, status);
    }
  }
}
