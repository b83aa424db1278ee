description: "Every library that runs on Linux, for its output checks. Too brief for its times to be used."
rounds: 1
sizes: [16, 4KiB]
protocol:
  native: {samples: 3, warmup_ms: 0}
  java: {samples: 3, warmup_ms: 0, deadline_s: 600}
libraries: [openssl, boringssl, mbedtls, wolfcrypt, cryptopp, libsodium, bouncycastle, conscrypt, tink, platform]
cases:
  - algorithms: [aes-256-gcm, chacha20-poly1305, sha-256, sha3-256, x25519, ecdsa-p256-sha256, ml-kem-768]
