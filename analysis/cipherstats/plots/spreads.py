"""Figures that show single values and their spread, and not only an estimate."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats import labels
from cipherstats.keys import TASK
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart
from cipherstats.plots.panels import panels


def rate_boxes(rates: pd.DataFrame, *, limit: int = 75) -> Iterator[Chart]:
    """From `worst`, `mean`, `best` and their `unit`, with a box where there are quartiles."""

    def draw(axes: Axes, rows: pd.DataFrame, looks: style.Looks) -> None:
        sizes = sorted(rows["size_bytes"].unique())
        lanes = dict(
            zip(looks.values(), np.linspace(-0.45, 0.45, len(looks) + 2)[1:], strict=False)
        )
        for look, series in style.contenders(rows, looks):
            x = series["size_bytes"].map(sizes.index) + lanes[look]
            axes.plot(*layout.uprights(x, series["worst"], series["best"]), color=look.colour)
            boxed = series["lower_quartile"].notna().any()
            if boxed:
                box = layout.uprights(x, series["lower_quartile"], series["upper_quartile"])
                axes.plot(*box, color=look.colour, linewidth=5.5, solid_capstyle="butt")
            face = "white" if boxed else look.colour
            axes.plot(
                x,
                series["mean"],
                look.marker,
                color=look.colour,
                markerfacecolor=face,
                markersize=3.5,
                markeredgewidth=0.7,
            )
            style.flag(axes, series, x, series["mean"])
        drawn = pd.Series(rows[["worst", "mean", "best"]].to_numpy().ravel()).dropna()
        axes.set(xlim=(-0.5, len(sizes) - 0.5), ylim=layout.log_limits(drawn), yscale="log")
        axes.set(xlabel="", ylabel=rows["unit"].iloc[0])
        axes.set_xticks(range(len(sizes)), [labels.size(n) if n else "no message" for n in sizes])
        axes.grid(False, axis="x")
        layout.log_ticks(axes.yaxis, lambda rate: f"{rate:,.10g}")

    caption = (
        "Rate by library and message size; higher is faster. A marker is the mean and a line runs "
        "from worst to best. Where the samples are at hand, a box holds their middle half."
    )
    return panels(rates, TASK, draw, ("", ""), caption, limit)
