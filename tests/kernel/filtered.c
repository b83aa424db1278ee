// filtered PROGRAM [ARGUMENT]...: runs it as Android runs an app's programs, with SIGSYS for each
// system call that is not listed here.
//
// These are the calls that payloads need. Android 8, 9, 10, 11 and the main branch allow each of
// them to apps; before adding one, look for it in bionic's SYSCALLS.TXT and SECCOMP_*.TXT.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// clang-format off
static const unsigned ALLOWED[] = {
    SYS_brk, SYS_chdir, SYS_clone, SYS_close, SYS_dup, SYS_dup3, SYS_execve,
    SYS_exit, SYS_exit_group, SYS_faccessat, SYS_fcntl, SYS_fdatasync, SYS_fsync, SYS_futex,
    SYS_getcpu, SYS_getdents64, SYS_getpid, SYS_getppid, SYS_getrandom, SYS_getrusage, SYS_gettid,
    SYS_ioctl, SYS_kill, SYS_lseek, SYS_madvise, SYS_mlock, SYS_mprotect, SYS_mremap, SYS_munlock,
    SYS_munmap, SYS_nanosleep, SYS_openat, SYS_perf_event_open, SYS_pipe2, SYS_ppoll, SYS_prctl,
    SYS_pread64, SYS_prlimit64, SYS_read, SYS_readlinkat, SYS_readv, SYS_renameat,
    SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
    SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_sched_yield, SYS_set_tid_address,
    SYS_setpgid, SYS_setsid, SYS_sysinfo, SYS_tkill, SYS_uname, SYS_unlinkat, SYS_wait4, SYS_waitid,
    SYS_write, SYS_writev,
#if defined(__arm__)
    __ARM_NR_set_tls, SYS__llseek, SYS_access, SYS_clock_gettime32, SYS_dup2, SYS_fcntl64, SYS_fork,
    SYS_fstat64, SYS_ftruncate64, SYS_mmap2, SYS_open, SYS_readlink, SYS_rename, SYS_sigreturn,
    SYS_stat64, SYS_statfs64, SYS_unlink,
#else
    SYS_clock_gettime, SYS_fstat, SYS_ftruncate, SYS_mmap, SYS_newfstatat, SYS_statfs,
#endif
#if defined(__x86_64__)
    SYS_arch_prctl,
#endif
};
// clang-format on
enum { COUNT = sizeof ALLOWED / sizeof *ALLOWED };

int main(int argc, char **argv) {
  struct sock_filter rules[COUNT + 3] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
  for (unsigned at = 0; at < COUNT; at++)
    rules[1 + at] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ALLOWED[at], COUNT - at, 0);
  rules[COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP);
  rules[COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  if (argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT + 3, rules}) == 0)
    execv(argv[1], argv + 1);
  perror("filtered");
  return 127;
}
