"""Selecting an experiment's rows, and t intervals over their launches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cipherstats.core.keys import Floats, as_text, group_ids, group_names
from cipherstats.stats.intervals import Estimate, means


def of(samples: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """One experiment's rows, with names as plain text."""
    return as_text(samples[samples["experiment"] == experiment]).reset_index(drop=True)


def each(table: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    for key, rows in table.groupby(list(by), observed=True):
        yield dict(zip(by, key, strict=True)), rows


def mean(values: Floats) -> Estimate:
    return means(values, np.zeros(len(values), dtype=np.intp), 1)


def intervals(
    launches: pd.DataFrame, by: Sequence[str], plain: Sequence[str] = (), logs: Sequence[str] = ()
) -> pd.DataFrame:
    """Per group, the mean of `plain` columns and the geometric mean of `logs`, with intervals."""
    group = group_ids(launches, by)
    table = group_names(launches, by, group)
    table["launches"] = np.bincount(group, minlength=len(table))
    for name in (*plain, *logs):
        values = launches[name].to_numpy(dtype=np.float64)
        known = ~np.isnan(values)
        estimate = means(
            np.log(values[known]) if name in logs else values[known], group[known], len(table)
        )
        table = table.assign(**(estimate.exp_columns if name in logs else estimate.columns)(name))
    return table
