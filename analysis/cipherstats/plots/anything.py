"""Figures of any two things: their ratio, and their times with any column as the series."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels, occasions
from cipherstats.core.keys import CASE, IMPLEMENTATION, KEY, TASK, as_text, with_default_variant
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.plots import sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.dots import dots
from cipherstats.plots.panels import panels
from cipherstats.present.styles import Style
from cipherstats.timing.summary import summarize

_SERIES = [*(name for name in CASE if name != "kind"), "campaign", "condition"]
_AXES = {"ratio": "ratio of times", "time_ns": "time"}
# A row of dots is far smaller than a panel.
_ROWS_PER_PANEL = 3
_FEWEST_PANELS = 3


@plot
def ratios(style: Style, table: pd.DataFrame, *, limit: int = 30) -> Iterator[Chart]:
    """The table of `ratio` or of `ratios`: against size where there are several, else as dots."""
    caption = f"The time of the first over that of the second; below 1 is faster. {theme.BARS}"
    return _drawn(
        style,
        as_text(table).reset_index(drop=True),
        "ratio",
        ["a", "b"],
        _pair,
        caption,
        limit,
        theme.looks,
    )


@plot
def series(
    style: Style, samples: pd.DataFrame, by: str, *, thresholds: Thresholds = USUAL, limit: int = 30
) -> Iterator[Chart]:
    """Times, with a colour for each value of the column `by`, such as `algorithm` or `condition`.

    Takes samples. Cases that agree in all else share a panel, or a row if they have one size.
    """
    if by not in _SERIES or by not in samples:
        known = ", ".join(name for name in _SERIES if name in samples)
        raise ValueError(f'"{by}" cannot be the series of a figure. Choose from {known}.')
    rows = pd.concat(
        summarize(own, thresholds=thresholds).assign(value=value)
        for value, own in with_default_variant(samples).groupby(by, observed=True)
    ).reset_index(drop=True)
    names = rows["value"].map(labels.size if by == "size_bytes" else str)
    # The other figures colour by library, so the series takes that place.
    whose = [*map(labels.implementation, rows[IMPLEMENTATION].to_dict("records"))]
    rows = rows.assign(whose=whose)
    if by == "library":
        rows["whose"] = ""
    else:
        rows = _without(rows, by).assign(library=names, route="")
    values = sorted(set(names), key=labels.natural)
    every = dict(zip(values, _looks(), strict=False))

    def looks(shown: pd.DataFrame) -> theme.Looks:
        return {name: look for name, look in every.items() if name in set(shown["library"])}

    def title(row: labels.Row) -> str:
        return f"{row['whose']} {labels.task(row)}".strip()

    caption = f"Time by {by.removesuffix('_bytes')}; less is faster. {theme.BARS}"
    palette = theme.looks if by == "library" else looks
    for chart in _drawn(style, rows, "time_ns", ["whose"], title, caption, limit, palette):
        yield chart._replace(caption=chart.caption.replace("libraries are", "series are"))


def _without(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """The rows, of which none says any longer which value of that column it has."""
    if by in ("condition", "campaign"):
        said = occasions.NAMES if by == "campaign" else [by]
        return rows.assign(variant=occasions.without(rows["variant"], *said))
    if by == "device":
        of_kind = rows.groupby("kind")["device"]
        titles = of_kind.transform(lambda own: sheets.devices_title(set(own)))
        return sheets.of_a_kind(rows.assign(device=titles))
    if by == "route":
        return rows.assign(whose=rows["library"])
    return rows.assign(**{by: 0 if by == "size_bytes" else ""})


def _looks() -> Iterator[theme.Look]:
    return map(theme.Look, itertools.cycle(theme.COLOURS), itertools.cycle("os^DvPX"))


def _pair(row: labels.Row) -> str:
    """The two sides, and what they share."""
    said = f" {row['a']} "
    shared = {name: "" for name in TASK[2:] if f" {row[name]} " in said}
    if occasions.split(row["variant"])[0].endswith(occasions.part("", row["a"])):
        shared["variant"] = occasions.split(row["variant"])[1]
    task = labels.task({**row, **shared}).strip(", ")
    return f"{row['a']} / {row['b']}" + f": {task}" * bool(task)


def _drawn(
    style: Style,
    rows: pd.DataFrame,
    column: str,
    also: Sequence[str],
    title: Callable[[labels.Row], str],
    caption: str,
    limit: int,
    palette: Callable[[pd.DataFrame], theme.Looks],
) -> Iterator[Chart]:
    """`also` are the columns, besides the task's, that a panel's or a row's values share."""

    def draw(axes: Axes, own: pd.DataFrame, looks: theme.Looks) -> None:
        for look, line in theme.by_library(own.sort_values("size_bytes"), looks):
            sizes = line["size_bytes"]
            bars = ticks.uprights(sizes, line[f"{column}_low"], line[f"{column}_high"])
            axes.plot(*bars, color=look.colour)
            axes.plot(sizes, line[column], marker=look.marker, color=look.colour)
        extent = ticks.extent(own, column)
        if column == "ratio":
            axes.axhline(1, color="grey", linewidth=0.8, zorder=1)
            extent = pd.Series([1, *extent])
        axes.set(xlim=ticks.log_limits(own["size_bytes"]), ylim=ticks.log_limits(extent))
        axes.set(xscale="log", yscale="log")
        ticks.size_ticks(style, axes.xaxis)

    def on_one_scale(chart: Chart) -> Chart:
        """Panels invite comparison. A task that is not drawn must not flatten those that are."""
        drawn = [axes for axes in chart.figure.axes if axes.lines]
        lows, highs = zip(*(axes.get_ylim() for axes in drawn), strict=True)
        text = "{:g}".format if column == "ratio" else labels.duration
        for axes in drawn:
            axes.set_ylim(min(lows), max(highs))
            ticks.log_ticks(style, axes.yaxis, text)
        return chart

    def at_its_size(row: labels.Row) -> str:
        return title(row) + f" at {labels.size(row['size_bytes'])}" * bool(row["size_bytes"])

    devices = [own for _, own in sheets.measured_first(rows)]
    if len(devices) > (most := max(style.devices_in_full, limit // _FEWEST_PANELS)):
        rows = pd.concat(devices[:most])
        caption += f" Only the first {most} of {len(devices):,} devices are drawn."
    by = [*TASK, *also]
    has_sizes = (rows["size_bytes"] > 0) & rows.duplicated([*KEY, *also], keep=False)
    sized, axis = rows[has_sizes], _AXES[column]
    names = ("message size", axis)
    if len(sized):
        charts = panels(style, sized, by, draw, names, caption, limit, title, palette)
        yield from map(on_one_scale, charts)
    if has_sizes.all():
        return
    single, by, limit = rows[~has_sizes], [*by, "size_bytes"], _ROWS_PER_PANEL * limit
    has_panels = single["device"].isin(sized["device"])
    for prefix, own in (("one-size-", single[has_panels]), ("", single[~has_panels])):
        for chart in dots(style, own, by, at_its_size, {column: axis}, caption, limit, palette):
            yield chart._replace(name=prefix + chart.name)
