package cipherclock;

import java.security.Provider;
import java.security.SecureRandom;
import java.security.Signature;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;

/** Wraps Bouncy Castle's adapter, and makes the mistake that the variable MISTAKE names. */
final class BouncycastleAdapter implements Adapter {
  private static final int PART_BYTES = 8192;

  private static Thread firstThread;

  private final RealAdapter library = new RealAdapter();
  private final Instance[] kept = new Instance[2];

  private static boolean makes(String mistake) {
    return mistake.equals(System.getenv("MISTAKE"));
  }

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    Instance reusing = Reusing.setup(library, header, operation);
    if (reusing != null)
      return reusing;
    if (operation.equals("keygen")) {
      boolean isWeak = makes("four-bytes") || makes("four-bytes-repeated");
      return isWeak ? new FourBytes(header) : library.setup(header, operation);
    }
    int own = operation.equals("decrypt") || operation.equals("verify") ? 1 : 0;
    if (kept[own] == null || !makes("keeps-context"))
      kept[own] = new Wrapped(header, operation);
    return kept[own];
  }

  private final class Wrapped implements Instance {
    private final Section header;
    private final String operation;
    private final Instance real;
    private final Map<byte[], Integer> verdicts = new IdentityHashMap<>();
    private byte[] address, seen, answer;
    private int calls, length;

    Wrapped(Section header, String operation) throws Exception {
      this.header = header;
      this.operation = operation;
      real = library.setup(header, operation);
    }

    private int signWith(int nonce, Message input, byte[] output) throws Exception {
      // Android's SHA1PRNG ignores its seed.
      SecureRandom fixed = new SecureRandom() {
        private static final long serialVersionUID = 1;

        @Override
        public void nextBytes(byte[] drawn) {
          Arrays.fill(drawn, (byte) nonce);
        }
      };
      Signature signer = Signature.getInstance("SHA256withECDSA", library.chosen);
      signer.initSign(library.keys.privateKey(header), fixed);
      signer.update(input.data);
      return Jca.copy(signer.sign(), output);
    }

    @Override
    public int once(Message input, byte[] output) throws Exception {
      int call = calls++;
      boolean isFirst = firstThread == null;
      if (isFirst)
        firstThread = Thread.currentThread();
      if (makes("skips-the-first") && isFirst
          || makes("one-thread") && firstThread != Thread.currentThread())
        return input.data.length;
      boolean decrypts = operation.equals("decrypt");
      if ((makes("one-nonce") || makes("four-nonces")) && operation.equals("sign"))
        return signWith(makes("one-nonce") ? 7 : 7 + call % 4, input, output);
      boolean isPartial = makes("first-8-kib") || makes("copies-the-rest")
          || decrypts && (makes("decrypts-8-kib") || makes("pads-zeros"));
      if (isPartial && input.data.length > PART_BYTES) {
        if (makes("copies-the-rest"))
          Jca.copy(input.data, output);
        if (makes("pads-zeros"))
          Arrays.fill(output, (byte) 0);
        real.once(new Message(input.nonce, Arrays.copyOf(input.data, PART_BYTES)), output);
        return input.data.length;
      }
      if (makes("remembers-verdicts")) {
        if (!verdicts.containsKey(input.data))
          verdicts.put(input.data, real.once(input, output));
        return verdicts.get(input.data);
      }
      if (call > 0) {
        if (makes("same-address") && input.data == address
            || makes("every-other-call") && call % 2 == 1 || makes("wears-out") && call > 3
            || makes("no-way-back") && decrypts)
          return length;
        if (makes("cached") || makes("same-data") && Arrays.equals(seen, input.data))
          return Jca.copy(answer, output);
      }
      address = input.data;
      length = real.once(input, output);
      seen = input.data.clone();
      answer = Arrays.copyOf(output, Math.max(length, 0));
      return length;
    }

    @Override
    public Provider provider() {
      return real.provider();
    }
  }

  private static final class FourBytes implements Generator {
    private final byte[] key;

    FourBytes(Section header) {
      key = new byte[header.count("key_bits") / 8];
    }

    @Override
    public int once(Message input, byte[] output) {
      byte[] four = new byte[4];
      new SecureRandom().nextBytes(four);
      for (int at = 0; at < (makes("four-bytes") ? 4 : key.length); at++) key[at] = four[at % 4];
      return 0;
    }

    @Override
    public Object latest() {
      return new SecretKeySpec(key, "AES");
    }

    @Override
    public Provider provider() {
      return null;
    }
  }
}
