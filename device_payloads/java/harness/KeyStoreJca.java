package cipherclock;

import java.security.Key;
import java.security.KeyPair;
import java.security.Provider;

/** What Android Keystore offers, over any key store, so that it can run without Android. */
abstract class KeyStoreJca extends Jca implements Adapter.Described {
  private final StoredKeys stored;

  /** No provider is named: JCA picks the one that can use the stored key. */
  KeyStoreJca(StoredKeys stored) {
    super(null, stored);
    this.stored = stored;
  }

  /** Whether this provider works inside the key store. */
  abstract boolean isOwn(Provider provider);

  /** Where the key lives: software, TEE or StrongBox. */
  abstract String securityLevel(Key key) throws Exception;

  @Override
  public Instance setup(Section header, String operation) throws Exception {
    if (!isOffered(header))
      throw new Unsupported("Android Keystore has no such algorithm, mode or padding");
    return super.setup(header, operation);
  }

  /** Without this, JCA would hand what Keystore lacks to a provider in software. */
  private static boolean isOffered(Section header) {
    switch (header.text("family") + " " + header.text("primitive")) {
      case "aead aes":
        return true;
      case "cipher aes":
      case "cipher 3des":
        boolean chained = header.is("mode", "cbc") || header.is("mode", "ecb");
        return chained ? !header.is("padding", "iso10126")
                       : header.is("primitive", "aes") && header.is("mode", "ctr")
                && header.is("padding", "none");
      case "mac ":
      case "signature ec":
        return !header.is("digest", "md5");
      case "signature rsa":
        return !(header.is("digest", "md5") && header.is("padding", "pss"));
      case "public-encryption rsa":
      case "signature ed25519":
      case "agreement ec":
      case "agreement x25519":
        return true;
      default:
        return false;
    }
  }

  @Override
  public String describe(Section header, Instance timed) throws Exception {
    Object key = timed instanceof Generator ? ((Generator) timed).latest() : stored.stored(header);
    String level = securityLevel(key instanceof KeyPair ? ((KeyPair) key).getPrivate() : (Key) key);
    if (header.is("strongbox", "1") && !level.equals("StrongBox"))
      throw new Unsupported("Android put the key in " + level + ", and not in StrongBox");
    if (isOwn(timed.provider()))
      return " (key in " + level + ")";
    // Android hands public keys to any provider. tidy/rows.py knows the second text.
    boolean usesPrivateKey = header.is("round_trip", "1") || header.is("new_key", "1");
    return usesPrivateKey ? " (private key in " + level + ")" : " (outside Keystore)";
  }
}
