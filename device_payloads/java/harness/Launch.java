package cipherclock;

import java.io.PrintStream;
import java.security.Provider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One series at each of its sizes. It prints one JSON line per case. */
final class Launch {
  private static final class Case {
    Section plan;
    Timing timing;
    Throwable fault;
  }

  private final Section task;
  private final List<Case> cases = new ArrayList<>();
  private final PrintStream out;
  private Adapter adapter;
  private Adapter.Instance timed;
  private long primerCalls;

  Launch(List<Section> sections, PrintStream out) {
    this.task = sections.get(0);
    this.out = out;
    for (Section plan :
        sections.subList(Math.min(1 + task.count("skip"), sections.size()), sections.size())) {
      Case each = new Case();
      each.plan = plan;
      cases.add(each);
    }
  }

  /** A setup that fails is not unsupported: measuring it will report the failure. */
  void listSupport() {
    Throwable fault = setUp();
    boolean lacking = fault instanceof Adapter.Unsupported;
    out.println(opening(0, lacking ? "unsupported" : "supported", lacking ? fault : null) + "}");
  }

  void run() throws ReflectiveOperationException {
    Probes probes = new Probes();
    Throwable setupFault = setUp();
    for (Case each : cases) {
      each.fault = setupFault;
      try {
        if (setupFault == null)
          each.timing = new Timing(timed, new Workload(adapter, task, each.plan), task, probes);
      } catch (Exception | OutOfMemoryError fault) {
        each.fault = fault;
      }
    }
    warmUp();
    for (Case each : cases) {
      if (each.plan.is("primer", "1") && each.fault == null)
        primerCalls = each.timing.work.callsSoFar;
    }
    for (Case each : cases) {
      if (each.plan.is("primer", "1"))
        continue;
      if (each.fault == null)
        measure(each);
      print(each, probes);
    }
  }

  private Throwable setUp() {
    String library = task.text("library");
    try {
      if (!task.is("route", "jvm") && !Probes.ON_ANDROID) {
        throw new Adapter.Unsupported("this route needs Android's runtime, but started another");
      }
      String name = library.substring(0, 1).toUpperCase(Locale.ROOT) + library.substring(1);
      adapter = (Adapter) Class.forName("cipherclock." + name + "Adapter")
                    .getDeclaredConstructor()
                    .newInstance();
      timed = adapter.setup(task, task.text("operation"));
      return null;
    } catch (Exception fault) {
      return fault;
    }
  }

  /**
   * Shares the time among all sizes, so that the JIT has seen each before any is measured. The
   * primer is an extra, small size: a JIT counts calls, and large messages alone give it too few.
   */
  private void warmUp() {
    long untilNs = System.nanoTime() + task.number("warmup_ns");
    while (System.nanoTime() < untilNs) {
      Case coldest = null;
      for (Case each : cases) {
        if (each.fault != null)
          continue;
        if (coldest == null || each.timing.warmedNs <= coldest.timing.warmedNs)
          coldest = each;
      }
      if (coldest == null)
        return;
      try {
        coldest.timing.warm();
      } catch (Exception | OutOfMemoryError fault) {
        coldest.fault = fault;
      }
    }
  }

  private void measure(Case each) {
    try {
      while (!each.timing.warm()) {
        // The first batch also brings this size's buffers back into the cache.
      }
      each.timing.measure();
      each.timing.work.check(timed);
    } catch (Exception | OutOfMemoryError fault) {
      each.fault = fault;
    }
  }

  private void print(Case each, Probes probes) {
    String status = each.fault == null              ? "measured"
        : each.fault instanceof Adapter.Unsupported ? "unsupported"
                                                    : "failed";
    StringBuilder line = new StringBuilder(opening(each.plan.count("case"), status, each.fault));
    line.append(member("runtime",
        System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.version")));
    line.append(member("compilation",
        Probes.ON_ANDROID ? task.text("compilation") : System.getProperty("java.vm.info")));
    if (each.timing != null) {
      Provider provider = timed.provider();
      line.append(member("check", task.text("check")));
      line.append(member("provider", provider == null ? "" : provider.getName()));
      line.append(member("library_version", provider == null ? "" : "" + provider.getVersion()));
    }
    if (each.fault == null) {
      line.append(",\"cpu\":")
          .append(probes.cpu())
          .append(",\"primer_calls\":")
          .append(primerCalls);
      line.append(",\"warmup\":").append(each.timing.warmup.toString().replace(" ", ""));
      line.append(",\"samples\":").append(each.timing.samples.toString().replace(" ", ""));
    }
    out.println(line.append('}'));
    out.flush();
  }

  private static String opening(int sizeBytes, String status, Throwable fault) {
    boolean ours = fault instanceof Workload.Fault || fault instanceof Adapter.Unsupported;
    String reason = fault == null ? "" : ours ? fault.getMessage() : fault.toString();
    return "{\"size_bytes\":" + sizeBytes + member("status", status) + member("reason", reason);
  }

  private static String member(String name, String text) {
    return ",\"" + name + "\":\"" + String.valueOf(text).replaceAll("[^ -~]|[\"\\\\]", "?") + "\"";
  }
}
