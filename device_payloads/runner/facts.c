// What the device says about itself, unparsed. Only listed names pass, so no serial number can.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

#if defined(__aarch64__)
#define ABI "arm64-v8a"
#elif defined(__arm__)
#define ABI "armeabi-v7a"
#else
#define ABI "x86_64"
#endif

static const char *const CPUINFO_NAMES[] = {"processor",       "Processor", "model name",
                                            "Features",        "flags",     "Hardware",
                                            "CPU implementer", "CPU part",  NULL};
static const char *const PROPERTIES[] = {"[ro.product.model]",
                                         "[ro.product.manufacturer]",
                                         "[ro.soc.model]",
                                         "[ro.soc.manufacturer]",
                                         "[ro.board.platform]",
                                         "[ro.hardware]",
                                         "[ro.build.version.release]",
                                         "[ro.build.version.sdk]",
                                         "[ro.build.fingerprint]",
                                         "[ro.kernel.qemu]",
                                         "[ro.boot.qemu]",
                                         NULL};
static const char *const BATTERY_FILES[] = {"capacity", "status", "charge_full_design", NULL};
// Such as "OpenJDK 64-Bit Server VM (build 17.0.9+9, mixed mode". Sharing comes and goes.
static const char JVM_LINE[] = "^[^/]* VM [^/,]*(, [a-z]+ mode)?";
enum { JAVA_LIMIT_MS = 30000 };

const char *device_id(void) {
  static char id[17];
  if (id[0]) return id;
  if (access("id", F_OK) != 0) {
    // Written aside and renamed under a lock, so that all who race here end with one whole id.
    int lock = open("id.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (lock < 0 || lockf(lock, F_LOCK, 0) != 0) die("cannot write the device's id");
    if (access("id", F_OK) != 0) {
      random_id(id);
      int file = open("id.new", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
      if (file < 0 || dprintf(file, "%s\n", id) < 0 || fsync(file) != 0 ||
          rename("id.new", "id") != 0) {
        die("cannot write the device's id");
      }
      close(file);
    }
    close(lock);
  }
  const char *stored = first_line("id");
  errno = 0;
  if (strspn(stored, "0123456789abcdef") != 16)
    die("the file `id` is damaged; restore or delete it");
  return memcpy(id, stored, 16);
}

void print_boot(FILE *out) {
  const char *boot = first_line("/proc/sys/kernel/random/boot_id");
  // Containers share their kernel's.
  char container[64] = "";
  if (readlink("/proc/self/ns/pid", container, sizeof container - 1) < 0) *container = '\0';
  if (*boot) fprintf(out, "%s %s\n", boot, container);
}

static void print_listed_lines(FILE *out, FILE *source, const char *const *names) {
  char *line = NULL, *features = NULL;
  size_t capacity = 0;
  const char *separator = "";
  fputc('[', out);
  while (source && getline(&line, &capacity, source) > 0) {
    line[strcspn(line, "\r\n")] = '\0';
    const char *const *name = names;
    while (*name && strncmp(line, *name, strlen(*name)) != 0) name++;
    if (!*name || (features && strcmp(line, features) == 0)) continue;
    // x86 repeats two kilobytes of flags for each CPU.
    if (!features && strcmp(*name, "flags") == 0) features = strdup(line);
    fputs(separator, out);
    print_string(out, line);
    separator = ",";
  }
  fputc(']', out);
  free(line);
  free(features);
  if (source) fclose(source);
}

// Not popen(), which needs /bin/sh; Android before 10 has none.
static void print_properties(FILE *out) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) die("cannot make a pipe");
  pid_t child = fork_allowed();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execl("/system/bin/getprop", "getprop", (char *)NULL);
    _exit(127);
  }
  close(ends[1]);
  print_listed_lines(out, fdopen(ends[0], "r"), PROPERTIES);
  if (child > 0) waitpid(child, NULL, 0);
}

static void print_of_each_cpu(FILE *out, const char *member, uint64_t (*number)(int cpu)) {
  const char *dash = strrchr(first_line("/sys/devices/system/cpu/present"), '-');
  const int last_cpu = dash ? atoi(dash + 1) : 0;
  fprintf(out, ",\"%s\":[", member);
  for (int cpu = 0; cpu <= last_cpu && cpu < CPU_SETSIZE; cpu++)
    fprintf(out, "%s%" PRIu64, cpu ? "," : "", number(cpu));
  fputc(']', out);
}

// What Java programs run on. It is updated apart from the system, on Android by Google Play.
static void print_runtime(FILE *out) {
  char *said;
  if (access("/system/bin/getprop", F_OK) == 0) {
    char *mounts = NULL;
    size_t capacity = 0;
    FILE *file = fopen("/proc/self/mounts", "re");
    const bool is_read = file && getdelim(&mounts, &capacity, '\0', file) > 0;
    said = matching_parts(is_read ? mounts : "", "com[.]android[.](art|conscrypt)@[0-9]+");
    free(mounts);
    if (file) fclose(file);
  } else {
    char *words[] = {"/bin/sh", "-c", "exec java -version 2>&1", NULL};
    said = command_output(words, JVM_LINE, JAVA_LIMIT_MS);
  }
  print_string(out, said);
  free(said);
}

void print_facts(FILE *out) {
  struct utsname system = {0};
  struct sysinfo memory = {0};
  uname(&system);
  sysinfo(&memory);
  fprintf(out, "{\"id\":\"%s\",\"abi\":\"" ABI "\",\"kernel\":", device_id());
  print_string(out, system.release);
  fprintf(out, ",\"ram_bytes\":%" PRIu64, (uint64_t)memory.totalram * memory.mem_unit);
  fprintf(out, ",\"binder\":%s", access("/dev/binder", F_OK) == 0 ? "true" : "false");
  // The kernel's own word, which an emulator of another CPU does not rewrite.
  char cpu_type[16] = "";
  sscanf(first_line("/sys/devices/system/cpu/modalias"), "cpu:type:%15[a-z0-9]", cpu_type);
  fprintf(out, ",\"kernel_cpu_type\":\"%s\"", cpu_type);
  cores_survey();
  print_of_each_cpu(out, "max_khz", cores_top_khz);
  print_of_each_cpu(out, "capacity", cores_capacity);
  fputs(",\"battery\":{", out);
  for (const char *const *name = BATTERY_FILES; *name; name++) {
    fprintf(out, "%s\"%s\":", name == BATTERY_FILES ? "" : ",", *name);
    print_string(out, first_line(path_in("/sys/class/power_supply/battery", *name)));
  }
  fputs("},\"cpuinfo\":", out);
  print_listed_lines(out, fopen("/proc/cpuinfo", "re"), CPUINFO_NAMES);
  fputs(",\"properties\":", out);
  print_properties(out);
  fputs(",\"runtime\":", out);
  print_runtime(out);
  fputc('}', out);
}
