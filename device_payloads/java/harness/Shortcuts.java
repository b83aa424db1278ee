package cipherclock;

import cipherclock.Workload.Fault;
import java.security.Key;
import java.security.KeyPair;
import java.util.Arrays;

/**
 * Checks that compare times, for code whose output is right but whose work is off the clock. Noise
 * only ever adds time, so each finds fault only if every one of many tries does.
 */
final class Shortcuts {
  /**
   * A warm cache or branch predictor saves less than half of a call. A stored answer saves more.
   */
  private static final double MOST_SAVED_BY_REPEATING = 2;

  private static final int UNSEEN_TRIES = 32;

  /**
   * A key pair costs about as much as using it once, or an eighth where tables or retries differ.
   */
  private static final double MOST_DEFERRED = 8;

  /** Drawing a secret, which is all that a deferring generator does, takes far less. */
  private static final double SLOW_KEY_NS = 1e6;

  /**
   * RC4's key schedule has 256 steps like those that make a byte, so the long message costs five
   * times the short one at most. The most associated data costs far more than a fifth of a call.
   */
  private static final int SHORT_BYTES = 1, RC4_LONG_BYTES = 1025, LONG_ASSOCIATED_BYTES = 4096;

  private static final double RC4_LEAST_SHARE = 1.0 / 8, ASSOCIATED_LEAST_SHARE = 1.2;
  private static final int WINDOW_CALLS = 16;

  /** For code that the samples did not run. The JIT has compiled it by then. */
  private static final long PATIENCE_NS = 1000000000;

  /** Four cycles at 5.7 GHz. AES in software takes more, even in vector registers. */
  private static final double LEAST_SOFTWARE_NS_PER_BYTE = 0.7;

  private final Adapter adapter;
  private final Section header;
  private final Timing timing;
  private final Scope scope;
  private long startCpuNs, startNs;

  Shortcuts(Adapter adapter, Section header, Timing timing, Scope scope) {
    this.adapter = adapter;
    this.header = header;
    this.timing = timing;
    this.scope = scope;
  }

  private void start() throws ReflectiveOperationException {
    startCpuNs = timing.probes.threadCpuNs();
    startNs = System.nanoTime();
  }

  /** Without the time in which other processes had the core. */
  private double elapsedNs() throws ReflectiveOperationException {
    long wallNs = System.nanoTime() - startNs, cpuNs = timing.probes.threadCpuNs() - startCpuNs;
    return cpuNs > 0 ? Math.min(cpuNs, wallNs) : wallNs;
  }

  /** The time of one call through the timed loop. */
  double timeCall(int slot) throws Exception {
    start();
    boolean right = timing.call(slot);
    double callNs = elapsedNs();
    if (!right)
      throw new Fault(Timing.WRONG_LENGTH);
    return callNs;
  }

  /** Every input is copied in just before its call, so that all meet the same memory caches. */
  private double timeCall(int slot, Message input) throws Exception {
    timing.work.pose(input, true);
    scope.stage();
    return timeCall(slot);
  }

  /**
   * Calls on inputs that are new in every block must take about as long as the timed ones.
   * `changing` are further bytes that each call reads. Returns false if the library cannot make an
   * input.
   */
  boolean byCaching(double challengeNs, byte[] changing) throws Exception {
    // The challenge is such an input, so most cases need no further call.
    boolean wasUnseen = changing.length == 0 && header.is("content", "random");
    if (wasUnseen && challengeNs <= MOST_SAVED_BY_REPEATING * timing.fastestNs)
      return true;
    byte[] usual = changing.clone();
    int tries = header.is("family", "agreement") ? Workload.SPARE_INPUTS : UNSEEN_TRIES;
    try {
      for (int number = 0; number < tries; number++) {
        // Letters, since the bytes may be a password.
        byte[] other = Workload.asLetters(Workload.generate(changing.length, number));
        Jca.copy(other, changing);
        Message input = timing.work.unseen(number);
        if (input == null)
          return false;
        Jca.copy(usual, changing);
        double seenNs = number == 0 ? 0 : Double.MAX_VALUE;
        for (int at = 0; number > 0 && at < 3; at++)
          seenNs = Math.min(seenNs, timeCall(at % 2, timing.work.challenge));
        Jca.copy(other, changing);
        double unseenNs = timeCall(Workload.CHALLENGE_SLOT, input);
        if (unseenNs <= MOST_SAVED_BY_REPEATING * Math.max(seenNs, timing.fastestNs))
          return true;
      }
    } finally {
      Jca.copy(usual, changing);
    }
    throw new Fault(
        "calls on new inputs take over twice as long as the timed ones, as with a cache");
  }

  private final class Contrast {
    double leastNs = Double.MAX_VALUE;
    private final Adapter.Instance used;
    private final byte[] output = new byte[2 * RC4_LONG_BYTES];

    /** Two, since a library may refuse a nonce twice in a row. */
    private final Message[] inputs = new Message[2];

    Contrast(Section keyed, int sizeBytes) throws Exception {
      used = adapter.setup(keyed, header.text("operation"));
      for (int at = 0; at < inputs.length; at++) {
        Message text = Workload.fromSeed(keyed, sizeBytes + keyed.count("tag_bytes"), 0, at);
        Message inverted = Workload.inverted(adapter, keyed, text);
        // A forgery will do where the library only decrypts.
        inputs[at] = inverted == null ? text : inverted;
      }
      // The set-up may have begun the first message's work.
      used.once(inputs[1], output);
    }

    void call(int number) throws Exception {
      start();
      used.once(inputs[number % 2], output);
      leastNs = Math.min(leastNs, elapsedNs());
    }

    /** Twice running, so that a change of speed between the two does not count. */
    boolean costsAtLeast(double share, Contrast other) throws Exception {
      int running = 0;
      for (long fromNs = System.nanoTime();
          running == 1 || running == 0 && System.nanoTime() - fromNs < PATIENCE_NS;) {
        for (int at = 0; at < WINDOW_CALLS; at++) {
          call(at);
          other.call(at);
        }
        running = leastNs >= share * other.leastNs ? running + 1 : 0;
      }
      return running > 0;
    }
  }

  /** For an adapter that copied its associated data or RC4's key: a call must still cost that. */
  void bySettingUp() throws Exception {
    if (header.is("associated", "")) {
      if (!new Contrast(header, SHORT_BYTES)
              .costsAtLeast(RC4_LEAST_SHARE, new Contrast(header, RC4_LONG_BYTES)))
        throw new Fault("the key is scheduled once, but RC4 needs a key for each message");
    } else if (!new Contrast(header.withAssociated(LONG_ASSOCIATED_BYTES), SHORT_BYTES)
                   .costsAtLeast(ASSOCIATED_LEAST_SHARE,
                       new Contrast(header.withAssociated(0), SHORT_BYTES))) {
      throw new Fault("the associated data is processed once, but it belongs to each message");
    }
  }

  /** A key's public half, or all of a secret one. A key store never shows that, and gives null. */
  static byte[] shown(Object key) {
    return (key instanceof KeyPair ? ((KeyPair) key).getPublic() : (Key) key).getEncoded();
  }

  /** A key must be whole when the timed call ends. `text` is a message that tries it out. */
  void byDeferring(Adapter.Generator generator, Message text) throws Exception {
    byte[] shared = shown(generator.latest());
    if (!Arrays.equals(shared, shown(generator.latest())))
      throw new Fault("the key is made after the timed call");
    if (timing.fastestNs > SLOW_KEY_NS)
      return;
    boolean isPair = generator.latest() instanceof KeyPair;
    double mostNs = MOST_DEFERRED * timing.fastestNs, againNs = Double.MAX_VALUE;
    for (long fromNs = System.nanoTime(), tried = 0;
        tried < UNSEEN_TRIES || System.nanoTime() - fromNs < PATIENCE_NS; tried++) {
      timeCall(Workload.CHALLENGE_SLOT);
      double sharingNs = timeSharing(generator);
      // Sharing a secret again costs only its copy. A pair may be derived again each time.
      againNs = isPair ? 0 : Math.min(againNs, timeSharing(generator));
      if (sharingNs <= mostNs + 2 * againNs
          || isPair && timeTrial(generator.latest(), text) <= mostNs)
        return;
    }
    throw new Fault(
        "most of the key's work is done after the timed call, when the key is handed over");
  }

  /** A result must be whole when the timed call ends. */
  void byReturningLate() throws Exception {
    for (int tried = 0; tried < UNSEEN_TRIES; tried++) {
      // Another call first, since a provider may refuse a nonce twice in a row.
      timeCall(0, timing.work.challenge);
      timeCall(Workload.CHALLENGE_SLOT, timing.work.challenge);
      start();
      double clockNs = elapsedNs();
      start();
      ((Adapter.Returning) scope.served()).returned();
      // At most a copy, which is not much slower than any cipher.
      if (elapsedNs() <= MOST_SAVED_BY_REPEATING * (timing.fastestNs + clockNs))
        return;
    }
    throw new Fault("most of the work is done after the timed call, when its result is fetched");
  }

  private double timeSharing(Adapter.Generator generator) throws Exception {
    start();
    shown(generator.latest());
    return elapsedNs();
  }

  private double timeTrial(Object key, Message text) throws Exception {
    Adapter.Instance used = adapter.setup(header.withKey(key), header.text("trial"));
    byte[] output = new byte[Workload.APART_SLACK_BYTES];
    start();
    used.once(text, output);
    return elapsedNs();
  }

  /** Java cannot see which instructions run, but AES is only this fast with those made for it. */
  void byAesInstructions(int sizeBytes) throws Fault {
    if (timing.fastestNs < LEAST_SOFTWARE_NS_PER_BYTE * sizeBytes)
      throw new Fault("AES is too fast for software, though its instructions were to be off");
  }
}
