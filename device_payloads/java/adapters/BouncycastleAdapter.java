package cipherclock;

import java.security.Key;
import java.security.PrivateKey;
import java.security.Provider;
import javax.crypto.KeyGenerator;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.AsconAEAD128;
import org.bouncycastle.crypto.engines.LEAEngine;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.modes.AEADCipher;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.Argon2Parameters;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.jcajce.SecretKeyWithEncapsulation;
import org.bouncycastle.jcajce.spec.KEMExtractSpec;
import org.bouncycastle.jcajce.spec.KEMGenerateSpec;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.jce.spec.IESParameterSpec;

/** Bouncy Castle's provider, and its own classes for what JCA has no standard call for. */
final class BouncycastleAdapter extends Jca {
  private static final int ECIES_MAC_KEY_BITS = 128;
  private static final int KEM_SECRET_BITS = 256;

  /** Shared, since making one takes a good part of a second. */
  private static final Provider PROVIDER = new BouncyCastleProvider();

  BouncycastleAdapter() {
    super(PROVIDER);
  }

  abstract static class Own implements Instance {
    @Override
    public Provider provider() {
      return PROVIDER;
    }
  }

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    return header.is("primitive", "x25519-ml-kem-768") ? BouncycastleHybrid.setup(header, operation)
                                                       : super.setup(header, operation);
  }

  @Override
  Instance instance(Section header, String operation) throws Exception {
    boolean forward = operation.equals("encrypt") || operation.equals("encapsulate");
    switch (header.text("primitive")) {
      case "ascon":
        return lightweight(new AsconAEAD128(), header, forward);
      case "lea":
        return lightweight(GCMBlockCipher.newInstance(new LEAEngine()), header, forward);
      case "ecies":
        Key key = forward ? keys.publicKey(header) : keys.privateKey(header);
        return new Ciphers(Ciphers.named(this, "ECIES"), header, forward, key,
            new IESParameterSpec(null, null, ECIES_MAC_KEY_BITS));
      case "hkdf":
        return hkdf(header);
      case "argon2id":
        return argon2(header);
      case "ml-kem-512":
      case "ml-kem-768":
      case "ml-kem-1024":
        return forward ? encapsulate(new Peers(keys, header))
                       : decapsulate(keys.privateKey(header));
      default:
        return super.instance(header, operation);
    }
  }

  private Instance lightweight(final AEADCipher cipher, Section header, final boolean encrypts)
      throws Exception {
    final KeyParameter key = new KeyParameter(keys.secret(header).getEncoded());
    final int tagBits = 8 * header.count("tag_bytes");
    final byte[] associated = header.bytes("associated");
    return new Own() {
      @Override
      public int once(Message input, byte[] output) {
        cipher.init(encrypts, new AEADParameters(key, tagBits, input.nonce, associated));
        int written = cipher.processBytes(input.data, 0, input.data.length, output, 0);
        try {
          return written + cipher.doFinal(output, written);
        } catch (InvalidCipherTextException forged) {
          return REFUSED;
        }
      }
    };
  }

  private static Instance hkdf(Section header) {
    final HKDFBytesGenerator kdf = new HKDFBytesGenerator(new SHA256Digest());
    final byte[] key = header.bytes("key.secret");
    final int sizeBytes = header.count("secret_bytes");
    return new Own() {
      @Override
      public int once(Message input, byte[] output) {
        kdf.init(new HKDFParameters(key, input.nonce, null));
        return kdf.generateBytes(output, 0, sizeBytes);
      }
    };
  }

  private static Instance argon2(Section header) {
    final Argon2Parameters.Builder costs = new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
                                               .withIterations(header.count("passes"))
                                               .withParallelism(header.count("lanes"))
                                               .withMemoryAsKB(header.count("memory_kib"));
    final byte[] password = header.bytes("key.secret");
    final int sizeBytes = header.count("secret_bytes");
    return new Own() {
      @Override
      public int once(Message input, byte[] output) {
        Argon2BytesGenerator kdf = new Argon2BytesGenerator();
        kdf.init(costs.withSalt(input.nonce).build());
        return kdf.generateBytes(password, output, 0, sizeBytes);
      }
    };
  }

  private static Instance encapsulate(final Peers peers) throws Exception {
    final KeyGenerator kem = KeyGenerator.getInstance("ML-KEM", PROVIDER);
    return new Own() {
      @Override
      public int once(Message input, byte[] output) throws Exception {
        kem.init(new KEMGenerateSpec.Builder(peers.parse(input.data), "AES", KEM_SECRET_BITS)
                .withNoKdf()
                .build());
        SecretKeyWithEncapsulation made = (SecretKeyWithEncapsulation) kem.generateKey();
        return join(output, made.getEncapsulation(), made.getEncoded());
      }
    };
  }

  private static Instance decapsulate(final PrivateKey key) throws Exception {
    final KeyGenerator kem = KeyGenerator.getInstance("ML-KEM", PROVIDER);
    return new Own() {
      @Override
      public int once(Message input, byte[] output) throws Exception {
        kem.init(new KEMExtractSpec.Builder(key, input.data, "AES", KEM_SECRET_BITS)
                .withNoKdf()
                .build());
        return copy(kem.generateKey().getEncoded(), output);
      }
    };
  }
}
