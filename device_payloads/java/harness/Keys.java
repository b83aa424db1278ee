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

/** Where a JCA library's keys come from: the launch line, or its own generator. */
class Keys {
  private final Provider chosen;

  Keys(Provider chosen) {
    this.chosen = chosen;
  }

  /** JCA's name for the header's kind of key. */
  static String algorithm(Section header) {
    switch (header.text("primitive")) {
      case "":
        return "Hmac" + Jca.shortDigest(header);
      case "own":
        // A slash starts a cipher's mode, but is part of a name such as HmacSHA512/224.
        return header.is("family", "mac") ? header.text("jca") : header.text("jca").split("/")[0];
      case "3des":
        return "DESede";
      case "blowfish":
        return "Blowfish";
      case "chacha20":
        return "ChaCha20";
      case "xchacha20":
        return "XChaCha20";
      case "ecies":
        return "EC";
      case "ed25519":
        return "Ed25519";
      default:
        return header.text("primitive").toUpperCase(java.util.Locale.ROOT);
    }
  }

  /** Android's providers know X25519 as XDH, and the older ones by no other name. */
  static String[] names(Section header) {
    return header.is("primitive", "x25519") ? new String[] {"X25519", "XDH"}
                                            : new String[] {algorithm(header)};
  }

  static boolean isSecret(Section header) {
    return !header.is("key.secret", "");
  }

  /** The header's public key as bare bytes, in which its encoding ends. */
  static byte[] point(Section header) {
    byte[] hosts = header.bytes("key.point");
    if (header.generatedKey == null)
      return hosts;
    byte[] encoded = ((KeyPair) header.generatedKey).getPublic().getEncoded();
    return Arrays.copyOfRange(encoded, encoded.length - hosts.length, encoded.length);
  }

  static ECGenParameterSpec curve(Section header) {
    return new ECGenParameterSpec("secp" + header.text("key_bits") + "r1");
  }

  SecretKey secret(Section header) throws Exception {
    if (header.generatedKey != null)
      return (SecretKey) header.generatedKey;
    byte[] secret = header.bytes("key.secret");
    if (header.is("primitive", "3des") && secret.length == 16) {
      // Two-key 3DES repeats its first key, and desktop Java wants that spelt out.
      secret = Arrays.copyOf(secret, 24);
      System.arraycopy(secret, 0, secret, 16, 8);
    }
    return new SecretKeySpec(secret, algorithm(header));
  }

  PrivateKey privateKey(Section header) throws Exception {
    if (header.generatedKey != null)
      return ((KeyPair) header.generatedKey).getPrivate();
    return factory(header).generatePrivate(new PKCS8EncodedKeySpec(header.bytes("key.private")));
  }

  PublicKey publicKey(Section header) throws Exception {
    if (header.generatedKey != null)
      return ((KeyPair) header.generatedKey).getPublic();
    return factory(header).generatePublic(new X509EncodedKeySpec(header.bytes("key.public")));
  }

  final KeyFactory factory(Section header) throws GeneralSecurityException {
    return Jca.byName(name
        -> chosen == null ? KeyFactory.getInstance(name) : KeyFactory.getInstance(name, chosen),
        names(header));
  }

  KeyGenerator secretGenerator(Section header) throws Exception {
    String name = algorithm(header);
    KeyGenerator made =
        chosen == null ? KeyGenerator.getInstance(name) : KeyGenerator.getInstance(name, chosen);
    // JCA counts the keys of DES without their parity bits.
    boolean hasParity = header.text("primitive").endsWith("des");
    made.init(hasParity ? header.count("key_bits") / 8 * 7 : header.count("key_bits"));
    return made;
  }

  KeyPairGenerator pairGenerator(Section header) throws Exception {
    KeyPairGenerator made = Jca.byName(name
        -> chosen == null ? KeyPairGenerator.getInstance(name)
                          : KeyPairGenerator.getInstance(name, chosen),
        names(header));
    if (algorithm(header).equals("EC")) {
      made.initialize(curve(header));
    } else if (algorithm(header).equals("RSA")) {
      made.initialize(header.count("key_bits"));
    }
    return made;
  }

  Adapter.Generator generator(Section header) throws Exception {
    final KeyGenerator secrets = isSecret(header) ? secretGenerator(header) : null;
    final KeyPairGenerator pairs = isSecret(header) ? null : pairGenerator(header);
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
