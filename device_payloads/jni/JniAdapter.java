package cipherclock;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.Provider;

/**
 * The ways of passing data by JNI. A call that copies gives the message and then its inverted
 * token, the nonce's first four bytes. Its baseline gives the same without crossing for each
 * message.
 */
final class JniAdapter implements Adapter {
  private static final int TOKEN_BYTES = 4, TAG_BYTES = Buffers.SPARE_BYTES;

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    try {
      JniCalls.load();
    } catch (UnsatisfiedLinkError refused) {
      // Its message would put a path of the device into the results.
      refused.printStackTrace();
      throw new Workload.Fault("the runtime could not load the JNI library");
    }
    switch (header.text("arm")) {
      case "empty":
        return empty();
      case "string":
        return string();
      case "region":
        return region();
      case "critical":
        return critical();
      case "direct":
        return direct();
      case "cipher":
        return cipher(header.bytes("key.secret"), header.is("mode", "gcm"));
      default:
        throw new Unsupported("there is no such way of passing data");
    }
  }

  private abstract static class WayOfPassing implements Paired {
    final Buffers buffers = new Buffers();
    private final Instance baseline;

    WayOfPassing(Instance baseline) {
      this.baseline = baseline;
    }

    @Override
    public Instance baseline() {
      return baseline;
    }

    @Override
    public void forget() {
      buffers.forget();
    }

    @Override
    public Provider provider() {
      return null;
    }
  }

  private static Instance empty() {
    Instance javaCall = new WayOfPassing(null) {
      @Override
      public int once(Message input, byte[] output) {
        return finish(output, 0, ~token(input));
      }
    };
    return new WayOfPassing(javaCall) {
      @Override
      public int once(Message input, byte[] output) {
        return finish(output, 0, JniCalls.empty(token(input)));
      }
    };
  }

  private static Instance string() {
    return new WayOfPassing(new NativeLoop(null, 0, true)) {
      private String text;

      @Override
      public int once(Message input, byte[] output) {
        int sizeBytes = input.data.length;
        boolean fresh = buffers.turnTo(input, true);
        if (fresh)
          text = new String(Buffers.asText(input.data), StandardCharsets.US_ASCII);
        String back = JniCalls.string(text, buffers.to, sizeBytes);
        if (back == null || back.length() != sizeBytes)
          return REFUSED;
        if (fresh)
          System.arraycopy(back.getBytes(StandardCharsets.US_ASCII), 0, output, 0, sizeBytes);
        return finish(output, sizeBytes, ~token(input));
      }
    };
  }

  private static Instance region() {
    return new WayOfPassing(new NativeLoop(null, 0, false)) {
      @Override
      public int once(Message input, byte[] output) {
        int sizeBytes = input.data.length;
        buffers.reserve(sizeBytes);
        return finish(output, sizeBytes,
            JniCalls.region(token(input), input.data, output, buffers.from, buffers.to, sizeBytes));
      }
    };
  }

  private static Instance critical() {
    return new WayOfPassing(new NativeLoop(null, 0, false)) {
      @Override
      public int once(Message input, byte[] output) {
        int sizeBytes = input.data.length;
        return finish(
            output, sizeBytes, JniCalls.critical(token(input), input.data, output, sizeBytes));
      }
    };
  }

  private static Instance direct() {
    return new WayOfPassing(new NativeLoop(null, 0, false)) {
      @Override
      public int once(Message input, byte[] output) {
        int sizeBytes = input.data.length;
        boolean fresh = buffers.turnTo(input, false);
        int answer = JniCalls.direct(token(input), buffers.input, buffers.output, sizeBytes);
        if (fresh)
          buffers.fetch(output, sizeBytes);
        return finish(output, sizeBytes, answer);
      }
    };
  }

  private static Instance cipher(byte[] key, boolean isGcm) throws Exception {
    final int tagBytes = isGcm ? TAG_BYTES : 0;
    final NativeLoop loop = new NativeLoop(JniCalls.keyed(key, isGcm), tagBytes, false);
    return new WayOfPassing(loop) {
      @Override
      public int once(Message input, byte[] output) {
        int sizeBytes = input.data.length;
        int status = JniCalls.cipher(loop.context, input.nonce, input.data, output, sizeBytes);
        return status == 0 ? sizeBytes + tagBytes : REFUSED;
      }
    };
  }

  /** A whole batch in one call: the cipher under `key`, or without one a copy. */
  private static final class NativeLoop extends WayOfPassing implements Looped {
    /** Held, so that `context` stays valid. */
    final ByteBuffer key;

    final long context;
    private final int tagBytes;
    private final boolean ofText;

    NativeLoop(ByteBuffer key, int tagBytes, boolean ofText) {
      super(null);
      this.key = key;
      this.tagBytes = tagBytes;
      this.ofText = ofText;
      context = key == null ? 0 : JniCalls.address(key);
    }

    @Override
    public boolean repeat(Message input, long calls) {
      if (calls == 0)
        return true;
      buffers.turnTo(input, ofText);
      return JniCalls.loop(context, input.nonce, buffers.from, buffers.to, input.data.length, calls)
          == calls;
    }

    @Override
    public int once(Message input, byte[] output) {
      int sizeBytes = input.data.length;
      boolean fresh = buffers.turnTo(input, ofText);
      if (!repeat(input, 1))
        return REFUSED;
      if (fresh)
        buffers.fetch(output, sizeBytes + tagBytes);
      return key == null ? finish(output, sizeBytes, ~token(input)) : sizeBytes + tagBytes;
    }
  }

  private static int token(Message input) {
    byte[] nonce = input.nonce;
    return nonce[0] & 255 | (nonce[1] & 255) << 8 | (nonce[2] & 255) << 16 | nonce[3] << 24;
  }

  private static int finish(byte[] output, int sizeBytes, int answer) {
    for (int at = 0; at < TOKEN_BYTES; at++) output[sizeBytes + at] = (byte) (answer >>> 8 * at);
    return sizeBytes + TOKEN_BYTES;
  }
}
