description: >-
  The cases of A. Salkanovic, S. Ljubic, L. Stankovic and J. Lerga, "Analysis of Cryptography
  Algorithms Implemented in Android Mobile Application", 2021.
libraries: platform
operations: round-trip
scopes: file
sizes: [10kB, 100kB, 1MB, 10MB]
iterations: [1000, 10000]
rc4_modes: [none, ecb]
protocol:
  java: { samples: 5, batch_ms: 10, limit_ms: 1000 }
cases:
  - algorithms:
      - des-*-*
      - 3des-*-*-*
      - aes-128-*-pkcs5
      - aes-128-*-iso10126
      - aes-256-*-pkcs5
      - aes-256-*-iso10126
      - blowfish-*-*-*
      - aes-128-gcm
      - aes-256-gcm
      - rc4-*
      - chacha20*
      - pbe-*
  # Android's providers had these, and desktop Java's do not. The block ciphers' other modes are
  # here too, so that all six meet in one library.
  - libraries: bouncycastle
    algorithms:
      - des-*-*
      - 3des-*-*-*
      - aes-128-*-pkcs5
      - aes-128-*-iso10126
      - aes-256-*-pkcs5
      - aes-256-*-iso10126
      - blowfish-*-*-*
      - rc4-2048
      - pbe-*-aes-*
      - pbe-md5-rc2
      - pbe-sha1-*
      - pbe-sha-2-keytripledes
      - pbe-sha-twofish
