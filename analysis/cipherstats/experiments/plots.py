"""The experiments' figures. Each function gives its charts, and none if it has nothing to show."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE
from cipherstats.experiments import jni
from cipherstats.plots import Chart, layout, style
from cipherstats.present import paper
from cipherstats.present.wording import series_name

_COLOURS = style.COLOURS
_MARKERS = "osD^PX"
_MOST_SOAKS = 9
_BOUNDED = "A hollow triangle is the most that a value can be, where noise hides it."
_TRACES = {"ops_per_s": "operations per second", "cpu_c": "CPU (°C)", "cpu_mhz": "CPU (MHz)"}


def jni_overhead(overheads: pd.DataFrame) -> Iterator[Chart]:
    caption = f"What a call adds to the same work without JNI. {_BOUNDED} {style.BARS}"
    for sheet in _one_each(overheads.assign(library="jni"), ["core", "route"]):
        rows = sheet.groups[0].query("rung != 'cipher'")
        values = _drawn(rows, "overhead_ns").dropna()
        if values.empty:
            continue
        with style.house_style():
            figure, axes = _against_size(rows, "overhead per call", layout.log_limits(values))
            looks = {}
            for rung, own in rows.groupby("rung", sort=False):
                at = jni.RUNGS.index(str(rung))
                looks[str(rung)] = style.Look(_COLOURS[at], _MARKERS[at])
                _curve(axes, own, "overhead_ns", looks[str(rung)])
            layout.log_ticks(axes.yaxis, labels.duration, 8)
            layout.legend(figure, looks)
            yield sheet.chart(figure, caption)


def jni_share(shares: pd.DataFrame) -> Iterator[Chart]:
    caption = (
        "The crossing's share of AES-CTR called from Java. The dashed line is the thesis's claim. "
        f"{_BOUNDED} {style.BARS}"
    )
    for sheet in _one_each(shares.assign(library="jni"), ["core", "route"]):
        rows = sheet.groups[0]
        with style.house_style():
            limits = (jni.CLAIMED_PERCENT / 3, 150)
            figure, axes = _against_size(rows, "share of the time (%)", limits)
            _curve(axes, rows, "share_percent", style.Look(_COLOURS[0], "o"))
            axes.axhline(jni.CLAIMED_PERCENT, color=_COLOURS[3], ls="--")
            layout.log_ticks(axes.yaxis, lambda share: f"{share:g}")
            yield sheet.chart(figure, caption)


def soaks(windows: pd.DataFrame) -> Iterator[Chart]:
    for sheet in _one_each(windows, CASE):
        rows = sheet.groups[0]
        shown = [column for column in _TRACES if rows[column].notna().any()]
        marked = rows[rows["throttled"].fillna(False).astype(bool)]
        with style.house_style():
            figure = layout.new_figure(
                1.4 + (1.2 if paper.now().is_narrow else 1.6) * len(shown), 7
            )
            panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
            colour = next(iter(style.looks(rows).values())).colour
            for axes, column in zip(panels, shown, strict=True):
                for _, trace in rows.groupby("launch"):
                    axes.plot(_middle_s(trace), trace[column], ".-", color=colour, alpha=0.6)
                axes.plot(_middle_s(marked), marked[column], "x", color="black")
                axes.set_ylabel(_TRACES[column])
            panels[0].set_ylim(0, 1.1 * rows["ops_per_s"].max())
            panels[0].yaxis.set_major_formatter(FuncFormatter(lambda rate, _: labels.number(rate)))
            panels[0].set_title(
                style.plain(
                    series_name(rows.iloc[0].to_dict()), 56 if paper.now().is_narrow else 90
                )
            )
            panels[-1].set(xlabel="time under load (s)", xlim=(0, None))
            lacking = [name for column, name in _TRACES.items() if column not in shown]
            caption = "One line per soak, one point per window; a cross marks throttling."
            yield sheet.chart(
                figure, caption + (f" Unavailable: {', '.join(lacking)}." if lacking else "")
            )


def temperature_curves(windows: pd.DataFrame) -> Iterator[Chart]:
    """A panel per case with a line per device. Kinds are never set against each other."""
    for kind, rows in windows.dropna(subset="cpu_c").groupby("kind"):
        devices = sorted(rows["device"].unique())
        colours = dict(zip(devices, _COLOURS, strict=False))
        cases = [own for _, own in rows.groupby([name for name in CASE if name not in DEVICE])]
        drawn = cases[: paper.now().panels_per_figure]
        with style.house_style():
            titles = [series_name(own.iloc[0].to_dict()) for own in drawn]
            figure, panels = layout.grid(titles, "time under load (s)", "CPU temperature (°C)")
            for axes, case in zip(panels, drawn, strict=True):
                axes.set_ylim(rows["cpu_c"].min() - 1, rows["cpu_c"].max() + 1)
                for device, colour in colours.items():
                    own = case[case["device"] == device]
                    spread = own.groupby(_middle_s(own))["cpu_c"].agg(["min", "median", "max"])
                    axes.plot(spread["median"], ".-", color=colour)
                    axes.fill_between(
                        spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0
                    )
            layout.legend(
                figure, {f"{name} ({kind})": style.Look(c, ".") for name, c in colours.items()}
            )
            caption = (
                f"Median and range of the soaks of {len(drawn)} of "
                f"{labels.count(len(cases), 'case')}, "
                f"on {len(colours)} of {labels.count(len(devices), 'device')} of kind {kind}."
            )
            yield Chart(str(kind), caption, figure)


def preheat(effects: pd.DataFrame) -> Iterator[Chart]:
    yield from _dots(effects, "ratio", "preheated time over cooled time", series_name, 1)


def slots(effects: pd.DataFrame) -> Iterator[Chart]:
    def name(row: labels.Row) -> str:
        return f"{series_name(row)}, {row['slot']}"

    yield from _dots(effects, "ratio", "time over that of the average slot", name, 1)


def days(cells: pd.DataFrame) -> Iterator[Chart]:
    for sheet in layout.sheets(cells, CASE, limit=12, per_figure=paper.now().panels_per_figure):
        with style.house_style():
            titles = [series_name(rows.iloc[0].to_dict()) for rows in sheet.groups]
            figure, panels = layout.grid(titles, "slot", "operations per second")
            for axes, rows in zip(panels, sheet.groups, strict=True):
                rates = 1e9 / rows.pivot_table("time_ns", index="slot", columns="day", sort=False)
                colour = next(iter(style.looks(rows).values())).colour
                axes.plot(
                    [*map(style.plain, rates.index)],
                    rates.to_numpy(),
                    ".-",
                    color=colour,
                    alpha=0.6,
                )
                axes.set_ylim(0, 1.1 * rates.max().max())
                axes.yaxis.set_major_formatter(FuncFormatter(lambda rate, _: labels.number(rate)))
            yield sheet.chart(figure, "Rate by time of day, one line per day.")


def energies(estimates: pd.DataFrame) -> Iterator[Chart]:
    def name(row: labels.Row) -> str:
        return f"{series_name(row)}, by {row['method']}".replace("the system's ", "")

    sized = estimates["size_bytes"] > 0
    for rows, unit in ((estimates[sized], "MiB"), (estimates[~sized], "operation")):
        for chart in _dots(rows, f"joules_per_{unit.lower()}", f"joules per {unit}", name, 0):
            yield chart._replace(name=f"{unit.lower()}-{chart.name}")


def validation(rates: pd.DataFrame, most_false_percent: float) -> Iterator[Chart]:
    titles = {
        "false_percent": "reports an effect that is not there",
        "found_percent": "finds a planted effect",
    }
    names, row_inches = layout.row_names(list(rates["question"] + ": " + rates["method"]))
    sheet = layout.Sheet("simulated", "simulation (simulated)", "", [])
    for part, columns in enumerate(layout.abreast(list(titles))):
        with style.house_style():
            figure = layout.new_figure(1.6 + row_inches * len(names))
            panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
            for axes, column in zip(panels, columns, strict=True):
                for used, label in ((False, "tempting"), (True, "used here")):
                    rows = rates[rates["used"] == used]
                    axes.errorbar(
                        rows[column],
                        rows.index,
                        xerr=_reach(rows, column),
                        fmt="o" if used else "s",
                        color=_COLOURS[0 if used else 3],
                        label=label,
                    )
                axes.set(title=titles[column], xlabel="share of trials (%)", xlim=(-3, 103))
                if column == "false_percent":
                    axes.axvline(most_false_percent, color="grey", ls="--", label="most allowed")
            panels[0].set_yticks(rates.index, names)
            panels[0].invert_yaxis()
            figure.legend(
                *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3
            )
            yield sheet.chart(figure, f"Simulated data with a known truth. {style.BARS}", part)


def _one_each(table: pd.DataFrame, by: list[str]) -> Iterator[layout.Sheet]:
    for sheet in layout.sheets(table, by, limit=_MOST_SOAKS, per_figure=_MOST_SOAKS):
        for number, rows in enumerate(sheet.groups, 1):
            yield sheet._replace(name=f"{sheet.name}-{number}", groups=[rows])


def _dots(
    table: pd.DataFrame, column: str, axis: str, name: Callable[[labels.Row], str], neutral: float
) -> Iterator[Chart]:
    for sheet in layout.sheets(
        table.dropna(subset=column), CASE, limit=24, per_figure=paper.now().rows_per_figure // 3
    ):
        rows = pd.concat(sheet.groups, ignore_index=True)
        names, row_inches = layout.row_names([name(row) for row in rows.to_dict("records")])
        with style.house_style():
            figure = layout.new_figure(1.2 + max(0.3, row_inches) * len(rows))
            axes = figure.add_subplot(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
            for look, own in style.contenders(rows, style.looks(rows)):
                axes.errorbar(
                    own[column],
                    own.index,
                    xerr=_reach(own, column),
                    fmt=look.marker,
                    color=look.colour,
                )
            axes.axvline(neutral, color="grey", lw=0.8)
            axes.set_yticks(rows.index, names)
            yield sheet.chart(figure, f"{axis[0].upper()}{axis[1:]}. {style.BARS}")


def _is_lost(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[f"{column}_low"].fillna(rows[column]) <= 0


def _drawn(rows: pd.DataFrame, column: str) -> pd.Series:
    """The value; or if that is not shown to be above zero, the most that it can be."""
    values = rows[column].mask(_is_lost(rows, column), rows[f"{column}_high"])
    return values.where(values > 0)


def _curve(axes: Axes, rows: pd.DataFrame, column: str, look: style.Look) -> None:
    sizes, values, lost = rows["size_bytes"], _drawn(rows, column), _is_lost(rows, column)
    found = rows[~lost]
    bars = layout.uprights(sizes[~lost], found[f"{column}_low"], found[f"{column}_high"])
    axes.plot(*bars, color=look.colour, lw=0.7)
    axes.plot(sizes, values.mask(lost), color=look.colour, marker=look.marker)
    axes.plot(sizes[lost], values[lost], "v", color=look.colour, markerfacecolor="white")


def _reach(rows: pd.DataFrame, column: str) -> np.ndarray:
    bounds = rows[[f"{column}_low", f"{column}_high"]].to_numpy().T
    return np.asarray(np.abs(bounds - rows[column].to_numpy()))


def _against_size(
    rows: pd.DataFrame, quantity: str, limits: tuple[float, float]
) -> tuple[Figure, Axes]:
    figure = layout.new_figure(2.8 if paper.now().is_narrow else 3.4, 6.5)
    axes = figure.add_subplot(title=_place(rows), ylabel=quantity, ylim=limits, yscale="log")
    # A rung can pass no bytes at all.
    axes.set_xscale("symlog", linthresh=16, base=16)
    least, most = rows["size_bytes"].min(), rows["size_bytes"].max()
    ticks = [size for size in (0, *(16**n for n in range(1, 7))) if least <= size <= most]
    axes.set_xticks(ticks or [least], [*map(labels.size, ticks or [least])])
    axes.set(xlabel="message size", xlim=(least / 2 if least else -4, 2 * most + 4))
    return figure, axes


def _place(rows: pd.DataFrame) -> str:
    route, core = rows[["route", "core"]].iloc[0]
    return (
        ""
        if paper.now().is_paper
        else style.plain(
            f"Java by {route}, on the core {core}".replace("the core fastest", "the fastest core")
        )
    )


def _middle_s(windows: pd.DataFrame) -> pd.Series:
    return windows["start_s"] + windows["width_s"] / 2
