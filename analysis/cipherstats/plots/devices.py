"""Figures that set devices of one kind side by side."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.comparisons.fleet import PAIR
from cipherstats.core import labels
from cipherstats.core.keys import TASK, as_text
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart
from cipherstats.plots.panels import panels
from cipherstats.present import paper

_MOST_LEVEL_NAMES = 4
_MOST_NAME_INCHES = 0.9


def together(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of lone devices; and those of several of a kind, as one, each under its `place`."""
    rows = as_text(table)
    by_kind = rows.groupby("kind")["device"]
    devices = by_kind.transform("nunique")
    several = rows[(devices > 1) & (by_kind.rank(method="dense") <= layout.MOST_DEVICES)]
    drawn = devices.clip(upper=layout.MOST_DEVICES).astype("str")
    name = drawn.where(devices <= layout.MOST_DEVICES, drawn + " of " + devices.astype("str"))
    return rows[devices == 1], several.assign(
        place=several["device"], device=name[several.index] + " devices"
    )


def lanes(looks: style.Looks) -> dict[style.Look, float]:
    """Each library has its own offset, so that equal values do not hide each other."""
    return dict(zip(looks.values(), np.linspace(-0.45, 0.45, len(looks) + 2)[1:], strict=False))


def name_places(axes: Axes, places: list[str]) -> None:
    for at in range(0, len(places), 2):
        axes.axvspan(at - 0.5, at + 0.5, color="#f3f3f3", zorder=0)
    is_upright = len(places) > _MOST_LEVEL_NAMES
    wrapped = (textwrap.fill(style.plain(place, 24), 24 if is_upright else 10) for place in places)
    axes.set_xticks(range(len(places)), wrapped, rotation=90 * is_upright, fontsize=6.5)
    if is_upright and (figure := axes.get_figure(root=True)) and (grid := axes.get_gridspec()):
        # Or the names would take their room from the panel.
        inches = min(0.05 * max(map(len, places)), _MOST_NAME_INCHES)
        figure.set_figheight(figure.get_figheight() + inches / grid.ncols)


def side_by_side(summary: pd.DataFrame, *, limit: int = 15) -> Iterator[Chart]:
    """Each task at its largest size, with a place for each device. One device gives no figure."""
    _, rows = together(summary)
    rows = rows[rows["size_bytes"] == rows.groupby(TASK)["size_bytes"].transform("max")]

    def draw(axes: Axes, own: pd.DataFrame, looks: style.Looks) -> None:
        places = sorted(rows.loc[rows["kind"] == own["kind"].iloc[0], "place"].unique())
        for look, series in style.contenders(own, looks):
            x = series["place"].map(places.index) + lanes(looks)[look]
            bars = layout.uprights(x, series["time_ns_low"], series["time_ns_high"])
            axes.plot(*bars, color=look.colour)
            axes.plot(x, series["time_ns"], look.marker, color=look.colour)
            style.flag(axes, series, x, series["time_ns"])
        limits = layout.log_limits(layout.extent(own, "time_ns"))
        axes.set(xlim=(-0.5, len(places) - 0.5), ylim=limits, yscale="log")
        axes.grid(False, axis="x")
        name_places(axes, places)
        layout.log_ticks(axes.yaxis, labels.duration)

    caption = f"Time on each device; lower is faster. {style.BARS}"
    return panels(rows, TASK, draw, ("", "time"), caption, limit, labels.case)


def fleet(table: pd.DataFrame, comparison: pd.DataFrame) -> Iterator[Chart]:
    """From `fleet`, each pair at its task's largest size, with the ratio on every device."""
    several = table[table["devices"] > 1]
    task = [name for name in PAIR if name != "size_bytes"]
    largest = several[several["size_bytes"] == several.groupby(task)["size_bytes"].transform("max")]
    for kind, pairs in largest.groupby("kind"):
        named = pairs.to_dict("records")
        ranked = sorted(
            range(len(named)), key=lambda at: (labels.interest(named[at]), -named[at]["devices"])
        )
        chosen = ranked[: paper.now().rows_per_figure]
        rows = pairs.take(chosen).assign(y=range(len(chosen)))
        names, row_inches = layout.row_names(
            [
                f"{named[at]['library_a']} / {named[at]['library_b']}: {labels.case(named[at])}"
                for at in chosen
            ]
        )
        each = as_text(comparison).merge(rows[[*PAIR, "y"]])
        with style.house_style():
            figure = layout.new_figure(1.4 + row_inches * len(rows))
            axes = figure.add_subplot(xscale="log", xlabel="first library's time over second's")
            axes.axvline(1, color="grey", linewidth=0.8)
            axes.hlines(rows["y"], rows["ratio_low"], rows["ratio_high"], "#0072B2")
            axes.plot(
                each["ratio"], each["y"], "|", color="#D55E00", markersize=8, label="one device"
            )
            axes.plot(rows["ratio"], rows["y"], "D", color="#0072B2", label="devices in general")
            axes.set(
                xlim=layout.log_limits(
                    pd.Series([1, *each["ratio"], *layout.extent(rows, "ratio")])
                )
            )
            axes.set_yticks(rows["y"], names)
            axes.set_ylim(len(rows) - 0.5, -0.5)
            layout.log_ticks(axes.xaxis, lambda ratio: f"{ratio:g}", 8)
            figure.legend(loc="outside lower center", ncols=2)
        caption = (
            f"Ratios of libraries on {each['device'].nunique()} devices ({kind}), at each task's "
            f"largest size: {len(rows)} of {len(pairs):,} pairs. Bars are 95% intervals, with the "
            "device as the unit."
        )
        yield Chart(str(kind), caption, figure)
