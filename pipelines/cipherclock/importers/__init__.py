"""Users' files and other tools' results, as tables of samples.

A reader for another tool returns a list of `Benchmark`; `formats.benchmarks` chooses it by content.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cipherclock.common import text
from cipherclock.common.console import warn
from cipherclock.importers import columns, feedback, identity, tabulate
from cipherclock.importers.csv import blocks, published, samples
from cipherclock.importers.identity import SETTINGS, SOURCE
from cipherclock.importers.naming import mapping as mapping_file
from cipherclock.importers.tools import formats, json_tree
from cipherstats.core.keys import KEY, as_names


def read(path: Path, mapping: Path | None = None, *, device: str = "") -> pd.DataFrame:
    """The samples in a file of any supported format, named as the mapping file says.

    `device` takes the place of the file's stem, as the name of a device that nothing else names.
    What was understood, and each row that was left out, is printed on standard error.
    """
    overrides, left_out = mapping_file.load(mapping) if mapping else [], feedback.LeftOut()
    with text.opened(path, samples.MAX_BYTES) as stream:
        head = stream.read(blocks.HEAD_CHARS)
        stream.seek(0)
        is_json = json_tree.start(head) == 0
        if not is_json and (found := published.find_header(head)):
            if (table := published.read(path, stream, found))["time_ns"].isna().all():
                warn(f"{path}: nothing to import: it holds battery drain and no times.")
            table = table.dropna(subset="time_ns").drop(columns="drain_mah")
            return feedback.described(path, "a study's printed figures", table)
        if not is_json and (header := samples.find_header(head)):
            table = identity.apart(samples.read(path, stream, header, left_out))
            return feedback.described(path, "a CSV of samples", table)
    form, benchmarks = formats.benchmarks(path, text.read(path), left_out)
    unnamed = {"device": device} if device else {}
    benchmarks = [replace(each, assumed={**unnamed, **each.assumed}) for each in benchmarks]
    table = identity.apart(tabulate.samples(path, benchmarks, overrides, left_out))
    unsized = {each.name for each in benchmarks if each.size_bytes == 0 and each.stem}
    feedback.say_what_is_unknown(path, feedback.described(path, form, table), unsized)
    return table


def combine(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Several tables of samples as one, in which letter case still splits no series.

    Runs that differ in their machine or settings become different devices or variants. Rows that
    are a copy of an earlier table's launches are marked `repeat`.
    """
    if len(filled := [table for table in tables if len(table)] or tables[:1]) == 1:
        return filled[0].drop(columns=[SETTINGS, SOURCE], errors="ignore")
    tables = [_with_words(table) for table in filled]
    labels = [n for n in (*KEY, "launch", "file", SETTINGS, SOURCE) if all(n in t for t in tables)]
    joined = pd.concat([table.drop(columns=labels) for table in tables], ignore_index=True)
    for label in labels:
        parts = pd.api.types.union_categoricals([as_names(table[label]) for table in tables])
        joined[label] = columns.categorical(parts.categories.tolist(), parts.codes)
    joined = joined[list(dict.fromkeys(name for table in tables for name in table.columns))]
    rows = itertools.starmap(slice, itertools.pairwise(np.cumsum([0, *map(len, tables)])))
    files = [(str(t["file"].iloc[0]) if "file" in t else "", next(rows)) for t in tables]
    joined = identity.apart(identity.with_own_launches(joined, files))
    return joined.drop(columns=[SETTINGS, SOURCE])


def _with_words(table: pd.DataFrame) -> pd.DataFrame:
    """What was imported is never taken for what was measured, whatever its device is called."""
    empty = {name: columns.constant("", len(table)) for name in (SETTINGS, SOURCE)}
    table = table.assign(**{name: each for name, each in empty.items() if name not in table})
    imported = table[SOURCE].cat.rename_categories("imported {}".format)
    return table.assign(**{SOURCE: imported}) if "file" in table else table
