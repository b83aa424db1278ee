"""Which series meet for one job and size."""

from collections.abc import Iterator, Sequence

import pandas as pd

from cipherclock.catalogue.purposes import JOBS
from cipherstats.comparisons import choice
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core import labels
from cipherstats.core.keys import KEY

_SETTING = ["scope", "core", "variant"]
_SIZED = {"encrypt", "decrypt", "hash", "mac"}


def each(candidates: pd.DataFrame, sizes_bytes: Sequence[int]) -> Iterator[pd.DataFrame]:
    """The launches of each comparison. It has both directions of a job if some choice has both."""
    for job in JOBS:
        for rows in _at_sizes(candidates[candidates["purpose"].isin(job)], sizes_bytes):
            if len(complete(rows)):
                yield rows
            else:
                yield from (rows[rows["purpose"] == purpose] for purpose in job)


def complete(comparison: pd.DataFrame) -> pd.DataFrame:
    """The rows of the choices that were measured in every direction of the comparison."""
    directions = comparison.groupby(["device", *CHOICE])["purpose"].transform("nunique")
    return comparison[directions == comparison["purpose"].nunique()]


def purposes(comparison: pd.DataFrame) -> list[str]:
    there = set(comparison["purpose"])
    return [purpose for job in JOBS for purpose in job if purpose in there]


def plainest(rows: pd.DataFrame) -> pd.DataFrame:
    """Only series that were measured in the same way meet.

    This is the setting nearest to ordinary use, and then the one with the most series.
    """

    def distance(setting: pd.DataFrame) -> tuple[bool | int, ...]:
        first = setting.iloc[0]
        unusual = (
            first[name] not in labels.DEFAULTS[name] for name in ("scope", "variant", "core")
        )
        return (*unusual, -len(setting[KEY].drop_duplicates()))

    return min((setting for _, setting in rows.groupby(_SETTING)), key=distance)


def is_sized(rows: pd.DataFrame) -> bool:
    """A signature's or a key's cost hardly depends on the message."""
    return rows["purpose"].iloc[0] in _SIZED


def at_least_size(rows: pd.DataFrame) -> pd.DataFrame:
    smallest = rows[rows["size_bytes"] == rows.groupby(KEY)["size_bytes"].transform("min")]
    return smallest.assign(size_bytes=0, below_bytes=0, above_bytes=0)


def _at_sizes(rows: pd.DataFrame, sizes_bytes: Sequence[int]) -> Iterator[pd.DataFrame]:
    if rows.empty:
        return
    if not is_sized(rows):
        yield plainest(at_least_size(rows))
        return
    purpose_of = rows[["operation", "purpose"]].drop_duplicates()
    for size_bytes in sizes_bytes or _typical_sizes(plainest(rows)):
        if len(comparison := choice.at_size(rows, size_bytes)):
            yield plainest(comparison.merge(purpose_of))


def _typical_sizes(rows: pd.DataFrame) -> list[int]:
    series = rows.drop_duplicates([*KEY, "size_bytes"])["size_bytes"].value_counts()
    common = sorted(series.index[series > series.max() / 2].tolist())
    return sorted({common[0], common[len(common) // 2], common[-1]})
