"""Figures with a row for each task and a word in each cell."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from cipherstats import labels, views
from cipherstats.keys import TASK
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart

_GREY = "#e4e4e4"
_STATUS_COLOURS = {
    "measured": "#bfe3d6",
    "partly": "#f7e3a1",
    "unsupported": _GREY,
    "failed": "#f0b08a",
}
_MOST_SIZES = 8
_LONE_SIZE = -1
# How many characters fit across all the columns.
_CHARACTERS = 90


def support(cases: pd.DataFrame, *, limit: int = 240) -> Iterator[Chart]:
    """Which library could do which task, from a table with one `status` per case and launch."""
    caption = (
        "What was measured. A task is partly measured if some of its sizes or launches were not; "
        "a blank was not planned, or not printed."
    )
    table = views.support(cases)
    for sheet in layout.sheets(table, TASK, limit=limit, per_figure=layout.ROWS_PER_FIGURE):
        heads = list(style.looks(pd.concat(sheet.groups)))
        cells = {
            (y, heads.index(labels.contender(row))): (row["status"], _STATUS_COLOURS[row["status"]])
            for y, rows in enumerate(sheet.groups)
            for row in rows.to_dict("records")
        }
        names = [labels.task(rows.iloc[0].to_dict()) for rows in sheet.groups]
        yield _matrix(sheet, names, heads, cells, caption, row_inches=0.24)


def winners(leaders: pd.DataFrame, *, limit: int = 120) -> Iterator[Chart]:
    """The winner at each task and size, from `fastest`."""
    for sheet in layout.sheets(leaders, TASK, limit=limit, per_figure=layout.ROWS_PER_FIGURE):
        looks = style.looks(pd.concat(sheet.groups))
        # Tasks with one size share a column, or each would need a column of its own.
        groups = [
            rows.assign(column=rows["size_bytes"] if len(rows) > 1 else _LONE_SIZE)
            for rows in sheet.groups
        ]
        tasks_at = pd.concat(groups)["column"].value_counts().sort_index()
        sizes = sorted(tasks_at.index[layout.greatest(tasks_at.to_numpy(), _MOST_SIZES)])
        cells = {
            (y, sizes.index(row["column"])): _winner_cell(row, looks)
            for y, rows in enumerate(groups)
            for row in rows[rows["column"].isin(sizes)].to_dict("records")
        }
        caption = (
            "The fastest library, and how many times as long the runner-up takes. Grey means that "
            "no library was shown to be faster than all others."
        )
        if len(tasks_at) > len(sizes):
            caption += f" Only {len(sizes)} of {len(tasks_at):,} sizes are drawn."
        heads = ["single size" if size == _LONE_SIZE else labels.size(size) for size in sizes]
        names = [
            (labels.task if len(rows) > 1 else labels.case)(rows.iloc[0].to_dict())
            for rows in groups
        ]
        yield _matrix(sheet, names, heads, cells, caption, row_inches=0.36)


def _winner_cell(row: labels.Row, looks: style.Looks) -> tuple[str, str]:
    if row["tied_with"]:
        return "no winner", _GREY
    tint = 0.35 * np.array(to_rgb(looks[labels.contender(row)].colour)) + 0.65
    return f"{labels.printable(row['library'])}\n{labels.number(row['lead'])}×", to_hex(tuple(tint))


def _matrix(
    sheet: layout.Sheet,
    names: list[str],
    heads: list[str],
    cells: dict[tuple[int, int], tuple[str, str]],
    caption: str,
    row_inches: float,
) -> Chart:
    """`cells` has the text and colour of each row and column that is not blank."""
    colours = ["white", *sorted({colour for _, colour in cells.values()})]
    shades = np.zeros((len(sheet.groups), len(heads)))
    words = np.full(shades.shape, "", dtype=object)
    room = _CHARACTERS // len(heads)
    for place, (text, colour) in cells.items():
        shades[place] = colours.index(colour)
        words[place] = "\n".join(style.plain(line, room) for line in text.split("\n"))
    heads = [style.plain(head, 24).replace(" (", "\n(") for head in heads]
    upright = max(len(line) for head in heads for line in head.split("\n")) > room
    tasks = [style.plain(name, 44) for name in names]

    with style.house_style():
        width = min(layout.WIDTH_INCHES, 3.5 + 1.2 * len(heads))
        figure = Figure((width, 0.9 + upright + row_inches * len(tasks)), layout="constrained")
        axes = sns.heatmap(
            shades,
            annot=words,
            fmt="",
            annot_kws={"color": "#222222", "fontsize": 8, "in_layout": False},
            cmap=colours,
            vmin=0,
            vmax=len(colours),
            cbar=False,
            linewidths=1.5,
            xticklabels=False,
            yticklabels=False,
            ax=figure.add_subplot(),
        )
        axes.set_yticks(np.arange(len(tasks)) + 0.5, tasks)
        axes.set_xticks(np.arange(len(heads)) + 0.5, heads, rotation=90 * upright)
        axes.tick_params(labeltop=True, labelbottom=False)
        return sheet.chart(figure, caption)
