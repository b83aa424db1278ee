description: Every algorithm in every library, and what set-up and AES instructions are worth.
cases:
  - algorithms: all
  - algorithms: [aes-128-cbc, aes-128-ctr, aes-128-gcm, aes-256-gcm]
    hardware: off
  - algorithms: [aes-128-gcm, aes-256-gcm, chacha20-poly1305, blowfish-128-cbc, twofish-256-gcm]
    scopes: setup
