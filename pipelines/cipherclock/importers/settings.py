"""Keeps apart the runs of one series whose builds or command lines differ."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from cipherstats.core.keys import KEY

COLUMN = "settings"
"""Holds words such as `bits=32`, for the results in a log."""

# These say most to a reader. The others are fingerprints.
_PLAIN = ("version", "bits", "clock", "evp", "cpus", "digest", "associated")

_Run = tuple[tuple[str, ...], str]


def apart(tables: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """The tables, with enough settings in the variant to tell a series' differing runs apart."""
    runs = [_runs(table) for table in tables]
    settings_of = defaultdict(set)
    for series, settings in (run for of_table in runs for run in of_table):
        settings_of[series].add(settings)
    marks = {
        (series, settings): mark
        for series, found in settings_of.items()
        for settings, mark in _marks(found).items()
    }
    return [
        _marked(table, [marks[run] for run in of_table])
        for table, of_table in zip(tables, runs, strict=True)
    ]


def _runs(table: pd.DataFrame) -> list[_Run]:
    if COLUMN not in table:
        return []
    rows = table[[*KEY, COLUMN]].itertuples(index=False, name=None)
    return [(tuple(map(str.casefold, row[:-1])), row[-1]) for row in rows]


def _marks(found: set[str]) -> dict[str, str]:
    words = {each: {word.partition("=")[0]: word for word in each.split()} for each in found}
    given = {name for named in words.values() for name in named}
    marks = dict.fromkeys(found, "")
    for name in (*_PLAIN, *sorted(given.difference(_PLAIN))):
        longer = {each: f"{marks[each]} {words[each].get(name, '')}".strip() for each in found}
        if len(set(longer.values())) > len(set(marks.values())):
            marks = longer
    return marks


def _marked(table: pd.DataFrame, marks: list[str]) -> pd.DataFrame:
    if not any(marks):
        return table
    variants = [f"{old} {mark}".strip() for old, mark in zip(table["variant"], marks, strict=True)]
    return table.assign(variant=pd.Categorical(pd.array(variants, dtype="str")))
