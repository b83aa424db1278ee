package cipherclock;

import com.google.crypto.tink.Configuration;
import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.Key;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.Parameters;
import com.google.crypto.tink.PrivateKey;
import com.google.crypto.tink.PublicKeyVerify;
import com.google.crypto.tink.SecretKeyAccess;
import com.google.crypto.tink.aead.AeadConfig2026;
import com.google.crypto.tink.aead.AesGcmKey;
import com.google.crypto.tink.aead.AesGcmParameters;
import com.google.crypto.tink.aead.AesGcmSivKey;
import com.google.crypto.tink.aead.AesGcmSivParameters;
import com.google.crypto.tink.aead.ChaCha20Poly1305Key;
import com.google.crypto.tink.aead.ChaCha20Poly1305Parameters;
import com.google.crypto.tink.aead.XChaCha20Poly1305Key;
import com.google.crypto.tink.aead.XChaCha20Poly1305Parameters;
import com.google.crypto.tink.mac.HmacKey;
import com.google.crypto.tink.mac.HmacParameters;
import com.google.crypto.tink.mac.MacConfig2026;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingKey;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingParameters;
import com.google.crypto.tink.streamingaead.StreamingAeadConfig2026;
import com.google.crypto.tink.util.SecretBytes;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Locale;

/**
 * An algorithm as Tink's parameters, and the host's key as Tink's. No output has a key's prefix.
 */
class TinkKeys {
  static final SecretKeyAccess ACCESS = InsecureSecretKeyAccess.get();

  interface Reader {
    Key read() throws Exception;
  }

  final Section header;
  private final Configuration configuration;
  private final Parameters parameters;
  private final Reader hostKey;

  TinkKeys(Section header, Configuration configuration, Parameters parameters, Reader hostKey) {
    this.header = header;
    this.configuration = configuration;
    this.parameters = parameters;
    this.hostKey = hostKey;
  }

  static TinkKeys of(Section header) throws Exception {
    if (header.is("family", "signature"))
      return TinkSignatures.of(header);
    if (header.is("family", "mac"))
      return hmac(header);
    if (header.is("primitive", "gcm-hkdf-stream"))
      return stream(header);
    final SecretBytes secret = secret(header, "key.secret");
    Configuration aeads = header.is("family", "aead") ? AeadConfig2026.get() : null;
    switch (header.text("primitive") + "-" + header.text("mode")) {
      case "aes-gcm":
        final AesGcmParameters gcm = AesGcmParameters.builder()
                                         .setKeySizeBytes(secret.size())
                                         .setIvSizeBytes(header.count("nonce_bytes"))
                                         .setTagSizeBytes(header.count("tag_bytes"))
                                         .build();
        return new TinkKeys(header, aeads, gcm,
            () -> AesGcmKey.builder().setParameters(gcm).setKeyBytes(secret).build());
      case "aes-gcm-siv":
        final AesGcmSivParameters siv =
            AesGcmSivParameters.builder().setKeySizeBytes(secret.size()).build();
        return new TinkKeys(header, aeads, siv,
            () -> AesGcmSivKey.builder().setParameters(siv).setKeyBytes(secret).build());
      case "chacha20-poly1305":
        return new TinkKeys(header, aeads, ChaCha20Poly1305Parameters.create(),
            () -> ChaCha20Poly1305Key.create(secret));
      case "xchacha20-poly1305":
        return new TinkKeys(header, aeads, XChaCha20Poly1305Parameters.create(),
            () -> XChaCha20Poly1305Key.create(secret));
      default:
        throw lacking();
    }
  }

  static Adapter.Unsupported lacking() {
    return new Adapter.Unsupported("Tink has no such algorithm");
  }

  static SecretBytes secret(Section header, String word) {
    return SecretBytes.copyFrom(header.bytes(word), ACCESS);
  }

  /** Tink has a class of constants, such as SHA256 or NIST_P256, for each kind of key. */
  static <T> T constant(Class<T> type, String name) throws Exception {
    try {
      return type.cast(type.getField(name).get(null));
    } catch (NoSuchFieldException unknown) {
      throw lacking();
    }
  }

  static int digestBytes(Section header) throws GeneralSecurityException {
    return MessageDigest.getInstance(header.text("digest").toUpperCase(Locale.ROOT))
        .getDigestLength();
  }

  private static TinkKeys hmac(Section header) throws Exception {
    final SecretBytes secret = secret(header, "key.secret");
    final HmacParameters hmac =
        HmacParameters.builder()
            .setHashType(constant(HmacParameters.HashType.class, Jca.shortDigest(header)))
            .setKeySizeBytes(secret.size())
            .setTagSizeBytes(digestBytes(header))
            .build();
    return new TinkKeys(header, MacConfig2026.get(), hmac,
        () -> HmacKey.builder().setParameters(hmac).setKeyBytes(secret).build());
  }

  private static TinkKeys stream(Section header) throws GeneralSecurityException {
    final SecretBytes secret = secret(header, "key.secret");
    final AesGcmHkdfStreamingParameters stream =
        AesGcmHkdfStreamingParameters.builder()
            .setKeySizeBytes(secret.size())
            .setDerivedAesGcmKeySizeBytes(secret.size())
            .setHkdfHashType(AesGcmHkdfStreamingParameters.HashType.SHA256)
            .setCiphertextSegmentSizeBytes(header.count("segment_bytes"))
            .build();
    return new TinkKeys(header, StreamingAeadConfig2026.get(), stream,
        () -> AesGcmHkdfStreamingKey.create(stream, secret));
  }

  <P> P primitive(Class<P> type) throws Exception {
    Key key = header.generatedKey == null ? hostKey.read() : (Key) RawKey.in(header);
    if (type == PublicKeyVerify.class)
      key = ((PrivateKey) key).getPublicKey();
    return KeysetHandle.newBuilder()
        .addEntry(KeysetHandle.importKey(key).withRandomId().makePrimary())
        .build()
        .getPrimitive(configuration, type);
  }

  KeysetHandle generate() throws GeneralSecurityException {
    return KeysetHandle.generateNew(parameters, configuration);
  }

  /** A generated key, for the output check. */
  Object shown(Key key) {
    boolean isAes = key instanceof AesGcmKey;
    return new RawKey(key, isAes ? ((AesGcmKey) key).getKeyBytes().toByteArray(ACCESS) : null);
  }
}
