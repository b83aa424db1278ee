"""Figures that set devices of one kind side by side."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.comparisons.fleet import PAIR
from cipherstats.core import labels
from cipherstats.core.keys import TASK, as_text
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.panels import panels
from cipherstats.present.styles import MOST_DEVICES, Style

_MOST_LEVEL_NAMES = 4
_MOST_NAME_INCHES = 0.9


def together(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of lone devices; and those of several of a kind, as one, each under its `place`."""
    rows = sheets.of_a_kind(as_text(table))
    by_kind = rows.groupby("kind")["device"]
    devices = by_kind.transform("nunique")
    several = rows[(devices > 1) & (by_kind.rank(method="dense") <= MOST_DEVICES)]
    drawn = devices.clip(upper=MOST_DEVICES).astype("str")
    name = drawn.where(devices <= MOST_DEVICES, drawn + " of " + devices.astype("str"))
    are_imported = (
        rows["device"].str.endswith(labels.IMPORTED).groupby(rows["kind"]).transform("all")
    )
    name += are_imported.map({True: f" devices{labels.IMPORTED}", False: " devices"}).astype("str")
    return rows[devices == 1], several.assign(place=several["device"], device=name[several.index])


def lanes(looks: theme.Looks) -> dict[theme.Look, float]:
    """Each library has its own offset, so that equal values do not hide each other."""
    return dict(zip(looks.values(), np.linspace(-0.45, 0.45, len(looks) + 2)[1:], strict=False))


def name_places(style: Style, axes: Axes, places: list[str]) -> None:
    for at in range(0, len(places), 2):
        axes.axvspan(at - 0.5, at + 0.5, color="#f3f3f3", zorder=0)
    is_upright = len(places) > _MOST_LEVEL_NAMES
    wrapped = (textwrap.fill(style.plain(place, 24), 24 if is_upright else 10) for place in places)
    axes.set_xticks(range(len(places)), wrapped, rotation=90 * is_upright, fontsize=6.5)
    if is_upright and (figure := axes.get_figure(root=True)) and (cells := axes.get_gridspec()):
        # Or the names would take their room from the panel.
        inches = min(0.05 * max(map(len, places)), _MOST_NAME_INCHES)
        figure.set_figheight(figure.get_figheight() + inches / cells.ncols)


@plot
def side_by_side(style: Style, summary: pd.DataFrame, *, limit: int = 15) -> Iterator[Chart]:
    """Each task at its largest size, with a place for each device. One device gives no figure."""
    _, rows = together(summary)
    rows = rows[rows["size_bytes"] == rows.groupby(TASK)["size_bytes"].transform("max")]

    def draw(axes: Axes, own: pd.DataFrame, looks: theme.Looks) -> None:
        places = sorted(rows.loc[rows["kind"] == own["kind"].iloc[0], "place"].unique())
        for look, series in theme.by_library(own, looks):
            x = series["place"].map(places.index) + lanes(looks)[look]
            bars = ticks.uprights(x, series["time_ns_low"], series["time_ns_high"])
            axes.plot(*bars, color=look.colour)
            axes.plot(x, series["time_ns"], look.marker, color=look.colour)
            theme.flag(axes, series, x, series["time_ns"])
        limits = ticks.log_limits(ticks.extent(own, "time_ns"))
        axes.set(xlim=(-0.5, len(places) - 0.5), ylim=limits, yscale="log")
        axes.grid(False, axis="x")
        name_places(style, axes, places)
        ticks.log_ticks(style, axes.yaxis, labels.duration)

    caption = f"Time on each device; lower is faster. {theme.BARS}"
    return panels(style, rows, TASK, draw, ("", "time"), caption, limit, labels.case)


@plot
def fleet(style: Style, table: pd.DataFrame, comparison: pd.DataFrame) -> Iterator[Chart]:
    """From `fleet`, each pair at its task's largest size, with the ratio on every device."""
    several = table[table["devices"] > 1]
    task = [name for name in PAIR if name != "size_bytes"]
    largest = several[several["size_bytes"] == several.groupby(task)["size_bytes"].transform("max")]
    for kind, pairs in largest.groupby("kind"):
        named = pairs.to_dict("records")
        ranked = sorted(
            range(len(named)), key=lambda at: (labels.interest(named[at]), -named[at]["devices"])
        )
        chosen = ranked[: style.rows_per_figure]
        rows = pairs.take(chosen).assign(y=range(len(chosen)))
        pairs_of = (
            "{library_a} / {library_b}: ".format_map(named[at]) + labels.case(named[at])
            for at in chosen
        )
        names, row_inches = grid.row_names(style, list(pairs_of))
        each = as_text(comparison).merge(rows[[*PAIR, "y"]])
        figure = grid.new_figure(style, 1.4 + row_inches * len(rows))
        axes = figure.add_subplot(xscale="log", xlabel="first library's time over second's")
        axes.axvline(1, color="grey", linewidth=0.8)
        axes.hlines(rows["y"], rows["ratio_low"], rows["ratio_high"], "#0072B2")
        axes.plot(each["ratio"], each["y"], "|", color="#D55E00", markersize=8, label="one device")
        axes.plot(rows["ratio"], rows["y"], "D", color="#0072B2", label="devices in general")
        axes.set(
            xlim=ticks.log_limits(pd.Series([1, *each["ratio"], *ticks.extent(rows, "ratio")]))
        )
        axes.set_yticks(rows["y"], names)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        ticks.log_ticks(style, axes.xaxis, lambda ratio: f"{ratio:g}", 8)
        figure.legend(loc="outside lower center", ncols=2)
        caption = (
            f"Ratios of libraries on {each['device'].nunique()} devices ({kind}), at each task's "
            f"largest size: {len(rows)} of {len(pairs):,} pairs. Bars are 95% intervals, with the "
            "device as the unit."
        )
        grid.set_title(style, figure, f"{sheets.devices_title(each['device'].unique())} ({kind})")
        yield Chart(str(kind), caption, figure)


@plot
def rate_boxes(style: Style, rates: pd.DataFrame, *, limit: int = 75) -> Iterator[Chart]:
    """From `worst`, `mean`, `best` and their `unit`, with a box where there are quartiles.

    Devices of one kind stand side by side.
    """

    def draw(axes: Axes, rows: pd.DataFrame, looks: theme.Looks) -> None:
        across = "place" if "place" in rows else "size_bytes"
        places = sorted(rows[across].unique())
        for look, series in theme.by_library(rows, looks):
            x = series[across].map(places.index) + lanes(looks)[look]
            axes.plot(*ticks.uprights(x, series["worst"], series["best"]), color=look.colour)
            boxed = series["lower_quartile"].notna().any()
            if boxed:
                box = ticks.uprights(x, series["lower_quartile"], series["upper_quartile"])
                axes.plot(*box, color=look.colour, linewidth=5.5, solid_capstyle="butt")
            face = "white" if boxed else look.colour
            axes.plot(x, series["mean"], look.marker, c=look.colour, mfc=face, ms=3.5, mew=0.7)
            theme.flag(axes, series, x, series["mean"])
        drawn = pd.Series(rows[["worst", "mean", "best"]].to_numpy().ravel()).dropna()
        axes.set(xlim=(-0.5, len(places) - 0.5), ylim=ticks.log_limits(drawn), yscale="log")
        axes.set(xlabel="", ylabel=rows["unit"].iloc[0])
        if across == "place":
            name_places(style, axes, places)
        else:
            axes.set_xticks(
                range(len(places)), [labels.size(n) if n else "no message" for n in places]
            )
        axes.grid(False, axis="x")
        ticks.log_ticks(style, axes.yaxis, lambda rate: f"{rate:,.10g}")

    caption = (
        "Rate by library; higher is faster. A line runs from worst to best. A marker is the "
        "printed mean, or a campaign's estimate, whose box holds the middle half of its samples."
    )
    alone, several = together(rates)
    yield from panels(style, alone, TASK, draw, ("", ""), caption, limit)
    yield from panels(
        style, several, [*TASK, "size_bytes"], draw, ("", ""), caption, limit, labels.case
    )
