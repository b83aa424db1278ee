description: Whether time stands in for energy, as the study assumes. For an unplugged phone.
libraries: [keystore, openssl]
experiment: energy
energy: {window_s: 120}
protocol: {native: {warmup_ms: 10}}
cases:
  - {algorithms: aes-256-gcm, operations: encrypt, sizes: 1KiB}
  - {algorithms: [rsa-2048-pss-sha512, ecdsa-p256-sha256], sizes: 20}
