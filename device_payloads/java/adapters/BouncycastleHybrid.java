package cipherclock;

import java.security.SecureRandom;
import java.util.Arrays;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.generators.MLKEMKeyPairGenerator;
import org.bouncycastle.crypto.kems.MLKEMExtractor;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMKeyGenerationParameters;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPrivateKeyParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;
import org.bouncycastle.math.ec.rfc7748.X25519;

/**
 * X25519MLKEM768, from the classes of which Bouncy Castle's TLS makes it. JCA has no name for it.
 */
final class BouncycastleHybrid {
  private static final MLKEMParameters SET = MLKEMParameters.ml_kem_768;
  private static final int CURVE_BYTES = X25519.POINT_SIZE, SECRET_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private BouncycastleHybrid() {}

  private static final class Pair {
    MLKEMPrivateKeyParameters lattice;
    final byte[] own = new byte[CURVE_BYTES], point = new byte[CURVE_BYTES];

    byte[] publicBytes() {
      return org.bouncycastle.util.Arrays.concatenate(lattice.getPublicKey(), point);
    }
  }

  private static final class Generator
      extends BouncycastleAdapter.Own implements Adapter.Generator {
    private final MLKEMKeyPairGenerator lattices = new MLKEMKeyPairGenerator();
    private Pair latest;

    Generator() {
      lattices.init(new MLKEMKeyGenerationParameters(RANDOM, SET));
    }

    @Override
    public int once(Message input, byte[] output) {
      latest = new Pair();
      latest.lattice = (MLKEMPrivateKeyParameters) lattices.generateKeyPair().getPrivate();
      X25519.generatePrivateKey(RANDOM, latest.own);
      X25519.generatePublicKey(latest.own, 0, latest.point, 0);
      return 0;
    }

    @Override
    public Object latest() {
      return RawKey.pair(latest, latest.publicBytes(), null);
    }
  }

  static Adapter.Instance setup(Section header, String operation) {
    if (operation.equals("keygen"))
      return new Generator();
    if (operation.equals("encapsulate"))
      return encapsulate();
    Pair made = (Pair) RawKey.in(header);
    if (made != null)
      return decapsulate(made.lattice, made.own);
    byte[] seed = header.bytes("key.seed");
    return decapsulate(new MLKEMPrivateKeyParameters(SET, ofLattice(seed)), ofCurve(seed));
  }

  private static byte[] ofLattice(byte[] both) {
    return Arrays.copyOf(both, both.length - CURVE_BYTES);
  }

  private static byte[] ofCurve(byte[] both) {
    return Arrays.copyOfRange(both, both.length - CURVE_BYTES, both.length);
  }

  private static Adapter.Instance encapsulate() {
    final MLKEMGenerator kem = new MLKEMGenerator(RANDOM);
    final byte[] own = new byte[CURVE_BYTES], sent = new byte[CURVE_BYTES];
    return new BouncycastleAdapter.Own() {
      @Override
      public int once(Message input, byte[] output) {
        SecretWithEncapsulation made =
            kem.generateEncapsulated(new MLKEMPublicKeyParameters(SET, ofLattice(input.data)));
        X25519.generatePrivateKey(RANDOM, own);
        X25519.generatePublicKey(own, 0, sent, 0);
        int written = Jca.join(output, made.getEncapsulation(), sent, made.getSecret());
        boolean agreed = X25519.calculateAgreement(own, 0, ofCurve(input.data), 0, output, written);
        return agreed ? written + CURVE_BYTES : Adapter.REFUSED;
      }
    };
  }

  private static Adapter.Instance decapsulate(MLKEMPrivateKeyParameters lattice, final byte[] own) {
    final MLKEMExtractor kem = new MLKEMExtractor(lattice);
    return new BouncycastleAdapter.Own() {
      @Override
      public int once(Message input, byte[] output) {
        Jca.copy(kem.extractSecret(ofLattice(input.data)), output);
        boolean agreed =
            X25519.calculateAgreement(own, 0, ofCurve(input.data), 0, output, SECRET_BYTES);
        return agreed ? SECRET_BYTES + CURVE_BYTES : Adapter.REFUSED;
      }
    };
  }
}
