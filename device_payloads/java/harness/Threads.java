package cipherclock;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/** One of several threads that run the timed loop at once, on an instance and inputs of its own. */
final class Threads extends Thread {
  /** The scheduler takes a while to spread new threads, and a phone to raise its clocks. */
  private static final int LEAD_IN_SHARE = 4;

  private final Adapter.Instance own;
  private final Timing timing;
  private final CyclicBarrier together;
  private final long batchCalls, windowNs;
  private long calls, startNs, endNs;
  private Throwable fault;

  private Threads(Adapter adapter, Section header, Section caseWords, CyclicBarrier together,
      long batchCalls) throws Exception {
    own = adapter.setup(header, header.text("operation"));
    timing = new Timing(own, new Workload(adapter, header, caseWords), header, null);
    this.together = together;
    this.batchCalls = batchCalls;
    windowNs = header.number("probe_ns");
  }

  /** As JSON: the count, the calls of all, and the time from the first start to the last end. */
  static String window(Adapter adapter, Section header, Section caseWords, int count,
      long batchCalls) throws Exception {
    CyclicBarrier together = new CyclicBarrier(count);
    List<Threads> all = new ArrayList<>();
    while (all.size() < count)
      all.add(new Threads(adapter, header, caseWords, together, batchCalls));
    for (Threads each : all) each.start();
    for (Threads each : all) each.join();
    long calls = 0, startNs = Long.MAX_VALUE, endNs = Long.MIN_VALUE;
    for (Threads each : all) {
      if (each.fault != null)
        throw new Workload.Fault("on " + count + " threads: " + Reasons.of(each.fault));
      new OutputCheck(adapter, header, caseWords).ofAnswer(each.own, each.timing.work);
      calls += each.calls;
      startNs = Math.min(startNs, each.startNs);
      endNs = Math.max(endNs, each.endNs);
    }
    return "[" + count + "," + calls + "," + (endNs - startNs) + "]";
  }

  private interface Step {
    void take() throws Exception;
  }

  @Override
  public void run() {
    inStep(() -> callFor(windowNs / LEAD_IN_SHARE));
    inStep(() -> callFor(windowNs));
    timing.work.pose(timing.work.challenge, false);
    Workload.spoil(timing.work.output);
    // The threads answer together too, so that a race can show.
    inStep(() -> timing.call(Workload.CHALLENGE_SLOT));
  }

  /** A thread that has failed still meets the others, or they would wait for ever. */
  private void inStep(Step step) {
    try {
      together.await();
      if (fault == null)
        step.take();
    } catch (Throwable thrown) {
      fault = thrown;
    }
  }

  private void callFor(long timeNs) throws Exception {
    calls = 0;
    startNs = endNs = System.nanoTime();
    while (endNs - startNs < timeNs) {
      timing.run(batchCalls);
      calls += batchCalls;
      endNs = System.nanoTime();
    }
  }
}
