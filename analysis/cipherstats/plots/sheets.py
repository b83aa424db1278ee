"""Dividing a campaign of any size into a bounded number of readable figures.

A paper includes figures by name, so a name must not depend on which other devices there are.
"""

import math
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, IMPLEMENTATION, by_device, group_ids
from cipherstats.plots import grid
from cipherstats.plots.charts import Chart
from cipherstats.present.styles import MOST_DEVICES, Style

MOST_LIBRARIES = 12
_FEWEST_GROUPS = 3
_MOST_ALONE = 9
_MOST_NAME_CHARS = 50
_OF_A_KIND = "of_a_kind"


class Sheet(NamedTuple):
    """What one figure shows: some groups of rows, all of one device."""

    style: Style
    name: str
    title: str
    note: str
    groups: list[pd.DataFrame]

    def chart(self, figure: Figure, caption: str, part: int = 0) -> Chart:
        """`part` counts the figures among which a narrow style shares the sheet."""
        grid.set_title(self.style, figure, self.title)
        name = f"{self.name}-part-{part + 1}" if part else self.name
        return Chart(name, f"{caption} Device: {self.title}.{self.note}", figure)


def divide(
    style: Style,
    table: pd.DataFrame,
    by: Sequence[str],
    *,
    limit: int,
    per_figure: int,
    columns: int = 0,
) -> Iterator[Sheet]:
    """Up to `limit` groups of each device, those in use today first. Many devices share them."""
    devices = len(table[DEVICE].drop_duplicates())
    shown = min(devices, MOST_DEVICES)
    sharing = 1 if shown <= style.devices_in_full else shown
    share = max(_FEWEST_GROUPS, limit // sharing // _FEWEST_GROUPS * _FEWEST_GROUPS)
    columns = columns or style.panel_columns
    names: set[str] = set()
    for title, rows in measured_first(table)[:shown]:
        note = ""
        if devices > shown:
            note += f" Only the first {shown} of {devices:,} devices are drawn."
        library = group_ids(rows, IMPLEMENTATION)
        if library.max() >= MOST_LIBRARIES:
            note += f" Only {MOST_LIBRARIES} of {library.max() + 1:,} libraries are drawn."
            rows = rows[np.isin(library, greatest(np.bincount(library), MOST_LIBRARIES))]
        group = group_ids(rows, by)
        libraries = pd.Series(group_ids(rows, IMPLEMENTATION)).groupby(group).nunique().to_numpy()
        if len(libraries) > share:
            note += f" Only {share} of its {len(libraries):,} tasks are drawn; the tables have all."
        firsts = rows.take(np.unique(group, return_index=True)[1])
        named = firsts.filter(["algorithm", "operation", *labels.DEFAULTS]).to_dict("records")
        ranked = sorted(
            range(len(named)), key=lambda at: (labels.interest(named[at]), -libraries[at])
        )
        groups = [rows[group == chosen] for chosen in ranked[:share]]
        figures = math.ceil(len(groups) / per_figure)
        each = math.ceil(len(groups) / figures / columns) * columns
        for start in range(0, len(groups), each):
            name = unused_name(name_of(rows), names)
            yield Sheet(style, name, title, note, groups[start : start + each])


def measured_first(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """As from `by_device`. Where not all are drawn, an import displaces no measured device."""

    def is_foreign(title: str) -> bool:
        return title.endswith(("(imported)", "(published)")) or f"{labels.IMPORTED} (" in title

    return sorted(by_device(table), key=lambda each: is_foreign(each[0]))


def of_a_kind(rows: pd.DataFrame) -> pd.DataFrame:
    """Marks the rows of figures that take in every device of a kind, be that one or several."""
    return rows.assign(**{_OF_A_KIND: True})


def name_of(rows: pd.DataFrame) -> str:
    """The end of a figure's file name: its device and kind, or for all of a kind only that kind."""
    device, kind = map(str, rows[DEVICE].iloc[0])
    if _OF_A_KIND in rows:
        return kind
    if device.endswith(labels.IMPORTED):
        # It gets this kind once a device of its stated one is measured.
        device, kind = device.removesuffix(labels.IMPORTED), "imported"
    words = re.sub(r"[^a-z0-9]+", "-", device.lower()).strip("-")
    if len(words) > _MOST_NAME_CHARS or not device.isascii():
        words = f"{words[:_MOST_NAME_CHARS]}-{zlib.crc32(ascii(device).encode()):08x}"
    return f"{words}-{kind}".strip("-")


def devices_title(names: Collection[str]) -> str:
    """Stands for one or several devices of one kind, before that kind."""
    if len(names) == 1:
        return next(iter(names))
    are_imported = all(name.endswith(labels.IMPORTED) for name in names)
    return f"{len(names)} devices{labels.IMPORTED * are_imported}"


def greatest(counts: np.ndarray, most: int) -> list[int]:
    """Positions of the greatest counts. Ties are sampled evenly, since neighbours are alike."""
    if len(counts) <= most:
        return list(range(len(counts)))
    least = np.sort(counts)[-most]
    sure, tied = np.flatnonzero(counts > least), np.flatnonzero(counts == least)
    spread = np.linspace(0, len(tied) - 1, most - len(sure)).round().astype(int)
    return sorted([*sure.tolist(), *tied[spread].tolist()])


def unused_name(stem: str, names: set[str]) -> str:
    """The stem for a first figure, and with a number for each that continues it."""
    name, number = stem, 1
    while name in names:
        number += 1
        name = f"{stem}-{number}"
    names.add(name)
    return name


def one_each(style: Style, table: pd.DataFrame, by: list[str]) -> Iterator[Sheet]:
    """A sheet for each group."""
    for sheet in divide(style, table, by, limit=_MOST_ALONE, per_figure=_MOST_ALONE):
        for number, rows in enumerate(sheet.groups, 1):
            yield sheet._replace(name=f"{sheet.name}-{number}", groups=[rows])
