"""Which imported runs may be pooled: those that agree in all that they say of themselves."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from cipherclock.common.console import say, warn
from cipherclock.importers import columns
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, KEY, TASK, group_ids, group_names

SETTINGS, SOURCE = "settings", "source"
"""Columns of words: a run's own, such as `bits=32`, and its file's if it names no machine."""
# These part devices, and all others variants. In each list, those that say most come first.
_OF_MACHINE = ("imported", "android", "cpu_count", "host", "mhz", "ram", "caches", "system", SOURCE)
_PLAIN = ("version", "jdk", "bits", "clock", "evp", "cpus", "digest", "associated")
# Our CSVs have ten digits.
_SAME_TIME = 1e-8


def fingerprint(text: str) -> str:
    """Stands for a long or private text, such as a path, in a name."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6] if text else ""


def words(settings: Mapping[str, str]) -> str:
    """The settings that have a value, as `name=value`. A value that may be private is hashed."""
    return " ".join(
        f"{name}={value if re.fullmatch(r'[-+.,:0-9A-Za-z]{1,24}', value) else fingerprint(value)}"
        for name, value in settings.items()
        if value
    )


def source_of(time_ns: pd.Series) -> str:
    """A file's identity, from its times, so that a copy has the same."""
    return hashlib.sha256(time_ns.to_numpy("<f8").tobytes()).hexdigest()[:8]


def of_its_own(table: pd.DataFrame) -> pd.DataFrame:
    """The table, marked so that it is pooled with no other but its copies."""
    source = columns.constant(f"source={source_of(table['time_ns'])[:6]}", len(table))
    return table.assign(**{SOURCE: source})


def with_own_launches(joined: pd.DataFrame, files: list[tuple[str, slice]]) -> pd.DataFrame:
    """Where files share launches, a copy's rows become `repeat`, and others get new labels."""
    launch, time_ns = group_ids(joined, [*CASE, SETTINGS, "launch"]), joined["time_ns"].to_numpy()
    nothing = pd.Series(np.nan, joined.index)
    repeat = joined.get("repeat", nothing).isin([True]).to_numpy(copy=True)
    is_printed = joined.get("rounding", nothing).notna().to_numpy()
    seen, sitting = np.zeros(len(joined), np.bool_), np.ones(len(joined), np.int32)
    source, earlier = joined[SOURCE].array.copy(), list[tuple[int, pd.Series]]()
    for name, rows in files:
        repeat[rows] |= is_printed[rows] & seen[launch[rows]]
        own = ~is_printed[rows]
        means = pd.Series(time_ns[rows][own]).groupby(launch[rows][own]).mean()
        for start, others in earlier if seen[means.index].any() else []:
            if (shared := means.index.intersection(others.index)).empty:
                continue
            if np.allclose(means[shared], others[shared], rtol=_SAME_TIME, atol=0):
                copied = rows.start + np.flatnonzero(np.isin(launch[rows], shared))
                means, repeat[copied], source[copied] = means.drop(shared), True, source[start]
            elif source[rows.start] == source[start]:
                sitting[rows] = max(sitting[rows.start], sitting[start] + 1)
        if (number := sitting[rows.start]) > 1:
            say(f'{name}: an earlier file has its launch labels, so "{number}:" precedes each.')
        seen[launch[rows]] = True
        earlier.append((rows.start, means))
    ids = group_ids(joined.assign(sitting=sitting), ["sitting", "launch"])
    named = group_names(joined.assign(sitting=sitting), ["sitting", "launch"], ids).to_numpy()
    launches = [f"{number}:{label}" if number > 1 else label for number, label in named]
    joined = joined.assign(launch=columns.categorical(launches, ids), **{SOURCE: source})
    return joined.assign(repeat=repeat) if "repeat" in joined or repeat.any() else joined


def apart(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with enough settings in `device` and `variant` to tell differing runs apart."""
    said = [name for name in (SETTINGS, SOURCE) if name in table]
    if all(table[name].nunique() < 2 for name in said):
        return table
    ids = group_ids(table, [*KEY, *said])
    runs = group_names(table, [*KEY, *said], ids)
    settings = [
        {word.partition("=")[0]: word for word in " ".join(row).split()}
        for row in runs[said].to_numpy()
    ]
    if names := _mark(runs, settings, "device", DEVICE, DEVICE, _OF_MACHINE.__contains__):
        warn(
            "results under one device's name are from different machines or campaigns, or do not "
            f"say, so they are kept apart by {names}. To pool other tools' files of one machine, "
            "give a --mapping file with: - {device: NAME}"
        )
    if names := _mark(runs, settings, "variant", KEY, TASK, lambda name: name not in _OF_MACHINE):
        say(f"Runs are kept apart by {names}. If that is a CSV's column, delete it to pool them.")
    marked = {name: columns.categorical(runs[name].tolist(), ids) for name in ("device", "variant")}
    return table.assign(**marked)


def _mark(
    runs: pd.DataFrame,
    settings: list[dict[str, str]],
    column: str,
    pooled_by: list[str],
    compared_by: list[str],
    applies: Callable[[str], bool],
) -> str:
    """Add to the column the settings that part a pool, in all that is compared with that pool."""
    old = runs[column].tolist()
    # A file's runs were marked when it was read, and are now marked again among all the others.
    unsaid = [(*own.values(), *labels.DEFAULTS.get(column, ())) for own in settings]
    bare = [
        " ".join(word for word in name.split() if word not in own)
        for name, own in zip(old, unsaid, strict=True)
    ]
    pool, task = (group_ids(runs.assign(**{column: bare}), by) for by in (pooled_by, compared_by))
    order, needed = (*_OF_MACHINE, *_PLAIN), defaultdict[int, dict[str, None]](dict)
    for rows in map(np.asarray, pd.Series(pool).groupby(pool).indices.values()):
        given = {name for row in rows for name in settings[row] if applies(name)}
        marks = [""] * len(rows)
        for name in [*filter(given.__contains__, order), *sorted(given.difference(order))]:
            longer = [f"{m} {settings[row].get(name)}" for m, row in zip(marks, rows, strict=True)]
            if len(set(longer)) > len(set(marks)):
                marks, needed[task[rows[0]]][name] = longer, None
    added = [[own[n] for n in needed[task[row]] if n in own] for row, own in enumerate(settings)]
    new = [" ".join([b, *a]).strip() if a else o for o, b, a in zip(old, bare, added, strict=True)]
    runs[column] = new
    return ", ".join({n: 0 for names in needed.values() for n in names}) if new != old else ""
