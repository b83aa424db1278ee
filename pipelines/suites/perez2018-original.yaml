description: The thesis's own cases and protocol, with 30 windows of a minute and 15 minutes' rest.
extends: perez2018
rounds: 1
protocol:
  java: &windows { samples: 30, batch_ms: 60000, rest_ms: 900000, limit_ms: 1000, turns: false }
  native: { <<: *windows, warmup_ms: 10 }
cases:
  - algorithms: [aes-128-cbc, aes-128-ctr, aes-128-gcm, md5]
    sizes: &sizes [128, 256, 512, 1024]
  # mbedTLS and wolfCrypt had no OFB then.
  - libraries: [bouncycastle, openssl, boringssl]
    algorithms: aes-128-ofb
    sizes: *sizes
  - algorithms: [rsa-2048-oaep-sha1, dh-2048, ecdh-p256]
    sizes: [128]
