package cipherclock;

import java.util.ArrayList;
import java.util.List;

/** The timed loop of one case, and the batches that it fills. */
final class Timing {
  /** Fewer samples than this have no median worth the name, however slow the operation is. */
  private static final int MIN_SAMPLES = 3;

  /** A suspend lasts far longer than this, and /proc/uptime's steps are shorter. */
  private static final long SLEEP_NS = 50000000;

  /** Each batch as JSON: calls, start_ns, wall_ns, cpu_ns, moved, slept. */
  final List<String> warmup = new ArrayList<>();

  final List<String> samples = new ArrayList<>();
  final Workload work;
  long warmedNs;

  private final Adapter.Instance timed;
  private final Section protocol;
  private final Probes probes;
  private long calls = 1;
  private long spentNs;

  Timing(Adapter.Instance timed, Workload work, Section protocol, Probes probes) {
    this.timed = timed;
    this.work = work;
    this.protocol = protocol;
    this.probes = probes;
  }

  /** Runs one batch, and sizes the next from it. Returns whether that size has settled. */
  boolean warm() throws Exception {
    warmup.add(batch(false));
    warmedNs += spentNs;
    long before = calls;
    // Growth is limited, because a short batch is a poor guide to a long one.
    calls = (long) (calls * Math.min(16, protocol.number("batch_ns") / (spentNs + 1.0))) + 1;
    return calls <= 2 * before;
  }

  /** Takes the samples, the last of which ends on the challenge. */
  void measure() throws Exception {
    long stopAtNs = System.nanoTime() + protocol.number("limit_ns");
    for (boolean last = false; !last;) {
      int number = samples.size() + 1;
      last = number >= protocol.count("samples")
          || number >= MIN_SAMPLES && System.nanoTime() >= stopAtNs;
      samples.add(batch(last));
    }
  }

  private String batch(boolean endOnChallenge) throws Exception {
    long end = work.callsSoFar + calls;
    // Every batch names its last input, or the JIT would drop its code on meeting the challenge.
    Message last = endOnChallenge ? work.challenge : work.ring[(int) end & 1];
    int cpu = probes.cpu();
    long outerStartNs = System.nanoTime();
    long bootStartNs = probes.bootNs();
    long cpuStartNs = probes.threadCpuNs();
    long startNs = System.nanoTime();
    boolean right = repeat(timed, work, end, last);
    long wallNs = System.nanoTime() - startNs;
    long cpuNs = probes.threadCpuNs() - cpuStartNs;
    boolean slept = probes.bootNs() - bootStartNs - (System.nanoTime() - outerStartNs) > SLEEP_NS;
    if (!right)
      throw new Workload.Fault("a call failed or gave output of the wrong length");
    work.callsSoFar = end;
    spentNs = wallNs;
    return "[" + calls + "," + startNs + "," + wallNs + "," + cpuNs + "," + (probes.cpu() != cpu)
        + "," + slept + "]";
  }

  private static boolean repeat(Adapter.Instance timed, Workload work, long end, Message last)
      throws Exception {
    final byte[] stamp = work.stamp;
    final int stampBytes = Math.min(stamp.length, 6);
    for (long number = work.callsSoFar + 1; number <= end; number++) {
      for (int at = 0; at < stampBytes; at++) stamp[at] = (byte) (number >>> 8 * at);
      Message input = number == end ? last : work.ring[(int) number & 1];
      if (timed.once(input, work.output) != work.outputBytes)
        return false;
    }
    return true;
  }
}
