description: What a call through JNI costs, from no data to 1 MiB, beside real operations.
rounds: 10
sizes: [16, 128, 1KiB, 4KiB, 16KiB, 128KiB, 1MiB]
protocol:
  java: {samples: 10, batch_ms: 10, limit_ms: 1000}
cases:
  - experiment: jni
    # The providers that the cipher behind the JNI call is compared with.
    libraries: [platform, bouncycastle]
    algorithms: aes-128-ctr
  # The operations of which the overhead is given as a share.
  - libraries: [openssl, mbedtls]
    algorithms: [aes-128-cbc, aes-128-gcm, sha-256]
    operations: [encrypt, hash]
  - libraries: [openssl, mbedtls]
    algorithms: rsa-2048-oaep-sha1
    sizes: 128
