// Gets a CPU for a launch, and keeps everything else off it.
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

// Phones raise their clock only under load, so a launch after a pause would otherwise run slow.
static const uint64_t SPIN_UP_NS = 200 * MS_NS, PAUSE_NS = 100 * MS_NS;

static uint64_t busy_until_ns;
static cpu_set_t busy_cores;

bool pin_to(pid_t thread, int cpu) {
  cpu_set_t one;
  CPU_ZERO(&one);
  if (cpu >= 0) CPU_SET((size_t)cpu, &one);
  return sched_setaffinity(thread, sizeof one, &one) == 0;
}

void pin_away_from(pid_t thread, int cpu) {
  cpu_set_t others;
  memset(&others, 0xff, sizeof others);
  sched_setaffinity(thread, sizeof others, &others);
  if (cpu < 0) return;
  CPU_CLR((size_t)cpu, &others);
  sched_setaffinity(thread, sizeof others, &others);
}

void pin_only_thread(pid_t process, pid_t thread, int cpu) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task", (int)process);
  DIR *threads = opendir(path);
  for (struct dirent *each; threads && (each = readdir(threads));) {
    pid_t own = atoi(each->d_name);
    if (own > 0 && own == thread) pin_to(own, cpu);
    if (own > 0 && own != thread) pin_away_from(own, cpu);
  }
  if (threads) closedir(threads);
}

// Moves the runner to one of these CPUs, and returns it; -1 if all are refused. The choice is
// random, so that no result hangs on the luck of one CPU.
static int move_to_one_of(cpu_set_t cores) {
  for (int left; (left = CPU_COUNT(&cores)) > 0;) {
    int cpu = 0;
    for (long passed = random() % left; !CPU_ISSET((size_t)cpu, &cores) || passed-- > 0;) cpu++;
    if (pin_to(0, cpu)) return cpu;
    CPU_CLR((size_t)cpu, &cores);
  }
  return -1;
}

static int wake_one_of(cpu_set_t cores) {
  static uint64_t refused_until_ns;
  static cpu_set_t refused;
  cpu_set_t present = cores_present();
  CPU_AND(&cores, &cores, &present);
  if (!CPU_COUNT(&cores) || (CPU_EQUAL(&cores, &refused) && now_ns() < refused_until_ns)) return -1;
  int cpu = -1;
  load_start(present);
  for (uint64_t end_ns = now_ns() + WAKE_LIMIT_NS; cpu < 0 && now_ns() < end_ns;) {
    sleep_ns(WAKE_TRY_NS);
    cpu = move_to_one_of(cores);
  }
  load_stop();
  refused = cores;
  refused_until_ns = cpu < 0 ? now_ns() + REFUSAL_HOLDS_NS : 0;
  return cpu;
}

static int move_to_fastest_allowed(void) {
  int cpu = -1;
  for (cpu_set_t left = cores_present(); cpu < 0 && CPU_COUNT(&left);) {
    cpu_set_t fastest = cores_fastest(left);
    cpu = move_to_one_of(fastest);
    CPU_XOR(&left, &left, &fastest);
  }
  return cpu;
}

pin pin_take(const char *core) {
  // Whoever started the runner with taskset is obeyed, where that leaves a CPU of the right kind.
  static cpu_set_t given;
  if (!CPU_COUNT(&given)) sched_getaffinity(0, sizeof given, &given);
  cores_survey();
  pin taken = {.wanted = cores_named(core), .cpu = -1};
  cpu_set_t preferred;
  CPU_AND(&preferred, &taken.wanted, &given);
  if (strcmp(core, "any") == 0 && pin_to(0, sched_getcpu())) taken.cpu = sched_getcpu();
  if (taken.cpu < 0) taken.cpu = move_to_one_of(preferred);
  if (taken.cpu < 0) taken.cpu = move_to_one_of(taken.wanted);
  if (taken.cpu < 0) taken.cpu = wake_one_of(taken.wanted);
  // A CPU that was never online may be faster than all that were.
  taken.as_wanted = taken.cpu >= 0 && (strcmp(core, "fastest") != 0 || cores_are_known());
  if (taken.cpu < 0) taken.cpu = move_to_fastest_allowed();
  taken.alike = cores_like(taken.cpu, preferred);
  if (taken.cpu >= 0) CPU_SET((size_t)taken.cpu, &taken.alike);

  const bool is_cold =
      now_ns() - busy_until_ns > PAUSE_NS || !CPU_EQUAL(&busy_cores, &taken.wanted);
  for (uint64_t until_ns = now_ns() + SPIN_UP_NS; is_cold && now_ns() < until_ns;) {
  }
  return taken;
}

void pin_release(const pin *taken) {
  pin_away_from(0, -1);
  busy_until_ns = now_ns();
  busy_cores = taken->wanted;
}
