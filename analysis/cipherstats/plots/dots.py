"""Figures with a row for each task and a dot for each library."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import CASE, KEY, TASK
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.present import views
from cipherstats.present.styles import Style


@plot
def time_per_operation(style: Style, summary: pd.DataFrame, *, limit: int = 120) -> Iterator[Chart]:
    """The series that `throughput` cannot draw: those with one size or none."""
    rows = summary.drop(views.with_several_sizes(summary).index)
    rows = rows[(rows["size_bytes"] > 0) | ~rows.duplicated(KEY, keep=False)]
    caption = f"Time of the operations measured at a single size; left is faster. {theme.BARS}"
    columns = {"time_ns": "time per operation"}
    return dots(style, rows, [*TASK, "size_bytes"], labels.case, columns, caption, limit)


@plot
def costs(style: Style, fits: pd.DataFrame, *, limit: int = 120) -> Iterator[Chart]:
    """The two coefficients of `size_model.fit`, side by side."""
    caption = (
        f"Fixed cost and cost per byte; left is cheaper. {theme.BARS} "
        "An estimate of zero or less is only in the table."
    )
    columns = {"fixed_ns": "fixed cost per message", "per_byte_ns": "cost per byte"}
    return dots(style, fits, TASK, labels.task, columns, caption, limit)


@plot
def exchanges(style: Style, costs: pd.DataFrame, *, limit: int = 60) -> Iterator[Chart]:
    """From `exchanges.costs`."""
    caption = f"A whole key exchange or signature: both sides' time, and what is sent. {theme.BARS}"
    rows = costs.assign(operation=costs["whole"], sent_bytes_low=np.nan, sent_bytes_high=np.nan)
    columns = {"time_ns": "time", "sent_bytes": "bytes sent"}
    return dots(style, rows, ["whole", *TASK], labels.task, columns, caption, limit)


def dots(
    style: Style,
    table: pd.DataFrame,
    by: Sequence[str],
    name: Callable[[labels.Row], str],
    columns: dict[str, str],
    caption: str,
    limit: int,
    palette: Callable[[pd.DataFrame], theme.Looks] = theme.looks,
) -> Iterator[Chart]:
    """A panel for each of `columns`, which gives its axis a name."""
    for sheet in sheets.divide(style, table, by, limit=limit, per_figure=style.rows_per_figure):
        rows = pd.concat(group.assign(y=y) for y, group in enumerate(sheet.groups))
        looks = palette(rows)
        names, row_inches = grid.row_names(
            style, [name(own.iloc[0].to_dict()) for own in sheet.groups]
        )
        height = 1.5 + len(names) * max(row_inches, min(0.16 + 0.04 * len(looks), 0.45))
        for part, shown in enumerate(grid.abreast(style, list(columns))):
            figure = grid.new_figure(style, height)
            panels = figure.subplots(1, len(shown), squeeze=False)[0]
            for axes, column in zip(panels, shown, strict=True):
                axes.set(
                    xscale="log", xlabel=columns[column], ylim=(len(names) - 0.5, -0.5), yticks=[]
                )
                _draw(style, axes, rows, column, looks)
            panels[0].set_yticks(range(len(names)), names)
            panels[0].grid(False, axis="y")
            grid.legend(style, figure, looks, rows)
            yield sheet.chart(figure, caption, part)


def _draw(style: Style, axes: Axes, rows: pd.DataFrame, column: str, looks: theme.Looks) -> None:
    for y in range(0, rows["y"].max() + 1, 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f5f5f5", zorder=0)
    # Each library has a lane within a row, so that equal times do not hide each other.
    lanes = dict(zip(looks.values(), np.linspace(-0.5, 0.5, len(looks) + 2)[1:], strict=False))
    drawn = rows[rows[column] > 0]
    for look, series in theme.by_library(drawn, looks):
        y = series["y"] + lanes[look]
        low = series[f"{column}_low"].clip(lower=drawn[column].min() / 1e3)
        axes.hlines(y, low, series[f"{column}_high"], color=look.colour)
        axes.plot(series[column], y, look.marker, color=look.colour)
        theme.flag(axes, series, series[column], y)
    axes.set_xlim(ticks.log_limits(ticks.extent(drawn, column)) if len(drawn) else (1, 10))
    if column.endswith("_bytes"):
        ticks.size_ticks(style, axes.xaxis)
    elif column == "ratio":
        axes.axvline(1, color="grey", linewidth=0.8, zorder=1)
        axes.set_xlim(ticks.log_limits(pd.Series([1, *ticks.extent(drawn, column)])))
        ticks.log_ticks(style, axes.xaxis, "{:g}".format)
    else:
        ticks.log_ticks(style, axes.xaxis, labels.duration)


def estimates_about(
    style: Style,
    table: pd.DataFrame,
    column: str,
    axis: str,
    name: Callable[[labels.Row], str],
    neutral: float,
) -> Iterator[Chart]:
    """A row for each case on a linear axis, with a line at the `neutral` value."""
    for sheet in sheets.divide(
        style, table.dropna(subset=column), CASE, limit=24, per_figure=style.rows_per_figure // 3
    ):
        rows = pd.concat(sheet.groups, ignore_index=True)
        names, row_inches = grid.row_names(style, [name(row) for row in rows.to_dict("records")])
        figure = grid.new_figure(style, 1.2 + max(0.3, row_inches) * len(rows))
        axes = figure.add_subplot(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
        for look, own in theme.by_library(rows, theme.looks(rows)):
            bars = ticks.margins(own, column)
            axes.errorbar(own[column], own.index, xerr=bars, fmt=look.marker, color=look.colour)
        axes.axvline(neutral, color="grey", lw=0.8)
        axes.set_yticks(rows.index, names)
        yield sheet.chart(figure, f"{axis[0].upper()}{axis[1:]}. {theme.BARS}")
