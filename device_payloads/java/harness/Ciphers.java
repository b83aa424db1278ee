package cipherclock;

import java.security.GeneralSecurityException;
import java.security.Key;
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
  Ciphers(Cipher cipher, Section header, boolean encrypts, Key key, AlgorithmParameterSpec fixed)
      throws GeneralSecurityException {
    this.cipher = cipher;
    this.key = key;
    direction = encrypts ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE;
    associated = header.bytes("associated");
    nonceBytes = header.count("nonce_bytes");
    if (nonceBytes == 0)
      cipher.init(direction, key, fixed);
  }

  static Adapter.Instance setup(Jca library, Section header, boolean encrypts) throws Exception {
    if (header.is("family", "password-cipher"))
      return withPassword(library, header, encrypts);
    if (header.is("primitive", "rsa"))
      return rsa(library, header, encrypts);
    if (header.is("family", "public-encryption"))
      throw new Adapter.Unsupported("JCA has no standard call for ECIES");
    if (header.count("segment_bytes") > 0)
      throw new Adapter.Unsupported("JCA has no such stream");
    Cipher cipher = named(library, names(header));
    boolean isGcm = header.text("mode").startsWith("gcm") || header.text("jca").contains("/GCM/");
    final int tagBits = isGcm ? 8 * header.count("tag_bytes") : 0;
    // Desktop Java's bare ChaCha20 alone wants a counter beside the nonce.
    final java.lang.reflect.Constructor<?> withCounter =
        header.is("algorithm", "chacha20") && library.chosen == null && !Probes.ON_ANDROID
        ? Class.forName("javax.crypto.spec.ChaCha20ParameterSpec")
              .getConstructor(byte[].class, int.class)
        : null;
    return new Ciphers(cipher, header, encrypts, library.keys.secret(header), null) {
      @Override
      AlgorithmParameterSpec parameters(byte[] nonce) throws Exception {
        if (withCounter != null)
          return (AlgorithmParameterSpec) withCounter.newInstance(nonce, 0);
        return tagBits > 0 ? new GCMParameterSpec(tagBits, nonce) : new IvParameterSpec(nonce);
      }
    };
  }

  private static String[] names(Section header) {
    if (header.is("primitive", "own"))
      return new String[] {header.text("jca")};
    String primitive = Keys.algorithm(header);
    switch (header.text("algorithm")) {
      case "chacha20":
        return new String[] {"ChaCha20"};
      case "chacha20-poly1305":
        // Android documents the second, which desktop Java does not know.
        return Probes.ON_ANDROID
            ? new String[] {"ChaCha20/Poly1305/NoPadding", "ChaCha20-Poly1305"}
            : new String[] {"ChaCha20-Poly1305", "ChaCha20/Poly1305/NoPadding"};
      case "xchacha20-poly1305":
        return new String[] {"XChaCha20-Poly1305", "XChaCha20/Poly1305/NoPadding"};
      default:
        break;
    }
    if (header.is("primitive", "rc4"))
      return header.is("rc4_mode", "ecb") ? new String[] {"RC4/ECB/NoPadding"}
                                          : new String[] {"RC4"};
    String start = primitive + "/" + header.text("mode").toUpperCase(Locale.ROOT) + "/";
    switch (header.text("padding")) {
      case "pkcs5":
        // Android Keystore knows only the second name.
        return header.is("library", "keystore") && Probes.ON_ANDROID
            ? new String[] {start + "PKCS7Padding"}
            : new String[] {start + "PKCS5Padding"};
      case "iso10126":
        return new String[] {start + "ISO10126Padding"};
      default:
        return new String[] {start + "NoPadding"};
    }
  }

  static Cipher named(Jca library, String... names) throws GeneralSecurityException {
    Provider chosen = library.chosen;
    return Jca.byName(name
        -> chosen == null ? Cipher.getInstance(name) : Cipher.getInstance(name, chosen),
        names);
  }

  private static Adapter.Instance withPassword(Jca library, Section header, boolean encrypts)
      throws Exception {
    Cipher cipher = named(library, header.text("jca").split(","));
    Key key =
        library.secrets(cipher.getAlgorithm()).generateSecret(new PBEKeySpec(Jca.password(header)));
    final int iterations = header.count("iterations");
    return new Ciphers(cipher, header, encrypts, key, null) {
      @Override
      AlgorithmParameterSpec parameters(byte[] salt) {
        return new PBEParameterSpec(salt, iterations);
      }
    };
  }

  private static Adapter.Instance rsa(Jca library, Section header, boolean encrypts)
      throws Exception {
    Key key = encrypts ? library.keys.publicKey(header) : library.keys.privateKey(header);
    if (header.is("padding", "pkcs1"))
      return new Ciphers(named(library, "RSA/ECB/PKCS1Padding"), header, encrypts, key, null);
    if (header.is("padding", "oaep")) {
      // Both digests are spelt out, since providers read the name's MGF1 differently.
      String digest = header.text("digest").toUpperCase(Locale.ROOT);
      MGF1ParameterSpec mask =
          new MGF1ParameterSpec(header.text("mask_digest").toUpperCase(Locale.ROOT));
      return new Ciphers(named(library, "RSA/ECB/OAEPPadding"), header, encrypts, key,
          new OAEPParameterSpec(digest, "MGF1", mask, PSource.PSpecified.DEFAULT));
    }
    final int modulusBytes = header.count("key_bits") / 8;
    return new Ciphers(named(library, "RSA/ECB/NoPadding"), header, encrypts, key, null) {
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
