"""What an app pays besides the steady time, from the tidy table `app_costs`.

Each interval is a t interval over launches. Nothing is left out for being disturbed, since an app
meets that too.
"""

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE
from cipherstats.experiments import groups
from cipherstats.present.answers import sentences
from cipherstats.present.wording import absent, series_name

__all__ = ["answer", "code_sizes", "first_calls", "memory", "single_calls", "threads"]

_SUITE = "app"


def first_calls(costs: pd.DataFrame) -> pd.DataFrame:
    rows = _positive(groups.of(costs, "first-call"), "setup_ns")
    return groups.intervals(rows, CASE, logs=["first_ns", "setup_ns"])


def memory(costs: pd.DataFrame) -> pd.DataFrame:
    return groups.intervals(groups.of(costs, "memory"), CASE, plain=["memory_bytes"])


def single_calls(costs: pd.DataFrame) -> pd.DataFrame:
    times = ["median_ns", "p99_ns", "clock_ns"]
    rows = _positive(groups.of(costs, "single-calls"), *times)
    calls = rows.groupby(CASE)["single_calls"].min().astype("int64").rename("calls").reset_index()
    return groups.intervals(rows, CASE, logs=times).merge(calls)


def threads(costs: pd.DataFrame) -> pd.DataFrame:
    """`speedup` is the rate over that of one thread in the same launch."""
    rows = groups.of(costs, "threads")
    alone = rows["ops_per_s"].where(rows["threads"] == 1)
    alone = alone.groupby([rows[name] for name in (*CASE, "launch")]).transform("max")
    rows = rows.assign(speedup=rows["ops_per_s"] / alone)
    return groups.intervals(rows, [*CASE, "threads"], logs=["ops_per_s", "speedup"])


def code_sizes(costs: pd.DataFrame) -> pd.DataFrame:
    """A size is the same in every launch, so it has no interval."""
    columns = [*DEVICE, "library", "route", "algorithm", "code_bytes", "code_basis"]
    rows = groups.of(costs, "code-size")[columns].drop_duplicates()
    return rows.sort_values([*DEVICE, "algorithm", "code_bytes"], ignore_index=True)


def answer(table: pd.DataFrame, column: str, what: str) -> list[str]:
    """The least and the most of a column of these tables, for each device."""

    def sentence(rows: pd.DataFrame) -> str:
        ordered = rows.sort_values(column).to_dict("records")
        ends = [
            f"{labels.quantity(row, column)} for {_name(row)}" for row in (ordered[0], ordered[-1])
        ]
        return (
            f"{what} is {ends[0]}."
            if len(rows) == 1
            else f"{what} goes from {ends[0]} to {ends[1]}."
        )

    if "threads" in table:
        table = table[table["threads"] == table.groupby(CASE)["threads"].transform("max")]
    return sentences(table.dropna(subset=column), sentence, absent("such measurement", _SUITE))


def _name(row: labels.Row) -> str:
    if "code_basis" in row:
        return f"{labels.contender(row)} {row['algorithm']} ({row['code_basis']})"
    return series_name(row) + (
        f" on {labels.count(row['threads'], 'thread')}" if "threads" in row else ""
    )


def _positive(rows: pd.DataFrame, *times: str) -> pd.DataFrame:
    """A time shorter than the clock's tick reads as 0, which has no logarithm."""
    return rows.assign(**{name: rows[name].clip(lower=1) for name in times})
