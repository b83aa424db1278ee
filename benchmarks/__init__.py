"""How true and how quick the instrument is. `python -m benchmarks` measures it all."""
