package cipherclock;

import cipherclock.Workload.Fault;
import java.security.GeneralSecurityException;
import java.security.Key;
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
    if (header.is("operation", "keygen")) {
      checkGeneratedKey((Adapter.Generator) scope.timed());
      return;
    }
    Workload work = timing.work;
    Variety variety = new Variety(timing, scope);
    checkRing(variety);
    work.poseChallenge();
    scope.spoil();
    scope.stage();
    require(timing.call(Workload.CHALLENGE_SLOT), Timing.WRONG_LENGTH);
    scope.collect();
    checkDigest(work);
    if (header.checks("inverse") || header.checks("scrambled") || header.is("round_trip", "1"))
      checkWayBack(work, scope);
    if (header.checks("forgery"))
      checkForgeries(timing, scope);
    if (header.checks("random")) {
      variety.ofCoins();
      passed.add("random");
    }
    if (header.checks("rekey") && !header.is("scope", "message"))
      passed.add("rekey");
    require(passed.contains("digest") || passed.contains("inverse") || passed.contains("forgery"),
        "nothing checked the output for the challenge");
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

  private void checkRing(Variety variety) throws Exception {
    boolean hasMessage = !Arrays.asList("agreement", "kem", "kdf").contains(header.text("family"));
    if (hasMessage && caseWords.count("case") < DISTINCT_BYTES)
      return;
    if (header.checks("fresh")) {
      variety.ofOutputs();
      passed.add("fresh");
    }
    if (header.checks("nonce")) {
      variety.ofNonces(header.is("scope", "file"));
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

  private void checkForgeries(Timing timing, Scope scope) throws Exception {
    Message posed = timing.work.ring[Workload.CHALLENGE_SLOT];
    // The first byte, and the last of the tag or signature.
    for (int at : new int[] {0, posed.data.length - (header.is("inputs", "signed") ? 3 : 1)}) {
      // Some providers refuse any nonce twice in a row, which would hide an unchecked tag.
      if (posed.nonce.length > 0)
        timing.call(0);
      posed.data[at] ^= 1;
      scope.stage();
      timing.call(Workload.CHALLENGE_SLOT);
      posed.data[at] ^= 1;
      require(timing.work.written == Adapter.REFUSED, "a forged message was accepted");
    }
    passed.add("forgery");
  }

  private void checkGeneratedKey(Adapter.Generator generator) throws Exception {
    Message text = fixedMessage("trial_bytes", "seed");
    if (header.is("family", "agreement")) {
      // Agreeing with the base point gives one's own public key.
      text = new Message(text.nonce, Arrays.copyOf(new byte[] {X25519_BASE_POINT}, X25519_BYTES));
    }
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
    // A key store never shows a secret key.
    byte[] shown = (isPair ? ((KeyPair) next).getPublic() : (Key) next).getEncoded();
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
        && Variety.ofKeys(generator, text, header.bytes("key.secret").length))
      passed.add("varied");
  }

  /** Whether `result` is what the key makes of `text`, by the word of the inverse operation. */
  private boolean undoes(Section keyed, Message text, byte[] result) throws Exception {
    switch (header.text("family")) {
      case "agreement":
        byte[] encoded = ((KeyPair) keyed.generatedKey).getPublic().getEncoded();
        return Arrays.equals(result, tail(encoded, X25519_BYTES));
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
