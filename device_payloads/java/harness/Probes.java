package cipherclock;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Method;

/** Clocks and the current CPU. Android and desktop Java differ here, hence the reflection. */
final class Probes {
  static final boolean ON_ANDROID = "Dalvik".equals(System.getProperty("java.vm.name"));

  /** The `processor` field of proc(5), counted from the first one after the command's name. */
  private static final int CPU_FIELD = 36;

  private static final String WAITS = "voluntary_ctxt_switches:";

  private static final byte[] TEXT = new byte[8192];

  private final String collector = findCollector();
  private final Object threads;
  private final Method threadCpu;
  private final Method bootClock;

  Probes() throws ReflectiveOperationException {
    if (ON_ANDROID) {
      threads = null;
      threadCpu = Class.forName("android.os.Debug").getMethod("threadCpuTimeNanos");
      bootClock = Class.forName("android.os.SystemClock").getMethod("elapsedRealtimeNanos");
    } else {
      threads = Class.forName("java.lang.management.ManagementFactory")
                    .getMethod("getThreadMXBean")
                    .invoke(null);
      threadCpu =
          Class.forName("java.lang.management.ThreadMXBean").getMethod("getCurrentThreadCpuTime");
      bootClock = null;
    }
  }

  long threadCpuNs() throws ReflectiveOperationException {
    return (Long) threadCpu.invoke(threads);
  }

  /** Unlike System.nanoTime, this runs on while the device sleeps. */
  long bootNs() throws ReflectiveOperationException {
    if (bootClock != null)
      return (Long) bootClock.invoke(null);
    String uptime = firstLine("/proc/uptime");
    return uptime == null ? System.nanoTime()
                          : (long) (Double.parseDouble(uptime.split(" ")[0]) * 1e9);
  }

  /** The kernel's id of this thread; 0 where the system does not say. */
  String thread() throws ReflectiveOperationException {
    if (ON_ANDROID)
      return Class.forName("android.os.Process").getMethod("myTid").invoke(null).toString();
    String stat = firstLine("/proc/thread-self/stat");
    return stat == null ? "0" : stat.substring(0, stat.indexOf(' '));
  }

  /** -1 where the system does not say. */
  int cpu() {
    String stat = firstLine("/proc/thread-self/stat");
    if (stat == null)
      return -1;
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return fields.length > CPU_FIELD ? Integer.parseInt(fields[CPU_FIELD]) : -1;
  }

  /** How often this thread has chosen to wait, and was not preempted; -1 if that is unknown. */
  long waits() {
    String line = lineWith("/proc/thread-self/status", WAITS);
    return line == null ? -1 : Long.parseLong(line.substring(WAITS.length()).trim());
  }

  /**
   * How long this thread and the garbage collector have been ready to run, with no CPU. Beside
   * other work that is most of a collection's pause, and no cost of the code.
   */
  long queuedNs() {
    return queuedNs("/proc/thread-self") + (collector == null ? 0 : queuedNs(collector));
  }

  private static long queuedNs(String thread) {
    String times = firstLine(thread + "/schedstat");
    return times == null ? 0 : Long.parseLong(times.split(" ")[1]);
  }

  private static String findCollector() {
    String[] threads = new File("/proc/self/task").list();
    for (String id : threads == null ? new String[0] : threads) {
      String folder = "/proc/self/task/" + id, name = firstLine(folder + "/comm");
      if ((ON_ANDROID ? "HeapTaskDaemon" : "VM Thread").equals(name))
        return folder;
    }
    return null;
  }

  private static String firstLine(String path) {
    return lineWith(path, "");
  }

  private static String lineWith(String path, String start) {
    // Unlike a Reader, this needs no buffer of 8 KiB, whose collection the timed code would pay.
    try {
      FileInputStream file = new FileInputStream(path);
      try {
        String text = "\n" + new String(TEXT, 0, Math.max(0, file.read(TEXT)), "ISO-8859-1");
        int from = text.indexOf("\n" + start) + 1, to = text.indexOf('\n', from);
        return from == 0 || to < 0 ? null : text.substring(from, to);
      } finally {
        file.close();
      }
    } catch (IOException denied) {
      return null;
    }
  }
}
