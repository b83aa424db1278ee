package cipherclock;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The timed loop of one case, and the batches that it fills. */
final class Timing {
  static final String WRONG_LENGTH = "a call failed or gave output of the wrong length";

  /** Fewer samples than this have no median worth the name, however slow the operation is. */
  private static final int MIN_SAMPLES = 3;

  /** A suspend lasts far longer than this, and /proc/uptime's steps are shorter. */
  private static final long SLEEP_NS = 50000000;

  /** Long windows are sized from shorter ones, or warming up would take several of them. */
  private static final long MAX_WARM_BATCH_NS = 100000000;

  /**
   * Interleaving leaves the caches cold, so a tenth of a batch runs first, off the clock. Beside
   * a call this long the difference is lost, and the extra call would double the cost.
   */
  private static final int LEAD_IN_SHARE = 10, LONG_CALL_NS = 2000000;

  /** Enough to count every call of a launch. */
  private static final int STAMP_BYTES = 6;

  /** Each batch as JSON, in the order of `Batch` in raw/schema.py. */
  final List<String> warmup = new ArrayList<>();

  final List<String> samples = new ArrayList<>();
  final Workload work;
  long warmedNs;

  /** Takes a batch after each of ours, so that the two meet the same conditions. May be null. */
  Timing baseline;

  private final Adapter.Instance timed;
  private final Section header;
  private final Probes probes;
  private long calls = 1;
  private long spentNs;
  private double callNs;

  Timing(Adapter.Instance timed, Workload work, Section header, Probes probes) {
    this.timed = timed;
    this.work = work;
    this.header = header;
    this.probes = probes;
  }

  /** Runs one batch, and sizes the next from it. Returns whether that size has settled. */
  boolean warm() throws Exception {
    warmup.add(batch());
    warmedNs += spentNs;
    long before = calls;
    // Growth is limited, because a short batch is a poor guide to a long one.
    long batchNs = Math.min(header.number("batch_ns"), MAX_WARM_BATCH_NS);
    callNs = (spentNs + 1.0) / calls;
    calls = (long) Math.min(16.0 * calls, batchNs / callNs) + 1;
    boolean baselineSettled = baseline == null || baseline.warm();
    return calls <= 2 * before && baselineSettled;
  }

  void measure(Turns turns) throws Exception {
    sizeSamples();
    long limitNs = header.number("limit_ns");
    long startNs = System.nanoTime();
    for (boolean last = false; !last;) {
      startNs += turns.await();
      TimeUnit.NANOSECONDS.sleep(header.number("pause_ns"));
      if (turns.seat > 0 && callNs < LONG_CALL_NS)
        leadIn();
      int number = samples.size() + 1;
      last = number >= header.count("samples")
          || number >= MIN_SAMPLES && limitNs > 0 && System.nanoTime() - startNs >= limitNs;
      samples.add(batch());
      if (baseline != null)
        baseline.samples.add(baseline.batch());
    }
  }

  private void sizeSamples() {
    long fixedCalls = header.number("calls");
    calls = fixedCalls > 0 ? fixedCalls : (long) (header.number("batch_ns") / callNs) + 1;
    if (baseline != null)
      baseline.sizeSamples();
  }

  /** Through the same code as a sample, or the JIT would compile the loop anew. */
  private void leadIn() throws Exception {
    long whole = calls;
    calls = whole / LEAD_IN_SHARE + 1;
    batch();
    calls = whole;
  }

  /** One more call through the timed loop, off the clock. Returns whether its length is right. */
  boolean call(int slot) throws Exception {
    if ((work.callsSoFar & 1) == slot)
      carry(work.stamp, ++work.callsSoFar);
    if (timed instanceof Adapter.Paired)
      ((Adapter.Paired) timed).forget();
    boolean right = repeat(timed, work, work.callsSoFar + 1);
    work.callsSoFar++;
    return right;
  }

  /** As many calls through the timed loop, for a caller that reads the clock itself. */
  void run(long count) throws Exception {
    if (!repeat(timed, work, work.callsSoFar + count))
      throw new Workload.Fault(WRONG_LENGTH);
    work.callsSoFar += count;
  }

  long calls() {
    return calls;
  }

  private String batch() throws Exception {
    long end = work.callsSoFar + calls;
    int cpu = probes.cpu();
    long outerStartNs = System.nanoTime();
    long bootStartNs = probes.bootNs();
    long beforeNs = Yardstick.readNs();
    long cpuStartNs = probes.threadCpuNs();
    long startNs = System.nanoTime();
    boolean right = repeat(timed, work, end);
    long wallNs = System.nanoTime() - startNs;
    long cpuNs = probes.threadCpuNs() - cpuStartNs;
    long afterNs = Yardstick.readNs();
    boolean slept = probes.bootNs() - bootStartNs - (System.nanoTime() - outerStartNs) > SLEEP_NS;
    if (!right)
      throw new Workload.Fault(WRONG_LENGTH);
    work.callsSoFar = end;
    spentNs = wallNs;
    int endCpu = probes.cpu();
    return "[" + calls + "," + startNs + "," + wallNs + "," + cpuNs + "," + (endCpu != cpu) + ","
        + slept + "," + beforeNs + "," + afterNs + "," + endCpu + "]";
  }

  private static boolean repeat(Adapter.Instance timed, Workload work, long end) throws Exception {
    // In locals, since fields would be read again after every call into native code.
    final byte[] stamp = work.stamp, output = work.output;
    final Message even = work.ring[0], odd = work.ring[1];
    final int leastBytes = work.outputMinBytes, mostBytes = work.outputBytes;
    int written = 0;
    long first = work.callsSoFar + 1;
    if (timed instanceof Adapter.Looped) {
      if (!((Adapter.Looped) timed).repeat(work.ring[0], end - first))
        return false;
      first = end;
    }
    for (long number = first; number <= end; number++) {
      // Writing all of the number each time would cost as much as a JNI call does.
      if ((stamp[0] = (byte) number) == 0)
        carry(stamp, number);
      written = timed.once((number & 1) == 0 ? even : odd, output);
      if (written < leastBytes || written > mostBytes)
        break;
    }
    work.written = written;
    return written >= leastBytes && written <= mostBytes;
  }

  private static void carry(byte[] stamp, long number) {
    for (int at = 1; at < Math.min(stamp.length, STAMP_BYTES); at++)
      stamp[at] = (byte) (number >>> 8 * at);
  }
}
