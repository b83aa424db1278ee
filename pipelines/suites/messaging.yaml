description: "What a messenger does: its handshake, messages, attachments and password."
libraries: [openssl, boringssl, libsodium, wolfcrypt]
cases:
  - algorithms: [aes-256-gcm, aes-256-gcm-siv, chacha20-poly1305, xchacha20-poly1305, hmac-sha256]
    sizes: [64, 1KiB, 16KiB]
  - algorithms: [x25519, x25519-ml-kem-768, ed25519, hkdf-sha256]
  - algorithms: argon2id
    few_rounds: true
    protocol: &slow
      native: {samples: 5, batch_ms: 2, warmup_ms: 0, limit_ms: 1000}
  # An attachment goes from file to file in pieces.
  - libraries: [openssl, libsodium, wolfcrypt]
    algorithms: [aes-256-gcm, xchacha20-poly1305-stream]
    scopes: file
    buffers: 64KiB
    sizes: 8MiB
    few_rounds: true
    protocol: *slow
  # Few, because each Java launch warms up for three seconds.
  - libraries: [tink, platform]
    algorithms: [aes-256-gcm, chacha20-poly1305]
    sizes: [64, 1KiB, 16KiB]
  - libraries: tink
    algorithms: aes-256-gcm-hkdf-stream
    scopes: file
    buffers: 64KiB
    sizes: 8MiB
