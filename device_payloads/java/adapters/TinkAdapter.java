package cipherclock;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.Mac;
import com.google.crypto.tink.PublicKeySign;
import com.google.crypto.tink.PublicKeyVerify;
import com.google.crypto.tink.StreamingAead;
import com.google.crypto.tink.Version;
import com.google.crypto.tink.subtle.Hkdf;
import com.google.crypto.tink.subtle.X25519;
import java.security.GeneralSecurityException;
import java.security.Provider;

/**
 * Tink, through a keyset and its primitive, as its makers advise. It has X25519 and HKDF only among
 * its `subtle` classes.
 */
final class TinkAdapter implements Adapter, Adapter.Versioned {
  private static final byte[] NOTHING = {};

  /** Tink does not say which of the runtime's providers it uses. */
  abstract static class Call implements Instance {
    @Override
    public Provider provider() {
      return null;
    }
  }

  /** Each of Tink's calls returns a new array. */
  private abstract static class Returns extends Call implements Returning {
    private byte[] result;

    /** Null for a forgery. */
    abstract byte[] of(Message input) throws GeneralSecurityException;

    @Override
    public final int once(Message input, byte[] output) throws GeneralSecurityException {
      result = of(input);
      return result == null ? REFUSED : result.length;
    }

    @Override
    public byte[] returned() {
      return result;
    }
  }

  private abstract static class Makes extends Call implements Generator {}

  @Override
  public String version() {
    return Version.TINK_VERSION;
  }

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    if (header.is("primitive", "hkdf"))
      return hkdf(header);
    if (header.is("primitive", "x25519"))
      return operation.equals("keygen") ? x25519Generator(header) : x25519(header);
    try {
      TinkKeys keys = TinkKeys.of(header);
      return operation.equals("keygen") ? generator(keys) : primitive(header, operation, keys);
    } catch (GeneralSecurityException refused) {
      // Such as a short RSA key, or ML-DSA on a runtime without a recent Conscrypt.
      throw new Unsupported("Tink refuses it: " + refused.getMessage());
    }
  }

  private static Instance primitive(Section header, String operation, TinkKeys keys)
      throws Exception {
    final byte[] associated = header.bytes("associated");
    if (header.count("segment_bytes") > 0)
      return new TinkStream(
          keys.primitive(StreamingAead.class), associated, operation.equals("encrypt"));
    if (header.is("family", "aead"))
      return aead(keys.primitive(Aead.class), associated, operation.equals("encrypt"));
    if (header.is("family", "mac")) {
      final Mac mac = keys.primitive(Mac.class);
      return new Returns() {
        @Override
        byte[] of(Message input) throws GeneralSecurityException {
          return mac.computeMac(input.data);
        }
      };
    }
    if (operation.equals("verify"))
      return verifier(keys.primitive(PublicKeyVerify.class));
    final PublicKeySign signer = keys.primitive(PublicKeySign.class);
    return new Returns() {
      @Override
      byte[] of(Message input) throws GeneralSecurityException {
        return signer.sign(input.data);
      }
    };
  }

  private static Instance aead(final Aead aead, final byte[] associated, final boolean encrypts) {
    return new Returns() {
      @Override
      byte[] of(Message input) throws GeneralSecurityException {
        if (encrypts)
          return aead.encrypt(input.data, associated);
        try {
          return aead.decrypt(input.data, associated);
        } catch (GeneralSecurityException forged) {
          return null;
        }
      }
    };
  }

  private static Instance verifier(final PublicKeyVerify verifier) {
    return new Returns() {
      @Override
      byte[] of(Message input) {
        try {
          verifier.verify(input.signature(), input.text());
          return NOTHING;
        } catch (GeneralSecurityException forged) {
          return null;
        }
      }
    };
  }

  private static Instance generator(final TinkKeys keys) throws GeneralSecurityException {
    // Tink finds out only now whether the runtime has the algorithm.
    final KeysetHandle first = keys.generate();
    return new Makes() {
      private KeysetHandle latest = first;

      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        latest = keys.generate();
        return 0;
      }

      @Override
      public Object latest() {
        return keys.shown(latest.getPrimary().getKey());
      }
    };
  }

  private static Instance hkdf(Section header) {
    final byte[] key = header.bytes("key.secret");
    final int sizeBytes = header.count("secret_bytes");
    return new Returns() {
      @Override
      byte[] of(Message input) throws GeneralSecurityException {
        return Hkdf.computeHkdf("HMACSHA256", key, input.nonce, NOTHING, sizeBytes);
      }
    };
  }

  private static Instance x25519(Section header) {
    final byte[] made = (byte[]) RawKey.in(header),
                 own = made == null ? header.bytes("key.seed") : made;
    return new Returns() {
      @Override
      byte[] of(Message input) throws GeneralSecurityException {
        return X25519.computeSharedSecret(own, input.data);
      }
    };
  }

  private static Instance x25519Generator(final Section header) {
    return new Makes() {
      private byte[] own, point;

      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        own = X25519.generatePrivateKey();
        point = X25519.publicFromPrivate(own);
        return 0;
      }

      @Override
      public Object latest() {
        return RawKey.pair(own, RawKey.asPublic(header, point), own);
      }
    };
  }
}
