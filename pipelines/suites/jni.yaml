description: What a call through JNI costs, and from what size each native library beats Java's.
rounds: 10
sizes: [16, 128, 1KiB, 4KiB, 16KiB, 128KiB, 1MiB]
protocol:
  java: {samples: 10, batch_ms: 10, limit_ms: 1000}
cases:
  # Mbed TLS's AES-CTR and libsodium's AES-GCM are really called from Java, which checks the sum.
  - experiment: jni
    libraries: [platform, bouncycastle]
    algorithms: [aes-128-ctr, aes-256-gcm]
  - libraries: platform
    algorithms: [chacha20-poly1305, sha-256]
    operations: [encrypt, hash]
  # Each of these is given with the crossing added.
  - libraries: [openssl, boringssl, libsodium, mbedtls]
    algorithms: [aes-128-ctr, aes-256-gcm, chacha20-poly1305, sha-256]
    operations: [encrypt, hash]
  - libraries: [openssl, mbedtls]
    algorithms: rsa-2048-oaep-sha1
    sizes: 128
