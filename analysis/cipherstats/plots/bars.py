"""Grouped bars and heat maps, whose rows and columns the caller names in columns of text."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LogNorm, to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cipherstats import labels
from cipherstats.keys import DEVICE, by_device
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart

_MOST_PANELS = 4
_MOST_GROUPS = 8
_MOST_ROWS = 144
_ROWS_PER_FIGURE = 48


def bars(
    table: pd.DataFrame, value: str, unit: str, caption: str, *, across_devices: bool = False
) -> Iterator[Chart]:
    """A bar per row of `table`, placed by its `panel`, `row` and `group`, in order of appearance.

    There is a figure per device, or with `across_devices` one per kind of device.
    """
    limits = {"panel": _MOST_PANELS, "row": _MOST_ROWS, "group": _MOST_GROUPS}
    for sheet in _sheets(table, limits, across_devices):
        rows = sheet.groups[0]
        panels, names, groups = (list(rows[name].unique()) for name in limits)
        # From light to dark, which shows an order and survives print in grey.
        shades = [
            to_hex(colormaps["GnBu"](depth)) for depth in np.linspace(0.8, 0.36, len(groups))[::-1]
        ]
        step = 0.8 / len(groups)
        height = 1.25 + 0.3 * (len(groups) > 1) + len(names) * max(0.2, 0.085 * len(groups))
        with style.house_style():
            width = layout.WIDTH_INCHES if len(panels) > 1 else 6.5
            figure = Figure((width, height), layout="constrained")
            cells = figure.subplots(1, len(panels), squeeze=False)[0]
            for axes, panel in zip(cells, panels, strict=True):
                own = rows[rows["panel"] == panel]
                group = own["group"].map(groups.index).to_numpy()
                y = own["row"].map(names.index) - 0.4 + step * (group + 0.5)
                axes.barh(y, own[value], step, color=[shades[n] for n in group], linewidth=0)
                if f"{value}_low" in own:
                    axes.hlines(y, own[f"{value}_low"], own[f"{value}_high"], "black", lw=0.9)
                    axes.set_xlim(0, 1.08 * layout.extent(own, value).max())
                style.flag(axes, own, own[value], y)
                axes.set(xlabel=unit, ylim=(len(names) - 0.5, -0.5), yticks=[])
                axes.set_title(style.plain(panel, 36))
                axes.locator_params("x", nbins=12 // max(2, len(panels)))
            cells[0].set_yticks(range(len(names)), [style.plain(name, 44) for name in names])
            cells[0].grid(False, axis="y")
            patches = {name: Patch(color=shade) for name, shade in zip(groups, shades, strict=True)}
            layout.key(figure, {name: patch for name, patch in patches.items() if name}, rows)
            whiskers = f"{value}_low" in rows and rows[f"{value}_low"].notna().any()
            chart = sheet.chart(figure, caption + " Whiskers are 95% intervals." * bool(whiskers))
        yield chart


def heat_map(table: pd.DataFrame, caption: str) -> Iterator[Chart]:
    """`time_ns` at each `row` and `column`, in a figure per kind of device."""
    for sheet in _sheets(table, {"row": _MOST_ROWS, "column": layout.MOST_DEVICES}, True):
        rows = sheet.groups[0]
        names, heads = list(rows["row"].unique()), list(rows["column"].unique())
        x, y = rows["column"].map(heads.index), rows["row"].map(names.index)
        times = np.full((len(names), len(heads)), np.nan)
        times[y, x] = rows["time_ns"]
        scale = LogNorm(*layout.log_limits(rows["time_ns"]))
        upright = len(heads) > 4
        with style.house_style():
            width = min(layout.WIDTH_INCHES, 3.9 + 1.3 * len(heads))
            height = max(1.7, 1.1 + 1.2 * upright + 0.21 * len(names))
            figure = Figure((width, height), layout="constrained")
            axes = figure.add_subplot()
            mesh = axes.pcolormesh(
                times, cmap="cividis_r", norm=scale, edgecolor="white", linewidth=0.8
            )
            bar = figure.colorbar(mesh, label="time", aspect=5 * height)
            bar.ax.spines[:].set_visible(False)
            bar.ax.grid(False)
            layout.log_ticks(bar.ax.yaxis, labels.duration)
            for across, down, row in zip(x, y, rows.to_dict("records"), strict=True):
                axes.text(
                    *(across + 0.5, down + 0.5, _cell(row, len(heads))),
                    color="white" if scale(row["time_ns"]) > 0.42 else "#111111",
                    ha="center",
                    va="center",
                    fontsize=7.5,
                    in_layout=False,
                )
            heads = ["\n".join(style.plain(part, 26) for part in h.split("\n")) for h in heads]
            axes.set_xticks(np.arange(len(heads)) + 0.5, heads, rotation=90 * upright)
            axes.set_yticks(np.arange(len(names)) + 0.5, [style.plain(n, 44) for n in names])
            axes.set_ylim(len(names), 0)
            axes.grid(False)
            excluded = " A cross marks a value that the audit excludes."
            chart = sheet.chart(
                figure, caption + excluded * bool((rows["audit"] == "excluded").any())
            )
        yield chart


def _cell(row: labels.Row, columns: int) -> str:
    """Beyond ten columns a number no longer fits, and the colour must do."""
    number = labels.quantity({"time_ns": row["time_ns"]}, "time_ns") if columns <= 10 else ""
    return f"{number} ×".strip() if row["audit"] == "excluded" else number


def _sheets(
    table: pd.DataFrame, limits: dict[str, int], across_devices: bool
) -> Iterator[layout.Sheet]:
    parts = list(_by_kind(table) if across_devices else by_device(table))
    taken: set[str] = set()
    for title, rows in parts[: layout.MOST_DEVICES]:
        kept = rows.drop_duplicates(list(limits))
        for column, most in limits.items():
            kept = kept[kept[column].isin(kept[column].unique()[:most])]
        note = ""
        if len(kept) < len(rows) or len(parts) > layout.MOST_DEVICES:
            note = " Not every value is drawn; the table has all."
        row = pd.factorize(kept["row"])[0]
        figures = math.ceil((row.max() + 1) / _ROWS_PER_FIGURE)
        for _, own in kept.groupby(row * figures // (row.max() + 1)):
            yield layout.Sheet(layout.unused_name(title, taken), title, note, [own])


def _by_kind(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for kind, rows in table.groupby("kind", observed=True):
        devices = len(rows[DEVICE].drop_duplicates())
        yield f"{rows['device'].iloc[0] if devices == 1 else f'{devices} devices'} ({kind})", rows
