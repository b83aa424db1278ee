"""A figure's frame: its size, title, panels, names of rows and legend."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import TypeVar

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cipherstats.core.labels import IMPORTED
from cipherstats.plots import theme
from cipherstats.present.styles import Style

_MOST_LINES, _LINE_INCHES = 3, 0.135
_UNBROKEN = re.compile(r"(?<=\d) (?=[kKMG]?i?B\b)|(?<=Mbed) |(?<=Bouncy) ")
_NO_BREAK = "\N{NO-BREAK SPACE}"
_KIND_WORDS = {
    "phone": "phone",
    "host": "host, not a phone",
    "emulated": "emulated, not a phone",
    "simulated": "simulated data",
    "imported": "imported data",
    "published": "published data",
}
_KIND = re.compile(rf"({IMPORTED})? \(({'|'.join(_KIND_WORDS)})\)")

Item = TypeVar("Item")


def new_figure(style: Style, height_inches: float, width_inches: float = math.inf) -> Figure:
    width_inches = style.width_inches if style.is_narrow else min(width_inches, style.width_inches)
    # A paper's figure has smaller text.
    return Figure((width_inches, height_inches - 0.25 * style.is_paper), layout="constrained")


def set_title(style: Style, figure: Figure, text: str) -> None:
    """In a paper the caption says it, but the device's kind must stay with its picture."""
    if not style.is_paper:
        figure.suptitle(style.plain(text, 80), fontweight="bold")
    elif found := _KIND.findall(text):
        imported, kind = found[-1]
        words = _KIND_WORDS[kind] + imported
        figure.suptitle(
            words, x=0.99, ha="right", fontsize=theme.LEAST_PAPER_POINTS, style="italic"
        )


def device_title(device: str, kind: str) -> str:
    """For a panel of a figure that may have several kinds of device."""
    return f"{device} ({_KIND_WORDS.get(kind, kind)})"


def abreast(style: Style, items: Sequence[Item], most_in_a_column: int = 1) -> list[Sequence[Item]]:
    """What would stand side by side, in as many figures as it takes."""
    step = most_in_a_column if style.is_narrow else len(items)
    return [items[start : start + step] for start in range(0, len(items), step)]


def row_names(style: Style, names: Sequence[str]) -> tuple[list[str], float]:
    """The names over as many lines as they need, and the inches that each row then takes."""
    lines = [_lines(style, name, style.label_characters) for name in names]
    return ["\n".join(each) for each in lines], 0.05 + _LINE_INCHES * max(map(len, lines))


def panels(
    style: Style, titles: Sequence[str], x_label: str, y_label: str, columns: int = 0
) -> tuple[Figure, list[Axes]]:
    columns = min(columns or style.panel_columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = new_figure(style, 1.05 + style.panel_inches * rows, math.inf if columns > 1 else 5.5)
    width_characters = 24 if style.is_narrow and columns > 1 else 32 if columns > 2 else 44
    cells = figure.add_gridspec(rows, columns)
    panels = [figure.add_subplot(cells[n]) for n in range(len(titles))]
    for n, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        axes.set_title("\n".join(_lines(style, title, width_characters)))
        if n % columns == 0:
            axes.set_ylabel(y_label)
        if n >= len(titles) - columns:
            axes.set_xlabel(x_label)
    return figure, panels


def legend(
    style: Style, figure: Figure, looks: dict[str, theme.Look], rows: pd.DataFrame | None = None
) -> None:
    lines = {name: Line2D([], [], color=c, marker=m) for name, (c, m) in looks.items()}
    key(style, figure, lines, rows)


def key(
    style: Style, figure: Figure, entries: Mapping[str, Artist], rows: pd.DataFrame | None
) -> None:
    """A legend of `entries`, and of each mark of the audit among `rows`."""
    handles, names = list(entries.values()), [style.plain(name, 44) for name in entries]
    for mark, (words, marker) in theme.FLAGS.items():
        if rows is not None and "audit" in rows and (rows["audit"] == mark).any():
            handles.append(Line2D([], [], linestyle="", markeredgewidth=0.8, **marker))
            names.append(words)
    if not names:
        return
    room = figure.get_figwidth() * style.legend_characters_per_inch
    widths = [len(name) + 7 for name in names]
    fitting = len(names) if sum(widths) <= room else int(room // max(widths))
    fitting = max(1, fitting)
    figure.set_figheight(figure.get_figheight() + 0.17 * ((len(names) - 1) // fitting))
    figure.legend(handles, names, loc="outside lower center", ncols=fitting)


def _lines(style: Style, text: str, width_characters: int) -> list[str]:
    # Rewritten first, since a line may end within a name.
    whole = _UNBROKEN.sub(_NO_BREAK, style.spelt(text))
    lines = textwrap.wrap(whole, width_characters, break_on_hyphens=False) or [""]
    if len(lines) > _MOST_LINES:
        lines = [lines[0], f"{lines[1][: width_characters - 1]}…", lines[-1]]
    return [style.plain(line.replace(_NO_BREAK, " ")) for line in lines]
