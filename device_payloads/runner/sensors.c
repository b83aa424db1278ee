// Files and commands that are read at intervals and journalled unparsed, on the payloads' clock.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

enum { COMMAND_LIMIT_MS = 5000, VALUE_BYTES = 64 };

sensor *sensors;
size_t sensor_count;

static uint64_t period_ns, command_period_ns, due_ns = UINT64_MAX, commands_due_ns;

static sensor *add(const char *role, const char *path) {
  if (!(sensors = realloc(sensors, (sensor_count + 1) * sizeof *sensors))) die("out of memory");
  sensors[sensor_count] = (sensor){.role = copy(role), .path = copy(path), .label = ""};
  return &sensors[sensor_count++];
}

// Opened each time: a sensor that has gone must not answer from a stale descriptor.
static char *file_value(sensor *file) {
  char value[VALUE_BYTES] = "";
  int opened = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  file->error = opened < 0 || read(opened, value, sizeof value - 1) < 0 ? errno : 0;
  if (opened >= 0) close(opened);
  value[strcspn(value, "\r\n")] = '\0';
  return copy(value);
}

static void refresh(sensor *each) {
  char *value =
      each->words ? command_output(each->words, each->pattern, COMMAND_LIMIT_MS) : file_value(each);
  each->varied |= each->value && *each->value && *value && strcmp(value, each->value) != 0;
  free(each->value);
  each->value = value;
}

static void add_file(char **fields, const char *folder) {
  sensor *file = add(fields[0], path_in(folder, fields[3]));
  refresh(file);
  file->sampled = file->error != ENOENT && file->error != EACCES;
  if (!fields[4] || !fields[5]) return;
  // Some zones take a modem or a slow bus to answer, so only those with a wanted name go on.
  file->label = copy(first_line(path_in(folder, fields[4])));
  char *wanted = matching_parts(file->label, fields[5]);
  file->sampled &= *wanted != '\0';
  free(wanted);
}

// Not glob(), which Android's C library has only from version 9.
void sensors_add_files(char **fields) {
  struct dirent **entries = NULL;
  int count = scandir(fields[1], &entries, NULL, alphasort), error = count < 0 ? errno : ENOENT;
  size_t count_before = sensor_count;
  char folder[PATH_MAX];
  for (int at = 0; at < count; at++) {
    snprintf(folder, sizeof folder, "%s/%s", fields[1], entries[at]->d_name);
    if (fnmatch(fields[2], entries[at]->d_name, 0) == 0) add_file(fields, folder);
    free(entries[at]);
  }
  free(entries);
  if (sensor_count > count_before) return;
  // A folder that cannot be listed may still be entered; if not, the record says why.
  snprintf(folder, sizeof folder, "%s/%s", fields[1], fields[2]);
  add_file(fields, folder);
  if (sensors[count_before].error == ENOENT) sensors[count_before].error = error;
}

void sensors_add_command(char **fields) {
  sensor *command = add(fields[0], fields[2]);
  command->pattern = copy(fields[1]);
  command->words = copy_words(fields + 2);
  refresh(command);
  command->sampled = *command->value != '\0';
}

void sensors_start(char **fields) {
  period_ns = strtoull(fields[0], NULL, 10) * MS_NS;
  command_period_ns = strtoull(fields[1], NULL, 10) * MS_NS;
  FILE *record = journal_begin("sensors", current_step);
  fprintf(record, ",\"period_ns\":%" PRIu64 ",\"command_period_ns\":%" PRIu64 ",\"sources\":[",
          period_ns, command_period_ns);
  for (const sensor *each = sensors; each < sensors + sensor_count; each++) {
    const char *texts[] = {each->role, each->path, each->label, each->value,
                           each->error ? strerror(each->error) : ""};
    fputs(each == sensors ? "[" : ",[", record);
    for (size_t at = 0; at < sizeof texts / sizeof *texts; at++) {
      print_string(record, texts[at]);
      fputc(',', record);
    }
    fputs(each->sampled ? "true]" : "false]", record);
    if (each->sampled) due_ns = 0;
  }
  fputc(']', record);
  journal_commit();
  cooling_recall_start();
}

void sensors_read(bool with_commands) {
  if (due_ns == UINT64_MAX) return;
  uint64_t at_ns = now_ns(), boot_ns = clock_ns(CLOCK_BOOTTIME);
  due_ns = at_ns + period_ns;
  if (with_commands) commands_due_ns = at_ns + command_period_ns;
  FILE *record = journal_begin("reading", current_step);
  fprintf(record, ",\"at_ns\":%" PRIu64 ",\"boot_ns\":%" PRIu64 ",\"values\":[", at_ns, boot_ns);
  const char *separator = "";
  for (sensor *each = sensors; each < sensors + sensor_count; each++) {
    if (!each->sampled) continue;
    fputs(separator, record);
    separator = ",";
    if (each->words && !with_commands) {
      fputs("null", record);
      continue;
    }
    refresh(each);
    print_string(record, each->value);
  }
  fprintf(record, "],\"runner_cpu_ns\":%" PRIu64,
          clock_ns(CLOCK_PROCESS_CPUTIME_ID) + commands_cpu_ns);
  journal_commit();
}

uint64_t sensors_due_ns(void) { return due_ns; }

uint64_t sensors_period_ns(void) { return period_ns; }

void sensors_tick(void) {
  if (now_ns() >= due_ns) sensors_read(now_ns() >= commands_due_ns);
}
