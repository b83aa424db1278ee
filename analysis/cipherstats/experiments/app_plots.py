"""Figures of what an app pays, from the tables of `app_costs`."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import TASK
from cipherstats.plots import Chart, layout, style
from cipherstats.plots.dots import dots
from cipherstats.plots.panels import panels

__all__ = ["code_sizes", "first_calls", "memory", "single_calls", "threads"]

_BY = [*TASK, "size_bytes"]
_LIMIT = 60


def first_calls(table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"The first call in a fresh process, with loading and set-up. {style.BARS}"
    return dots(table, _BY, _case, {"first_ns": "first call"}, caption, _LIMIT)


def single_calls(table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"Calls timed one by one, each with one reading of the clock. {style.BARS}"
    columns = {"median_ns": "median", "p99_ns": "99th percentile"}
    return dots(table, _BY, _case, columns, caption, _LIMIT)


def memory(table: pd.DataFrame) -> Iterator[Chart]:
    caption = f"The peak memory that loading, set-up and one call add. {style.BARS}"
    return dots(table, _BY, _case, {"memory_bytes": "added memory"}, caption, _LIMIT)


def code_sizes(table: pd.DataFrame) -> Iterator[Chart]:
    caption = "The code that one algorithm adds to an app, where it adds any and could be traced."
    traced = table[(table["code_bytes"] > 0) & (table["code_basis"] != "whole payload")]
    rows = traced.assign(code_bytes_low=math.nan, code_bytes_high=math.nan)
    return dots(
        rows,
        ["algorithm"],
        lambda row: str(row["algorithm"]),
        {"code_bytes": "added code"},
        caption,
        _LIMIT,
    )


def threads(table: pd.DataFrame) -> Iterator[Chart]:
    def draw(axes: Axes, rows: pd.DataFrame, looks: style.Looks) -> None:
        most = int(rows["threads"].max())
        axes.plot([1, most], [1, most], color="grey", linestyle=":")
        for look, own in style.contenders(rows, looks):
            bars = layout.uprights(own["threads"], own["speedup_low"], own["speedup_high"])
            axes.plot(*bars, color=look.colour)
            axes.plot(own["threads"], own["speedup"], marker=look.marker, color=look.colour)
        axes.set(ylim=(0, 1.2 * most), xticks=range(1, most + 1, 1 + most // 9))

    caption = f"The rate of all threads over that of one. The dotted line is no loss. {style.BARS}"
    return panels(table, _BY, draw, ("threads", "speed-up"), caption, _LIMIT, _case)


def _case(row: labels.Row) -> str:
    """Without the experiment's name, which ends the variant."""
    return labels.case({**row, "variant": row["variant"].rpartition(", ")[0]})
