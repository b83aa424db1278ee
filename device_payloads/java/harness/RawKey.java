package cipherclock;

import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import javax.crypto.SecretKey;

/** A key that a library made outside JCA, in the form in which the harness passes keys around. */
final class RawKey implements PrivateKey, PublicKey, SecretKey {
  private static final long serialVersionUID = 1;

  /** The library's own object. */
  final transient Object held;

  private final byte[] shown;

  /** The check reads `shown`, which is null if the key has no form like that of the host's. */
  RawKey(Object held, byte[] shown) {
    this.held = held;
    this.shown = shown;
  }

  static KeyPair pair(Object held, byte[] publicBytes, byte[] privateBytes) {
    return new KeyPair(new RawKey(held, publicBytes), new RawKey(held, privateBytes));
  }

  /** The library's object for the generated key that the header carries; null for the host's. */
  static Object in(Section header) {
    Object key = header.generatedKey;
    if (key instanceof KeyPair)
      key = ((KeyPair) key).getPrivate();
    return key == null ? null : ((RawKey) key).held;
  }

  /** The host's SPKI around another point. Every such encoding ends in its point. */
  static byte[] asPublic(Section header, byte[] point) {
    byte[] encoded = header.bytes("key.public");
    int start = encoded.length - header.bytes("key.point").length;
    encoded = java.util.Arrays.copyOf(encoded, start + point.length);
    System.arraycopy(point, 0, encoded, start, point.length);
    return encoded;
  }

  @Override
  public String getAlgorithm() {
    return "raw";
  }

  @Override
  public String getFormat() {
    return "RAW";
  }

  @Override
  public byte[] getEncoded() {
    return shown;
  }
}
