"""Figures that show single values and their spread, and not only an estimate."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import TASK
from cipherstats.plots import devices, layout, style
from cipherstats.plots.layout import Chart
from cipherstats.plots.panels import panels


def rate_boxes(rates: pd.DataFrame, *, limit: int = 75) -> Iterator[Chart]:
    """From `worst`, `mean`, `best` and their `unit`, with a box where there are quartiles.

    Devices of one kind stand side by side.
    """

    def draw(axes: Axes, rows: pd.DataFrame, looks: style.Looks) -> None:
        across = "place" if "place" in rows else "size_bytes"
        places = sorted(rows[across].unique())
        for look, series in style.contenders(rows, looks):
            x = series[across].map(places.index) + devices.lanes(looks)[look]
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
        axes.set(xlim=(-0.5, len(places) - 0.5), ylim=layout.log_limits(drawn), yscale="log")
        axes.set(xlabel="", ylabel=rows["unit"].iloc[0])
        if across == "place":
            devices.name_places(axes, places)
        else:
            axes.set_xticks(
                range(len(places)), [labels.size(n) if n else "no message" for n in places]
            )
        axes.grid(False, axis="x")
        layout.log_ticks(axes.yaxis, lambda rate: f"{rate:,.10g}")

    caption = (
        "Rate by library; higher is faster. A line runs from worst to best. A marker is the "
        "printed mean, or a campaign's estimate, whose box holds the middle half of its samples."
    )
    alone, several = devices.together(rates)
    yield from panels(alone, TASK, draw, ("", ""), caption, limit)
    yield from panels(several, [*TASK, "size_bytes"], draw, ("", ""), caption, limit, labels.case)
