"""Sensors: `sources` says what the runner samples, and the rest make sense of its raw values."""
