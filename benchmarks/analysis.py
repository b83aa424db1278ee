"""`cipherclock analyze` on 10 million simulated samples, against 1 million."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks import commands
from benchmarks.rows import Row, Target, alternate, median_row

_DEVICES = 17
_LIBRARIES = ("openssl", "boringssl", "mbedtls", "wolfcrypt", "cryptopp", "bouncycastle")
_MODES = ("cbc", "cfb", "ctr", "ecb", "gcm", "ofb")
_ALGORITHMS = [f"aes-{bits}-{mode}" for bits in (128, 192, 256) for mode in _MODES]
_SIZES_BYTES = (16, 256, 1024, 16384, 131072, 1048576)
_LAUNCHES = 5


def rows(pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        folder = parent / "study"
        folder.mkdir()

        def analyze(name: str) -> commands.Cost:
            return commands.run(["cipherclock", "analyze", name, "--out", f"{name}-out"], folder)

        _simulate(folder / "large.csv", 10_000_000)
        _simulate(folder / "small.csv", 1_000_000)
        costs = alternate(partial(analyze, "large.csv"), partial(analyze, "small.csv"), pairs)
    case = "analyze, 10 million samples"
    yield median_row(f"{case}, s", "", [large.wall_s for large, _ in costs], Target(most=60))
    peaks_mb = [large.peak_bytes / 1e6 for large, _ in costs]
    yield median_row(f"{case}, peak MB", "", peaks_mb, Target(most=1000))
    growths = [large.wall_s / small.wall_s for large, small in costs]
    yield median_row(f"{case}, time", "1 million", growths, Target(most=11))


def _simulate(path: Path, count: int) -> None:
    """Both files have 17 devices and launches of one length, so the smaller has fewer series."""
    rng = np.random.default_rng(0)
    every = list(itertools.product(_ALGORITHMS, ("encrypt", "decrypt"), _LIBRARIES))
    series = every[: round(len(every) * count / 10_000_000)]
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
