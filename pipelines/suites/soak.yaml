description: >-
  Heat: the 2018 thesis's 30 windows of one minute, and preheated against cooled runs.
libraries: openssl
operations: encrypt
sizes: 16KiB
# The thesis rested for 15 minutes between cases. This waits only for as long as it must.
cool_down: {margin_c: 2, limit_s: 900}
cases:
  - experiment: soak
    algorithms: aes-128-gcm
    soak: {windows: 30, window_s: 60}
  - experiment: preheat
    algorithms: aes-128-gcm
    preheat: {heat_s: 120, run_s: 10}
