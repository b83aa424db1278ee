// Which CPUs a suite's name for a core stands for. This comes from sysfs and never from the
// runner's own affinity, from which Snapdragons hide a core while it is parked.
#include <stdlib.h>
#include <string.h>

#include "runner.h"

// The parts that are the small cores of their chips: Cortex-A7, A53, A35, A55, A510 and A520, and
// Qualcomm's Kryo Silver.
static const long SMALL_PARTS[] = {0xc07, 0xd03, 0xd04, 0xd05, 0xd46, 0xd80, 0x801, 0x803, 0x805};

// Compared in this order. Big and small cores can share a top frequency.
enum { CAPACITY, DESIGN, FREQUENCY, RANK_PARTS };
enum { SMALL = 1, BIG };
static uint64_t ranks[CPU_SETSIZE][RANK_PARTS];
static cpu_set_t known;
static bool is_settled;

static const char *cpu_line(int cpu, const char *name) {
  char path[128];
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
  return first_line(path);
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

static void read_designs(void) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  int cpu = -1, first_cpu = -1;
  unsigned long part;
  for (char line[256]; file && fgets(line, sizeof line, file);) {
    if (sscanf(line, "processor : %d", &cpu) == 1 && first_cpu < 0) first_cpu = cpu;
    if (sscanf(line, "CPU part : %lx", &part) != 1 || first_cpu < 0) continue;
    uint64_t design = BIG;
    for (size_t at = 0; at < sizeof SMALL_PARTS / sizeof *SMALL_PARTS; at++)
      if ((long)part == SMALL_PARTS[at]) design = SMALL;
    // Old kernels list all processors first, then one part for them all.
    for (; first_cpu <= cpu && first_cpu < CPU_SETSIZE; first_cpu++)
      ranks[first_cpu][DESIGN] = design;
    first_cpu = -1;
  }
  if (file) fclose(file);
}

cpu_set_t cores_present(void) {
  static cpu_set_t present;
  if (!CPU_COUNT(&present)) present = listed(first_line("/sys/devices/system/cpu/present"));
  if (!CPU_COUNT(&present)) sched_getaffinity(0, sizeof present, &present);
  return present;
}

// An offline CPU has no capacity, clock or design. It is known only by a CPU that shares its clock.
static void rank_those_online(void) {
  const cpu_set_t present = cores_present();
  cpu_set_t online = listed(first_line("/sys/devices/system/cpu/online"));
  if (!CPU_COUNT(&online)) online = present;
  cpu_set_t either;
  CPU_OR(&either, &online, &known);
  // A CPU is listed a moment before its files are there, so each is read once more.
  const bool has_news = !CPU_EQUAL(&either, &known);
  if (!has_news && is_settled) return;
  is_settled = !has_news;
  read_designs();
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET((size_t)cpu, &online)) continue;
    const uint64_t capacity = strtoull(cpu_line(cpu, "cpu_capacity"), NULL, 10);
    const uint64_t top_khz = strtoull(cpu_line(cpu, "cpufreq/cpuinfo_max_freq"), NULL, 10);
    cpu_set_t related = listed(cpu_line(cpu, "cpufreq/related_cpus"));
    // It may have gone again while it was read.
    if (strcmp(cpu_line(cpu, "online"), "0") == 0) continue;
    ranks[cpu][CAPACITY] = capacity;
    ranks[cpu][FREQUENCY] = top_khz;
    CPU_SET((size_t)cpu, &known);
    for (int other = 0; other < CPU_SETSIZE; other++) {
      if (!CPU_ISSET((size_t)other, &related) || CPU_ISSET((size_t)other, &online) ||
          CPU_ISSET((size_t)other, &known))
        continue;
      memcpy(ranks[other], ranks[cpu], sizeof *ranks);
      CPU_SET((size_t)other, &known);
    }
  }
  CPU_AND(&known, &known, &present);
}

bool cores_are_known(void) {
#if defined(__x86_64__)
  // Its first CPU is of its fastest kind, and a computer's spare threads are often offline.
  return true;
#else
  const cpu_set_t present = cores_present();
  return CPU_EQUAL(&known, &present);
#endif
}

void cores_survey(void) {
  static uint64_t refused_until_ns;
  rank_those_online();
  if (cores_are_known() || now_ns() < refused_until_ns) return;
  load_start(cores_present());
  const uint64_t end_ns = now_ns() + WAKE_LIMIT_NS;
  while (!(cores_are_known() && is_settled) && now_ns() < end_ns) {
    sleep_ns(WAKE_TRY_NS);
    rank_those_online();
  }
  load_stop();
  refused_until_ns = now_ns() + REFUSAL_HOLDS_NS;
}

uint64_t cores_capacity(int cpu) { return ranks[cpu][CAPACITY]; }

uint64_t cores_top_khz(int cpu) { return ranks[cpu][FREQUENCY]; }

static int compare(int one, int other) {
  for (int part = 0; part < RANK_PARTS; part++)
    if (ranks[one][part] != ranks[other][part])
      return ranks[one][part] > ranks[other][part] ? 1 : -1;
  return 0;
}

cpu_set_t cores_like(int cpu, cpu_set_t among) {
  for (int other = 0; other < CPU_SETSIZE; other++)
    if (cpu < 0 || compare(other, cpu) != 0) CPU_CLR((size_t)other, &among);
  return among;
}

cpu_set_t cores_fastest(cpu_set_t among) {
  int best = -1;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET((size_t)cpu, &among) && (best < 0 || compare(cpu, best) > 0)) best = cpu;
  return cores_like(best, among);
}

cpu_set_t cores_named(const char *core) {
  if (strncmp(core, "cpu", 3) == 0) return listed(core + 3);
  return strcmp(core, "fastest") == 0 ? cores_fastest(cores_present()) : cores_present();
}
