package cipherclock;

import cipherclock.Workload.Fault;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The output check, which shows that the timed code did the work. See docs/methods.md. */
final class OutputCheck {
  private static final int X25519_BYTES = 32;
  private static final byte X25519_BASE_POINT = 9;

  /** Shorter messages, or their outputs, may be the same by chance. */
  private static final int DISTINCT_BYTES = 8;

  /** What is sought of a message in its ciphertext: near the end, but before any last block. */
  private static final int SOUGHT_BYTES = 16, SOUGHT_FROM_END_BYTES = 64, SEARCHED_BYTES = 2048;

  /** In a shorter message, the cost of a call hides that of its bytes. */
  private static final int BULK_BYTES = 4096;

  /** How many bytes of a message are changed, one at a time, to show that all of it is read. */
  private static final int ALTERED_PLACES = 32;

  /** Fewer are signed, which can take a second each. */
  private static final int SIGNED_PLACES = 4;

  private final List<String> passed = new ArrayList<>();
  private final Adapter adapter;
  private final Section header;
  private final Section caseWords;

  OutputCheck(Adapter adapter, Section header, Section caseWords) {
    this.adapter = adapter;
    this.header = header;
    this.caseWords = caseWords;
  }

  /** The checks that the case has passed, joined by `+`. */
  String passed() {
    return passed.toString().replace(", ", "+").replaceAll("[\\[\\]]", "");
  }

  /** The host's fixed messages. They come first, as two matching faults would cancel out later. */
  void before() throws Exception {
    if (header.checks("vectors")) {
      new Vectors(adapter, header).check();
      passed.add("vectors");
    }
    if (!caseWords.is("vector", "")
        && !undoes(
            header, fixedMessage("vector_bytes", "vector_seed"), caseWords.bytes("vector"))) {
      throw new Fault("the inverse operation gets the reference vector wrong");
    }
    if (caseWords.is("known_digest", "") && !header.checks("known-answer")
        && !header.checks("padding"))
      return;
    byte[] sealed = run(header, "encrypt", fixedMessage("known_bytes", "known_seed"));
    boolean matches = sealed != null
        && Workload.checksum(sealed, sealed.length) == caseWords.number("known_digest");
    if (matches == caseWords.is("known_is_wrong", "1")) {
      throw new Fault(matches ? "the padding is not random"
                              : "the output for a fixed message differs from the known answer");
    }
    passed.add(matches ? "known-answer" : "padding");
  }

  /** Call this once the samples are taken. */
  void after(Timing timing, Scope scope) throws Exception {
    checkTimed(timing, scope);
    for (String source : new String[] {"reference", "agrees-with"}) {
      if (header.checks(source))
        passed.add(source);
    }
  }

  private void checkTimed(Timing timing, Scope scope) throws Exception {
    Variety variety = new Variety(timing, scope);
    Shortcuts shortcuts = new Shortcuts(adapter, header, timing, scope);
    if (header.is("operation", "keygen")) {
      checkGenerator((Adapter.Generator) scope.timed(), variety, shortcuts);
      return;
    }
    checkRing(variety);
    checkChallenge(timing, scope, variety, shortcuts);
    // What follows calls as the samples did.
    timing.work.pose(timing.work.challenge, true);
    if (header.checks("unpooled")
        && (scope.generator == null ? passed.contains("nonce") || passed.contains("random")
                                    : variety.ofKeys(scope.generator)))
      passed.add("unpooled");
    if (header.checks("software") && caseWords.count("case") >= BULK_BYTES) {
      shortcuts.byAesInstructions(caseWords.count("case"));
      passed.add("software");
    }
    require(passed.contains("digest") || passed.contains("inverse") || passed.contains("forgery")
            || passed.contains("vectors") && passed.contains("whole"),
        "nothing checked the output for the challenge");
  }

  private void checkGenerator(Adapter.Generator generator, Variety variety, Shortcuts shortcuts)
      throws Exception {
    checkGeneratedKey(generator);
    if (header.checks("finished")) {
      shortcuts.byDeferring(generator, trialMessage());
      passed.add("finished");
    }
    if (header.checks("unpooled") && variety.ofKeys(generator))
      passed.add("unpooled");
  }

  private void checkChallenge(Timing timing, Scope scope, Variety variety, Shortcuts shortcuts)
      throws Exception {
    Workload work = timing.work;
    work.pose(work.challenge, false);
    scope.spoil();
    scope.stage();
    double challengeNs = shortcuts.timeCall(Workload.CHALLENGE_SLOT);
    scope.collect();
    checkDigest(work);
    if (header.checks("inverse") || header.checks("scrambled") || header.is("round_trip", "1"))
      checkWayBack(work, scope);
    byte[] answer = header.checks("whole") ? Arrays.copyOf(work.output, work.written) : null;
    boolean setsUp = !header.is("scope", "message");
    // The bytes besides its input that each call reads.
    byte[] changing = setsUp ? header.original("key.secret") : new byte[0];
    if (header.checks("per-message")) {
      if (readsAssociatedEachTime(timing, scope))
        changing = header.original("associated");
      else
        shortcuts.bySettingUp();
      passed.add("per-message");
    }
    if (answer != null)
      checkWhole(timing, scope, answer);
    if (header.checks("forgery"))
      checkForgeries(timing, scope);
    if (header.checks("invalid"))
      checkInvalid(work.challenge);
    if (header.checks("rejection"))
      checkRejection(timing, scope);
    if (header.checks("random")) {
      variety.ofCoins();
      passed.add("random");
    }
    if (header.checks("rekey"))
      passed.add("rekey");
    if (header.checks("unseen") && hasDistinctInputs()
        && shortcuts.byCaching(challengeNs, changing))
      passed.add("unseen");
    if (scope.served() instanceof Adapter.Returning) {
      shortcuts.byReturningLate();
      passed.add("finished");
    }
  }

  /** Checks what another instance than the timed one has just made of the challenge. */
  void ofAnswer(Adapter.Instance used, Workload work) throws Exception {
    require(work.written >= work.outputMinBytes && work.written <= work.outputBytes,
        Timing.WRONG_LENGTH);
    if (header.is("operation", "keygen")) {
      checkGeneratedKey((Adapter.Generator) used);
      return;
    }
    Workload.fetch(used, work.written, work.output);
    checkDigest(work);
    checkWayBack(work, new Scope(adapter, header, used, work, 0));
  }

  private static void require(boolean holds, String fault) throws Fault {
    if (!holds)
      throw new Fault(fault);
  }

  private boolean hasDistinctInputs() {
    return Arrays.asList("agreement", "kem", "kdf").contains(header.text("family"))
        || caseWords.count("case") >= DISTINCT_BYTES;
  }

  private void checkRing(Variety variety) throws Exception {
    if (!hasDistinctInputs())
      return;
    if (header.checks("fresh")) {
      variety.ofOutputs();
      passed.add("fresh");
    }
    if (header.checks("nonce")) {
      variety.ofNonces();
      passed.add("nonce");
    }
  }

  /** Whatever the host foresaw is compared, even if `check` does not name it. */
  private void checkDigest(Workload work) throws Fault {
    if (!header.checks("digest") && caseWords.is("checked_bytes", ""))
      return;
    int checkedBytes = caseWords.count("checked_bytes");
    require(checkedBytes <= work.written
            && Workload.checksum(work.output, checkedBytes) == caseWords.number("output_digest"),
        "the output for the challenge differs from the reference");
    if (checkedBytes > 0 || header.checks("digest") && work.written == 0)
      passed.add("digest");
  }

  private void checkScrambled(byte[] text, byte[] sealed) throws Fault {
    if (!header.checks("scrambled") || text.length < SOUGHT_FROM_END_BYTES)
      return;
    byte[] sought = Arrays.copyOf(tail(text, SOUGHT_FROM_END_BYTES), SOUGHT_BYTES);
    for (int at = Math.max(0, sealed.length - SEARCHED_BYTES); at + SOUGHT_BYTES <= sealed.length;
        at++) {
      require(!Arrays.equals(Arrays.copyOfRange(sealed, at, at + SOUGHT_BYTES), sought),
          "the challenge's ciphertext holds its plaintext");
    }
    passed.add("scrambled");
  }

  private void checkWayBack(Workload work, Scope scope) throws Exception {
    // Made afresh, in case the timed code wrote over its input.
    Message text = work.plaintext(Workload.CHALLENGE);
    byte[] result = Arrays.copyOf(work.output, work.written);
    checkScrambled(text.data, header.is("operation", "decrypt") ? work.challenge.data : result);
    if (header.is("round_trip", "1")) {
      require(Arrays.equals(Arrays.copyOf(scope.reopened, text.data.length), text.data),
          "the round trip does not recover the challenge");
      passed.add("round-trip");
    }
    if (header.checks("inverse")) {
      require(undoes(scope.keyed, text, result),
          "the inverse operation does not recover the challenge from the output");
      passed.add("inverse");
    }
    if (scope.generator != null)
      checkNextKey(scope.generator, text, result);
  }

  /** Calls on the challenge with one bit changed. Returns the output, or null if it is refused. */
  private static byte[] callAltered(Timing timing, Scope scope, byte[] changed, int at)
      throws Exception {
    Workload work = timing.work;
    // Some providers refuse any nonce twice in a row, which would hide an unchecked tag.
    if (work.challenge.nonce.length > 0) {
      work.pose(work.challenge, true);
      timing.call(0);
    }
    work.pose(work.challenge, false);
    changed[at] ^= 1;
    work.ring[Workload.CHALLENGE_SLOT].changed();
    try {
      scope.stage();
      timing.call(Workload.CHALLENGE_SLOT);
      if (work.written == Adapter.REFUSED)
        return null;
      scope.collect();
      return Arrays.copyOf(work.output, work.written);
    } finally {
      changed[at] ^= 1;
      work.ring[Workload.CHALLENGE_SLOT].changed();
    }
  }

  private void checkForgeries(Timing timing, Scope scope) throws Exception {
    byte[] posed = timing.work.ring[Workload.CHALLENGE_SLOT].data;
    // The first byte, and the last of the tag or signature.
    for (int at : new int[] {0, posed.length - (header.is("inputs", "signed") ? 3 : 1)})
      require(callAltered(timing, scope, posed, at) == null, "a forged message was accepted");
    passed.add("forgery");
  }

  /** The places start at the last byte, and step by the golden ratio, so that they fit no block. */
  private void checkWhole(Timing timing, Scope scope, byte[] answer) throws Exception {
    byte[] posed = timing.work.ring[Workload.CHALLENGE_SLOT].data;
    long sizeBytes = caseWords.count("case");
    // A ciphertext would change even where its tag does not.
    int comparedBytes = header.is("tag_bytes", "0") ? answer.length : header.count("tag_bytes");
    boolean signs = header.is("operation", "sign");
    for (int at = 0; sizeBytes > 0 && at < (signs ? SIGNED_PLACES : ALTERED_PLACES); at++) {
      long place = sizeBytes - 1 - ((at * 0x9e3779b9L & 0xffffffffL) * sizeBytes >> 32);
      byte[] result = callAltered(timing, scope, posed, (int) place);
      if (result == null)
        continue;
      require(!header.checks("forgery"), "a forged message was accepted");
      require(signs ? !undoes(header, timing.work.challenge, result)
                    : !Arrays.equals(tail(result, comparedBytes), tail(answer, comparedBytes)),
          "the output does not depend on all of the message");
    }
    passed.add("whole");
  }

  /** Under an instance of its own, since a provider need not be usable after an error. */
  private void checkInvalid(Message challenge) throws Exception {
    Message altered = new Message(challenge.nonce, challenge.data.clone());
    altered.data[altered.data.length - 1] ^= 1;
    boolean refused;
    try {
      refused = run(header, header.text("operation"), altered) == null;
    } catch (GeneralSecurityException | RuntimeException invalid) {
      refused = true;
    }
    require(refused, "an invalid input was accepted");
    passed.add("invalid");
  }

  private void checkRejection(Timing timing, Scope scope) throws Exception {
    byte[] posed = timing.work.ring[Workload.CHALLENGE_SLOT].data;
    byte[] secrets = caseWords.bytes("rejected");
    int secretBytes = secrets.length / 2;
    require(Arrays.equals(callAltered(timing, scope, posed, 0), Arrays.copyOf(secrets, secretBytes))
            && Arrays.equals(callAltered(timing, scope, posed, caseWords.count("altered_at")),
                tail(secrets, secretBytes)),
        "an altered ciphertext does not give the implicit-rejection secret");
    passed.add("rejection");
  }

  /** Whether the answer to the challenge, which is still in the output, depends on that array. */
  private boolean readsAssociatedEachTime(Timing timing, Scope scope) throws Exception {
    if (header.is("associated", ""))
      return false;
    byte[] answer = Arrays.copyOf(timing.work.output, timing.work.written);
    byte[] result = callAltered(timing, scope, header.original("associated"), 0);
    return result == null
        || !(header.checks("random") ? undoes(header, timing.work.challenge, result)
                                     : Arrays.equals(result, answer));
  }

  private Message trialMessage() {
    Message text = fixedMessage("trial_bytes", "seed");
    // Agreeing with the base point gives one's own public key.
    return header.is("family", "agreement")
        ? new Message(text.nonce, Arrays.copyOf(new byte[] {X25519_BASE_POINT}, X25519_BYTES))
        : text;
  }

  private void checkGeneratedKey(Adapter.Generator generator) throws Exception {
    Message text = trialMessage();
    Section keyed = header.withKey(generator.latest());
    byte[] result = run(keyed, header.text("trial"), text);
    if (result == null || !undoes(keyed, text, result))
      throw new Fault("a generated key does not work");
    checkNextKey(generator, text, result);
  }

  /** `result` was made under the generator's latest key, so the next key must not undo it. */
  private void checkNextKey(Adapter.Generator generator, Message text, byte[] result)
      throws Exception {
    generator.once(text, new byte[0]);
    Object next = generator.latest();
    boolean isPair = next instanceof KeyPair;
    byte[] shown = Shortcuts.shown(next);
    if (shown != null && shown.length != header.bytes(isPair ? "key.public" : "key.secret").length)
      throw new Fault("a generated key has the wrong size");
    boolean same;
    try {
      same = undoes(header.withKey(next), text, result);
    } catch (GeneralSecurityException | IllegalArgumentException foreign) {
      // Providers differ in how they refuse what another key made.
      same = false;
    }
    if (same)
      throw new Fault("two generated keys are the same");
    passed.add("trial");
    if (header.checks("varied")
        && Variety.ofKeyBytes(generator, text, header.bytes("key.secret").length))
      passed.add("varied");
  }

  /** Whether `result` is what the key makes of `text`, by the word of the inverse operation. */
  private boolean undoes(Section keyed, Message text, byte[] result) throws Exception {
    switch (header.text("family")) {
      case "agreement":
        return Arrays.equals(result, Keys.point(keyed));
      case "kem":
        int secretBytes = header.count("secret_bytes");
        byte[] capsule = Arrays.copyOf(result, result.length - secretBytes);
        return Arrays.equals(
            run(keyed, "decapsulate", new Message(text.nonce, capsule)), tail(result, secretBytes));
      case "signature":
        Message joined = text.signedWith(result);
        boolean accepted = run(keyed, "verify", joined) != null;
        // A verifier that accepts anything would vouch for any signer.
        joined.data[0] ^= 1;
        joined.changed();
        return accepted && run(keyed, "verify", joined) == null;
      default:
        return Arrays.equals(run(keyed, "decrypt", new Message(text.nonce, result)), text.data);
    }
  }

  private static byte[] tail(byte[] data, int sizeBytes) {
    return Arrays.copyOfRange(data, data.length - sizeBytes, data.length);
  }

  private byte[] run(Section keyed, String operation, Message input) throws Exception {
    return Workload.runApart(adapter, keyed, operation, input);
  }

  private Message fixedMessage(String sizeWord, String seedWord) {
    return Workload.fromSeed(
        header, caseWords.count(sizeWord), caseWords.number(seedWord), Workload.CHALLENGE);
  }
}
