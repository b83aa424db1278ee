package cipherclock;

/** Readings of the core's clock, and of whether it is shared. See docs/methods.md. */
final class Calibration {
  /** About 15 microseconds on a big core. Changing it changes what stored readings mean. */
  private static final int ROUNDS = 7000;

  /**
   * Longer than a governor takes to look at the load, and than a JIT takes to reach its next tier.
   */
  private static final long QUIET_NS = 60000000;

  private static final long SETTLE_LIMIT_NS = 1000000000;

  /** Less than any step of a phone's clock. */
  private static final double IMPROVED = 0.98;

  /** As in native/calibration_loops.h, with 32 links of two cycles in a round. */
  private static final int CHAIN_ROUNDS = 512, CHAIN_CYCLES = 64 * CHAIN_ROUNDS;

  /** A multiplication takes a whole number of cycles, from 2 to 6. */
  private static final double LEAST_CYCLES = 2, MOST_CYCLES = 6, CYCLES_TOLERANCE = 0.12;

  private static final int TRIALS_IN_A_ROW = 4;

  /** Not final, or the JIT would make constants of them, and recent cores fold chains of those. */
  static int odd = 0x9e3779b9, mask = 0x7f4a7c15;

  /** Keeps the JIT from dropping the work. */
  static int sink;

  private static boolean settled;
  private static int trialsPassed;

  /** What reading the time takes, which on Android is a native call. */
  private static long overheadNs = Long.MAX_VALUE;

  private Calibration() {}

  static long loopNs() {
    long startNs = System.nanoTime();
    sink = work(sink);
    return System.nanoTime() - startNs;
  }

  /** 0 until the chain has shown that it counts cycles, which it does once it is compiled. */
  static long clockKhz() {
    if (trialsPassed < TRIALS_IN_A_ROW)
      trialsPassed = chainCountsCycles() ? trialsPassed + 1 : 0;
    return trialsPassed < TRIALS_IN_A_ROW ? 0 : (long) (1e6 * CHAIN_CYCLES / chainNs(false));
  }

  private static boolean chainCountsCycles() {
    // A link is two cycles in one chain, and one more than a multiplication in the other.
    double cycles = 2 * chainNs(true) / chainNs(false) - 1;
    double whole = Math.max(LEAST_CYCLES, Math.min(MOST_CYCLES, Math.rint(cycles)));
    return Math.abs(cycles - whole) < CYCLES_TOLERANCE;
  }

  private static double chainNs(boolean multiplies) {
    long earlierNs = System.nanoTime(), startNs = System.nanoTime();
    sink = multiplies ? multiplications(sink, odd, mask) : additions(sink, odd, mask);
    long wholeNs = System.nanoTime() - startNs;
    overheadNs = Math.min(overheadNs, startNs - earlierNs);
    return Math.max(1, wholeNs - overheadNs);
  }

  /** Loads the core until the calibration loop stops improving, which has all loops compiled. */
  static void settle() {
    long startNs = System.nanoTime(), improvedAtNs = startNs, bestNs = loopNs();
    for (long atNs; !settled && (atNs = System.nanoTime()) - improvedAtNs < QUIET_NS
        && atNs - startNs < SETTLE_LIMIT_NS;) {
      clockKhz();
      long readingNs = loopNs();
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

  /** Written out, as ART does not unroll a loop, and a small core cannot hide its branch. */
  private static int additions(int x, int a, int b) {
    for (int round = CHAIN_ROUNDS; round > 0; round--) {
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
      x = (((x + a ^ b) + a ^ b) + a ^ b) + a ^ b;
    }
    return x;
  }

  private static int multiplications(int x, int a, int b) {
    for (int round = CHAIN_ROUNDS; round > 0; round--) {
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
      x = (((x * a ^ b) * a ^ b) * a ^ b) * a ^ b;
    }
    return x;
  }
}
