// A process that a payload started, and that left its group, must not run beside later launches.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

// android.sh has a helper that ignores SIGTERM, since it must first stop the app.
enum { GRACE_MS = 5000, PAUSE_MS = 5 };

// The kernel's linux_dirent64. A signal's handler cannot use readdir(), which allocates.
typedef struct {
  uint64_t inode, offset;
  uint16_t length_bytes;
  uint8_t type;
  char name[];
} entry;

void orphans_adopt(void) { prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); }

static bool is_child(pid_t process) {
  return process > 0 &&
         waitid(P_PID, (id_t)process, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void signal_children(int number) {
  const int folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  _Alignas(entry) char entries[8192];
  for (long got_bytes;
       (got_bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (const char *at = entries; at < entries + got_bytes; at += ((entry *)at)->length_bytes) {
      const pid_t process = atoi(((entry *)at)->name);
      if (is_child(process)) kill(process, number);
    }
  }
  close(folder);
}

void orphans_end(void) {
  // An orphan's own children become ours when it ends, so this goes on until none is left.
  for (const uint64_t from_ns = now_ns();; sleep_ns(PAUSE_MS * MS_NS)) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) {
    }
    const uint64_t waited_ms = (now_ns() - from_ns) / MS_NS;
    if (ended < 0 || waited_ms > GRACE_MS + 1000) return;
    signal_children(waited_ms < GRACE_MS ? SIGTERM : SIGKILL);
  }
}
