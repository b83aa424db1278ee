package cipherclock;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The timed loop of one case, and the batches that it fills. */
final class Timing {
  static final String WRONG_LENGTH = "a call failed or gave output of the wrong length";

  /** However slow the operation is, so that one disturbed batch does not lose the launch. */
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

  /** A lead-in that is this much slower than the steady calls is repeated, as in timing.c. */
  private static final double STILL_COLD = 1.5;

  private static final int MOST_LEAD_IN_NS = 3000000;

  /**
   * Calls this much faster than all before show that those were first calls, and not yet steady. A
   * shared core or a low clock explains less.
   */
  static final double STEP_DOWN = 4;

  /** Enough to count every call of a launch. */
  private static final int STAMP_BYTES = 6;

  /** Each batch as JSON, in the order of `Batch` in raw/schema.py. */
  final List<String> warmup = new ArrayList<>();

  final List<String> samples = new ArrayList<>();
  final Workload work;
  final Probes probes;
  long warmedNs;

  /** The time of one call in the fastest sample. */
  double fastestNs = Double.MAX_VALUE;

  /** Takes a batch after each of ours, so that the two meet the same conditions. May be null. */
  Timing baseline;

  private final Adapter.Instance timed;
  private final Section header;
  private long calls = 1;
  private long spentNs;

  /** The time of one call: in the last batch, in the faster of the last two, and at best. */
  private double lastNs = Double.MAX_VALUE, steadyNs, leastNs;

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
    notePace();
    long before = calls;
    // Growth is limited, because a short batch is a poor guide to a long one.
    long batchNs = Math.min(header.number("batch_ns"), MAX_WARM_BATCH_NS);
    calls = (long) Math.min(16.0 * calls, batchNs / steadyNs) + 1;
    boolean baselineSettled = baseline == null || baseline.warm();
    return calls <= 2 * before && baselineSettled;
  }

  /** Returns whether the last batch shows that the earlier ones were not steady. */
  private boolean notePace() {
    double callNs = (spentNs + 1.0) / calls;
    // The faster of two, so that one rare slow call does not shorten every batch.
    steadyNs = Math.min(lastNs, callNs);
    lastNs = callNs;
    boolean steppedDown = callNs * STEP_DOWN < leastNs;
    leastNs = leastNs == 0 ? callNs : Math.min(leastNs, callNs);
    return steppedDown;
  }

  void measure(Interleaving interleaving) throws Exception {
    do {
      warmup.addAll(samples);
      samples.clear();
      if (baseline != null)
        baseline.samples.clear();
      while (!warm()) {
        // The first batch also brings this size's buffers back into the cache.
      }
    } while (!sample(interleaving));
  }

  /** Returns whether the calls were steady. */
  private boolean sample(Interleaving interleaving) throws Exception {
    sizeSamples();
    boolean isFixed = header.number("calls") > 0;
    // A fixed count is a published protocol's, or is for calls that differ widely by chance.
    boolean mustBeSteady = !isFixed && header.number("warmup_ns") > 0;
    boolean leadsIn = interleaving.seat > 0 && steadyNs < LONG_CALL_NS;
    long limitNs = header.number("limit_ns");
    long startNs = System.nanoTime(), turnEndsNs = startNs;
    for (boolean last = false; !last;) {
      // Batches of a few calls share a turn, or most calls would be the lead-in's.
      if (!isFixed || System.nanoTime() - turnEndsNs >= 0) {
        startNs += interleaving.await();
        if (leadsIn)
          leadIn(!isFixed);
        turnEndsNs = System.nanoTime() + header.number("batch_ns");
      }
      TimeUnit.NANOSECONDS.sleep(header.number("pause_ns"));
      int number = samples.size() + 1;
      last = number >= header.count("samples")
          || number >= MIN_SAMPLES && limitNs > 0 && System.nanoTime() - startNs >= limitNs;
      addSample();
      if (baseline != null)
        baseline.addSample();
      if (mustBeSteady && notePace())
        return false;
    }
    return true;
  }

  private void addSample() throws Exception {
    samples.add(batch());
    fastestNs = Math.min(fastestNs, (spentNs + 1.0) / calls);
  }

  private void sizeSamples() {
    long fixedCalls = header.number("calls");
    calls = fixedCalls > 0 ? fixedCalls : (long) (header.number("batch_ns") / steadyNs) + 1;
    if (baseline != null)
      baseline.sizeSamples();
  }

  /** Through the same code as a sample, or the JIT would compile the loop anew. */
  private void leadIn(boolean hasPace) throws Exception {
    long whole = calls;
    calls = whole / LEAD_IN_SHARE + 1;
    long startNs = System.nanoTime();
    do {
      batch();
    } while (hasPace && spentNs > STILL_COLD * steadyNs * calls
        && System.nanoTime() - startNs < MOST_LEAD_IN_NS);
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

  double steadyNs() {
    return steadyNs;
  }

  long calls() {
    return calls;
  }

  private String batch() throws Exception {
    long end = work.callsSoFar + calls;
    int cpu = probes.cpu();
    long outerStartNs = System.nanoTime();
    long bootStartNs = probes.bootNs();
    long waitsBefore = probes.waits();
    long beforeNs = Calibration.loopNs(), beforeKhz = Calibration.clockKhz();
    long queuedBeforeNs = probes.queuedNs();
    long cpuStartNs = probes.threadCpuNs();
    long startNs = System.nanoTime();
    boolean right = repeat(timed, work, end);
    long wallNs = System.nanoTime() - startNs;
    long cpuNs = probes.threadCpuNs() - cpuStartNs;
    long queuedNs = Math.max(0, probes.queuedNs() - queuedBeforeNs);
    long afterNs = Calibration.loopNs(), afterKhz = Calibration.clockKhz();
    long waits = waitsBefore < 0 ? -1 : probes.waits() - waitsBefore;
    boolean slept = probes.bootNs() - bootStartNs - (System.nanoTime() - outerStartNs) > SLEEP_NS;
    if (!right)
      throw new Workload.Fault(WRONG_LENGTH);
    work.callsSoFar = end;
    spentNs = waits == 0 && cpuNs > 0 ? Math.min(cpuNs, wallNs) : wallNs;
    int endCpu = probes.cpu();
    return "[" + calls + "," + startNs + "," + wallNs + "," + cpuNs + "," + (endCpu != cpu) + ","
        + slept + "," + beforeNs + "," + afterNs + "," + endCpu + ",0," + beforeKhz + "," + afterKhz
        + "," + waits + "," + queuedNs + "]";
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

  static void carry(byte[] stamp, long number) {
    for (int at = 1; at < Math.min(stamp.length, STAMP_BYTES); at++)
      stamp[at] = (byte) (number >>> 8 * at);
  }
}
