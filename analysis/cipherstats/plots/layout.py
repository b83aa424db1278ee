"""Dividing a campaign of any size into a bounded number of readable figures."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from cipherstats.core import labels
from cipherstats.core.keys import CONTENDER, DEVICE, Floats, by_device, group_ids
from cipherstats.plots import style
from cipherstats.present import paper, written

MOST_DEVICES = 20
MOST_CONTENDERS = 12
_FEWEST_GROUPS = 3
_MOST_LINES, _LINE_INCHES = 3, 0.135
_UNBROKEN = re.compile(r"(?<=\d) (?=[kKMG]?i?B\b)|(?<=Mbed) |(?<=Bouncy) ")
_NO_BREAK = "\N{NO-BREAK SPACE}"

Item = TypeVar("Item")


class Chart(NamedTuple):
    """A figure, with the end of its file name and a caption that names device and kind."""

    name: str
    caption: str
    figure: Figure


class Sheet(NamedTuple):
    """What one figure shows: some groups of rows, all of one device."""

    name: str
    title: str
    note: str
    groups: list[pd.DataFrame]

    def chart(self, figure: Figure, caption: str, part: int = 0) -> Chart:
        """`part` counts the figures among which a narrow style shares the sheet."""
        set_title(figure, self.title)
        name = f"{self.name}-part-{part + 1}" if part else self.name
        return Chart(name, f"{caption} Device: {self.title}.{self.note}", figure)


def new_figure(height_inches: float, width_inches: float = math.inf) -> Figure:
    chosen = paper.now()
    width_inches = (
        chosen.width_inches if chosen.is_narrow else min(width_inches, chosen.width_inches)
    )
    # A paper's figure has no title, and smaller text.
    return Figure((width_inches, height_inches - 0.4 * chosen.is_paper), layout="constrained")


def set_title(figure: Figure, text: str) -> None:
    """In a paper, the caption says it."""
    if not paper.now().is_paper:
        figure.suptitle(style.plain(text, 80), fontweight="bold")


def abreast(items: Sequence[Item], most_in_a_column: int = 1) -> list[Sequence[Item]]:
    """What would stand side by side, in as many figures as it takes."""
    step = most_in_a_column if paper.now().is_narrow else len(items)
    return [items[start : start + step] for start in range(0, len(items), step)]


def row_names(names: Sequence[str]) -> tuple[list[str], float]:
    """The names over as many lines as they need, and the inches that each row then takes."""
    lines = [_lines(name, paper.now().label_characters) for name in names]
    return ["\n".join(each) for each in lines], 0.05 + _LINE_INCHES * max(map(len, lines))


def sheets(
    table: pd.DataFrame, by: Sequence[str], *, limit: int, per_figure: int, columns: int = 0
) -> Iterator[Sheet]:
    """Share `limit` groups among the devices, with those in use today first."""
    devices = len(table[DEVICE].drop_duplicates())
    shown = min(devices, MOST_DEVICES)
    share = max(_FEWEST_GROUPS, limit // max(shown, 1) // _FEWEST_GROUPS * _FEWEST_GROUPS)
    columns = columns or paper.now().panel_columns
    names: set[str] = set()
    for _, (title, rows) in zip(range(shown), by_device(table), strict=False):
        note = ""
        if devices > shown:
            note += f" Only the first {shown} of {devices:,} devices are drawn."
        contender = group_ids(rows, CONTENDER)
        if contender.max() >= MOST_CONTENDERS:
            note += f" Only {MOST_CONTENDERS} of {contender.max() + 1:,} libraries are drawn."
            rows = rows[np.isin(contender, greatest(np.bincount(contender), MOST_CONTENDERS))]
        group = group_ids(rows, by)
        rivals = pd.Series(group_ids(rows, CONTENDER)).groupby(group).nunique().to_numpy()
        if len(rivals) > share:
            note += f" Only {share} of its {len(rivals):,} tasks are drawn; the tables have all."
        firsts = rows.take(np.unique(group, return_index=True)[1])
        named = firsts.filter(["algorithm", "operation", *labels.DEFAULTS]).to_dict("records")
        ranked = sorted(range(len(named)), key=lambda at: (labels.interest(named[at]), -rivals[at]))
        groups = [rows[group == chosen] for chosen in ranked[:share]]
        figures = math.ceil(len(groups) / per_figure)
        each = math.ceil(len(groups) / figures / columns) * columns
        for start in range(0, len(groups), each):
            yield Sheet(unused_name(title, names), title, note, groups[start : start + each])


def greatest(counts: np.ndarray, most: int) -> list[int]:
    """Positions of the greatest counts. Ties are sampled evenly, since neighbours are alike."""
    if len(counts) <= most:
        return list(range(len(counts)))
    least = np.sort(counts)[-most]
    sure, tied = np.flatnonzero(counts > least), np.flatnonzero(counts == least)
    spread = np.linspace(0, len(tied) - 1, most - len(sure)).round().astype(int)
    return sorted([*sure.tolist(), *tied[spread].tolist()])


def grid(
    titles: Sequence[str], x_label: str, y_label: str, columns: int = 0
) -> tuple[Figure, list[Axes]]:
    chosen = paper.now()
    columns = min(columns or chosen.panel_columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    row_inches = 1.45 if chosen.is_narrow else 1.75 if chosen.is_paper else 1.95
    figure = new_figure(1.05 + row_inches * rows, math.inf if columns > 1 else 5.5)
    width_characters = 24 if chosen.is_narrow and columns > 1 else 32 if columns > 2 else 44
    cells = figure.add_gridspec(rows, columns)
    panels = [figure.add_subplot(cells[n]) for n in range(len(titles))]
    for n, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        axes.set_title("\n".join(_lines(title, width_characters)))
        if n % columns == 0:
            axes.set_ylabel(y_label)
        if n >= len(titles) - columns:
            axes.set_xlabel(x_label)
    return figure, panels


def legend(figure: Figure, looks: dict[str, style.Look], rows: pd.DataFrame | None = None) -> None:
    lines = {name: Line2D([], [], color=c, marker=m) for name, (c, m) in looks.items()}
    key(figure, lines, rows)


def key(figure: Figure, entries: Mapping[str, Artist], rows: pd.DataFrame | None) -> None:
    """A legend of `entries`, and of each mark of the audit among `rows`."""
    handles, names = list(entries.values()), [style.plain(name, 44) for name in entries]
    for mark, (words, marker) in style.FLAGS.items():
        if rows is not None and "audit" in rows and (rows["audit"] == mark).any():
            handles.append(Line2D([], [], linestyle="", markeredgewidth=0.8, **marker))
            names.append(words)
    if not names:
        return
    room = figure.get_figwidth() * (19 if paper.now().is_paper else 14)
    widths = [len(name) + 7 for name in names]
    fitting = len(names) if sum(widths) <= room else int(room // max(widths))
    fitting = max(1, fitting)
    figure.set_figheight(figure.get_figheight() + 0.17 * ((len(names) - 1) // fitting))
    figure.legend(handles, names, loc="outside lower center", ncols=fitting)


def with_intercepts(fits: pd.DataFrame) -> pd.DataFrame:
    """A table of lines that 0.1.0 saved has its intercepts under `fixed_ns`."""
    return fits if "intercept_ns" in fits else fits.assign(intercept_ns=fits["fixed_ns"])


def uprights(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
    """Vertical bars as one broken line, which draws far faster than a collection of them."""
    ends = np.column_stack([low, high, np.full(np.size(low), np.nan)])
    return np.repeat(np.asarray(x, dtype=np.float64), 3), ends.ravel()


def log_ticks(axis: Axis, text: Callable[[float], str], most: int = 6) -> None:
    """Round values in plain notation. Minor ticks are left out: they take most of the time."""
    most = min(most, 4) if paper.now().is_narrow else most
    low, high = axis.get_view_interval()
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ([1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]):
        ticks = [tick for n in powers for step in steps if low <= (tick := step * 10.0**n) <= high]
        if len(ticks) >= 3:
            break
    _set_ticks(axis, ticks, text, most)


def size_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    for stride in (4, 2, 1):
        ticks = [2.0**n for n in range(0, 64, stride) if low <= 2.0**n <= high]
        if len(ticks) >= 3:
            break
    # So many labels fit under a panel only if they are short.
    most, characters = (3, 15) if paper.now().is_narrow else (5, 26)
    crowded = sum(len(labels.size(tick)) for tick in _thinned(ticks, most)) > characters
    _set_ticks(axis, ticks, labels.size, most - crowded)


def extent(rows: pd.DataFrame, column: str) -> pd.Series:
    """The values and their intervals, except that one vast interval may not flatten the rest."""
    values = rows[column]
    bounds = pd.concat([rows[f"{column}_low"], rows[f"{column}_high"]]).dropna()
    return pd.Series([*values, *bounds.clip(values.min() / 2, values.max() * 2)])


def log_limits(values: pd.Series, least_ratio: float = 3) -> tuple[float, float]:
    """Room for the values, and never so tight that noise would look like an effect."""
    low, high = math.log(values.min()), math.log(values.max())
    margin = max(0.05 * (high - low), (math.log(least_ratio) - (high - low)) / 2, 0.15)
    return math.exp(low - margin), math.exp(high + margin)


def _thinned(ticks: list[float], most: int) -> list[float]:
    return ticks[:: math.ceil(len(ticks) / most) or 1]


def _set_ticks(axis: Axis, ticks: list[float], text: Callable[[float], str], most: int) -> None:
    ticks = _thinned(ticks, most)
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks, [text(tick) for tick in ticks])


def _lines(text: str, width_characters: int) -> list[str]:
    # Rewritten first, since a line may end within a name.
    whole = written.names(text) if paper.now().is_paper else text
    whole = _UNBROKEN.sub(_NO_BREAK, whole)
    lines = textwrap.wrap(whole, width_characters, break_on_hyphens=False) or [""]
    if len(lines) > _MOST_LINES:
        lines = [lines[0], f"{lines[1][: width_characters - 1]}…", lines[-1]]
    return [style.plain(line.replace(_NO_BREAK, " ")) for line in lines]


def unused_name(title: str, names: set[str]) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:60] or "device"
    name, number = stem, 1
    while name in names:
        number += 1
        name = f"{stem}-{number}"
    names.add(name)
    return name
