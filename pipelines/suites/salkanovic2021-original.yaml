description: The study's own protocol, with 100 single cycles and a pause of 2 s before each.
extends: salkanovic2021
rounds: 1
protocol:
  java: { samples: 100, calls: 1, batch_ms: 10, pause_ms: 2000, warmup_ms: 0, limit_ms: 1000, turns: false }
