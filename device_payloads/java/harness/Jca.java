package cipherclock;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.interfaces.ECKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPublicKeySpec;
import java.security.spec.KeySpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Locale;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.spec.DHPrivateKeySpec;
import javax.crypto.spec.DHPublicKeySpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Any library behind the Java Cryptography Architecture. */
class Jca implements Adapter {
  /** An instance and not a name, as Android has a "BC" of its own. Null lets the runtime choose. */
  private final Provider chosen;

  Jca(Provider chosen) {
    this.chosen = chosen;
  }

  @Override
  public Instance setup(Section task, String operation) throws Exception {
    int direction = operation.equals("encrypt") ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE;
    try {
      switch (task.text("family")) {
        case "aead":
        case "cipher":
          return symmetric(task, direction);
        case "hash":
          return hash(task);
        case "public-encryption":
          return rsa(task, direction);
        case "agreement":
          return task.is("primitive", "dh") ? dh(task) : ecdh(task);
        default:
          throw new Unsupported("the adapter has no such algorithm");
      }
    } catch (NoSuchAlgorithmException | NoSuchPaddingException lacking) {
      throw new Unsupported(lacking.getMessage());
    }
  }

  private Cipher cipher(String name) throws GeneralSecurityException {
    return chosen == null ? Cipher.getInstance(name) : Cipher.getInstance(name, chosen);
  }

  private KeyFactory keys(String name) throws GeneralSecurityException {
    return chosen == null ? KeyFactory.getInstance(name) : KeyFactory.getInstance(name, chosen);
  }

  private abstract static class CipherInstance implements Instance {
    final Cipher cipher;

    CipherInstance(Cipher cipher) {
      this.cipher = cipher;
    }

    final int finish(Message input, byte[] output) throws GeneralSecurityException {
      try {
        return cipher.doFinal(input.data, 0, input.data.length, output, 0);
      } catch (BadPaddingException forged) {
        return REFUSED;
      }
    }

    @Override
    public Provider provider() {
      return cipher.getProvider();
    }
  }

  private Instance symmetric(Section task, final int direction) throws GeneralSecurityException {
    String primitive = task.text("primitive").toUpperCase(Locale.ROOT);
    String padding = task.is("padding", "none") ? "NoPadding" : "PKCS5Padding";
    String name = primitive + "/" + task.text("mode").toUpperCase(Locale.ROOT) + "/" + padding;
    if (task.is("primitive", "chacha20")) {
      primitive = "ChaCha20";
      // The name that Android documents, which desktop Java does not know.
      name =
          chosen == null && Probes.ON_ANDROID ? "ChaCha20/Poly1305/NoPadding" : "ChaCha20-Poly1305";
    }
    final Key key = new SecretKeySpec(task.bytes("key.secret"), primitive);
    final int gcmTagBits = task.is("mode", "gcm") ? 8 * task.count("tag_bytes") : 0;
    return new CipherInstance(cipher(name)) {
      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        AlgorithmParameterSpec nonce = gcmTagBits > 0
            ? new GCMParameterSpec(gcmTagBits, input.nonce)
            : new IvParameterSpec(input.nonce);
        // JCA takes a new nonce only together with the key.
        cipher.init(direction, key, nonce);
        return finish(input, output);
      }
    };
  }

  private Instance hash(Section task) throws GeneralSecurityException {
    String name = task.text("digest").toUpperCase(Locale.ROOT);
    final MessageDigest digest =
        chosen == null ? MessageDigest.getInstance(name) : MessageDigest.getInstance(name, chosen);
    return new Instance() {
      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        digest.update(input.data);
        return digest.digest(output, 0, output.length);
      }

      @Override
      public Provider provider() {
        return digest.getProvider();
      }
    };
  }

  private Instance rsa(Section task, int direction) throws GeneralSecurityException, Unsupported {
    if (!task.is("padding", "oaep") || !task.is("digest", "sha-1")) {
      throw new Unsupported("the adapter has no such RSA padding");
    }
    Cipher rsa = cipher("RSA/ECB/OAEPWithSHA-1AndMGF1Padding");
    rsa.init(direction,
        direction == Cipher.ENCRYPT_MODE
            ? keys("RSA").generatePublic(new X509EncodedKeySpec(task.bytes("key.public")))
            : keys("RSA").generatePrivate(new PKCS8EncodedKeySpec(task.bytes("key.private"))));
    return new CipherInstance(rsa) {
      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        return finish(input, output);
      }
    };
  }

  private abstract class Agreement implements Instance {
    private final KeyAgreement agreement;
    private final KeyFactory peers;

    Agreement(String name, KeyFactory peers, PrivateKey own) throws GeneralSecurityException {
      this.peers = peers;
      agreement =
          chosen == null ? KeyAgreement.getInstance(name) : KeyAgreement.getInstance(name, chosen);
      agreement.init(own);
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
  }

  private Instance dh(Section task) throws GeneralSecurityException {
    final BigInteger p = new BigInteger(1, task.bytes("key.p"));
    final BigInteger g = new BigInteger(1, task.bytes("key.g"));
    KeyFactory factory = keys("DH");
    KeySpec own = new DHPrivateKeySpec(new BigInteger(1, task.bytes("key.x")), p, g);
    return new Agreement("DH", factory, factory.generatePrivate(own)) {
      @Override
      KeySpec decode(byte[] peer) {
        return new DHPublicKeySpec(new BigInteger(1, peer), p, g);
      }
    };
  }

  private Instance ecdh(Section task) throws GeneralSecurityException {
    KeyFactory factory = keys("EC");
    PrivateKey own = factory.generatePrivate(new PKCS8EncodedKeySpec(task.bytes("key.private")));
    final ECParameterSpec curve = ((ECKey) own).getParams();
    return new Agreement("ECDH", factory, own) {
      @Override
      KeySpec decode(byte[] peer) {
        int middle = 1 + peer.length / 2;
        BigInteger x = new BigInteger(1, Arrays.copyOfRange(peer, 1, middle));
        BigInteger y = new BigInteger(1, Arrays.copyOfRange(peer, middle, peer.length));
        return new ECPublicKeySpec(new ECPoint(x, y), curve);
      }
    };
  }
}
