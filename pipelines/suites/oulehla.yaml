description: >-
  The cases of M. Oulehla and D. Malaník, "Comparison of cryptographic methods Triple DES, AES and
  a method based on the arithmetic of elliptic curves (ECC) on the Android mobile platform".
operations: encrypt
scopes: file
new_key: true
# JPEG, MP3 and MP4 are compressed, and so nearly random. `files` measures real ones.
content: [text, random]
sizes: [250kB, 500kB, 1MB, 3MB, 5MB]
cases:
  - libraries: platform
    algorithms: [3des-192-ecb-pkcs5, aes-256-ecb-pkcs5]
    buffers: [whole, 64KiB]
  - libraries: bouncycastle
    algorithms: ecies-secp160r1
