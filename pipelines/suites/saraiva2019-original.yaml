description: The study's own protocol, with 100 single calls and its associated data.
extends: saraiva2019
rounds: 1
protocol:
  native: { samples: 100, calls: 1, batch_ms: 2, warmup_ms: 0, limit_ms: 1000, turns: false }
cases:
  - algorithms: aes-*-gcm
    hardware: [auto, off]
  - algorithms: [rc6-*-gcm, twofish-*-gcm, speck128-*-gcm, lea-*-gcm]
  - algorithms: chacha20-poly1305
    associated_bytes: 16
