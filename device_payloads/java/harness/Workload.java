package cipherclock;

import java.util.Arrays;
import java.util.zip.CRC32;

/** The inputs of a case, and the checks that show that the timed code did the work. */
final class Workload {
  /** The timed code's result is wrong. */
  static final class Fault extends Exception {
    private static final long serialVersionUID = 1;

    Fault(String cause) {
      super(cause);
    }
  }

  private static final int CHALLENGE = 2;
  private static final int OUTPUT_SLACK_BYTES = 1024;

  /** Calls alternate between these, so that no call can reuse the answer of the one before. */
  final Message[] ring = new Message[2];

  /** The input of the last timed call. Nothing that is timed sees it earlier. */
  final Message challenge;

  /** Where each call writes its number: the nonce, the data, or nowhere that matters. */
  final byte[] stamp;

  final byte[] output;
  final int outputBytes;
  long callsSoFar;

  private final Adapter adapter;
  private final Section task;
  private final Section plan;

  Workload(Adapter adapter, Section task, Section plan) throws Exception {
    this.adapter = adapter;
    this.task = task;
    this.plan = plan;
    ring[0] = input(0);
    if (task.is("source", "generated")) {
      ring[1] = ring[0];
      stamp = ring[0].nonce.length > 0 ? ring[0].nonce : ring[0].data;
    } else {
      // A stamp would spoil a ciphertext or a public key.
      ring[1] = input(1);
      stamp = new byte[0];
    }
    challenge = input(CHALLENGE);
    outputBytes = plan.count("output_bytes");
    output = new byte[Math.max(outputBytes, challenge.data.length) + OUTPUT_SLACK_BYTES];
  }

  /** Call this straight after the batch that ended on the challenge. */
  void check(Adapter.Instance timed) throws Exception {
    if (task.is("check", "inverse")) {
      // The host's vector comes first, as two matching faults would cancel out.
      if (!invertsTo(plan.bytes("vector"), plan.number("vector_digest"))) {
        throw new Fault("the inverse operation gets the reference vector wrong");
      }
      if (!invertsTo(Arrays.copyOf(output, outputBytes), plan.number("output_digest"))) {
        throw new Fault("the inverse operation does not recover the challenge from the output");
      }
    } else if (digest(output, outputBytes) != plan.number("output_digest")) {
      throw new Fault("the output for the challenge differs from the reference");
    }
    if (task.is("check", "digest+forgery")) {
      rejectForgery(timed, 0);
      rejectForgery(timed, challenge.data.length - 1);
    }
  }

  private void rejectForgery(Adapter.Instance timed, int at) throws Exception {
    // Some providers refuse any nonce twice in a row, which would hide an unchecked tag.
    timed.once(ring[0], output);
    challenge.data[at] ^= 1;
    int written = timed.once(challenge, output);
    challenge.data[at] ^= 1;
    if (written != Adapter.REFUSED)
      throw new Fault("a forged message was accepted");
  }

  private Message input(int index) throws Exception {
    long seed = plan.number("seed") + 2 * index;
    byte[] nonce = generate(task.count("nonce_bytes"), seed + 1);
    if (task.is("source", "given"))
      return new Message(nonce, plan.bytes("input" + index));
    Message plain = new Message(nonce, generate(plan.count("case"), seed));
    if (!task.is("source", "inverse"))
      return plain;
    byte[] sealed = invert(plain);
    if (sealed.length != plan.count("input_bytes")
        || index == CHALLENGE && digest(sealed, sealed.length) != plan.number("input_digest")) {
      throw new Fault("the input, made by the inverse operation, differs from the reference");
    }
    return new Message(nonce, sealed);
  }

  private boolean invertsTo(byte[] data, long expectedDigest) throws Exception {
    byte[] opened = invert(new Message(challenge.nonce, data));
    return opened.length == challenge.data.length
        && digest(opened, opened.length) == expectedDigest;
  }

  /** Runs the inverse under an instance of its own, which the timed one cannot learn from. */
  private byte[] invert(Message input) throws Exception {
    byte[] result = new byte[input.data.length + OUTPUT_SLACK_BYTES];
    int written = adapter.setup(task, task.text("inverse")).once(input, result);
    return Arrays.copyOf(result, Math.max(written, 0));
  }

  private static long digest(byte[] data, int sizeBytes) {
    CRC32 crc = new CRC32();
    crc.update(data, 0, sizeBytes);
    return crc.getValue();
  }

  /** SplitMix64, little-endian. The host derives the same bytes from the same seed. */
  private static byte[] generate(int sizeBytes, long seed) {
    byte[] data = new byte[sizeBytes];
    long word = 0;
    for (int at = 0; at < sizeBytes; at++, word >>>= 8) {
      if (at % 8 == 0) {
        word = seed += 0x9e3779b97f4a7c15L;
        word = (word ^ word >>> 30) * 0xbf58476d1ce4e5b9L;
        word = (word ^ word >>> 27) * 0x94d049bb133111ebL;
        word ^= word >>> 31;
      }
      data[at] = (byte) word;
    }
    return data;
  }
}
