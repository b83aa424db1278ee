package cipherclock;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the experiments on an app's costs measure besides a case's samples. */
final class Costs {
  private static final int CLOCK_READINGS = 1000;

  /** A JIT compiles a loop that has gone round this often. */
  private static final int CLOCK_WARM_UPS = 100;

  private final Section header;
  private final Section caseWords;
  private final List<String> windows = new ArrayList<>();
  private long setupNs, firstNs, residentBytes, peakBytes, clockNs;
  private long[] callsNs = {};

  Costs(Section header, Section caseWords) {
    this.header = header;
    this.caseWords = caseWords;
  }

  /** Must come before the library is first used. Returns what went wrong, or null. */
  Throwable before() {
    try {
      if (header.is("probe", "first-call") || header.is("probe", "memory"))
        callFirst(header.is("probe", "memory"));
      return null;
    } catch (InvocationTargetException wrapped) {
      return wrapped.getCause();
    } catch (Throwable fault) {
      return fault;
    }
  }

  void after(Adapter adapter, Timing timing) throws Exception {
    if (header.is("probe", "single-calls")) {
      // The first time warms this loop up.
      callSingly(timing, header.number("probe_ns") / 4);
      callSingly(timing, header.number("probe_ns"));
      for (int at = 0; at < CLOCK_WARM_UPS; at++) clockNs = readingNs();
    } else if (header.is("probe", "threads")) {
      int stated = header.count("probe_count");
      int most = stated > 0 ? stated : Runtime.getRuntime().availableProcessors();
      for (int count = 1; count <= most; count++)
        windows.add(Threads.window(adapter, header, caseWords, count, timing.calls()));
    }
  }

  /** The member `probe` of the case, as `Probe` in raw/schema.py. */
  String json() {
    String members = "\"setup_ns\":" + setupNs + ",\"first_ns\":" + firstNs + ",\"resident_bytes\":"
        + residentBytes + ",\"peak_bytes\":" + peakBytes + ",\"clock_ns\":" + clockNs
        + ",\"calls_ns\":" + Arrays.toString(callsNs) + ",\"windows\":" + windows;
    return "{" + members.replace(" ", "") + "}";
  }

  /** The first call answers the challenge, so that this very call is checked. */
  private void callFirst(boolean weighs) throws Exception {
    if (header.is("inputs", "inverse"))
      throw new Workload.Fault("the library was used before its first call");
    Workload work = new Workload(null, header, caseWords);
    Workload.spoil(work.output);
    header.decodeKeys();
    // Twice, so that the pages of the reading itself are in it.
    if (weighs && peakBytes() > 0)
      residentBytes = residentBytes();
    long startNs = System.nanoTime();
    Adapter adapter = Launch.load(header.text("library"));
    Adapter.Instance cold = adapter.setup(header, header.text("operation"));
    long setUpNs = System.nanoTime();
    work.written = cold.once(work.challenge, work.output);
    firstNs = System.nanoTime() - startNs;
    setupNs = setUpNs - startNs;
    if (weighs)
      peakBytes = peakBytes();
    new OutputCheck(adapter, header, caseWords).ofAnswer(cold, work);
  }

  private void callSingly(Timing timing, long limitNs) throws Exception {
    long[] timesNs = new long[header.count("probe_count")];
    long endNs = System.nanoTime(), stopAtNs = endNs + limitNs;
    int count = 0;
    while (count < timesNs.length && endNs < stopAtNs) {
      long startNs = System.nanoTime();
      timing.run(1);
      endNs = System.nanoTime();
      timesNs[count++] = endNs - startNs;
    }
    callsNs = Arrays.copyOf(timesNs, count);
  }

  /** Of many readings in all, since a phone's clock ticks more slowly than it is read. */
  private static long readingNs() {
    long startNs = System.nanoTime(), endNs = startNs;
    for (int at = 0; at < CLOCK_READINGS; at++) endNs = Math.max(endNs, System.nanoTime());
    return (endNs - startNs) / CLOCK_READINGS;
  }

  /** The status file's counters can lag by many pages. Kernels before 4.14 have nothing else. */
  private static long residentBytes() {
    long exactBytes = kernelBytes("/proc/self/smaps_rollup", "Rss:");
    return exactBytes > 0 ? exactBytes : kernelBytes("/proc/self/status", "VmRSS:");
  }

  private static long peakBytes() {
    return Math.max(residentBytes(), kernelBytes("/proc/self/status", "VmHWM:"));
  }

  /** 0 if the kernel has no such file or field. */
  private static long kernelBytes(String path, String field) {
    try (BufferedReader reader = new BufferedReader(new FileReader(path))) {
      for (String line; (line = reader.readLine()) != null;) {
        if (line.startsWith(field))
          return Long.parseLong(line.substring(field.length()).replace("kB", "").trim()) << 10;
      }
    } catch (IOException denied) {
      // As for a missing field.
    }
    return 0;
  }
}
