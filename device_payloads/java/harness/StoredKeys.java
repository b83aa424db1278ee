package cipherclock;

import java.io.ByteArrayInputStream;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.X509EncodedKeySpec;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;

/**
 * Keys that live in a KeyStore. Each of the host's keys is imported once, so that outputs can be
 * checked against the host's, and each setup then looks it up as an app would.
 */
abstract class StoredKeys extends Keys {
  static final String GENERATED = "cipherclock-generated";

  /**
   * How Android says that it lacks a kind of key; any other refusal is a failure. KeyMint's errors
   * for a curve (-61) and for absent hardware (-68) have no words.
   */
  private static final Pattern LACKING = Pattern.compile(
      "(?i)unsupported|incompatible|not implemented|invalid argument|IllegalArgument|-6[18]\\b");

  private final KeyStore store;
  private final char[] password;
  private final Set<String> aliases = new HashSet<>();

  StoredKeys(KeyStore store, char[] password) throws Exception {
    super(null);
    this.store = store;
    this.password = password;
    store.load(null, password);
  }

  abstract KeyStore.ProtectionParameter protection(Section header) throws Exception;

  @Override
  SecretKey secret(Section header) throws Exception {
    return header.generatedKey == null ? (SecretKey) stored(header) : super.secret(header);
  }

  @Override
  PrivateKey privateKey(Section header) throws Exception {
    return header.generatedKey == null ? (PrivateKey) stored(header) : super.privateKey(header);
  }

  @Override
  PublicKey publicKey(Section header) throws Exception {
    if (header.generatedKey != null)
      return super.publicKey(header);
    PublicKey held = store.getCertificate(imported(header)).getPublicKey();
    if (!header.is("key_move", "export"))
      return held;
    // The work is done with what left the store, so the check covers the export.
    return factory(header).generatePublic(new X509EncodedKeySpec(held.getEncoded()));
  }

  final Key stored(Section header) throws Exception {
    return store.getKey(imported(header), password);
  }

  /** Returns the key's alias. */
  private String imported(Section header) throws Exception {
    // Where each call imports, both keys take one name, so that a skipped import fails the check.
    boolean importsEach = header.is("key_move", "import");
    String alias =
        header.hasOtherKey && !importsEach ? "cipherclock-other" : "cipherclock-imported";
    if (aliases.contains(alias) && !importsEach)
      return alias;
    try {
      store.setEntry(alias, entry(header), protection(header));
    } catch (KeyStoreException refused) {
      String reason = Reasons.of(refused);
      if (!LACKING.matcher(reason).find())
        throw refused;
      throw new Adapter.Unsupported("the key store refuses this key: " + reason);
    }
    aliases.add(alias);
    return alias;
  }

  private KeyStore.Entry entry(Section header) throws Exception {
    if (isSecret(header))
      return new KeyStore.SecretKeyEntry(super.secret(header));
    Certificate certificate = CertificateFactory.getInstance("X.509").generateCertificate(
        new ByteArrayInputStream(header.bytes("key.certificate")));
    return pairEntry(header, certificate);
  }

  KeyStore.Entry pairEntry(Section header, Certificate certificate) throws Exception {
    return new KeyStore.PrivateKeyEntry(super.privateKey(header), new Certificate[] {certificate});
  }
}
