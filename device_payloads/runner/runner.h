// The runner executes the host's list of steps on a device that may be unplugged, and journals
// what happens. It works in its root folder, which holds `id`, `lock` and the folders of jobs.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// system.c
_Noreturn void die(const char *what);
uint64_t now_ns(void);
// The file's first line without its newline, or "". Valid until the next call.
const char *first_line(const char *path);
const char *path_in(const char *folder, const char *name);
void random_id(char id[17]);
void print_string(FILE *out, const char *text);

// facts.c
const char *device_id(void);
void print_facts(FILE *out);

// cores.c
uint64_t max_khz(int cpu);
// `core` is "fastest", "any" or a list such as "cpu0-3" or "cpu4+6".
cpu_set_t cores_named(const char *core);

// journal.c
typedef struct {
  // The first step that has not ended, and how many of its cases have.
  long step, cases;
  bool finished;
} progress;
progress journal_open(const char *path);
// Print a record's own members, each after a comma, to the stream; then commit it.
FILE *journal_begin(const char *record, long step);
void journal_commit(void);
void journal_sync(void);

// launch.c
// Fields: note, number of cases, deadline per case in ms, core, standard input, command.
void launch(long step, char **fields, long cases_done);
void launch_abandon(void);

// job.c
void job_run(const char *folder);
