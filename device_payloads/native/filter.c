#include "filter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__aarch64__)
#define RESULT(registers) (registers)->regs[0]
#elif defined(__arm__)
#define RESULT(registers) (registers)->arm_r0
#else
#define RESULT(registers) (registers)->gregs[REG_RAX]
#endif

// The kernel's SYS_SECCOMP, which musl does not define.
enum { FROM_FILTER = 1 };

volatile sig_atomic_t filter_is_old;

// On x86-64 musl prefers the calls from before openat(), even within fopen(). A signal costs
// microseconds, so code on the clock makes the newer call itself.
static bool make_newer_call(int call, const mcontext_t *registers, long *result) {
#if defined(__x86_64__)
  const long here = AT_FDCWD, first = registers->gregs[REG_RDI], second = registers->gregs[REG_RSI],
             third = registers->gregs[REG_RDX];
  const struct {
    long older, newer, arguments[4];
  } calls[] = {
      {SYS_access, SYS_faccessat, {here, first, second}},
      {SYS_dup2,
       first == second ? SYS_fcntl : SYS_dup3,
       {first, first == second ? F_GETFD : second}},
      {SYS_lstat, SYS_newfstatat, {here, first, second, AT_SYMLINK_NOFOLLOW}},
      {SYS_open, SYS_openat, {here, first, second, third}},
      {SYS_readlink, SYS_readlinkat, {here, first, second, third}},
      {SYS_rename, SYS_renameat, {here, first, here, second}},
      {SYS_stat, SYS_newfstatat, {here, first, second}},
      {SYS_unlink, SYS_unlinkat, {here, first}},
  };
  for (size_t at = 0; at < sizeof calls / sizeof *calls; at++) {
    if (calls[at].older != call) continue;
    const long *given = calls[at].arguments;
    *result = syscall(calls[at].newer, given[0], given[1], given[2], given[3]);
    if (*result < 0)
      *result = -errno;
    else if (call == SYS_dup2)
      *result = second;
    return true;
  }
#endif
  (void)call, (void)registers, (void)result;
  return false;
}

static void on_refusal(int number, siginfo_t *refusal, void *context) {
  mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
  const int call = refusal->si_code == FROM_FILTER ? refusal->si_syscall : -1, kept = errno;
  long result = -ENOSYS;
  if (call >= SYS_statx) {
    // Android 8 knows none from here on. As on a kernel of its time, callers then fall back.
    filter_is_old = true;
  } else if (call == SYS_perf_event_open) {
    result = -EPERM;
  } else if (!make_newer_call(call, registers, &result)) {
    // An error that the caller does not expect could change what it does, unnoticed.
    if (call >= 0) dprintf(STDERR_FILENO, "the system forbids system call %d\n", call);
    signal(number, SIG_DFL);
    kill(getpid(), number);
  }
  RESULT(registers) = result;
  errno = kept;
}

// Before every other constructor, since those make calls too.
__attribute__((constructor(101))) static void answer_refusals(void) {
  sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_refusal, .sa_flags = SA_SIGINFO}, NULL);
}
