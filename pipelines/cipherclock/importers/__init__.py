"""Users' files and other tools' results, as tables of samples.

A reader for another tool returns a list of `Benchmark`; `_benchmarks` chooses it by content.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cipherclock import text
from cipherclock.errors import InputError
from cipherclock.importers import (
    columns,
    google_benchmark,
    jetpack,
    jmh,
    json_tree,
    openssl_speed,
    rules,
    samples_csv,
    tabulate,
)
from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.columns import KEY

__all__ = ["KEY", "combine", "read"]

_HEAD_CHARS = 100_000
_SUPPORTED = (
    "Give a CSV of samples (device, library, algorithm, operation, size_bytes, launch, time_ns), "
    "the output of `openssl speed`, or JSON from Jetpack Microbenchmark, Google Benchmark or JMH."
)


def read(path: Path, mapping: Path | None = None) -> pd.DataFrame:
    """The samples in a file of any supported format, named as the mapping file says."""
    overrides = rules.load(mapping) if mapping else []
    with text.opened(path, samples_csv.MAX_BYTES) as stream:
        head = stream.read(_HEAD_CHARS)
        if json_tree.start(head) != 0 and (header := samples_csv.find_header(head)):
            stream.seek(0)
            return samples_csv.read(path, stream, header)
    return tabulate.samples(path, _benchmarks(path, text.read(path)), overrides)


def combine(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Several tables of samples as one, in which letter case still splits no series."""
    if len(tables) == 1:
        return tables[0]
    labels = [name for name in (*KEY, "launch", "file") if all(name in each for each in tables)]
    joined = pd.concat([table.drop(columns=labels) for table in tables], ignore_index=True)
    for label in labels:
        parts = [pd.Categorical(table[label]) for table in tables]
        names = [str(name) for part in parts for name in part.categories]
        starts = np.cumsum([0, *(len(part.categories) for part in parts[:-1])], dtype=np.int32)
        codes = np.concatenate([p.codes + start for p, start in zip(parts, starts, strict=True)])
        joined[label] = columns.categorical(names, codes)
    return joined[list(dict.fromkeys(name for table in tables for name in table.columns))]


def _benchmarks(path: Path, content: str) -> list[Benchmark]:
    if not content.strip():
        raise InputError(path, "nothing to import: the file is empty", _SUPPORTED)
    start = json_tree.start(content[:_HEAD_CHARS])
    if start != 0 and openssl_speed.recognises(content):
        return openssl_speed.read(path, content)
    if start is None:
        raise InputError(path, "nothing to import: this is no format that is known", _SUPPORTED)
    root = json_tree.parse(path, content, start)
    if isinstance(root, list):
        if jmh.recognises(root):
            return jmh.read(root)
    elif jetpack.recognises(root):
        return jetpack.read(root)
    elif google_benchmark.recognises(root):
        return google_benchmark.read(root)
    raise InputError(path, "nothing to import: this JSON holds no benchmark results", _SUPPORTED)
