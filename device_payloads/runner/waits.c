// The steps between launches. Each is announced by a `wait` record and closed by a `waited` one.
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runner.h"

enum { ANSWER_LIMIT_MS = 60000 };
// A device no longer cools if it has not lost this much in so many readings, nor in this share of
// the time allowed. A long wait is thus patient with a sensor that counts in whole degrees.
enum { LEAST_READINGS = 3 };
static const double LEAST_FALL_C = 0.2, STEADY_SHARE = 0.25;

static uint64_t worked_ns;

void wait_earn(uint64_t work_ns) { worked_ns += work_ns; }

void wait_announce(const char *note) {
  fprintf(journal_begin("wait", current_step), ",%s", note);
  journal_commit();
}

FILE *wait_close(const char *note, uint64_t start_ns, const char *outcome) {
  FILE *record = journal_begin("waited", current_step);
  fprintf(record, ",%s,\"outcome\":\"%s\",\"start_ns\":%" PRIu64 ",\"elapsed_ns\":%" PRIu64, note,
          outcome, start_ns, now_ns() - start_ns);
  return record;
}

static uint64_t after_ms(const char *field) { return now_ns() + strtoull(field, NULL, 10) * MS_NS; }

// Sleeps until the next reading and takes it. Returns false once the time is up.
static bool pause_before(uint64_t end_ns) {
  uint64_t at_ns = now_ns(), wake_ns = sensors_due_ns() < end_ns ? sensors_due_ns() : end_ns;
  if (at_ns >= end_ns) return false;
  if (wake_ns > at_ns) sleep_ns(wake_ns - at_ns);
  sensors_tick();
  return true;
}

static void hold(const char *note, const char *duration_ms, cpu_set_t heated) {
  wait_announce(note);
  uint64_t start_ns = now_ns();
  sensors_read(true);
  load_start(heated);
  for (uint64_t end_ns = after_ms(duration_ms); pause_before(end_ns);) {
  }
  sensors_read(true);
  load_stop();
  wait_close(note, start_ns, "done");
  journal_commit();
}

void wait_rest(char **fields) { hold(fields[0], fields[1], (cpu_set_t){0}); }

void wait_heat(char **fields) { hold(fields[0], fields[1], cores_named(fields[2])); }

void wait_probe(char **fields) {
  if (cooling_has_sensor()) wait_heat(fields);
}

// Waits for as long as the work since the last wait has earned, and only while that helps: a
// screen or a charger can keep a phone warm for good.
void wait_cool(char **fields) {
  if (!cooling_has_sensor()) return;
  const uint64_t start_ns = now_ns();
  const uint64_t period_ns =
      sensors_period_ns() < 1000 * MS_NS ? sensors_period_ns() : 1000 * MS_NS;
  const double limit_ns = atof(fields[1]) * 1e6, margin_c = atof(fields[2]),
               ceiling_c = atof(fields[3]);
  double allowed_ns = atof(fields[4]) * (double)worked_ns + atof(fields[5]) * 1e9;
  if (allowed_ns >= limit_ns)
    allowed_ns = limit_ns;
  else if (allowed_ns < (double)(LEAST_READINGS * period_ns))
    return;
  worked_ns = 0;
  sensors_read(true);
  double excess_c = cooling_excess_c(margin_c, ceiling_c), lowest_c = excess_c, fell_ns = 0;
  if (excess_c > 0) wait_announce(fields[0]);
  for (int readings = 0, since_fall = 0; excess_c > 0; readings++) {
    const double waited_ns = (double)(now_ns() - start_ns);
    const bool is_steady =
        since_fall >= LEAST_READINGS && waited_ns - fell_ns >= STEADY_SHARE * allowed_ns;
    if (is_steady || waited_ns >= (readings < LEAST_READINGS ? limit_ns : allowed_ns)) break;
    const double left_ns = limit_ns - waited_ns;
    sleep_ns(left_ns < (double)period_ns ? (uint64_t)left_ns : period_ns);
    sensors_read(true);
    excess_c = cooling_excess_c(margin_c, ceiling_c);
    since_fall++;
    if (excess_c > lowest_c - LEAST_FALL_C) continue;
    lowest_c = excess_c;
    fell_ns = (double)(now_ns() - start_ns);
    since_fall = 0;
  }
  const char *outcome = isnan(excess_c) ? "unavailable" : excess_c > 0 ? "limit" : "done";
  fprintf(wait_close(fields[0], start_ns, outcome), ",\"excess_c\":%.1f", larger(0, excess_c));
  journal_commit();
}

typedef enum { NO_BATTERY, ON_BATTERY, PLUGGED } supply;

// The same judgement as tidy/sensors.py: any sign of a charger counts, but `Full` and
// `Not charging` occur on battery too, and count only where Android does not say.
static supply power_supply(void) {
  bool known = false, plugged = false, resting = false, android_says = false;
  for (const sensor *each = sensors; each < sensors + sensor_count; each++) {
    const char *value = each->value;
    if (strcmp(each->role, "battery_status") == 0 && *value && strcmp(value, "Unknown") != 0) {
      known = true;
      plugged |= strcmp(value, "Charging") == 0;
      resting |= strcmp(value, "Discharging") != 0;
    } else if (strcmp(each->role, "battery") == 0 && strstr(value, "present: true") &&
               !strstr(value, "UPDATES STOPPED")) {
      known = android_says = true;
      plugged |= strstr(value, "powered: true") != NULL;
    } else if (strcmp(each->role, "charger") == 0) {
      plugged |= atoi(value) > 0;
    }
  }
  return !known ? NO_BATTERY : plugged || (resting && !android_says) ? PLUGGED : ON_BATTERY;
}

// Power rails measure the CPU whether or not a charger is connected.
static bool has_rails(void) {
  for (const sensor *each = sensors; each < sensors + sensor_count; each++)
    if (strcmp(each->role, "rails") == 0 && *each->value) return true;
  return false;
}

void wait_unplugged(char **fields) {
  if (has_rails()) return;
  uint64_t start_ns = now_ns(), end_ns = after_ms(fields[1]);
  sensors_read(true);
  if (power_supply() == PLUGGED) wait_announce(fields[0]);
  while (power_supply() == PLUGGED && pause_before(end_ns)) {
  }
  supply found = power_supply();
  wait_close(fields[0], start_ns,
             found == NO_BATTERY ? "unavailable"
             : found == PLUGGED  ? "limit"
                                 : "done");
  journal_commit();
  if (found == NO_BATTERY) skip_through_step = current_step + atol(fields[2]);
  errno = 0;
  // The job stays unfinished, so that running it again measures these pairs.
  if (found == PLUGGED)
    die("a charger is connected, so the battery shows charging and not what the work uses; "
        "unplug the device to measure energy");
}

static bool answer(char **fields) {
  uint64_t start_ns = now_ns();
  char *output = command_output(fields + 2, fields[1], ANSWER_LIMIT_MS);
  FILE *record = wait_close(fields[0], start_ns, *output ? "done" : "unavailable");
  fputs(",\"output\":", record);
  print_string(record, output);
  journal_commit();
  const bool answered = *output;
  free(output);
  return answered;
}

void wait_answer(char **fields) { answer(fields); }

void wait_require(char **fields) {
  if (answer(fields)) return;
  errno = 0;
  die("the device refused a setting that the suite asks for");
}
