#include "counter.h"

#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapter.h"

static int counter = -1;
static const char *event = "", *obstacle = "";

// Each cluster has counters of its own. An event that names no CPU is bound to one cluster's, and
// counts nothing on the others.
void counter_follow(int cpu) {
  static int followed_cpu = INT_MIN;
  if (cpu == followed_cpu) return;
  followed_cpu = cpu;
  // Software events let this path be tested where the CPU has no counters, or none that is stuck.
  const char *asked = getenv("CIPHERCLOCK_COUNTER");
  const bool is_stuck = asked && is(asked, "dummy");
  const bool in_software = is_stuck || (asked && is(asked, "task-clock"));
  // A pinned event is never shared out in time, so its count is never an estimate.
  struct perf_event_attr wanted = {
      .size = PERF_ATTR_SIZE_VER0, .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1};
  wanted.type = in_software ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
  wanted.config = in_software ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_HW_CPU_CYCLES;
  if (is_stuck) wanted.config = PERF_COUNT_SW_DUMMY;
  const int earlier = counter;
  counter = (int)syscall(SYS_perf_event_open, &wanted, 0, cpu, -1, 0);
  event = obstacle = "";
  if (counter >= 0) {
    event = in_software ? "task-clock" : "cycles";
  } else if (errno == EACCES || errno == EPERM) {
    obstacle = "the system does not let this user count cycles";
  } else {
    obstacle =
        errno == ENOSYS ? "the kernel has no perf events" : "the CPU offers no cycle counter";
  }
  if (earlier >= 0) close(earlier);
}

uint64_t counter_read(void) {
  uint64_t count = 0;
  if (counter < 0 || read(counter, &count, sizeof count) == sizeof count) return count;
  close(counter);
  counter = -1;
  event = "";
  obstacle = "another program took the cycle counter";
  return 0;
}

const char *counter_event(void) { return event; }

const char *counter_obstacle(void) { return obstacle; }
