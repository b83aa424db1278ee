package cipherclock;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.util.Arrays;
import java.util.Locale;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.PBEParameterSpec;
import javax.crypto.spec.PSource;

/** Everything that JCA does through Cipher. */
class Ciphers implements Adapter.Piecewise, Adapter.Hesitant {
  private final Cipher cipher;
  private final int direction;
  private final Key key;
  private final byte[] associated;
  private final int nonceBytes;

  /** Without a nonce, one `init` serves all messages. */
  Ciphers(Cipher cipher, Section task, boolean encrypts, Key key, AlgorithmParameterSpec fixed)
      throws GeneralSecurityException {
    this.cipher = cipher;
    this.key = key;
    direction = encrypts ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE;
    associated = task.bytes("associated");
    nonceBytes = task.count("nonce_bytes");
    if (nonceBytes == 0)
      cipher.init(direction, key, fixed);
  }

  static Adapter.Instance setup(Jca library, Section task, boolean encrypts) throws Exception {
    if (task.is("family", "password-cipher"))
      return withPassword(library, task, encrypts);
    if (task.is("primitive", "rsa"))
      return rsa(library, task, encrypts);
    if (task.is("family", "public-encryption"))
      throw new Adapter.Unsupported("JCA has no standard call for ECIES");
    Cipher cipher = named(library, names(task));
    final int tagBits = task.is("mode", "gcm") ? 8 * task.count("tag_bytes") : 0;
    // Desktop Java's bare ChaCha20 alone wants a counter beside the nonce.
    final java.lang.reflect.Constructor<?> withCounter =
        task.is("algorithm", "chacha20") && library.chosen == null && !Probes.ON_ANDROID
        ? Class.forName("javax.crypto.spec.ChaCha20ParameterSpec")
              .getConstructor(byte[].class, int.class)
        : null;
    return new Ciphers(cipher, task, encrypts, library.keys.secret(task), null) {
      @Override
      AlgorithmParameterSpec parameters(byte[] nonce) throws Exception {
        if (withCounter != null)
          return (AlgorithmParameterSpec) withCounter.newInstance(nonce, 0);
        return tagBits > 0 ? new GCMParameterSpec(tagBits, nonce) : new IvParameterSpec(nonce);
      }
    };
  }

  private static String[] names(Section task) {
    String primitive = Keys.algorithm(task);
    switch (task.text("algorithm")) {
      case "chacha20":
        return new String[] {"ChaCha20"};
      case "chacha20-poly1305":
        // Android documents the second, which desktop Java does not know.
        return Probes.ON_ANDROID
            ? new String[] {"ChaCha20/Poly1305/NoPadding", "ChaCha20-Poly1305"}
            : new String[] {"ChaCha20-Poly1305", "ChaCha20/Poly1305/NoPadding"};
      default:
        break;
    }
    if (task.is("primitive", "rc4"))
      return task.is("rc4_mode", "ecb") ? new String[] {"RC4/ECB/NoPadding"} : new String[] {"RC4"};
    String start = primitive + "/" + task.text("mode").toUpperCase(Locale.ROOT) + "/";
    switch (task.text("padding")) {
      case "pkcs5":
        // Android Keystore knows only the second name.
        return task.is("library", "keystore") && Probes.ON_ANDROID
            ? new String[] {start + "PKCS7Padding"}
            : new String[] {start + "PKCS5Padding"};
      case "iso10126":
        return new String[] {start + "ISO10126Padding"};
      default:
        return new String[] {start + "NoPadding"};
    }
  }

  /** The first of the names that the library knows. */
  static Cipher named(Jca library, String... names) throws GeneralSecurityException {
    for (int at = 0;; at++) {
      try {
        return library.chosen == null ? Cipher.getInstance(names[at])
                                      : Cipher.getInstance(names[at], library.chosen);
      } catch (NoSuchAlgorithmException lacking) {
        if (at == names.length - 1)
          throw lacking;
      }
    }
  }

  private static Adapter.Instance withPassword(Jca library, Section task, boolean encrypts)
      throws Exception {
    Cipher cipher = named(library, task.text("jca").split(","));
    Key key =
        library.secrets(cipher.getAlgorithm()).generateSecret(new PBEKeySpec(Jca.password(task)));
    final int iterations = task.count("iterations");
    return new Ciphers(cipher, task, encrypts, key, null) {
      @Override
      AlgorithmParameterSpec parameters(byte[] salt) {
        return new PBEParameterSpec(salt, iterations);
      }
    };
  }

  private static Adapter.Instance rsa(Jca library, Section task, boolean encrypts)
      throws Exception {
    Key key = encrypts ? library.keys.publicKey(task) : library.keys.privateKey(task);
    if (task.is("padding", "pkcs1"))
      return new Ciphers(named(library, "RSA/ECB/PKCS1Padding"), task, encrypts, key, null);
    if (task.is("padding", "oaep")) {
      // Both digests are spelt out, since providers read the name's MGF1 differently.
      String digest = task.text("digest").toUpperCase(Locale.ROOT);
      MGF1ParameterSpec mask =
          new MGF1ParameterSpec(task.text("mask_digest").toUpperCase(Locale.ROOT));
      return new Ciphers(named(library, "RSA/ECB/OAEPPadding"), task, encrypts, key,
          new OAEPParameterSpec(digest, "MGF1", mask, PSource.PSpecified.DEFAULT));
    }
    final int modulusBytes = task.count("key_bits") / 8;
    return new Ciphers(named(library, "RSA/ECB/NoPadding"), task, encrypts, key, null) {
      @Override
      public int once(Message input, byte[] output) throws Exception {
        int written = super.once(input, output);
        if (written < 0)
          return written;
        // Some providers strip a number's leading zeros.
        System.arraycopy(output, 0, output, modulusBytes - written, written);
        Arrays.fill(output, 0, modulusBytes - written, (byte) 0);
        return modulusBytes;
      }
    };
  }

  AlgorithmParameterSpec parameters(byte[] nonce) throws Exception {
    return new IvParameterSpec(nonce);
  }

  @Override
  public void tryKey() throws Exception {
    try {
      begin(new byte[nonceBytes]);
    } catch (GeneralSecurityException fault) {
      throw Jca.asUnsupported(fault);
    }
  }

  @Override
  public void begin(byte[] nonce) throws Exception {
    // JCA takes a new nonce only together with the key.
    if (nonceBytes > 0)
      cipher.init(direction, key, parameters(nonce));
    if (associated.length > 0)
      cipher.updateAAD(associated);
  }

  @Override
  public int once(Message input, byte[] output) throws Exception {
    begin(input.nonce);
    try {
      return cipher.doFinal(input.data, 0, input.data.length, output, 0);
    } catch (BadPaddingException forged) {
      return Adapter.REFUSED;
    }
  }

  @Override
  public int update(byte[] piece, int sizeBytes, byte[] output) throws GeneralSecurityException {
    return cipher.update(piece, 0, sizeBytes, output, 0);
  }

  @Override
  public int finish(byte[] output) throws GeneralSecurityException {
    try {
      return cipher.doFinal(output, 0);
    } catch (BadPaddingException forged) {
      return Adapter.REFUSED;
    }
  }

  @Override
  public Provider provider() {
    return cipher.getProvider();
  }
}
