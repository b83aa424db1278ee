"""Estimators on arrays, which know nothing of benchmarks."""
