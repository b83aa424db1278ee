#include <stdlib.h>
#include <string.h>

#include "runner.h"

uint64_t max_khz(int cpu) {
  char path[96];
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpufreq/cpuinfo_max_freq", cpu);
  return strtoull(first_line(path), NULL, 10);
}

static cpu_set_t listed(const char *list) {
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (char *end; *list; list = end + (*end != '\0')) {
    long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
    for (long cpu = first; cpu >= 0 && cpu <= last && cpu < CPU_SETSIZE; cpu++)
      CPU_SET((size_t)cpu, &chosen);
  }
  return chosen;
}

cpu_set_t cores_named(const char *core) {
  if (strncmp(core, "cpu", 3) == 0) return listed(core + 3);
  cpu_set_t allowed, fastest;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  if (strcmp(core, "fastest") != 0) return allowed;
  CPU_ZERO(&fastest);
  uint64_t best_khz = 0;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET((size_t)cpu, &allowed)) continue;
    uint64_t khz = max_khz(cpu);
    if (khz > best_khz) {
      CPU_ZERO(&fastest);
      best_khz = khz;
    }
    if (khz == best_khz) CPU_SET((size_t)cpu, &fastest);
  }
  return fastest;
}

void keep_clear_of(pid_t process, const cpu_set_t *own) {
  cpu_set_t busy, others;
  if (sched_getaffinity(process, sizeof busy, &busy) != 0) return;
  CPU_AND(&busy, &busy, own);
  CPU_XOR(&others, own, &busy);
  // Where the payload may use every core, the scheduler wakes the runner on an idle one.
  if (CPU_COUNT(&others) > 0) sched_setaffinity(0, sizeof others, &others);
}
