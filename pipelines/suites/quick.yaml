description: A few minutes' look at each library, from 16 bytes to 1 MiB.
# Close together where code changes from its path for short messages to that for long ones.
sizes: [16, 64, 256, 1KiB, 4KiB, 16KiB, 1MiB]
cool_down: {limit_s: 30}
protocol: {native: {samples: 8, batch_ms: 0.4}}
cases:
  - libraries: &native [openssl, mbedtls, wolfcrypt]
    algorithms: [aes-128-gcm, aes-256-gcm, chacha20-poly1305, sha-256]
  - libraries: *native
    algorithms: [aes-128-cbc, aes-128-ctr, aes-128-ofb, md5]
    sizes: [16, 256, 1KiB, 16KiB, 1MiB]
  - libraries: *native
    algorithms: [rsa-2048-oaep-sha1, dh-2048, ecdh-p256, x25519, ml-kem-768]
    sizes: [128]
  # A little of each of the other studies: saraiva2019, salkanovic2021, oulehla and ometov2021.
  - libraries: [openssl, wolfcrypt]
    algorithms: aes-128-gcm
    operations: encrypt
    hardware: off
  - libraries: *native
    algorithms: [des-cbc-pkcs5, 3des-192-cbc-pkcs5, aes-128-cbc-pkcs5, chacha20-poly1305]
    operations: round-trip
    scopes: file
    sizes: [10kB, 100kB]
    few_rounds: true
    protocol: &files
      native: {samples: 6, batch_ms: 1, warmup_ms: 2, limit_ms: 20}
  - libraries: openssl
    algorithms: [3des-192-ecb-pkcs5, aes-256-ecb-pkcs5]
    operations: encrypt
    scopes: file
    new_key: true
    content: [text, random]
    sizes: [50kB, 100kB, 250kB]
    few_rounds: true
    protocol: *files
  - libraries: *native
    algorithms: [aes-256, ec-p256, ecdsa-p256-sha256, rsa-2048-pss-sha512]
    sizes: [128]
  - libraries: openssl
    algorithms: rsa-1024
  # Few, because each Java launch warms up for three seconds.
  - libraries: &java [bouncycastle, platform]
    algorithms: aes-128-gcm
    operations: encrypt
  # A hash is one hot method, which the JIT compiles sooner.
  - libraries: *java
    algorithms: sha-256
    protocol:
      java: {warmup_ms: 1000}
  - experiment: jni
    libraries: platform
    algorithms: aes-128-ctr
    sizes: [16, 256, 1KiB, 16KiB, 1MiB]
    # A JNI call is a few lines of Java, which the JIT has compiled within a tenth of a second.
    jni: {warmup_ms: 150}
    protocol:
      java: {samples: 9, warmup_ms: 1000, limit_ms: 1000}
  # Too short to heat a phone much; the suite soak does that.
  - experiment: soak
    libraries: openssl
    algorithms: aes-128-gcm
    operations: encrypt
    sizes: 16KiB
    soak: {windows: 10, window_s: 0.05}
    protocol: {native: {warmup_ms: 10}}
