package cipherclock;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** Where a JCA library's keys come from: the host's plan, or its own generator. */
class Keys {
  private final Provider chosen;

  Keys(Provider chosen) {
    this.chosen = chosen;
  }

  /** JCA's name for the task's kind of key. */
  static String algorithm(Section task) {
    switch (task.text("primitive")) {
      case "":
        return "Hmac" + Jca.shortDigest(task);
      case "3des":
        return "DESede";
      case "blowfish":
        return "Blowfish";
      case "chacha20":
        return "ChaCha20";
      case "ecies":
        return "EC";
      case "ed25519":
        return "Ed25519";
      default:
        return task.text("primitive").toUpperCase(java.util.Locale.ROOT);
    }
  }

  static boolean isSecret(Section task) {
    return !task.is("key.secret", "");
  }

  static ECGenParameterSpec curve(Section task) {
    return new ECGenParameterSpec("secp" + task.text("key_bits") + "r1");
  }

  SecretKey secret(Section task) throws Exception {
    if (task.generatedKey != null)
      return (SecretKey) task.generatedKey;
    byte[] secret = task.bytes("key.secret");
    if (task.is("primitive", "3des") && secret.length == 16) {
      // Two-key 3DES repeats its first key, and desktop Java wants that spelt out.
      secret = Arrays.copyOf(secret, 24);
      System.arraycopy(secret, 0, secret, 16, 8);
    }
    return new SecretKeySpec(secret, algorithm(task));
  }

  PrivateKey privateKey(Section task) throws Exception {
    if (task.generatedKey != null)
      return ((KeyPair) task.generatedKey).getPrivate();
    return factory(task).generatePrivate(new PKCS8EncodedKeySpec(task.bytes("key.private")));
  }

  PublicKey publicKey(Section task) throws Exception {
    if (task.generatedKey != null)
      return ((KeyPair) task.generatedKey).getPublic();
    return factory(task).generatePublic(new X509EncodedKeySpec(task.bytes("key.public")));
  }

  final KeyFactory factory(Section task) throws GeneralSecurityException {
    String name = algorithm(task);
    return chosen == null ? KeyFactory.getInstance(name) : KeyFactory.getInstance(name, chosen);
  }

  KeyGenerator secretGenerator(Section task) throws Exception {
    String name = algorithm(task);
    KeyGenerator made =
        chosen == null ? KeyGenerator.getInstance(name) : KeyGenerator.getInstance(name, chosen);
    // JCA counts the keys of DES without their parity bits.
    boolean hasParity = task.text("primitive").endsWith("des");
    made.init(hasParity ? task.count("key_bits") / 8 * 7 : task.count("key_bits"));
    return made;
  }

  KeyPairGenerator pairGenerator(Section task) throws Exception {
    String name = algorithm(task);
    KeyPairGenerator made = chosen == null ? KeyPairGenerator.getInstance(name)
                                           : KeyPairGenerator.getInstance(name, chosen);
    if (name.equals("EC")) {
      made.initialize(curve(task));
    } else if (name.equals("RSA")) {
      made.initialize(task.count("key_bits"));
    }
    return made;
  }

  Adapter.Generator generator(Section task) throws Exception {
    final KeyGenerator secrets = isSecret(task) ? secretGenerator(task) : null;
    final KeyPairGenerator pairs = isSecret(task) ? null : pairGenerator(task);
    return new Adapter.Generator() {
      private Object latest;

      @Override
      public int once(Message input, byte[] output) {
        latest = pairs == null ? secrets.generateKey() : pairs.generateKeyPair();
        return 0;
      }

      @Override
      public Object latest() {
        return latest;
      }

      @Override
      public Provider provider() {
        return pairs == null ? secrets.getProvider() : pairs.getProvider();
      }
    };
  }
}
