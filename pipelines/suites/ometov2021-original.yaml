description: The study's own protocol, with one launch of 50 repetitions in Keystore alone.
extends: ometov2021
libraries: keystore
rounds: 1
protocol:
  java: { samples: 50, batch_ms: 100, limit_ms: 1000, turns: false }
