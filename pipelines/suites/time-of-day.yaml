description: The 2018 thesis's cases in the morning, afternoon and night, over five days.
# One round in each slot. Raise this to add days; finished rounds are kept.
rounds: 15
experiment: time-of-day
time_of_day:
  slots:
    morning: 07:00-11:00
    afternoon: 13:00-17:00
    night: 21:00-01:00
libraries: openssl
protocol:
  native: {samples: 30, batch_ms: 100, warmup_ms: 10, limit_ms: 1000}
  java: {samples: 30, batch_ms: 100, limit_ms: 1000}
cases:
  - {algorithms: aes-128-cbc, operations: encrypt, sizes: 1KiB}
  - {algorithms: rsa-2048-oaep-sha1, sizes: 128}
  - {algorithms: ecdh-p256, libraries: [openssl, bouncycastle]}
