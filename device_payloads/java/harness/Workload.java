package cipherclock;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;

/** The inputs of a case, and the room for its output. */
final class Workload {
  /** The timed code's result is wrong. */
  static final class Fault extends Exception {
    private static final long serialVersionUID = 1;

    Fault(String cause) {
      super(cause);
    }
  }

  /** The challenge is the third input, and takes the place of the second. */
  static final int CHALLENGE = 2, CHALLENGE_SLOT = 1;

  /** How many further peers the host gives for a key agreement. */
  static final int SPARE_INPUTS = 16;

  /** Beyond the indices of the ring, the challenge and the host's vector. */
  private static final int FIRST_UNSEEN = 8;

  /**
   * Providers ask for more room than they fill. A cipher gets little, since a provider in native
   * code may copy the whole array in and out, and that would count as the cipher's time.
   */
  private static final int OUTPUT_SLACK_BYTES = 1024, CIPHER_SLACK_BYTES = 48;

  /** More than any signature or encapsulation adds to a message, and than a stream's tags do. */
  static final int APART_SLACK_BYTES = 32 << 10, BYTES_PER_ADDED_BYTE = 128;

  private static final int STAMP_BYTES = 8;

  /** Calls alternate between these, so that no call can reuse the answer of the one before. */
  final Message[] ring = new Message[2];

  /** No call sees this until the samples are taken. */
  final Message challenge;

  /** Where each call writes its number: the nonce, the data, or nowhere that matters. Not empty. */
  byte[] stamp;

  private final byte[] timedStamp;

  final byte[] output;

  /** The two bounds differ only for signatures in DER. */
  final int outputMinBytes;

  final int outputBytes;

  /** The length of the last call's output. */
  int written;

  long callsSoFar;

  private final Adapter adapter;
  private final Section header;
  private final Section caseWords;

  Workload(Adapter adapter, Section header, Section caseWords) throws Exception {
    this.adapter = adapter;
    this.header = header;
    this.caseWords = caseWords;
    ring[0] = input(0);
    if (header.is("inputs", "generated")) {
      // A stamp does not reach a file, so two files alternate.
      byte[] second = header.is("scope", "file") ? input(1).data : ring[0].data;
      // A scope tells the slots apart by their messages.
      ring[1] = header.is("scope", "message") ? ring[0] : new Message(ring[0].nonce, second);
      byte[] stamped = ring[0].nonce.length > 0 ? ring[0].nonce : ring[0].data;
      stamp = stamped.length > 0 ? stamped : new byte[1];
    } else {
      // A stamp would spoil a ciphertext or a public key.
      ring[1] = input(1);
      stamp = new byte[1];
    }
    timedStamp = stamp;
    challenge = input(CHALLENGE);
    outputMinBytes = caseWords.count("output_min_bytes");
    outputBytes = caseWords.count("output_bytes");
    boolean isCipher = header.is("family", "aead") || header.is("family", "cipher");
    int slackBytes = isCipher ? CIPHER_SLACK_BYTES : OUTPUT_SLACK_BYTES;
    output = new byte[Math.max(outputBytes, challenge.data.length) + slackBytes];
  }

  /**
   * Copies an input into the challenge's slot. Unless it `isStamped` as the timed ones were, calls
   * leave it as it is.
   */
  void pose(Message input, boolean isStamped) {
    Message slot = ring[CHALLENGE_SLOT];
    // Signatures in DER differ in length.
    if (slot.data.length != input.data.length)
      slot = ring[CHALLENGE_SLOT] = new Message(slot.nonce, new byte[input.data.length]);
    System.arraycopy(input.data, 0, slot.data, 0, slot.data.length);
    System.arraycopy(input.nonce, 0, slot.nonce, 0, slot.nonce.length);
    slot.changed();
    stamp = isStamped ? timedStamp : new byte[1];
    Timing.carry(stamp, callsSoFar);
  }

  /** An input that no call has seen, for each `number`. Null as from `inverted`. */
  Message unseen(int number) throws Exception {
    Message text =
        fromSeed(header, caseWords.count("case"), caseWords.number("seed"), FIRST_UNSEEN + number);
    if (!header.is("family", "agreement"))
      return inverted(adapter, header, text);
    byte[] peers = caseWords.bytes("spare");
    int peerBytes = peers.length / SPARE_INPUTS;
    return new Message(
        text.nonce, Arrays.copyOfRange(peers, number * peerBytes, (number + 1) * peerBytes));
  }

  /**
   * The input of the header's operation for a message, by the inverse operation if that is needed.
   * Null if the library lacks that.
   */
  static Message inverted(Adapter adapter, Section header, Message text) throws Exception {
    String inverse = header.is("operation", "decrypt") ? "encrypt"
        : header.is("operation", "verify")             ? "sign"
        : header.is("operation", "decapsulate")        ? "encapsulate"
                                                       : null;
    if (inverse == null)
      return text;
    byte[] result;
    try {
      result = runApart(adapter, header, inverse, text);
    } catch (Adapter.Unsupported lacking) {
      return null;
    }
    if (result == null)
      return null;
    if (inverse.equals("sign"))
      return text.signedWith(result);
    int secretBytes = inverse.equals("encapsulate") ? header.count("secret_bytes") : 0;
    return new Message(text.nonce, Arrays.copyOf(result, result.length - secretBytes));
  }

  private Message input(int index) throws Exception {
    Message plain = plaintext(index);
    if (header.is("inputs", "generated"))
      return plain;
    // A file of known answers has only one input for each key.
    if (header.checks("vectors") && !header.is("inputs", "inverse")
        && caseWords.is("input" + index, "")) {
      Message made = inverted(adapter, header.forSlot(index), plain);
      if (made == null)
        throw new Fault("the inverse operation made no input");
      return made;
    }
    if (header.is("inputs", "given"))
      return new Message(plain.nonce, caseWords.bytes("input" + index));
    if (header.is("inputs", "signed"))
      return plain.signedWith(caseWords.bytes("input" + index));
    byte[] sealed = runApart(adapter, header.forSlot(index), "encrypt", plain);
    int checkedBytes = index == CHALLENGE ? caseWords.count("input_checked_bytes") : 0;
    if (sealed == null || sealed.length != caseWords.count("input_bytes")
        || checkedBytes > 0 && checksum(sealed, checkedBytes) != caseWords.number("input_digest")) {
      throw new Fault("the input, made by the inverse operation, differs from the reference");
    }
    return new Message(plain.nonce, sealed);
  }

  /** The case's message, with the content that the launch line asks for. */
  Message plaintext(int index) throws IOException {
    Message made = fromSeed(header, caseWords.count("case"), caseWords.number("seed"), index);
    byte[] data = made.data;
    // Whatever the content, its start sets the inputs apart, and no one could guess a challenge's
    // end.
    byte[] start = Arrays.copyOf(data, Math.min(STAMP_BYTES, data.length));
    byte[] end = Arrays.copyOfRange(data, data.length - start.length, data.length);
    if (!caseWords.is("file", "")) {
      Files.read(new File(caseWords.text("file")), data);
    } else if (header.is("content", "text")) {
      asLetters(data);
    } else if (header.is("content", "zeros")) {
      Arrays.fill(data, (byte) 0);
    }
    System.arraycopy(start, 0, data, 0, start.length);
    if (index == CHALLENGE)
      System.arraycopy(end, 0, data, data.length - end.length, end.length);
    return made;
  }

  static byte[] asLetters(byte[] data) {
    for (int at = 0; at < data.length; at++) data[at] = (byte) ('a' + (data[at] & 255) % 26);
    return data;
  }

  static Message fromSeed(Section header, int sizeBytes, long seed, int index) {
    return new Message(generate(header.count("nonce_bytes"), seed + 2 * index + 1),
        generate(sizeBytes, seed + 2 * index));
  }

  /**
   * Runs an operation under an instance of its own, which the timed one cannot learn from. Returns
   * null if it is refused. It encapsulates to the header's key, whatever the input.
   */
  static byte[] runApart(Adapter adapter, Section header, String operation, Message input)
      throws Exception {
    return runApart(adapter, header, operation, input, 0);
  }

  /** The same, with room for so much more output. */
  static byte[] runApart(Adapter adapter, Section header, String operation, Message input,
      int moreBytes) throws Exception {
    if (operation.equals("encapsulate"))
      input = new Message(input.nonce, Keys.point(header));
    int slackBytes = APART_SLACK_BYTES + input.data.length / BYTES_PER_ADDED_BYTE;
    byte[] result = spoil(new byte[input.data.length + slackBytes + moreBytes]);
    int written = into(adapter.setup(header, operation), input, result);
    return written < 0 ? null : Arrays.copyOf(result, written);
  }

  /** One call, whose result is in `output` afterwards. */
  static int into(Adapter.Instance used, Message input, byte[] output) throws Exception {
    return fetch(used, used.once(input, output), output);
  }

  /** Brings the result of the latest call into `output`, if it is not there. */
  static int fetch(Adapter.Instance used, int written, byte[] output) {
    if (used instanceof Adapter.Returning && written > 0)
      System.arraycopy(((Adapter.Returning) used).returned(), 0, output, 0, written);
    return written;
  }

  /** Fills an array with what no answer is, so that a part that is never written shows. */
  static byte[] spoil(byte[] data) {
    Arrays.fill(data, (byte) 0xa5);
    return data;
  }

  static long checksum(byte[] data, int sizeBytes) {
    CRC32 crc = new CRC32();
    crc.update(data, 0, sizeBytes);
    return crc.getValue();
  }

  /** SplitMix64, little-endian. The host derives the same bytes from the same seed. */
  static byte[] generate(int sizeBytes, long seed) {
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
