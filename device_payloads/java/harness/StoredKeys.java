package cipherclock;

import java.io.ByteArrayInputStream;
import java.security.Key;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.crypto.SecretKey;

/**
 * Keys that live in a KeyStore. The host's key is imported once, so that outputs can be checked
 * against the host's, and each setup then looks it up as an app would.
 */
abstract class StoredKeys extends Keys {
  static final String IMPORTED = "cipherclock-imported";
  static final String GENERATED = "cipherclock-generated";

  private final KeyStore store;
  private final char[] password;
  private boolean imported;

  StoredKeys(KeyStore store, char[] password) throws Exception {
    super(null);
    this.store = store;
    this.password = password;
    store.load(null, password);
  }

  abstract KeyStore.ProtectionParameter protection(Section task) throws Exception;

  @Override
  SecretKey secret(Section task) throws Exception {
    return task.generatedKey == null ? (SecretKey) stored(task) : super.secret(task);
  }

  @Override
  PrivateKey privateKey(Section task) throws Exception {
    return task.generatedKey == null ? (PrivateKey) stored(task) : super.privateKey(task);
  }

  @Override
  PublicKey publicKey(Section task) throws Exception {
    if (task.generatedKey != null)
      return super.publicKey(task);
    importOnce(task);
    return store.getCertificate(IMPORTED).getPublicKey();
  }

  final Key stored(Section task) throws Exception {
    importOnce(task);
    return store.getKey(IMPORTED, password);
  }

  private void importOnce(Section task) throws Exception {
    if (imported)
      return;
    KeyStore.Entry entry;
    if (isSecret(task)) {
      entry = new KeyStore.SecretKeyEntry(super.secret(task));
    } else {
      Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(
          new ByteArrayInputStream(task.bytes("key.certificate")));
      entry = new KeyStore.PrivateKeyEntry(super.privateKey(task), new Certificate[] {certificate});
    }
    try {
      store.setEntry(IMPORTED, entry, protection(task));
    } catch (java.security.KeyStoreException refused) {
      throw new Adapter.Unsupported("the key store refuses this key: " + refused.getMessage());
    }
    imported = true;
  }
}
