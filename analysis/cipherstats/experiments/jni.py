"""Calls through JNI in words and figures. `comparisons.crossing` has their statistics."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cipherstats.comparisons.crossing import PLACE, WAYS
from cipherstats.core import labels, occasions
from cipherstats.core.keys import ORDINARY, TASK
from cipherstats.core.labels import count, quantity
from cipherstats.core.names import written
from cipherstats.plots import grid, sheets, theme, ticks
from cipherstats.plots.charts import Chart, plot
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, in_turn, joined, sentences, with_unit, work

_MARKERS = "osD^PX"
_BOUNDED = "A hollow triangle is the most that a value can be, where noise hides it."
_TASKS_TOLD, _MOST_PANELS = 2, 12


def _first_place(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of the place nearest to an app's, and words for it if there are others.

    They are of one campaign and its repeats: the leading one, if it has any.
    """
    occasion = occasions.only(rows["variant"])
    leading = min(occasion, key=lambda each: (each != ORDINARY, each))
    rows = rows[occasion == leading]
    places = rows[PLACE].drop_duplicates().to_dict("records")
    first = min(places, key=lambda row: (row["core"] != "fastest", row["route"]))
    words = f"on the route {first['route']} and the core {first['core']}, " * (len(places) > 1)
    words = f"with the {leading}, " * (leading != ORDINARY) + words
    return rows.merge(pd.DataFrame([first])), words


def costs_answer(costs: pd.DataFrame, times: pd.DataFrame) -> list[str]:
    """From the table `jni`, and `crossing.times`."""

    def sentence(rows: pd.DataFrame) -> str:
        rows, place = _first_place(rows)
        ways = {row["rung"]: row for row in rows.to_dict("records")}
        if "critical" not in ways:
            return "no call with pinned arrays was measured; the table has the other ways."
        text = f"{place}a call that pins its arrays adds {quantity(ways['critical'], 'fixed_ns')}."
        own = times.merge(rows[PLACE].head(1)).sort_values(["size_bytes", "time_ns"])
        if len(own):
            first = min(own.to_dict("records"), key=labels.interest)
            series = own.merge(pd.DataFrame([first])[[*TASK, "library"]])
            ends = series.iloc[[0, -1]].drop_duplicates("size_bytes").to_dict("records")
            shares = " and ".join(
                f"{_share(row['crossing_percent'])} at {labels.size(row['size_bytes'])}"
                if row["size_bytes"]
                else _share(row["crossing_percent"])
                for row in ends
            )
            text += (
                f" For {work(first)} in {written(first['library'])}, the crossing's share of the "
                f"whole call is {shares}."
            )
        if (region := ways.get("region")) and region["per_byte_ns_low"] > 0:
            fixed, per_byte = quantity(region, "fixed_ns"), quantity(region, "per_byte_ns")
            text += f" A call that copies its arrays adds {fixed}, and {per_byte} a byte."
        return text

    return sentences(costs, sentence, absent("JNI calls", "jni"))


def _share(percent: float) -> str:
    return f"{percent:.2g}%" if percent < 10 else f"{percent:.0f}%"


def break_even_answer(table: pd.DataFrame) -> list[str]:
    """From `crossing.break_even`: the algorithms in most use, against the platform's provider."""

    def of_task(rows: pd.DataFrame) -> str:
        outcomes: dict[str, list[str]] = {}
        for row in rows.sort_values(["faster", "slower"], ascending=[False, True]).to_dict(
            "records"
        ):
            outcomes.setdefault(_outcome(row), []).append(written(row["library"]))
        parts = (
            f"{joined(names)} {'are' if names[1:] else 'is'} {outcome}"
            for outcome, names in outcomes.items()
        )
        return f"for {work(rows.iloc[0].to_dict())}, {'; '.join(parts)}."

    def sentence(rows: pd.DataFrame) -> str:
        rows, place = _first_place(rows)
        tasks = [own for _, own in rows.groupby(TASK)]
        tasks.sort(key=lambda own: labels.interest(own.iloc[0].to_dict()))
        return place + in_turn(map(of_task, tasks[:_TASKS_TOLD]))

    lacking = absent("JNI call beside one algorithm in both native code and the platform", "jni")
    return sentences(table[table["provider"] == "platform"], sentence, lacking)


def _outcome(row: labels.Row) -> str:
    start, end = row["faster_from_bytes"], row["faster_to_bytes"]
    where = " at every size" * (row["sizes"] > 1)
    if pd.isna(start):
        if row["slower"] == row["sizes"]:
            return f"slower than the platform{where}"
        return "not shown to be faster than the platform"
    if start > row["size_min_bytes"]:
        where = f" from {labels.size(start)}"
        if not math.isnan(row["break_even_bytes"]):
            where += f", after drawing level at {quantity(row, 'break_even_bytes')}"
    if end < row["size_max_bytes"] and not row["slower"]:
        where = f" at {row['faster']} of {row['sizes']} sizes, and not shown to be slower at any"
    elif end < row["size_max_bytes"]:
        where = f" from {labels.size(start)} to {labels.size(end)}"
        where = f" at {labels.size(end)}" if start == end else where
        where += f", and slower at {count(row['slower'], 'other size')}"
    return f"faster than the platform{where}"


def sums_answer(sums: pd.DataFrame) -> list[str]:
    def of_series(rows: pd.DataFrame) -> str:
        worst = rows.iloc[rows["miss_percent"].abs().argmax()].to_dict()
        is_noise = (rows["miss_percent_low"] <= 0) & (rows["miss_percent_high"] >= 0)
        return (
            f"for {written(worst['algorithm'] + ' in ' + worst['library'])}, the sum's largest "
            f"miss in {count(len(rows), 'size')} is {with_unit(worst, 'miss_percent', '%')}, at "
            f"{labels.size(worst['size_bytes'])}"
            + ", and noise may explain every miss" * bool(is_noise.all())
            + "."
        )

    def sentence(rows: pd.DataFrame) -> str:
        rows, place = _first_place(rows)
        text = place + in_turn(of_series(own) for _, own in rows.groupby(["library", "algorithm"]))
        if "libsodium" not in set(rows["library"]):
            text += " The suite jni checks it on faster code too."
        return text

    return sentences(sums, sentence, absent("cipher both as native code and behind JNI", "jni"))


@plot
def plot_against_platform(style: Style, ratios: pd.DataFrame) -> Iterator[Chart]:
    caption = (
        "Each native library's time with the crossing added, over that of the platform's provider. "
        f"Below the dashed line, native code is faster. {theme.BARS}"
    )
    rows = ratios[(ratios["provider"] == "platform") & (ratios["size_bytes"] > 0)]
    if rows.empty:
        return
    by, per_figure = [*TASK, "route"], style.panels_per_figure
    for sheet in sheets.divide(style, rows, by, limit=_MOST_PANELS, per_figure=per_figure):
        shown = pd.concat(sheet.groups)
        firsts = (own.iloc[0].to_dict() for own in sheet.groups)
        titles = [f"{labels.task(row)}, by {row['route']}" for row in firsts]
        figure, panels = grid.panels(style, titles, "message size", "time over the platform's")
        looks = theme.looks(shown.assign(route="native"))
        least, most = shown["ratio"].agg(["min", "max"])
        for axes, own in zip(panels, sheet.groups, strict=True):
            axes.set(xscale="log", yscale="log", ylim=(min(least, 1) / 1.5, max(most, 1) * 1.5))
            for look, series in theme.by_library(own.assign(route="native"), looks):
                _curve(axes, series, "ratio", look)
            axes.axhline(1, color="black", ls="--", lw=0.7)
            sizes = _size_ticks(own)
            axes.set_xticks(sizes[::2] if sizes[4:] else sizes)
            axes.xaxis.set_major_formatter(lambda size, _: labels.size(size))
            ticks.log_ticks(style, axes.yaxis, lambda ratio: f"{ratio:g}")
            axes.minorticks_off()
        grid.legend(style, figure, looks)
        yield sheet.chart(figure, caption)


def _size_ticks(rows: pd.DataFrame) -> list[int]:
    least, most = rows["size_bytes"].min(), rows["size_bytes"].max()
    return [size for size in (0, *(16**n for n in range(1, 7))) if least <= size <= most] or [least]


@plot
def plot_overhead(style: Style, overheads: pd.DataFrame) -> Iterator[Chart]:
    caption = f"What a call adds to the same work without JNI. {_BOUNDED} {theme.BARS}"
    overheads = overheads.assign(library="jni", variant=occasions.only(overheads["variant"]))
    for sheet in sheets.one_each(style, overheads, ["core", "route", "variant"]):
        rows = sheet.groups[0].query("rung != 'cipher'")
        values = _drawn(rows, "overhead_ns").dropna()
        if values.empty:
            continue
        figure, axes = _against_size(style, rows, "overhead per call", ticks.log_limits(values))
        looks = {}
        for way, own in rows.groupby("rung", sort=False):
            at = WAYS.index(str(way))
            looks[str(way)] = theme.Look(theme.COLOURS[at], _MARKERS[at])
            _curve(axes, own, "overhead_ns", looks[str(way)])
        ticks.log_ticks(style, axes.yaxis, labels.duration, 8)
        grid.legend(style, figure, looks)
        yield sheet.chart(figure, caption)


def _is_lost(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[f"{column}_low"].fillna(rows[column]) <= 0


def _drawn(rows: pd.DataFrame, column: str) -> pd.Series:
    """The value; or if that is not shown to be above zero, the most that it can be."""
    values = rows[column].mask(_is_lost(rows, column), rows[f"{column}_high"])
    return values.where(values > 0)


def _curve(axes: Axes, rows: pd.DataFrame, column: str, look: theme.Look) -> None:
    sizes, values, lost = rows["size_bytes"], _drawn(rows, column), _is_lost(rows, column)
    found = rows[~lost]
    bars = ticks.uprights(sizes[~lost], found[f"{column}_low"], found[f"{column}_high"])
    axes.plot(*bars, color=look.colour, lw=0.7)
    axes.plot(sizes, values.mask(lost), color=look.colour, marker=look.marker)
    axes.plot(sizes[lost], values[lost], "v", color=look.colour, markerfacecolor="white")


def _against_size(
    style: Style, rows: pd.DataFrame, quantity: str, limits: tuple[float, float]
) -> tuple[Figure, Axes]:
    figure = grid.new_figure(style, 2.8 if style.is_narrow else 3.4, 6.5)
    axes = figure.add_subplot(title=_title(style, rows), ylabel=quantity, ylim=limits, yscale="log")
    # A call can pass no bytes at all.
    axes.set_xscale("symlog", linthresh=16, base=16)
    least, most = rows["size_bytes"].min(), rows["size_bytes"].max()
    axes.set_xticks(_size_ticks(rows), [*map(labels.size, _size_ticks(rows))])
    axes.set(xlabel="message size", xlim=(least / 2 if least else -4, 2 * most + 4))
    return figure, axes


def _title(style: Style, rows: pd.DataFrame) -> str:
    route, core, variant = rows[["route", "core", "variant"]].iloc[0]
    place = "the fastest core" if core == "fastest" else f"the core {core}"
    place += f", {variant}" * (variant != ORDINARY)
    return "" if style.is_paper else style.plain(f"Java by {route}, on {place}")
