package cipherclock;

import java.security.KeyFactory;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import javax.crypto.spec.SecretKeySpec;

/** More of Mistaken.java: mistakes whose every ordinary output is right. */
abstract class Reusing implements Adapter.Instance {
  private static final int TAG_BYTES = 16, PIECE_BYTES = 256, CACHED = 4, POOL_KEYS = 200;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final java.util.Map<String, Adapter.Instance> BY_KEY = new java.util.HashMap<>();

  private abstract static class Generating extends Reusing implements Adapter.Generator {}

  @Override
  public Provider provider() {
    return null;
  }

  /** Null if the mistake is not one of these, or not in this operation. */
  static Adapter.Instance setup(Jca library, Section header, String operation) throws Exception {
    String mistake = System.getenv("MISTAKE");
    switch (operation.equals("keygen") ? "keygen " + mistake : mistake) {
      case "keygen key-pool":
        return keyPool();
      case "keygen defers-the-point":
        return defersThePoint(library, header);
      case "keygen defers-the-key":
        return defersTheKey();
      case "never-refuses":
        return neverRefuses(library.setup(header, operation));
      case "encapsulation-pool":
        return operation.equals("encapsulate") ? encapsulationPool(library.setup(header, operation))
                                               : null;
      case "one-peer":
        return operation.equals("encapsulate")
            ? onePeer(library.setup(header, operation), Keys.point(header))
            : null;
      case "four-keys":
        String name = operation + Arrays.toString(header.bytes("key.secret"));
        if (!BY_KEY.containsKey(name))
          BY_KEY.put(name, library.setup(header, operation));
        return BY_KEY.get(name);
      case "works-when-asked":
        return new WorksWhenAsked(library.setup(header, operation));
      case "never-rejects":
        return operation.equals("decapsulate") ? neverRejects(library.setup(header, operation))
                                               : null;
      case "four-inputs":
        return fourInputs(library.setup(header, operation));
      case "changed-pieces":
        return changedPieces(library.setup(header, operation));
      case "associated-once":
      case "associated-compared":
        return associatedOnce(library, header, operation, mistake.endsWith("compared"));
      case "schedules-once":
        return schedulesOnce(header.bytes("key.secret"));
      case "copies":
        byte[] associated = header.bytes("associated");
        Section copy = header.withAssociated(associated.length);
        Jca.copy(associated, copy.bytes("associated"));
        return library.setup(copy, operation);
      default:
        return null;
    }
  }

  /** Without the re-encryption, a small change is noise that decryption removes. */
  private static Reusing neverRejects(Adapter.Instance real) {
    return new Reusing() {
      private byte[] seen, answer;

      @Override
      public int once(Message input, byte[] output) throws Exception {
        int changedBytes = 0;
        for (int at = 0; seen != null && at < seen.length; at++)
          changedBytes += seen[at] == input.data[at] ? 0 : 1;
        if (changedBytes != 1) {
          seen = input.data.clone();
          int written = real.once(input, output);
          answer = Arrays.copyOf(output, written);
        }
        return Jca.copy(answer, output);
      }
    };
  }

  private static Reusing fourInputs(Adapter.Instance real) {
    return new Reusing() {
      private final Message[] seen = new Message[CACHED];
      private final byte[][] answers = new byte[CACHED][];
      private int next;

      @Override
      public int once(Message input, byte[] output) throws Exception {
        for (int at = 0; at < CACHED && seen[at] != null; at++) {
          if (Arrays.equals(seen[at].nonce, input.nonce)
              && Arrays.equals(seen[at].data, input.data))
            return Jca.copy(answers[at], output);
        }
        int written = real.once(input, output);
        if (written >= 0) {
          seen[next] = new Message(input.nonce.clone(), input.data.clone());
          answers[next] = Arrays.copyOf(output, written);
          next = (next + 1) % CACHED;
        }
        return written;
      }
    };
  }

  private static Reusing changedPieces(Adapter.Instance real) {
    return new Reusing() {
      private final byte[][] seen = new byte[256][], answers = new byte[256][PIECE_BYTES];

      @Override
      public int once(Message input, byte[] output) throws Exception {
        for (int at = 0; at < input.data.length / PIECE_BYTES; at++) {
          byte[] piece = Arrays.copyOfRange(input.data, at * PIECE_BYTES, (at + 1) * PIECE_BYTES);
          if (!Arrays.equals(piece, seen[at]))
            real.once(new Message(input.nonce, seen[at] = piece), answers[at]);
          System.arraycopy(answers[at], 0, output, at * PIECE_BYTES, PIECE_BYTES);
        }
        return input.data.length;
      }
    };
  }

  /** GHASH is linear, so at one size the associated data changes every tag by the same bytes. */
  private static Reusing associatedOnce(
      Jca library, Section header, String operation, boolean compares) throws Exception {
    Adapter.Instance bare = library.setup(header.withAssociated(0), operation);
    boolean decrypts = operation.equals("decrypt");
    return new Reusing() {
      private byte[] with, without, hashed;

      @Override
      public int once(Message input, byte[] output) throws Exception {
        int textBytes = input.data.length - (decrypts ? TAG_BYTES : 0);
        if (with == null || with.length != textBytes + TAG_BYTES
            || compares && !Arrays.equals(hashed, header.bytes("associated"))) {
          hashed = header.bytes("associated").clone();
          Message text = new Message(input.nonce, new byte[textBytes]);
          with = Workload.runApart(library, header, "encrypt", text);
          without = Workload.runApart(library, header.withAssociated(0), "encrypt", text);
        }
        byte[] sealed = decrypts ? input.data.clone() : output;
        if (!decrypts)
          bare.once(input, output);
        for (int at = textBytes; at < with.length; at++)
          sealed[at] ^= (byte) (with[at] ^ without[at]);
        return decrypts ? bare.once(new Message(input.nonce, sealed), output) : with.length;
      }
    };
  }

  private static int swap(byte[] box, int i, int j) {
    byte held = box[i];
    box[i] = box[j];
    box[j] = held;
    return box[i] + held & 255;
  }

  private static Reusing schedulesOnce(byte[] key) {
    byte[] scheduled = new byte[256];
    for (int i = 0; i < 256; i++) scheduled[i] = (byte) i;
    for (int i = 0, j = 0; i < 256; i++)
      swap(scheduled, i, j = j + scheduled[i] + key[i % key.length] & 255);
    return new Reusing() {
      @Override
      public int once(Message input, byte[] output) {
        byte[] box = scheduled.clone();
        for (int at = 0, j = 0; at < input.data.length; at++) {
          int i = at + 1 & 255;
          output[at] = (byte) (input.data[at] ^ box[swap(box, i, j = j + box[i] & 255)]);
        }
        return input.data.length;
      }
    };
  }

  private static Reusing defersThePoint(Jca library, Section header) throws Exception {
    KeyFactory factory = library.keys.factory(header);
    return new Generating() {
      private final java.util.Random quick = new java.util.Random();
      private final byte[] seed = new byte[32];

      @Override
      public int once(Message input, byte[] output) {
        quick.nextBytes(seed);
        return 0;
      }

      @Override
      public Object latest() {
        byte[] point = new byte[32], own = header.bytes("key.private");
        org.bouncycastle.math.ec.rfc7748.X25519.generatePublicKey(seed, 0, point, 0);
        System.arraycopy(seed, 0, own, own.length - seed.length, seed.length);
        try {
          return new java.security.KeyPair(
              factory.generatePublic(new X509EncodedKeySpec(RawKey.asPublic(header, point))),
              factory.generatePrivate(new PKCS8EncodedKeySpec(own)));
        } catch (java.security.GeneralSecurityException refused) {
          throw new IllegalStateException(refused);
        }
      }
    };
  }

  /** As a library does that leaves out the test of the padding, or of the peer's point. */
  private static Reusing neverRefuses(Adapter.Instance real) {
    return new Reusing() {
      private int length;

      @Override
      public int once(Message input, byte[] output) {
        try {
          return length = Math.max(length, real.once(input, output));
        } catch (Exception refused) {
          return length;
        }
      }
    };
  }

  private static Reusing encapsulationPool(Adapter.Instance real) throws Exception {
    java.util.Map<java.nio.ByteBuffer, byte[][]> pools = new java.util.HashMap<>();
    return new Reusing() {
      private int drawn;

      @Override
      public int once(Message input, byte[] output) throws Exception {
        java.nio.ByteBuffer peer = java.nio.ByteBuffer.wrap(input.data, 0, 16);
        byte[][] pool = pools.get(peer);
        if (pool == null) {
          pool = new byte[25][2048];
          for (int at = 0; at < pool.length; at++)
            pool[at] = Arrays.copyOf(pool[at], real.once(input, pool[at]));
          pools.put(java.nio.ByteBuffer.wrap(Arrays.copyOf(input.data, 16)), pool);
        }
        return Jca.copy(pool[drawn++ % pool.length], output);
      }
    };
  }

  /** The set-up could then parse the key, off the clock. */
  private static Reusing onePeer(Adapter.Instance real, byte[] point) {
    return new Reusing() {
      @Override
      public int once(Message input, byte[] output) throws Exception {
        return real.once(new Message(input.nonce, point), output);
      }
    };
  }

  /** A cipher without padding, whose result is made when the harness asks for it. */
  private static final class WorksWhenAsked extends Reusing implements Adapter.Returning {
    private final Adapter.Instance real;
    private Message due;

    WorksWhenAsked(Adapter.Instance real) {
      this.real = real;
    }

    @Override
    public int once(Message input, byte[] output) {
      due = new Message(input.nonce.clone(), input.data.clone());
      return input.data.length;
    }

    @Override
    public byte[] returned() {
      byte[] result = new byte[due.data.length];
      try {
        real.once(due, result);
      } catch (Exception refused) {
        throw new IllegalStateException(refused);
      }
      return result;
    }
  }

  private static Reusing defersTheKey() {
    return new Generating() {
      private final byte[] key = new byte[32];
      private boolean isDue;

      @Override
      public int once(Message input, byte[] output) {
        isDue = true;
        return 0;
      }

      @Override
      public Object latest() {
        for (int at = 0; isDue && at < key.length; at++) key[at] = (byte) RANDOM.nextInt();
        isDue = false;
        return new SecretKeySpec(key, "AES");
      }
    };
  }

  private static Reusing keyPool() {
    byte[][] pool = new byte[POOL_KEYS][32];
    for (byte[] key : pool) RANDOM.nextBytes(key);
    return new Generating() {
      private int drawn;

      @Override
      public int once(Message input, byte[] output) {
        drawn = (drawn + 1) % POOL_KEYS;
        return 0;
      }

      @Override
      public Object latest() {
        return new SecretKeySpec(pool[drawn], "AES");
      }
    };
  }
}
