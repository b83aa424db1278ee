"""Users' files and other tools' results, as tables of samples.

A reader for another tool returns a list of `Benchmark`; `formats.benchmarks` chooses it by content.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock.common import text
from cipherclock.common.console import warn
from cipherclock.importers import columns, feedback, tabulate
from cipherclock.importers.csv import blocks, published, samples
from cipherclock.importers.naming import mapping as mapping_file
from cipherclock.importers.tabulate import SETTINGS, apart
from cipherclock.importers.tools import formats, json_tree
from cipherstats.core.keys import KEY

_ROWS_PER_HASH = 500_000


def read(path: Path, mapping: Path | None = None, *, device: str = "") -> pd.DataFrame:
    """The samples in a file of any supported format, named as the mapping file says.

    `device` takes the place of the file's stem, as the name of a device that nothing else names.
    What was understood is printed on standard error.
    """
    overrides = mapping_file.load(mapping) if mapping else []
    with text.opened(path, samples.MAX_BYTES) as stream:
        head = stream.read(blocks.HEAD_CHARS)
        stream.seek(0)
        is_json = json_tree.start(head) == 0
        if not is_json and (found := published.find_header(head)):
            table = _timings(path, published.read(path, stream, found))
            return feedback.described(path, "a study's printed figures", table)
        if not is_json and (header := samples.find_header(head)):
            table = samples.read(path, stream, header)
            return feedback.described(path, "a CSV of samples", table)
    form, benchmarks = formats.benchmarks(path, text.read(path))
    unnamed = {"device": device} if device else {}
    benchmarks = [replace(each, assumed={**unnamed, **each.assumed}) for each in benchmarks]
    table = feedback.described(path, form, tabulate.samples(path, benchmarks, overrides))
    unsized = {each.name for each in benchmarks if each.size_bytes == 0 and each.stem}
    feedback.say_what_is_unknown(path, table, unsized)
    return table


def combine(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Several tables of samples as one, in which letter case still splits no series.

    Where a table has a launch of a case that an earlier one had too, its rows are marked `repeat`.
    Runs of another tool whose settings differ become different series.
    """
    tables = [each.drop(columns=SETTINGS, errors="ignore") for each in apart(tables)]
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
    joined = joined[list(dict.fromkeys(name for table in tables for name in table.columns))]
    repeat = _repeats(joined, [len(table) for table in tables])
    if "repeat" in joined:
        repeat |= joined["repeat"].eq(True).to_numpy()
    return joined.assign(repeat=repeat) if "repeat" in joined or repeat.any() else joined


def _repeats(joined: pd.DataFrame, lengths: list[int]) -> NDArray[np.bool_]:
    repeat = np.zeros(len(joined), np.bool_)
    launch = joined[[*KEY, "size_bytes", "launch"]]
    # The table that first had each launch, by a hash, which takes less memory than grouping.
    owners: dict[int, int] = {}
    for number, end in enumerate(np.cumsum(lengths)):
        for start in range(end - lengths[number], end, _ROWS_PER_HASH):
            rows = slice(start, min(start + _ROWS_PER_HASH, end))
            codes, hashes = pd.factorize(pd.util.hash_pandas_object(launch[rows], index=False))
            firsts = np.array([owners.setdefault(each, number) for each in hashes.tolist()])
            repeat[rows] = (firsts != number)[codes]
    return repeat


def _timings(path: Path, printed: pd.DataFrame) -> pd.DataFrame:
    if printed["time_ns"].isna().all():
        warn(f"{path}: nothing to import: it holds battery drain and no times.")
    return printed.dropna(subset="time_ns").drop(columns="drain_mah")
