description: >-
  The energy of the study's ciphers and of Ascon, over seven hours on an unplugged phone. It resets
  the phone's battery statistics.
extends: saraiva2019-ascon
experiment: energy
energy: {window_s: 60, batterystats: true}
protocol: {native: {warmup_ms: 10}}
rounds: 4
sizes: 5MiB
