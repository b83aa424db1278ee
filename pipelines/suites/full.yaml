description: Every algorithm in every library.
cases:
  - algorithms: all
