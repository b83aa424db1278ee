package cipherclock;

import com.google.crypto.tink.Key;
import com.google.crypto.tink.Parameters;
import com.google.crypto.tink.signature.EcdsaParameters;
import com.google.crypto.tink.signature.EcdsaPrivateKey;
import com.google.crypto.tink.signature.EcdsaPublicKey;
import com.google.crypto.tink.signature.Ed25519Parameters;
import com.google.crypto.tink.signature.Ed25519PrivateKey;
import com.google.crypto.tink.signature.Ed25519PublicKey;
import com.google.crypto.tink.signature.MlDsaParameters;
import com.google.crypto.tink.signature.MlDsaPrivateKey;
import com.google.crypto.tink.signature.MlDsaPublicKey;
import com.google.crypto.tink.signature.RsaSsaPkcs1Parameters;
import com.google.crypto.tink.signature.RsaSsaPkcs1PrivateKey;
import com.google.crypto.tink.signature.RsaSsaPkcs1PublicKey;
import com.google.crypto.tink.signature.RsaSsaPssParameters;
import com.google.crypto.tink.signature.RsaSsaPssPrivateKey;
import com.google.crypto.tink.signature.RsaSsaPssPublicKey;
import com.google.crypto.tink.signature.SignatureConfig2026;
import com.google.crypto.tink.signature.SlhDsaParameters;
import com.google.crypto.tink.signature.SlhDsaPrivateKey;
import com.google.crypto.tink.signature.SlhDsaPublicKey;
import com.google.crypto.tink.util.Bytes;
import com.google.crypto.tink.util.SecretBigInteger;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.RSAPrivateCrtKeySpec;
import java.util.ArrayList;
import java.util.List;

/** Tink's keys for signatures. */
final class TinkSignatures extends TinkKeys {
  private static final Keys JCA = new Keys(null);

  private TinkSignatures(Section header, Parameters parameters, Reader hostKey) {
    super(header, SignatureConfig2026.get(), parameters, hostKey);
  }

  static TinkKeys of(Section header) throws Exception {
    switch (header.text("primitive")) {
      case "ec":
        return ecdsa(header);
      case "rsa":
        return header.is("padding", "pss") ? pss(header) : pkcs1(header);
      case "ed25519":
        return new TinkSignatures(header, Ed25519Parameters.create(),
            ()
                -> Ed25519PrivateKey.create(
                    Ed25519PublicKey.create(point(header)), secret(header, "key.seed")));
      case "ml-dsa-44":
      case "ml-dsa-65":
      case "ml-dsa-87":
        return mlDsa(header);
      case "slh-dsa-sha2-128s":
        return slhDsa(header);
      default:
        throw lacking();
    }
  }

  @Override
  Object shown(Key key) {
    if (!(key instanceof Ed25519PrivateKey))
      return RawKey.pair(key, null, null);
    Ed25519PrivateKey own = (Ed25519PrivateKey) key;
    byte[] point = own.getPublicKey().getPublicKeyBytes().toByteArray();
    return RawKey.pair(
        key, RawKey.asPublic(header, point), own.getPrivateKeyBytes().toByteArray(ACCESS));
  }

  private static Bytes point(Section header) {
    return Bytes.copyFrom(header.bytes("key.point"));
  }

  private static SecretBigInteger hidden(BigInteger number) {
    return SecretBigInteger.fromBigInteger(number, ACCESS);
  }

  private static TinkKeys ecdsa(Section header) throws Exception {
    final EcdsaParameters set =
        EcdsaParameters.builder()
            .setCurveType(
                constant(EcdsaParameters.CurveType.class, "NIST_P" + header.text("key_bits")))
            .setHashType(constant(EcdsaParameters.HashType.class, Jca.shortDigest(header)))
            .setSignatureEncoding(EcdsaParameters.SignatureEncoding.DER)
            .build();
    return new TinkSignatures(header, set, () -> {
      ECPublicKey point = (ECPublicKey) JCA.publicKey(header);
      return EcdsaPrivateKey.builder()
          .setPublicKey(
              EcdsaPublicKey.builder().setParameters(set).setPublicPoint(point.getW()).build())
          .setPrivateValue(hidden(((ECPrivateKey) JCA.privateKey(header)).getS()))
          .build();
    });
  }

  /** From the DER itself, since Android's Conscrypt hides the primes of a key that it has read. */
  private static RSAPrivateCrtKeySpec rsaNumbers(Section header) {
    final int integer = 0x02, octetString = 0x04, sequence = 0x30;
    List<BigInteger> found = new ArrayList<>();
    for (ByteBuffer der = ByteBuffer.wrap(header.bytes("key.private")); der.hasRemaining();) {
      int tag = der.get(), first = der.get(), sizeBytes = Math.max(first, 0);
      for (int more = first < 0 ? first & 0x7f : 0; more > 0; more--)
        sizeBytes = sizeBytes << 8 | der.get() & 0xff;
      if (tag == sequence || tag == octetString)
        continue;
      byte[] content = new byte[sizeBytes];
      der.get(content);
      if (tag == integer)
        found.add(new BigInteger(content));
    }
    // The first two are the versions of PKCS #8 and PKCS #1.
    return new RSAPrivateCrtKeySpec(found.get(2), found.get(3), found.get(4), found.get(5),
        found.get(6), found.get(7), found.get(8), found.get(9));
  }

  private static TinkKeys pkcs1(Section header) throws Exception {
    final RsaSsaPkcs1Parameters set =
        RsaSsaPkcs1Parameters.builder()
            .setModulusSizeBits(header.count("key_bits"))
            .setHashType(constant(RsaSsaPkcs1Parameters.HashType.class, Jca.shortDigest(header)))
            .build();
    return new TinkSignatures(header, set, () -> {
      RSAPrivateCrtKeySpec key = rsaNumbers(header);
      return RsaSsaPkcs1PrivateKey.builder()
          .setPublicKey(RsaSsaPkcs1PublicKey.builder()
                  .setParameters(set)
                  .setModulus(key.getModulus())
                  .build())
          .setPrimes(hidden(key.getPrimeP()), hidden(key.getPrimeQ()))
          .setPrivateExponent(hidden(key.getPrivateExponent()))
          .setPrimeExponents(hidden(key.getPrimeExponentP()), hidden(key.getPrimeExponentQ()))
          .setCrtCoefficient(hidden(key.getCrtCoefficient()))
          .build();
    });
  }

  private static TinkKeys pss(Section header) throws Exception {
    RsaSsaPssParameters.HashType hash =
        constant(RsaSsaPssParameters.HashType.class, Jca.shortDigest(header));
    final RsaSsaPssParameters set = RsaSsaPssParameters.builder()
                                        .setModulusSizeBits(header.count("key_bits"))
                                        .setSigHashType(hash)
                                        .setMgf1HashType(hash)
                                        .setSaltLengthBytes(digestBytes(header))
                                        .build();
    return new TinkSignatures(header, set, () -> {
      RSAPrivateCrtKeySpec key = rsaNumbers(header);
      return RsaSsaPssPrivateKey.builder()
          .setPublicKey(
              RsaSsaPssPublicKey.builder().setParameters(set).setModulus(key.getModulus()).build())
          .setPrimes(hidden(key.getPrimeP()), hidden(key.getPrimeQ()))
          .setPrivateExponent(hidden(key.getPrivateExponent()))
          .setPrimeExponents(hidden(key.getPrimeExponentP()), hidden(key.getPrimeExponentQ()))
          .setCrtCoefficient(hidden(key.getCrtCoefficient()))
          .build();
    });
  }

  private static TinkKeys mlDsa(Section header) throws Exception {
    String name = Keys.algorithm(header).replace('-', '_');
    final MlDsaParameters set = MlDsaParameters.create(
        constant(MlDsaParameters.MlDsaInstance.class, name), MlDsaParameters.Variant.NO_PREFIX);
    return new TinkSignatures(header, set,
        ()
            -> MlDsaPrivateKey.createWithoutVerification(MlDsaPublicKey.builder()
                                                             .setParameters(set)
                                                             .setSerializedPublicKey(point(header))
                                                             .build(),
                secret(header, "key.seed")));
  }

  private static TinkKeys slhDsa(Section header) {
    final SlhDsaParameters set =
        SlhDsaParameters.createSlhDsaWithSha2And128S(SlhDsaParameters.Variant.NO_PREFIX);
    return new TinkSignatures(header, set,
        ()
            -> SlhDsaPrivateKey.createWithoutVerification(SlhDsaPublicKey.builder()
                                                              .setParameters(set)
                                                              .setSerializedPublicKey(point(header))
                                                              .build(),
                secret(header, "key.seed")));
  }
}
