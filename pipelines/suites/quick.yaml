description: A few minutes' look at each library, from 16 bytes to 1 MiB.
sizes: [16, 256, 1KiB, 16KiB, 128KiB, 1MiB]
cases:
  - libraries: &native [openssl, mbedtls, wolfcrypt]
    algorithms:
      [aes-128-cbc, aes-128-ctr, aes-128-gcm, aes-128-ofb, aes-256-gcm, chacha20-poly1305, md5, sha-256]
  - libraries: *native
    algorithms: [rsa-2048-oaep-sha1, dh-2048, ecdh-p256]
    sizes: [128]
  # Few, because each Java launch warms up for three seconds.
  - libraries: [bouncycastle, platform]
    algorithms: [aes-128-gcm, sha-256, ecdh-p256]
    operations: [encrypt, hash, agree]
