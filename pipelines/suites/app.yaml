description: "What an app pays: its first call, slow calls, threads, memory and code."
libraries: [openssl, mbedtls, wolfcrypt, libsodium, bouncycastle, tink, platform]
operations: [encrypt, agree]
sizes: 1KiB
protocol:
  native: {batch_ms: 2, warmup_ms: 10, limit_ms: 1000}
  java: {samples: 10, batch_ms: 10, limit_ms: 1000}
cases:
  - {experiment: first-call, algorithms: &both [aes-256-gcm, x25519]}
  - {experiment: memory, algorithms: *both}
  - {experiment: code-size, algorithms: *both}
  - {experiment: single-calls, algorithms: aes-256-gcm}
  - {experiment: threads, algorithms: aes-256-gcm}
