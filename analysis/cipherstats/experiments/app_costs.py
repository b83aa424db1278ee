"""What an app pays besides the steady time, from the tidy table `app_costs`.

Each interval is a t interval over launches. Nothing is left out for being disturbed, since an app
meets that too.
"""

import math
from collections.abc import Iterator
from operator import itemgetter

import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, TASK
from cipherstats.core.names import written
from cipherstats.plots import theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.dots import dots
from cipherstats.plots.panels import panels
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, library, sentences, tried
from cipherstats.timing import groups

_SUITE = "app"
_BY = [*TASK, "size_bytes"]
_LIMIT = 60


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
        span = f"is {ends[0]}" if len(rows) == 1 else f"goes from {ends[0]} to {ends[1]}"
        return f"{what} {span}."

    if "threads" in table:
        table = table[table["threads"] == table.groupby(CASE)["threads"].transform("max")]
    return sentences(table.dropna(subset=column), sentence, absent("such measurement", _SUITE))


def _name(row: labels.Row) -> str:
    if "code_basis" in row:
        return f"{written(row['algorithm'])} in {library(row)} ({row['code_basis']})"
    return tried(row) + (
        f" on {labels.count(row['threads'], 'thread')}" if "threads" in row else ""
    )


def _positive(rows: pd.DataFrame, *times: str) -> pd.DataFrame:
    """A time shorter than the clock's tick reads as 0, which has no logarithm."""
    return rows.assign(**{name: rows[name].clip(lower=1) for name in times})


@plot
def plot_first_calls(style: Style, table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"The first call in a fresh process, with loading and set-up. {theme.BARS}"
    return dots(style, table, _BY, _case, {"first_ns": "first call"}, caption, _LIMIT)


@plot
def plot_single_calls(style: Style, table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"Calls timed one by one, each with one reading of the clock. {theme.BARS}"
    columns = {"median_ns": "median", "p99_ns": "99th percentile"}
    return dots(style, table, _BY, _case, columns, caption, _LIMIT)


@plot
def plot_memory(style: Style, table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"The peak memory that loading, set-up and one call add. {theme.BARS}"
    return dots(style, table, _BY, _case, {"memory_bytes": "added memory"}, caption, _LIMIT)


@plot
def plot_code_sizes(style: Style, table: pd.DataFrame) -> Iterator[Chart]:
    caption = "The code that one algorithm adds to an app, where it adds any and could be traced."
    traced = table[(table["code_bytes"] > 0) & (table["code_basis"] != "whole payload")]
    rows = traced.assign(code_bytes_low=math.nan, code_bytes_high=math.nan)
    name, columns = itemgetter("algorithm"), {"code_bytes": "added code"}
    return dots(style, rows, ["algorithm"], name, columns, caption, _LIMIT)


@plot
def plot_threads(style: Style, table: pd.DataFrame) -> Iterator[Chart]:
    def draw(axes: Axes, rows: pd.DataFrame, looks: theme.Looks) -> None:
        most = int(rows["threads"].max())
        axes.plot([1, most], [1, most], color="grey", linestyle=":")
        for look, own in theme.by_library(rows, looks):
            bars = ticks.uprights(own["threads"], own["speedup_low"], own["speedup_high"])
            axes.plot(*bars, color=look.colour)
            axes.plot(own["threads"], own["speedup"], marker=look.marker, color=look.colour)
        axes.set(ylim=(0, 1.2 * most), xticks=range(1, most + 1, 1 + most // 9))

    caption = f"The rate of all threads over that of one. The dotted line is no loss. {theme.BARS}"
    return panels(style, table, _BY, draw, ("threads", "speed-up"), caption, _LIMIT, _case)


def _case(row: labels.Row) -> str:
    """Without the experiment's name, which ends the variant."""
    return labels.case({**row, "variant": row["variant"].rpartition(", ")[0]})
