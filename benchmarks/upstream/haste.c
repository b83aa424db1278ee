// Preloaded into a benchmark that always runs for whole seconds, to make its runs short. Its
// clocks go HASTE times too fast, and so the times that it prints are HASTE times too long.
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static const int64_t SECOND_NS = 1000000000;

static int64_t hasty_ns(void) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return HASTE * (now.tv_sec * SECOND_NS + now.tv_nsec);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  const int64_t now_ns = hasty_ns();
  *now = (struct timespec){now_ns / SECOND_NS, now_ns % SECOND_NS};
  return 0;
}

int gettimeofday(struct timeval *now, void *zone) {
  const int64_t now_ns = hasty_ns();
  *now = (struct timeval){now_ns / SECOND_NS, now_ns % SECOND_NS / 1000};
  return 0;
}

clock_t times(struct tms *spent) {
  *spent = (struct tms){0};
  return hasty_ns() / (SECOND_NS / sysconf(_SC_CLK_TCK));
}

unsigned alarm(unsigned after_s) {
  const int64_t after_us = (int64_t)after_s * 1000000 / HASTE;
  const struct itimerval timer = {.it_value = {after_us / 1000000, after_us % 1000000}};
  setitimer(ITIMER_REAL, &timer, NULL);
  return 0;
}
