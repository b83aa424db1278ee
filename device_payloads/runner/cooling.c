// Whether the device is back near its starting temperature. Every sampled zone must be, so the
// runner need not know which is the CPU's: a stuck or disabled one holds nothing up.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "runner.h"

// A job that resumes, or follows another, finds the device warm. It keeps the earlier start.
static const char START_FILE[] = "start-temperatures";
enum { START_VALID_S = 3600 };

static double hottest_cpu_c(const char *output) {
  double hottest_c = NAN, value_c;
  int type;
  const char *at = strstr(output, "Current temperatures");
  while (at && (at = strstr(at + 1, "mValue="))) {
    if (sscanf(at, "mValue=%lf, mType=%d", &value_c, &type) == 2 && type == 0)
      hottest_c = larger(hottest_c, value_c);
  }
  return hottest_c;
}

static bool is_battery(const sensor *each) { return strncmp(each->role, "battery", 7) == 0; }

// The same reading of units as tidy/sensors.py.
static double celsius(const sensor *each) {
  double value = NAN;
  const char *line;
  if (!each->sampled) return NAN;
  if (strcmp(each->role, "zone") == 0 && sscanf(each->value, "%lf", &value) == 1)
    value /= fabs(value) >= 1500 ? 1000 : fabs(value) >= 150 ? 10 : 1;
  if (strcmp(each->role, "thermalservice") == 0) value = hottest_cpu_c(each->value);
  if (strcmp(each->role, "battery_temp") == 0) value = atof(each->value) / 10;
  if (strcmp(each->role, "battery") == 0 && (line = strstr(each->value, "temperature:")))
    value = atof(strchr(line, ':') + 1) / 10;
  return value > 0 && value < 150 ? value : NAN;
}

bool cooling_has_sensor(void) {
  for (size_t at = 0; at < sensor_count; at++)
    if (!isnan(sensors[at].start_c)) return true;
  return false;
}

void cooling_note_start(void) {
  for (size_t at = 0; at < sensor_count; at++) sensors[at].start_c = celsius(&sensors[at]);
  FILE *file = cooling_has_sensor() ? fopen(START_FILE, "we") : NULL;
  if (!file) return;
  for (const sensor *each = sensors; each < sensors + sensor_count; each++)
    if (!isnan(each->start_c)) fprintf(file, "%f %s %s\n", each->start_c, each->role, each->path);
  fclose(file);
}

void cooling_recall_start(void) {
  struct stat kept;
  FILE *file = NULL;
  if (stat(START_FILE, &kept) == 0 && llabs(time(NULL) - kept.st_mtime) < START_VALID_S)
    file = fopen(START_FILE, "re");
  if (!file) {
    cooling_note_start();
    return;
  }
  for (size_t at = 0; at < sensor_count; at++) sensors[at].start_c = celsius(&sensors[at]);
  double earlier_c;
  for (char role[32], path[256]; fscanf(file, "%lf %31s %255[^\n]", &earlier_c, role, path) == 3;) {
    for (sensor *each = sensors; each < sensors + sensor_count; each++) {
      if (strcmp(each->role, role) == 0 && strcmp(each->path, path) == 0 &&
          earlier_c < each->start_c)
        each->start_c = earlier_c;
    }
  }
  fclose(file);
}

double cooling_excess_c(double margin_c, double ceiling_c) {
  // The battery also warms by charging, so it counts only where nothing else can be read.
  bool has_chip = false;
  for (const sensor *each = sensors; each < sensors + sensor_count; each++)
    has_chip |= !is_battery(each) && !isnan(each->start_c);
  double excess_c = NAN;
  for (const sensor *each = sensors; each < sensors + sensor_count; each++) {
    if (isnan(each->start_c) || (has_chip && is_battery(each))) continue;
    double target_c = each->start_c + margin_c;
    if (each->varied && target_c > ceiling_c) target_c = ceiling_c;
    excess_c = larger(excess_c, celsius(each) - target_c);
  }
  return excess_c;
}
