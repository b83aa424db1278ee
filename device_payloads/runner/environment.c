// What a payload inherits. Any other variable could change a time, as OPENSSL_ia32cap does.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"

// The beginnings of the `NAME=value` that programs need in order to start.
static const char *const NEEDED[] = {
    // A version manager's `java` finds its JDK by these.
    "PATH=", "HOME=", "JAVA_HOME=", "TMPDIR=",
    // The experiment on the time of day follows the local clock.
    "TZ=",
    // Android's init sets these for its runtime.
    "ANDROID_", "BOOTCLASSPATH=", "DEX2OATBOOTCLASSPATH=", "EXTERNAL_STORAGE=",
    // Termux cannot start its own programs without these.
    "TERMUX_", "PREFIX=", "LD_LIBRARY_PATH=/data/data/com.termux/files/usr/lib",
    "LD_PRELOAD=/data/data/com.termux/files/usr/lib/libtermux-exec",
    // A case records which counter it got.
    "CIPHERCLOCK_COUNTER=", NULL};

void environment_clean(void) {
  char **inherited = copy_words(environ);
  clearenv();
  for (char **each = inherited; *each; each++)
    for (const char *const *start = NEEDED; *start; start++)
      if (strncmp(*each, *start, strlen(*start)) == 0) putenv(*each);
  // With no locale, a JVM cannot open a path that is not ASCII.
  setenv("LC_ALL", "C.UTF-8", 1);
}
