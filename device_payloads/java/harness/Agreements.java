package cipherclock;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.interfaces.ECKey;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPublicKeySpec;
import java.security.spec.KeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.DHPrivateKeySpec;
import javax.crypto.spec.DHPublicKeySpec;

/** Everything that JCA does through KeyAgreement. Decoding the peer's key is on the clock. */
abstract class Agreements implements Adapter.Instance {
  private final KeyAgreement agreement;
  private final KeyFactory peers;

  private Agreements(Jca library, Section task, String name, PrivateKey own)
      throws GeneralSecurityException {
    peers = library.keys.factory(task);
    agreement = library.chosen == null ? KeyAgreement.getInstance(name)
                                       : KeyAgreement.getInstance(name, library.chosen);
    agreement.init(own);
  }

  static Adapter.Instance setup(Jca library, Section task) throws Exception {
    if (task.is("primitive", "dh"))
      return dh(library, task);
    return task.is("primitive", "ec") ? ecdh(library, task) : x25519(library, task);
  }

  abstract KeySpec decode(byte[] peer);

  @Override
  public int once(Message input, byte[] output) throws GeneralSecurityException {
    agreement.doPhase(peers.generatePublic(decode(input.data)), true);
    return agreement.generateSecret(output, 0);
  }

  @Override
  public Provider provider() {
    return agreement.getProvider();
  }

  private static Adapter.Instance dh(Jca library, Section task) throws GeneralSecurityException {
    final BigInteger p = new BigInteger(1, task.bytes("key.p"));
    final BigInteger g = new BigInteger(1, task.bytes("key.g"));
    KeySpec own = new DHPrivateKeySpec(new BigInteger(1, task.bytes("key.x")), p, g);
    return new Agreements(library, task, "DH", library.keys.factory(task).generatePrivate(own)) {
      @Override
      KeySpec decode(byte[] peer) {
        return new DHPublicKeySpec(new BigInteger(1, peer), p, g);
      }
    };
  }

  private static Adapter.Instance ecdh(Jca library, Section task) throws Exception {
    PrivateKey own = library.keys.privateKey(task);
    final ECParameterSpec curve = ((ECKey) own).getParams();
    return new Agreements(library, task, "ECDH", own) {
      @Override
      KeySpec decode(byte[] peer) {
        int middle = 1 + peer.length / 2;
        BigInteger x = new BigInteger(1, Arrays.copyOfRange(peer, 1, middle));
        BigInteger y = new BigInteger(1, Arrays.copyOfRange(peer, middle, peer.length));
        return new ECPublicKeySpec(new ECPoint(x, y), curve);
      }
    };
  }

  private static Adapter.Instance x25519(Jca library, Section task) throws Exception {
    // Every such key's encoding ends in its point, and only that differs.
    final byte[] encoded = task.bytes("key.public");
    return new Agreements(library, task, "X25519", library.keys.privateKey(task)) {
      @Override
      KeySpec decode(byte[] peer) {
        System.arraycopy(peer, 0, encoded, encoded.length - peer.length, peer.length);
        return new X509EncodedKeySpec(encoded);
      }
    };
  }
}
