"""One figure of the series that its author chose."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, ENDS, IMPLEMENTATION, KEY, as_text
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.present import views, wording
from cipherstats.present.styles import MOST_DEVICES, Style

_AXES = {
    "time_ns": "time",
    "rate_mb_per_s": "MB/s",
    "cycles": "cycles",
    "cycles_per_byte": "cycles per byte",
}
_MOST_SERIES = 16
_DASHES, _MARKERS = ("-", "--", ":", "-."), "os^DvPX*<>phd8H1"


class _Line(NamedTuple):
    colour: str
    marker: str
    dashes: str


@plot
def chosen(
    style: Style, summary: pd.DataFrame, y: str = "time_ns", caption: str = ""
) -> Iterator[Chart]:
    """Rows of `Results.summary` in one figure, with a panel for each device.

    `y` is drawn against size. If no series has several sizes, each is a row with a dot.
    """
    rows = _with_values(as_text(summary).reset_index(drop=True), y)
    # An import has no cycles, and a signature no rate.
    lacking = int((~(rows[y] > 0)).sum())
    note = f" It leaves out {labels.count(lacking, 'case')} with no {_AXES[y]}." * bool(lacking)
    devices = [own for _, own in sheets.measured_first(rows[rows[y] > 0])]
    if len(devices) > MOST_DEVICES:
        note += f" Only the first {MOST_DEVICES} of {len(devices):,} devices are drawn."
    rows = pd.concat(devices[:MOST_DEVICES])
    has_sizes = bool(rows.duplicated(KEY).any())
    if has_sizes and len(sizeless := rows[rows["size_bytes"] == 0]):
        raise ValueError(
            f"{labels.task(sizeless.iloc[0].to_dict())} has no size to be drawn against. "
            "Leave it out, or keep one size_bytes of the other series."
        )
    names, shared = _names(rows, has_sizes)
    rows = rows.assign(series=names).sort_values([*IMPLEMENTATION, "series", "size_bytes"])
    lines = _lines(rows)
    panels = [own for _, own in sheets.measured_first(rows)]
    titles = [grid.device_title(*own[DEVICE].iloc[0]) for own in panels]
    if has_sizes:
        columns = 1 if style.is_narrow else style.panel_columns
        figure, cells = grid.panels(style, titles, "message size", _AXES[y], columns)
        for axes, own in zip(cells, panels, strict=True):
            _against_size(style, axes, own, rows, y, lines)
        keys = {n: Line2D([], [], c=c, marker=m, ls=dashes) for n, (c, m, dashes) in lines.items()}
        grid.key(style, figure, keys, rows)
    else:
        shown, row_inches = grid.row_names(style, list(lines))
        figure, cells = grid.panels(style, titles, _AXES[y], "", 1)
        figure.set_figheight(0.3 + len(panels) * (0.55 + row_inches * len(lines)))
        for axes, own in zip(cells, panels, strict=True):
            _as_dots(style, axes, own, rows, y, lines)
            axes.set_yticks(range(len(shown)), shown)
        grid.key(style, figure, {}, rows)
    what = wording.opening(_AXES[y]) + " against size" * has_sizes + f": {shared}" * bool(shared)
    said = f"{caption or f'{what}.'} {theme.BARS} Device: {wording.joined(titles)}."
    yield Chart("", said + note, figure)


def _with_values(summary: pd.DataFrame, y: str) -> pd.DataFrame:
    if y not in _AXES:
        raise ValueError(f'"{y}" cannot be drawn. Choose from {", ".join(_AXES)}.')
    source = views.cycles(summary) if y.startswith("cycles") else views.rates(summary)
    rows = summary.assign(**{y + end: source[y + end] for end in ENDS})
    if not (rows[y] > 0).any():
        raise ValueError(f"none of these cases has {y}. Draw time_ns.")
    return rows


def _names(rows: pd.DataFrame, has_sizes: bool) -> tuple[list[str], str]:
    """For each row the words that set its series apart; and those that all have."""

    def words(row: labels.Row) -> list[str]:
        settings = labels.task({**row, "algorithm": "", "operation": ""}).removeprefix(", ")
        size = labels.size(row["size_bytes"]) * (row["size_bytes"] > 0 and not has_sizes)
        return [labels.implementation(row), row["algorithm"], row["operation"], size, settings]

    every = [words(row) for row in rows.to_dict("records")]
    differs = [len(set(own)) > 1 for own in zip(*every, strict=True)]
    shared = [each for each, is_own in zip(every[0], differs, strict=True) if not is_own]
    kept = (itertools.compress(own, differs) if any(differs) else own for own in every)
    return [" ".join(filter(None, own)) for own in kept], " ".join(filter(None, shared))


def _lines(rows: pd.DataFrame) -> dict[str, _Line]:
    """Libraries have their colours, and a library's series their dashes. One alone needs none."""
    series = rows.drop_duplicates("series")
    if len(series) > _MOST_SERIES:
        raise ValueError(
            f"the selections keep {len(series):,} series, and a figure can tell {_MOST_SERIES} "
            "apart. Narrow them by library, algorithm or operation."
        )
    libraries = theme.looks(series)
    if len(libraries) == 1 < len(series):
        lines = map(_Line, itertools.cycle(theme.COLOURS), _MARKERS, itertools.repeat("-"))
        return dict(zip(series["series"], lines, strict=False))
    tasks = [*map(labels.task, series.to_dict("records"))]
    order = sorted(set(tasks))
    found = {}
    for row, task in zip(series.to_dict("records"), tasks, strict=True):
        look, at = libraries[labels.implementation(row)], order.index(task)
        marker = _MARKERS[at] if order[1:] else look.marker
        found[row["series"]] = _Line(look.colour, marker, _DASHES[at % len(_DASHES)])
    return found


def _against_size(
    style: Style, axes: Axes, own: pd.DataFrame, rows: pd.DataFrame, y: str, lines: dict[str, _Line]
) -> None:
    """`rows` are those of all panels, which share their scales."""
    for name, series in own.groupby("series"):
        (colour, marker, dashes), sizes = lines[str(name)], series["size_bytes"]
        axes.plot(*ticks.uprights(sizes, series[f"{y}_low"], series[f"{y}_high"]), color=colour)
        axes.plot(sizes, series[y], color=colour, marker=marker, linestyle=dashes)
    theme.flag(axes, own, own["size_bytes"], own[y])
    axes.set(xlim=ticks.log_limits(rows["size_bytes"]), xscale="log")
    axes.set(ylim=ticks.log_limits(ticks.extent(rows, y)), yscale="log")
    ticks.size_ticks(style, axes.xaxis)
    ticks.log_ticks(style, axes.yaxis, labels.duration if y == "time_ns" else "{:,.10g}".format)


def _as_dots(
    style: Style, axes: Axes, own: pd.DataFrame, rows: pd.DataFrame, y: str, lines: dict[str, _Line]
) -> None:
    places = own["series"].map(list(lines).index)
    for row, place in zip(own.to_dict("records"), places, strict=True):
        colour, marker, _ = lines[row["series"]]
        axes.hlines(place, row[f"{y}_low"], row[f"{y}_high"], color=colour)
        axes.plot(row[y], place, color=colour, marker=marker)
    theme.flag(axes, own, own[y], places)
    axes.set(xlim=ticks.log_limits(ticks.extent(rows, y)), xscale="log")
    axes.set(ylim=(len(lines) - 0.5, -0.5))
    ticks.log_ticks(style, axes.xaxis, labels.duration if y == "time_ns" else "{:,.10g}".format)
