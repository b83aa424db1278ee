package cipherclock;

import java.security.Key;
import java.security.KeyPair;

/** What Android Keystore offers, over any key store, so that it can run without Android. */
abstract class KeyStoreJca extends Jca implements Adapter.Described {
  private final StoredKeys stored;

  /** No provider is named: JCA picks the one that can use the stored key. */
  KeyStoreJca(StoredKeys stored) {
    super(null, stored);
    this.stored = stored;
  }

  /** Where the key lives: software, TEE or StrongBox. */
  abstract String securityLevel(Key key) throws Exception;

  @Override
  public Instance setup(Section task, String operation) throws Exception {
    if (!isOffered(task))
      throw new Unsupported("Android Keystore has no such algorithm, mode or padding");
    return super.setup(task, operation);
  }

  /** Without this, JCA would hand what Keystore lacks to a provider in software. */
  private static boolean isOffered(Section task) {
    switch (task.text("family") + " " + task.text("primitive")) {
      case "aead aes":
        return true;
      case "cipher aes":
      case "cipher 3des":
        boolean chained = task.is("mode", "cbc") || task.is("mode", "ecb");
        return chained
            ? !task.is("padding", "iso10126")
            : task.is("primitive", "aes") && task.is("mode", "ctr") && task.is("padding", "none");
      case "mac ":
      case "signature ec":
        return !task.is("digest", "md5");
      case "signature rsa":
        return !(task.is("digest", "md5") && task.is("padding", "pss"));
      case "public-encryption rsa":
        return !task.is("padding", "oaep") || task.is("mask_digest", "sha-1");
      default:
        return false;
    }
  }

  @Override
  public String describe(Section task, Instance timed) throws Exception {
    Object key = timed instanceof Generator ? ((Generator) timed).latest() : stored.stored(task);
    return " (key in "
        + securityLevel(key instanceof KeyPair ? ((KeyPair) key).getPrivate() : (Key) key) + ")";
  }
}
