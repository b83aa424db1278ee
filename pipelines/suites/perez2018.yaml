description: >-
  The cases of J. I. Pérez de Algaba Sierra, "Performance evaluation of cryptographic algorithms
  on Android devices", bachelor thesis, 2018.
libraries: [bouncycastle, mbedtls, wolfcrypt, openssl, boringssl]
cases:
  - algorithms: [aes-128-cbc, aes-128-ctr, aes-128-gcm, aes-128-ofb, md5]
    sizes: [128, 256, 512, 1024]
  - algorithms: [rsa-2048-oaep-sha1, dh-2048, ecdh-p256]
    sizes: [128]
  # The thesis timed setting a key up apart.
  - algorithms: [aes-128-cbc, aes-128-ctr, aes-128-gcm, aes-128-ofb, rsa-2048-oaep-sha1]
    scopes: setup
    sizes: [128]
  - experiment: jni
    libraries: platform
    algorithms: aes-128-ctr
    sizes: [128, 256, 512, 1024]
    protocol:
      java: {samples: 10, batch_ms: 10, limit_ms: 1000}
