"""Selecting an experiment's rows, and t intervals over their launches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cipherstats.core.keys import KEY, Floats, as_text, group_ids, group_names
from cipherstats.stats.intervals import Estimate, means, weighted_means
from cipherstats.timing import conditions


def of(samples: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """One experiment's rows, with names as plain text."""
    return as_text(samples[samples["experiment"] == experiment]).reset_index(drop=True)


def none() -> pd.DataFrame:
    """The samples of no experiment."""
    numbers = dict.fromkeys(["size_bytes", "launch", "sample"], "int64") | {"time_ns": "float64"}
    types = dict.fromkeys([*KEY, "experiment", "arm", "part"], "str") | numbers
    return pd.DataFrame(columns=list(types)).astype(types)


def each(table: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    for key, rows in table.groupby(list(by), observed=True):
        yield dict(zip(by, key, strict=True)), rows


def mean(values: Floats) -> Estimate:
    return means(values, np.zeros(len(values), dtype=np.intp), 1)


def mean_times(batches: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Per group, total time over total calls, from every batch and at the clock that it had."""
    group = group_ids(batches, by)
    time_ns = weighted_means(batches["time_ns"].to_numpy(), conditions.calls(batches), group)
    return group_names(batches, by, group).assign(time_ns=time_ns)


def intervals(
    launches: pd.DataFrame, by: Sequence[str], plain: Sequence[str] = (), logs: Sequence[str] = ()
) -> pd.DataFrame:
    """Per group, the mean of each column, with an interval; for `logs` on the log scale."""
    group = group_ids(launches, by)
    table = group_names(launches, by, group)
    table["launches"] = np.bincount(group, minlength=len(table))
    for name in (*plain, *logs):
        values = launches[name].to_numpy(dtype=np.float64)
        known = ~np.isnan(values)
        found = means(values[known], group[known], len(table))
        table = table.assign(
            **found.log().exp_columns(name) if name in logs else found.columns(name)
        )
    return table
