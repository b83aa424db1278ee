package cipherclock;

/** A fixed piece of work whose time shows the state of the core. See docs/methods.md. */
final class Yardstick {
  /** About 15 microseconds on a big core. Changing it changes what stored readings mean. */
  private static final int ROUNDS = 7000;

  /**
   * Longer than a governor takes to look at the load, and than a JIT takes to reach its next tier.
   */
  private static final long QUIET_NS = 60000000;

  private static final long SETTLE_LIMIT_NS = 1000000000;

  /** Less than any step of a phone's clock. */
  private static final double IMPROVED = 0.98;

  /** Keeps the JIT from dropping the work. */
  static int sink;

  private static boolean settled;

  private Yardstick() {}

  static long readNs() {
    long startNs = System.nanoTime();
    sink = work(sink);
    return System.nanoTime() - startNs;
  }

  /** Loads the core until the calibration loop stops improving, which also has it compiled. */
  static void settle() {
    long startNs = System.nanoTime(), improvedAtNs = startNs, bestNs = readNs();
    for (long atNs; !settled && (atNs = System.nanoTime()) - improvedAtNs < QUIET_NS
        && atNs - startNs < SETTLE_LIMIT_NS;) {
      long readingNs = readNs();
      if (readingNs < IMPROVED * bestNs) {
        bestNs = readingNs;
        improvedAtNs = atNs;
      }
    }
    settled = true;
  }

  /**
   * Independent chains are bound by the core's throughput, and so also slow down when it is
   * shared.
   */
  private static int work(int key) {
    int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (int round = ROUNDS; round > 0; round--) {
      a = a + key ^ round;
      b = b + key ^ round;
      c = c + key ^ round;
      d = d + key ^ round;
      e = e + key ^ round;
      f = f + key ^ round;
      g = g + key ^ round;
      h = h + key ^ round;
    }
    return a + b + c + d + e + f + g + h;
  }
}
