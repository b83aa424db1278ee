"""A CSV of simulated samples, as large as a fleet of phones would give."""

import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

_LIBRARIES = ("openssl", "boringssl", "mbedtls", "wolfcrypt", "cryptopp", "bouncycastle")
_MODES = ("gcm", "cbc", "cfb", "ctr", "ecb", "ofb")
_CIPHERS = ("aes", "twofish", "lea")
_ALGORITHMS = [
    f"{name}-{bits}-{mode}" for name in _CIPHERS for bits in (128, 192, 256) for mode in _MODES
]
_SIZES_BYTES = (16, 256, 1024, 16384, 131072, 1048576)
_LAUNCHES = 5
_DEVICES = 17


def write(path: Path, series_count: int, count: int) -> None:
    """`count` samples in all, of so many series on each device."""
    rng = np.random.default_rng(0)
    every = list(itertools.product(_ALGORITHMS, ("encrypt", "decrypt"), _LIBRARIES))
    series = every[:series_count]
    launches = list(itertools.product(series, _SIZES_BYTES, range(1, _LAUNCHES + 1)))
    launch_of = np.arange(-(-count // _DEVICES)) * len(launches) // -(-count // _DEVICES)
    names = ("algorithm", "operation", "library", "size_bytes", "launch")
    table = pa.Table.from_pylist(
        [dict(zip(names, (*each, *rest), strict=True)) for each, *rest in launches]
    ).take(launch_of)
    with path.open("wb") as file:
        for device in range(_DEVICES):
            per_byte_ns = np.repeat(
                rng.lognormal(0, 0.5, len(series)), len(launches) // len(series)
            )
            drift = rng.lognormal(0, 0.03, len(launches))[launch_of]
            true_ns = per_byte_ns[launch_of] * (200 + table["size_bytes"].to_numpy())
            columns = {
                "device": pa.repeat(f"simulated-{device}", len(table)),
                "time_ns": (true_ns * drift * rng.lognormal(0, 0.05, len(table))).round(2),
            }
            whole = pa.table({**dict(zip(names, table.columns, strict=True)), **columns})
            csv.write_csv(whole, file, csv.WriteOptions(include_header=device == 0))
