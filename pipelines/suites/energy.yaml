description: >-
  Energy per MiB and per operation on an unplugged phone. It resets the phone's battery statistics.
experiment: energy
# On a counter that steps by 1 mAh, five minutes resolve a load of 1.5 W to about 2%.
energy: {window_s: 300, batterystats: true}
libraries: openssl
protocol: {native: {warmup_ms: 10}}
cases:
  - {algorithms: [aes-128-gcm, chacha20-poly1305], operations: encrypt, sizes: 1MiB}
  - {algorithms: ecdh-p256}
