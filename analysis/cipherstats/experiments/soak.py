"""Continuous load: how the rate holds up, and how it moves with temperature."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS
from cipherstats.core.labels import count
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.experiments import groups
from cipherstats.plots import grid, sheets, theme
from cipherstats.plots.charts import Chart, plot
from cipherstats.present.styles import Style
from cipherstats.present.wording import (
    absent,
    listed,
    row_by_row,
    sentences,
    series_name,
    with_unit,
)
from cipherstats.stats import ardl
from cipherstats.stats.intervals import ALPHA

# A launch has slowed once this many windows in a row, and most later ones, are slow.
_SLOWED_WINDOWS = 3

_LAUNCH = [*CASE, "launch"]
_TRACES = {"ops_per_s": "operations per second", "cpu_c": "CPU (°C)", "cpu_mhz": "CPU (MHz)"}


def windows(samples: pd.DataFrame) -> pd.DataFrame:
    """Per launch and window: the rate, and the mean of what the sensors said."""
    rows = groups.of(samples, "soak")
    return _binned(rows, rows["window_s"])


def launches(rates: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """The peak is the first window: the best of many noisy ones would make any device sag."""
    rows = []
    for key, trace in groups.each(rates, _LAUNCH):
        share = (trace["ops_per_s"] / trace["ops_per_s"].iloc[0]).to_numpy()
        marked_s = trace["first_throttled_s"].min()
        rows.append(
            {
                **key,
                "peak_ops_per_s": trace["ops_per_s"].iloc[0],
                "sustained_over_peak": np.median(share[-max(1, len(share) // 3) :]),
                "throttled_after_s": marked_s,
                "slowed_after_s": _slowed_after_s(trace["start_s"].to_numpy(), share, thresholds),
                "watched": trace["throttled"].notna().any(),
                "rise_c": trace["cpu_c"].max() - trace["cpu_c"].iloc[0],
            }
        )
    measures = ["peak_ops_per_s", "sustained_over_peak", "throttled_after_s", "slowed_after_s"]
    return pd.DataFrame(rows, columns=[*_LAUNCH, *measures, "watched", "rise_c"])


def summary(per_launch: pd.DataFrame) -> pd.DataFrame:
    """Times to throttle and to slow are over the launches that did."""
    logs = ["peak_ops_per_s", "sustained_over_peak", "throttled_after_s", "slowed_after_s"]
    counts = per_launch.groupby(CASE, as_index=False).agg(
        watched=("watched", "sum"),
        throttled=("throttled_after_s", "count"),
        slowed=("slowed_after_s", "count"),
    )
    table = groups.intervals(per_launch, CASE, ["rise_c"], logs)
    return table.assign(**{name: counts[name] for name in ("watched", "throttled", "slowed")})


def traces(samples: pd.DataFrame) -> pd.DataFrame:
    """As `windows`, at the pace of the temperature's readings. A soak with none is left out."""
    rows = groups.of(samples, "soak").dropna(subset="cpu_c_period_s")
    batch_s = (rows["time_ns"] * rows["calls"] / 1e9).groupby([rows[name] for name in CASE])
    # A step shorter than a few batches would have gaps, which cost the model every row near them.
    step_s = np.maximum(rows["cpu_c_period_s"], 2 * batch_s.transform("median"))
    return _binned(rows, pd.Series(step_s))


def temperature_effect(samples: pd.DataFrame) -> pd.DataFrame:
    """Per case, the change in rate per degree."""
    found = []
    for key, case in groups.each(traces(samples), CASE):
        runs = [
            trace.set_index("window").reindex(range(trace["window"].max() + 1))
            for _, trace in case.groupby("launch")
        ]
        effect = ardl.fit(
            [(np.log(each["ops_per_s"].to_numpy()), each["cpu_c"].to_numpy()) for each in runs]
        )
        value = math.nan if math.isnan(effect.low) else effect.value
        percents = 100 * np.expm1([value, effect.low, effect.high])
        found.append((*key.values(), effect.points, *percents, effect.p_value, _verdict(effect)))
    ends = [f"rate_percent_per_c{end}" for end in ENDS]
    return pd.DataFrame(found, columns=[*CASE, "points", *ends, "p_value", "verdict"])


def _verdict(effect: ardl.Effect) -> str:
    if math.isnan(effect.p_value):
        return "too few readings, or none that differ"
    if math.isnan(effect.low):
        return "undecided, as the rate shifts or drifts too lastingly for this model"
    if effect.p_value >= ALPHA:
        return "no effect shown"
    return "slower when warmer" if effect.value < 0 else "faster when warmer"


def _binned(rows: pd.DataFrame, width_s: pd.Series) -> pd.DataFrame:
    first_ns = rows.groupby(_LAUNCH)["start_ns"].transform("min")
    wall_s = rows["time_ns"] * rows["calls"] / 1e9
    middle_s = (rows["start_ns"] - first_ns) / 1e9 + wall_s / 2
    marked = rows["throttled"].astype("boolean")
    table = (
        rows.assign(
            window=(middle_s // width_s).astype("int64"),
            wall_s=wall_s,
            width_s=width_s,
            throttled=marked,
            first_throttled_s=middle_s.where(marked.fillna(False).astype(bool)),
        )
        .groupby([*_LAUNCH, "window"], as_index=False)
        .agg(
            **{name: (name, "sum") for name in ("calls", "wall_s")},
            **{name: (name, "mean") for name in ("width_s", "cpu_c", "cpu_mhz")},
            throttled=("throttled", "max"),
            first_throttled_s=("first_throttled_s", "min"),
        )
    )
    # The batch that ends a soak can begin a window of its own.
    last = table["window"] == table.groupby(_LAUNCH)["window"].transform("max")
    table = table[~last | (table["wall_s"] > 0.75 * table["width_s"]) | (table["window"] == 0)]
    table = table.assign(start_s=table["window"] * table["width_s"])
    table["ops_per_s"] = table.pop("calls") / table.pop("wall_s")
    return table.reset_index(drop=True)


def _slowed_after_s(starts_s: np.ndarray, share: np.ndarray, thresholds: Thresholds) -> float:
    slow = share < thresholds.slowed_share
    for at in range(len(slow) - _SLOWED_WINDOWS + 1):
        if slow[at : at + _SLOWED_WINDOWS].all() and slow[at:].mean() > 0.5:
            return float(starts_s[at])
    return math.nan


def answer(summary: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        text = (
            f"{series_name(row)} sustained {with_unit(row, 'sustained_over_peak', '%', 100)} of "
            "its first window's rate"
        )
        of_all = f"of {count(row['launches'], 'soak')}"
        if row["throttled"]:
            after = with_unit(row, "throttled_after_s", " s")
            return f"{text}, and was throttled in {row['throttled']} {of_all}, after {after}"
        cause = "no sensor showed throttling" if row["watched"] else "no sensor could show why"
        return f"{text}; it slowed in {row['slowed']} {of_all}" + f", and {cause}" * bool(
            row["slowed"] or row["watched"]
        )

    return row_by_row(summary, part, absent("soak", "soak"))


def effect_answer(effects: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        if math.isnan(row["rate_percent_per_c"]):
            return f"{series_name(row)}: {row['verdict']}"
        change = with_unit(row, "rate_percent_per_c", "% per °C")
        return f"{series_name(row)}: {row['verdict']}, the rate changing by {change}"

    return row_by_row(
        effects,
        part,
        "No soak has CPU temperatures, so there is no answer. Run the suite soak on a phone, or on "
        "a Linux machine that has zones in /sys/class/thermal.",
    )


def hottest_answer(summary: pd.DataFrame) -> list[str]:
    """From `soak.summary`."""

    def sentence(rows: pd.DataFrame) -> str:
        first, *rest = rows.sort_values("rise_c", ascending=False).to_dict("records")
        text = f"{series_name(first)} warmed the CPU by {with_unit(first, 'rise_c', ' °C')}"
        tied = [series_name(row) for row in rest if not row["rise_c_high"] < first["rise_c_low"]]
        if not rest:
            return f"{text}. No other case was soaked."
        if tied:
            return f"{text}, in a tie with {len(tied)} of the {len(rest)} others: {listed(tied)}"
        return f"{text}, clearly the most of {len(rows)} cases."

    lacking = "No soak has CPU temperatures. Run the suite soak or perez2018-original on a phone."
    return sentences(summary.dropna(subset="rise_c"), sentence, lacking)


@plot
def plot_rates(style: Style, windows: pd.DataFrame) -> Iterator[Chart]:
    for sheet in sheets.one_each(style, windows, CASE):
        rows = sheet.groups[0]
        shown = [column for column in _TRACES if rows[column].notna().any()]
        marked = rows[rows["throttled"].fillna(False).astype(bool)]
        figure = grid.new_figure(style, 1.4 + (1.2 if style.is_narrow else 1.6) * len(shown), 7)
        panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        colour = next(iter(theme.looks(rows).values())).colour
        for axes, column in zip(panels, shown, strict=True):
            for _, trace in rows.groupby("launch"):
                axes.plot(_middle_s(trace), trace[column], ".-", color=colour, alpha=0.6)
            axes.plot(_middle_s(marked), marked[column], "x", color="black")
            axes.set_ylabel(_TRACES[column])
        panels[0].set_ylim(0, 1.1 * rows["ops_per_s"].max())
        panels[0].yaxis.set_major_formatter(FuncFormatter(lambda rate, _: labels.number(rate)))
        most = 56 if style.is_narrow else style.line_characters
        panels[0].set_title(style.plain(series_name(rows.iloc[0].to_dict()), most))
        panels[-1].set(xlabel="time under load (s)", xlim=(0, None))
        lacking = [name for column, name in _TRACES.items() if column not in shown]
        caption = "One line per soak, one point per window; a cross marks throttling."
        yield sheet.chart(
            figure, caption + (f" Unavailable: {', '.join(lacking)}." if lacking else "")
        )


@plot
def plot_temperatures(style: Style, windows: pd.DataFrame) -> Iterator[Chart]:
    """A panel per case with a line per device. Kinds are never set against each other."""
    for kind, rows in windows.dropna(subset="cpu_c").groupby("kind"):
        devices = sorted(rows["device"].unique())
        colours = dict(zip(devices, theme.COLOURS, strict=False))
        cases = [own for _, own in rows.groupby([name for name in CASE if name not in DEVICE])]
        drawn = cases[: style.panels_per_figure]
        titles = [series_name(own.iloc[0].to_dict()) for own in drawn]
        figure, panels = grid.panels(style, titles, "time under load (s)", "CPU temperature (°C)")
        for axes, case in zip(panels, drawn, strict=True):
            axes.set_ylim(rows["cpu_c"].min() - 1, rows["cpu_c"].max() + 1)
            for device, colour in colours.items():
                own = case[case["device"] == device]
                spread = own.groupby(_middle_s(own))["cpu_c"].agg(["min", "median", "max"])
                axes.plot(spread["median"], ".-", color=colour)
                axes.fill_between(
                    spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0
                )
        grid.set_title(style, figure, f"{sheets.devices_title(colours)} ({kind})")
        grid.legend(style, figure, {name: theme.Look(c, ".") for name, c in colours.items()})
        caption = (
            f"Median and range of the soaks of {len(drawn)} of "
            f"{labels.count(len(cases), 'case')}, "
            f"on {len(colours)} of {labels.count(len(devices), 'device')} of kind {kind}."
        )
        yield Chart(str(kind), caption, figure)


def _middle_s(windows: pd.DataFrame) -> pd.Series:
    return windows["start_s"] + windows["width_s"] / 2
