description: >-
  The cases of D. A. F. Saraiva and others, "PRISEC: Comparison of Symmetric Key Algorithms for
  IoT Devices", 2019.
libraries: cryptopp
sizes: [1MiB, 5MiB, 10MiB]
cases:
  - algorithms: aes-*-gcm
    hardware: [auto, off]
  - algorithms: [rc6-*-gcm, twofish-*-gcm, speck128-*-gcm, lea-*-gcm, chacha20-poly1305]
