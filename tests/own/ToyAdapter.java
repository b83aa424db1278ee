package cipherclock;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.Provider;
import java.security.SecureRandom;
import java.util.Arrays;

/** The algorithms of toy_in_c/adapter.c, with no generation of keys. */
final class ToyAdapter implements Adapter {
  private static final int SIZE = 8, ADDED = 0, MOST_READ = Integer.MAX_VALUE;
  private static final byte[] STEP = {'k'};
  private final SecureRandom random = new SecureRandom();

  private static long mix(long value, byte[] data, int sizeBytes) {
    value += ADDED;
    for (int at = 0; at < Math.min(sizeBytes, MOST_READ); at++) {
      value = (value ^ data[at] & 255) * 0x9e3779b97f4a7c15L;
      value ^= value >>> 29;
    }
    return value;
  }

  private static long mix(long value, byte[] data) {
    return mix(value, data, data.length);
  }

  private static byte[] word(long value) {
    return ByteBuffer.allocate(SIZE).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array();
  }

  private static boolean holds(byte[] data, int at, long value) {
    return Arrays.equals(Arrays.copyOfRange(data, at, at + SIZE), word(value));
  }

  private int call(Section header, String operation, long keyed, Message input, byte[] output) {
    byte[] data = input.data;
    switch (operation) {
      case "hash":
        return Jca.join(output, word(mix(1, data)));
      case "mac":
        return Jca.join(output, word(mix(keyed, data)));
      case "run":
        return Jca.join(output, word(mix(2, data)), word(data.length));
      case "encapsulate":
        byte[] sent = word(random.nextLong());
        return Jca.join(output, sent, word(mix(mix(1, data), sent)));
      case "decapsulate":
      case "sign":
        return Jca.join(output, word(mix(mix(1, word(keyed)), data)));
      case "verify":
        int textBytes = data.length - SIZE - 2;
        long paired = mix(1, header.bytes("key.point"));
        return holds(data, textBytes, mix(paired, data, textBytes)) ? 0 : REFUSED;
      default:
        return crypt(header, operation.equals("encrypt"), mix(keyed, input.nonce), data, output);
    }
  }

  private static int crypt(Section header, boolean seals, long seed, byte[] data, byte[] output) {
    int tagBytes = header.count("tag_bytes"), sizeBytes = data.length - (seals ? 0 : tagBytes);
    long stream = seed;
    for (int at = 0; at < sizeBytes; at++)
      output[at] = (byte) (data[at] ^ (stream = mix(stream, STEP)));
    long tag = mix(mix(seed, header.bytes("associated")), seals ? output : data, sizeBytes);
    if (!seals)
      return tagBytes == 0 || holds(data, sizeBytes, tag) ? sizeBytes : REFUSED;
    System.arraycopy(word(tag), 0, output, sizeBytes, tagBytes);
    return sizeBytes + tagBytes;
  }

  @Override
  public Instance setup(final Section header, final String operation) throws Exception {
    if (operation.equals("keygen"))
      throw new Unsupported("it makes no keys");
    final long keyed =
        mix(1, header.bytes(header.is("key_bits", "0") ? "key.private" : "key.secret"));
    return new Instance() {
      @Override
      public int once(Message input, byte[] output) {
        return call(header, operation, keyed, input, output);
      }

      @Override
      public Provider provider() {
        return null;
      }
    };
  }
}
