description: The study's own protocol, with single calls and next to no warm-up, each on a whole file.
extends: oulehla
rounds: 1
protocol:
  java: { samples: 30, calls: 1, batch_ms: 10, warmup_ms: 0, limit_ms: 1000, turns: false }
cases:
  - libraries: platform
    algorithms: [3des-192-ecb-pkcs5, aes-256-ecb-pkcs5]
  - libraries: bouncycastle
    algorithms: ecies-secp160r1
