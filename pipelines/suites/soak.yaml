description: >-
  Heat: the 2018 thesis's eight algorithms for 30 windows of one minute, and preheated against
  cooled runs. It takes about a day.
libraries: openssl
# The thesis rested for 15 minutes between cases. This waits only for as long as it must.
cool_down: {margin_c: 2, limit_s: 900}
protocol: {native: {warmup_ms: 10}}
cases:
  - experiment: soak
    algorithms: [aes-128-cbc, aes-128-ctr, aes-128-gcm, aes-128-ofb, md5]
    operations: [encrypt, hash]
    sizes: 1KiB
    soak: &windows {windows: 30, window_s: 60}
  - experiment: soak
    algorithms: [rsa-2048-oaep-sha1, dh-2048, ecdh-p256]
    operations: [encrypt, agree]
    # RSA takes no more than 214 bytes.
    sizes: 128
    soak: *windows
  - experiment: preheat
    algorithms: aes-128-gcm
    operations: encrypt
    sizes: 16KiB
    preheat: {heat_s: 120, run_s: 10}
