"""Figures that set algorithms against each other. Here `library` names the contender."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import TASK
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart
from cipherstats.plots.panels import panels


def iterations(samples: pd.DataFrame, *, limit: int = 12) -> Iterator[Chart]:
    """From `oulehla.iterations`."""

    def draw(axes: Axes, rows: pd.DataFrame, looks: style.Looks) -> None:
        for look, series in style.contenders(rows, looks):
            axes.plot(series["iteration"], series["relative"], color=look.colour, linewidth=0.5)
            for measured, face in ((False, "white"), (True, look.colour)):
                own = series[series["measured"] == measured]
                x, y = own["iteration"], own["relative"]
                axes.plot(x, y, look.marker, color=look.colour, mfc=face, ms=3, mew=0.5)
        axes.set(ylim=layout.log_limits(rows["relative"]), yscale="log", xscale="log")
        layout.log_ticks(axes.xaxis, lambda number: f"{number:,.10g}")
        layout.log_ticks(axes.yaxis, lambda factor: f"{factor:,.10g}×")

    caption = (
        "The batches of a first launch in order, each over the median measured at its size. Hollow "
        "points are the warm-up, which no result uses."
    )
    return panels(samples, TASK, draw, ("iteration", "time over measured median"), caption, limit)


def regression_lines(
    points: pd.DataFrame, fits: pd.DataFrame, crossings: pd.DataFrame, *, limit: int = 12
) -> Iterator[Chart]:
    """Points, the lines of `size_model.fit` and the meetings of `crossovers`, on linear axes."""

    def draw(axes: Axes, rows: pd.DataFrame, looks: style.Looks) -> None:
        task = rows[TASK].iloc[:1]
        lines = task.merge(layout.with_intercepts(fits)).dropna(subset="intercept_ns")
        for look, series in style.contenders(rows, looks):
            axes.plot(
                series["size_bytes"] / 1e6,
                series["time_ns"] / 1e6,
                look.marker,
                color=look.colour,
                markersize=3.5,
                alpha=0.7,
            )
        for line in lines.to_dict("records"):
            sizes = np.array([line["size_min_bytes"], line["size_max_bytes"]])
            times_ns = line["intercept_ns"] + line["per_byte_ns"] * sizes
            axes.plot(sizes / 1e6, times_ns / 1e6, color=looks[labels.contender(line)].colour)
        met = task.merge(crossings).merge(lines, left_on="library_a", right_on="library")
        size = met["crossover_bytes"].where(
            met["crossover_bytes"].between(*rows["size_bytes"].agg(["min", "max"]))
        )
        times_ns = met["intercept_ns"] + met["per_byte_ns"] * size
        axes.plot(size / 1e6, times_ns / 1e6, "D", color="#111111", markerfacecolor="none", ms=7)
        axes.set(xlim=(0, None), ylim=(0, None))

    caption = (
        "Time against file size, with a point per launch and the fitted lines. A hollow diamond "
        "marks where two lines meet."
    )
    return panels(points, TASK, draw, ("file size (MB)", "time per file (ms)"), caption, limit)
