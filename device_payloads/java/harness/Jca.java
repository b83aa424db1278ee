package cipherclock;

import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.spec.InvalidKeySpecException;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Any library behind the Java Cryptography Architecture. */
class Jca implements Adapter {
  /** An instance and not a name, as Android has a "BC" of its own. Null lets the runtime choose. */
  final Provider chosen;

  final Keys keys;

  Jca(Provider chosen) {
    this(chosen, new Keys(chosen));
  }

  Jca(Provider chosen, Keys keys) {
    this.chosen = chosen;
    this.keys = keys;
  }

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    if (header.is("primitive", "own") && header.is("jca", ""))
      throw new Unsupported("the suite gives it no name in JCA");
    try {
      return operation.equals("keygen") ? keys.generator(header) : instance(header, operation);
    } catch (GeneralSecurityException fault) {
      throw asUnsupported(fault);
    }
  }

  /** JCA's ways to say that it lacks an algorithm or a key size become Unsupported. */
  static Exception asUnsupported(GeneralSecurityException fault) {
    if (fault instanceof NoSuchAlgorithmException || fault instanceof NoSuchPaddingException)
      return new Unsupported(fault.getMessage());
    boolean refused = fault instanceof InvalidKeyException
        || fault instanceof InvalidKeySpecException
        || fault instanceof InvalidAlgorithmParameterException;
    return refused
        ? new Unsupported("the provider refuses the key or its parameters: " + fault.getMessage())
        : fault;
  }

  interface Lookup<T> {
    T get(String name) throws GeneralSecurityException;
  }

  /** Under the first of the names that the library knows. */
  static <T> T byName(Lookup<T> lookup, String... names) throws GeneralSecurityException {
    for (int at = 0;; at++) {
      try {
        return lookup.get(names[at]);
      } catch (NoSuchAlgorithmException lacking) {
        if (at == names.length - 1)
          throw lacking;
      }
    }
  }

  /** An adapter overrides this for what its library offers outside JCA. */
  Instance instance(Section header, String operation) throws Exception {
    switch (header.text("family")) {
      case "aead":
      case "cipher":
      case "password-cipher":
      case "public-encryption":
        return Ciphers.setup(this, header, operation.equals("encrypt"));
      case "hash":
        return hash(header);
      case "mac":
        return mac(header);
      case "kdf":
        if (!header.is("primitive", ""))
          throw new Unsupported("JCA has no standard call for this derivation");
        return derive(header);
      case "signature":
        return new Signatures(this, header, operation.equals("sign"));
      case "agreement":
        return Agreements.setup(this, header);
      default:
        return new Encapsulations(this, header, operation.equals("encapsulate"));
    }
  }

  /** Such as SHA256, which is how a digest is written within another name. */
  static String shortDigest(Section header) {
    return header.text("digest").replace("-", "").toUpperCase(Locale.ROOT);
  }

  SecretKeyFactory secrets(String name) throws GeneralSecurityException {
    return chosen == null ? SecretKeyFactory.getInstance(name)
                          : SecretKeyFactory.getInstance(name, chosen);
  }

  static char[] password(Section header) throws java.io.IOException {
    return new String(header.bytes("key.secret"), "US-ASCII").toCharArray();
  }

  private MessageDigest digest(Section header) throws GeneralSecurityException {
    String name =
        header.text(header.is("primitive", "own") ? "jca" : "digest").toUpperCase(Locale.ROOT);
    return chosen == null ? MessageDigest.getInstance(name)
                          : MessageDigest.getInstance(name, chosen);
  }

  private Instance hash(Section header) throws GeneralSecurityException {
    final MessageDigest digest = digest(header);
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

  private Instance mac(Section header) throws Exception {
    String name = Keys.algorithm(header);
    final Mac mac = chosen == null ? Mac.getInstance(name) : Mac.getInstance(name, chosen);
    mac.init(keys.secret(header));
    return new Instance() {
      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        mac.update(input.data);
        mac.doFinal(output, 0);
        return mac.getMacLength();
      }

      @Override
      public Provider provider() {
        return mac.getProvider();
      }
    };
  }

  private Instance derive(Section header) throws Exception {
    final SecretKeyFactory factory = secrets("PBKDF2WithHmac" + shortDigest(header));
    final char[] password = password(header);
    final int iterations = header.count("iterations");
    final int keyBits = 8 * digest(header).getDigestLength();
    return new Instance() {
      @Override
      public int once(Message input, byte[] output) throws GeneralSecurityException {
        PBEKeySpec wanted = new PBEKeySpec(password, input.nonce, iterations, keyBits);
        return copy(factory.generateSecret(wanted).getEncoded(), output);
      }

      @Override
      public Provider provider() {
        return factory.getProvider();
      }
    };
  }

  static int copy(byte[] result, byte[] output) {
    System.arraycopy(result, 0, output, 0, result.length);
    return result.length;
  }

  static int join(byte[] output, byte[]... parts) {
    int written = 0;
    for (byte[] part : parts) {
      System.arraycopy(part, 0, output, written, part.length);
      written += part.length;
    }
    return written;
  }
}
