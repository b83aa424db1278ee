package cipherclock;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.security.Provider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** One series at each of its sizes. It prints one JSON line per case. */
final class Launch {
  /** A case holds its message several times over, and an app's heap is at most about 512 MiB. */
  private static final int LARGE_BYTES = 1 << 20;

  /** A size may be slow by its nature, so the wait for the JIT ends, well within a deadline. */
  private static final long EXTRA_WARMUPS = 4, MOST_EXTRA_NS = 20000000000L;

  private static final class Case {
    Section caseWords;
    Scope scope;
    Timing timing;
    OutputCheck check;
    Scope baseline;
    Throwable fault;
    String detail = "";
    Costs costs;

    boolean isWarming() {
      return fault == null && timing != null;
    }

    int sizeBytes() {
      return caseWords.count("case");
    }

    double byteNs() {
      return timing.steadyNs() / sizeBytes();
    }

    void release() {
      if (scope != null)
        scope.close();
      scope = baseline = null;
      timing = null;
    }
  }

  private final Section header;
  private final List<Case> cases = new ArrayList<>();
  private final PrintStream out;
  private final Interleaving interleaving;
  private Adapter adapter;
  private Adapter.Instance timed;
  private long primerCalls;

  Launch(List<Section> sections, BufferedReader in, PrintStream out) {
    this.header = sections.get(0);
    this.out = out;
    interleaving = new Interleaving(header, in, out);
    int skip = header.has("skip") ? header.count("skip") : 0;
    for (Section caseWords :
        sections.subList(Math.min(1 + skip, sections.size()), sections.size())) {
      Case each = new Case();
      each.caseWords = caseWords;
      cases.add(each);
    }
  }

  /** A setup that fails is not unsupported: measuring it will report the failure. */
  void listSupport(boolean answers) throws Exception {
    Throwable fault = setUp();
    boolean lacking = fault instanceof Adapter.Unsupported;
    out.print(opening(0, lacking ? "unsupported" : "supported", lacking ? fault : null));
    out.println(answers && fault == null ? new Vectors(adapter, header).answerAsJson() + "}" : "}");
  }

  void run() throws ReflectiveOperationException, IOException {
    Probes probes = new Probes();
    for (Case each : cases) each.costs = new Costs(header, each.caseWords);
    Throwable firstFault = cases.isEmpty() ? null : cases.get(0).costs.before();
    Throwable setupFault = setUp();
    if (setupFault == null)
      setupFault = firstFault;
    boolean holdsLarge = false;
    for (Case each : cases) {
      each.fault = setupFault;
      // One large size joins the warm-up, so that the JIT sees its path. The rest wait their turn.
      boolean isLarge = each.sizeBytes() > LARGE_BYTES;
      if (!(isLarge && holdsLarge))
        prepare(each, probes);
      holdsLarge |= isLarge;
    }
    // An app is no child of the runner, and has pinned itself. New threads would inherit a pin.
    if (header.has("seat") && !header.is("route", "apk") && !header.is("probe", "threads"))
      interleaving.askForPin(probes.thread());
    if (setupFault == null)
      Calibration.settle();
    warmUp();
    for (Case each : cases) {
      if (each.caseWords.is("primer", "1") && each.fault == null)
        primerCalls = each.timing.work.callsSoFar;
    }
    for (Case each : cases) {
      if (each.caseWords.is("primer", "1"))
        continue;
      interleaving.await();
      prepare(each, probes);
      if (each.fault == null)
        measure(each);
      print(each, probes);
      each.release();
    }
    for (Case each : cases) each.release();
  }

  private void prepare(Case each, Probes probes) {
    try {
      if (each.fault == null && each.timing == null)
        stage(each, probes);
    } catch (Throwable fault) {
      each.fault = fault;
    }
  }

  private void stage(Case each, Probes probes) throws Exception {
    Workload work = new Workload(adapter, header, each.caseWords);
    each.scope = new Scope(adapter, header, timed, work, cases.indexOf(each));
    each.check = new OutputCheck(adapter, header, each.caseWords);
    each.check.before();
    each.scope.stage();
    each.timing = new Timing(each.scope.timed(), work, header, probes);
    if (timed instanceof Adapter.Paired) {
      Workload same = new Workload(adapter, header, each.caseWords);
      each.baseline = new Scope(adapter, header, ((Adapter.Paired) timed).baseline(), same, 0);
      each.timing.baseline = new Timing(each.baseline.timed(), same, header, probes);
    }
  }

  /** This also loads the library's provider. */
  static Adapter load(String library) throws ReflectiveOperationException {
    String name = library.substring(0, 1).toUpperCase(Locale.ROOT) + library.substring(1);
    return (Adapter) Class.forName("cipherclock." + name + "Adapter")
        .getDeclaredConstructor()
        .newInstance();
  }

  private Throwable setUp() {
    try {
      if (!header.is("route", "jvm") && !Probes.ON_ANDROID) {
        throw new Adapter.Unsupported("this route needs Android's runtime, but started another");
      }
      adapter = load(header.text("library"));
      if (header.is("hardware", "off")) {
        if (!(adapter instanceof Adapter.Switchable))
          throw new Adapter.Unsupported("this library has no switch for AES instructions");
        ((Adapter.Switchable) adapter).requireAesOff();
      }
      // A context that outlives its setup then holds another key than the challenge's.
      timed = adapter.setup(header.forSlot(0), header.text("operation"));
      // A key that the library cannot use cannot be shown to work.
      Adapter.Instance tried =
          header.is("trial", "") ? timed : adapter.setup(header, header.text("trial"));
      if (tried instanceof Adapter.Hesitant)
        ((Adapter.Hesitant) tried).tryKey();
      Scope.requireSupport(adapter, header, timed);
      return null;
    } catch (InvocationTargetException wrapped) {
      return wrapped.getCause();
    } catch (Throwable fault) {
      return fault;
    }
  }

  /**
   * Shares the time among all sizes, so that the JIT has seen each before any is measured. The
   * primer is an extra, small size: a JIT counts calls, and large messages alone give it too few.
   */
  private void warmUp() {
    long startNs = System.nanoTime(), warmupNs = header.number("warmup_ns");
    long limitNs = warmupNs + Math.min(EXTRA_WARMUPS * warmupNs, MOST_EXTRA_NS);
    for (long spentNs = 0; spentNs < limitNs; spentNs = System.nanoTime() - startNs) {
      // At first the sizes take turns, however long each takes. Code that was compiled while a
      // large size sat out lacks its path, which then may stay slow for minutes.
      Case next = spentNs < warmupNs ? behind(spentNs < warmupNs / 3) : uncompiled();
      if (next == null)
        return;
      try {
        next.timing.warm();
        // A first call may load classes or build tables for longer than the whole warm-up.
        if (next.timing.warmup.size() == 1) {
          startNs += next.timing.warmedNs;
          next.timing.warmedNs = 0;
        }
      } catch (Throwable fault) {
        next.fault = fault;
      }
    }
  }

  /** The case that has had the fewest turns to warm up, or else the least time. */
  private Case behind(boolean inTurns) {
    Case found = null;
    long least = Long.MAX_VALUE;
    for (Case each : cases) {
      if (!each.isWarming())
        continue;
      long had = inTurns ? each.timing.warmup.size() : each.timing.warmedNs;
      if (had <= least) {
        found = each;
        least = had;
      }
    }
    return found;
  }

  /**
   * A case whose bytes cost far more than a smaller one's. Its own path is still to be compiled.
   */
  private Case uncompiled() {
    for (Case each : cases) {
      for (Case other : cases) {
        if (each.isWarming() && other.isWarming() && each.sizeBytes() > other.sizeBytes()
            && each.byteNs() > Timing.STEP_DOWN * other.byteNs())
          return each;
      }
    }
    return null;
  }

  private void measure(Case each) {
    try {
      TimeUnit.NANOSECONDS.sleep(header.number("rest_ns"));
      each.timing.measure(interleaving);
      each.costs.after(adapter, each.timing);
      each.check.after(each.timing, each.scope);
      if (each.baseline != null)
        new OutputCheck(adapter, header, each.caseWords).after(each.timing.baseline, each.baseline);
      if (adapter instanceof Adapter.Described)
        each.detail = ((Adapter.Described) adapter).describe(header, each.scope.served());
    } catch (Throwable fault) {
      each.fault = fault;
    }
  }

  private void print(Case each, Probes probes) {
    String status = each.fault == null              ? "measured"
        : each.fault instanceof Adapter.Unsupported ? "unsupported"
                                                    : "failed";
    StringBuilder line =
        new StringBuilder(opening(each.caseWords.count("case"), status, each.fault));
    line.append(member("runtime", Surroundings.runtime()));
    String asked = header.has("compilation") ? header.text("compilation") : "";
    line.append(member("compilation", Surroundings.compilation(asked)));
    if (each.scope != null) {
      Provider provider = each.scope.served().provider();
      line.append(member("check", each.check.passed()));
      line.append(member("provider", (provider == null ? "" : provider.getName()) + each.detail));
      line.append(member("library_version", Versions.of(adapter, provider)));
    }
    if (each.fault == null) {
      line.append(",\"cpu\":")
          .append(probes.cpu())
          .append(",\"primer_calls\":")
          .append(primerCalls);
      line.append(member("counter_reason", "Java cannot open a cycle counter"));
      line.append(",\"warmup\":").append(each.timing.warmup.toString().replace(" ", ""));
      line.append(",\"samples\":").append(each.timing.samples.toString().replace(" ", ""));
      if (!header.is("probe", ""))
        line.append(",\"probe\":").append(each.costs.json());
      if (each.baseline != null)
        line.append(",\"baseline\":")
            .append(each.timing.baseline.samples.toString().replace(" ", ""));
    }
    out.println(line.append('}'));
    out.flush();
  }

  private static String opening(int sizeBytes, String status, Throwable fault) {
    String reason = fault == null ? "" : Reasons.of(fault);
    return "{\"size_bytes\":" + sizeBytes + member("status", status) + member("reason", reason);
  }

  private static String member(String name, String text) {
    return ",\"" + name + "\":\"" + String.valueOf(text).replaceAll("[^ -~]|[\"\\\\]", "?") + "\"";
  }
}
