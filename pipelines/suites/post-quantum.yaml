description: ML-KEM, ML-DSA and SLH-DSA, beside the key exchanges and signatures that they replace.
libraries: [openssl, boringssl, wolfcrypt]
cases:
  - algorithms: [ml-kem-*, x25519-ml-kem-768, x25519, ecdh-p256, ec-p256]
  - algorithms: [ml-dsa-*, ed25519, ecdsa-p256-sha256, rsa-3072-pss-sha256]
  - libraries: libsodium
    algorithms: [ml-kem-768, x25519, ed25519]
  # One signature can take a second.
  - algorithms: slh-dsa-*
    few_rounds: true
    protocol:
      native: {samples: 3, batch_ms: 2, warmup_ms: 0, limit_ms: 1000}
  # Few, because each Java launch warms up for three seconds.
  - libraries: bouncycastle
    algorithms: [ml-kem-768, x25519, ml-dsa-65]
