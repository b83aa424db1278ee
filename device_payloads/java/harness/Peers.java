package cipherclock;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;

/** Parses public keys that peers send as bare bytes, such as ML-KEM's. */
final class Peers {
  private final KeyFactory factory;
  private final byte[] encoded;

  Peers(Keys keys, Section header) throws GeneralSecurityException {
    factory = keys.factory(header);
    encoded = header.bytes("key.public");
  }

  PublicKey parse(byte[] point) throws GeneralSecurityException {
    // Every such key's encoding ends in its point, and only that differs.
    System.arraycopy(point, 0, encoded, encoded.length - point.length, point.length);
    return factory.generatePublic(new X509EncodedKeySpec(encoded));
  }
}
