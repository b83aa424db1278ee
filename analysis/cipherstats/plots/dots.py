"""Figures with a row for each task and a dot for each library."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cipherstats.core import labels
from cipherstats.core.keys import KEY, TASK
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart
from cipherstats.present import paper, views


def time_per_operation(summary: pd.DataFrame, *, limit: int = 120) -> Iterator[Chart]:
    """The series that `throughput` cannot draw: those with one size or none."""
    rows = summary.drop(views.with_several_sizes(summary).index)
    rows = rows[(rows["size_bytes"] > 0) | ~rows.duplicated(KEY, keep=False)]
    caption = f"Time of the operations measured at a single size; left is faster. {style.BARS}"
    columns = {"time_ns": "time per operation"}
    return dots(rows, [*TASK, "size_bytes"], labels.case, columns, caption, limit)


def costs(fits: pd.DataFrame, *, limit: int = 120) -> Iterator[Chart]:
    """The two coefficients of `size_model.fit`, side by side."""
    caption = (
        f"Fixed cost and cost per byte; left is cheaper. {style.BARS} "
        "An estimate of zero or less is only in the table. A line that does not hold at its "
        "series' smallest size has no fixed cost."
    )
    columns = {"fixed_ns": "fixed cost per message", "per_byte_ns": "cost per byte"}
    return dots(fits, TASK, labels.task, columns, caption, limit)


def exchanges(costs: pd.DataFrame, *, limit: int = 60) -> Iterator[Chart]:
    """From `exchanges.costs`."""
    caption = f"A whole key exchange or signature: both sides' time, and what is sent. {style.BARS}"
    rows = costs.assign(operation=costs["whole"], sent_bytes_low=np.nan, sent_bytes_high=np.nan)
    columns = {"time_ns": "time", "sent_bytes": "bytes sent"}
    return dots(rows, ["whole", *TASK], labels.task, columns, caption, limit)


def dots(
    table: pd.DataFrame,
    by: Sequence[str],
    name: Callable[[labels.Row], str],
    columns: dict[str, str],
    caption: str,
    limit: int,
) -> Iterator[Chart]:
    """A panel for each of `columns`, which gives its axis a name."""
    for sheet in layout.sheets(table, by, limit=limit, per_figure=paper.now().rows_per_figure):
        rows = pd.concat(group.assign(y=y) for y, group in enumerate(sheet.groups))
        looks = style.looks(rows)
        names, row_inches = layout.row_names([name(own.iloc[0].to_dict()) for own in sheet.groups])
        height = 1.5 + len(names) * max(row_inches, min(0.16 + 0.04 * len(looks), 0.45))
        for part, shown in enumerate(layout.abreast(list(columns))):
            with style.house_style():
                figure = layout.new_figure(height)
                panels = figure.subplots(1, len(shown), squeeze=False)[0]
                for axes, column in zip(panels, shown, strict=True):
                    axes.set(
                        xscale="log",
                        xlabel=columns[column],
                        ylim=(len(names) - 0.5, -0.5),
                        yticks=[],
                    )
                    _draw(axes, rows, column, looks)
                panels[0].set_yticks(range(len(names)), names)
                panels[0].grid(False, axis="y")
                layout.legend(figure, looks, rows)
                chart = sheet.chart(figure, caption, part)
            yield chart


def _draw(axes: Axes, rows: pd.DataFrame, column: str, looks: style.Looks) -> None:
    for y in range(0, rows["y"].max() + 1, 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f5f5f5", zorder=0)
    # Each library has a lane within a row, so that equal times do not hide each other.
    lanes = dict(zip(looks.values(), np.linspace(-0.5, 0.5, len(looks) + 2)[1:], strict=False))
    drawn = rows[rows[column] > 0]
    for look, series in style.contenders(drawn, looks):
        y = series["y"] + lanes[look]
        low = series[f"{column}_low"].clip(lower=drawn[column].min() / 1e3)
        axes.hlines(y, low, series[f"{column}_high"], color=look.colour)
        axes.plot(series[column], y, look.marker, color=look.colour)
        style.flag(axes, series, series[column], y)
    axes.set_xlim(layout.log_limits(layout.extent(drawn, column)) if len(drawn) else (1, 10))
    if column.endswith("_bytes"):
        layout.size_ticks(axes.xaxis)
    else:
        layout.log_ticks(axes.xaxis, labels.duration)
