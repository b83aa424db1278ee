"""Continuous load in words and figures. `timing.heat` has its statistics."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.ticker import FuncFormatter

from cipherstats.core import labels, occasions
from cipherstats.core.keys import CASE, DEVICE
from cipherstats.core.labels import count, number
from cipherstats.plots import grid, sheets, theme
from cipherstats.plots.charts import Chart, plot
from cipherstats.present.styles import Style
from cipherstats.present.wording import (
    absent,
    listed,
    sentences,
    series_name,
    tried,
    with_unit,
)
from cipherstats.timing import groups, heat

_LAUNCH = [*CASE, "launch"]
_TRACES = {"ops_per_s": "operations per second", "cpu_c": "CPU (°C)", "clock_mhz": "clock (MHz)"}


def steps(samples: pd.DataFrame) -> pd.DataFrame:
    """Each soak in the steps that its statistics use: the rate, the clock and the temperature."""
    tables = []
    for key, case in groups.each(groups.of(samples, "soak"), CASE):
        soaks = dict(list(case.groupby("launch")))
        traces = heat.in_steps([*map(heat.Trace.of, soaks.values())])
        for launch, trace in zip(soaks, traces, strict=True):
            tables.append(pd.DataFrame(key | {"launch": launch} | trace._asdict()))
    none = pd.DataFrame(columns=[*_LAUNCH, *heat.Trace._fields])
    return pd.concat(tables, ignore_index=True) if tables else none


def warmed_up(steps: pd.DataFrame, soaks: pd.DataFrame) -> pd.DataFrame:
    """The steps with a temperature and past any slow start, in per cent of the early rate."""
    if steps.empty:
        return steps
    rows = steps.merge(soaks[[*_LAUNCH, "early_from_s", "early_ops_per_s"]])
    rows = rows[rows["cpu_c"].notna() & (rows["start_s"] >= rows["early_from_s"])]
    return rows.assign(percent=100 * rows["ops_per_s"] / rows["early_ops_per_s"])


def telling(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Those rows whose case, by the table `heat`, was soaked for long enough to tell anything."""
    return rows.merge(table.loc[table["verdict"] != "too short", CASE]) if len(rows) else rows


def answer(table: pd.DataFrame) -> list[str]:
    """From the table `heat`: for each device, whether it slowed, and if so when and why."""

    def sentence(rows: pd.DataFrame) -> str:
        told = rows[rows["verdict"] != "too short"]
        if told.empty:
            unread = " and no temperature could be read" * bool(rows["rise_c"].isna().all())
            return (
                "this campaign cannot tell whether heat slows it, since its longest soak lasted "
                f"{_duration(rows['duration_s'].max())}{unread}. For that, set campaign.suite to "
                "soak in params.yaml."
            )
        slowed = told[told["verdict"] == "slowed"]
        row = _of_most_interest(slowed if len(slowed) else told)
        text = _fall(row) if len(slowed) else _no_fall(row)
        if row["throttled"]:
            text += (
                f" Its sensors showed throttling in {row['throttled']} of "
                f"{count(row['launches'], 'soak')}."
            )
        if len(told) > 1:
            least, most = 100 * told["sustained"].agg(["min", "max"])
            held = (told["verdict"] == "held").sum()
            text += (
                f" Of {len(told)} cases, {len(slowed)} slowed and {held} held; "
                f"they sustained {number(least)}% to {number(most)}%."
            )
        return text

    return sentences(table, sentence, absent("soak", "soak"))


def _of_most_interest(rows: pd.DataFrame) -> labels.Row:
    def rank(row: labels.Row) -> tuple[bool | int, ...]:
        return bool(occasions.split(row["variant"])[0]), *labels.interest(row)

    return min(rows.to_dict("records"), key=rank)


def _load(row: labels.Row) -> str:
    return f"{_duration(row['duration_s'])} of {tried(row)}"


def _duration(time_s: float) -> str:
    return f"{time_s / 60:.3g} min" if time_s >= 60 else f"{time_s:.2g} s"


def _fall(row: labels.Row) -> str:
    text = f"under {_load(row)}, it slowed after {with_unit(row, 'slowed_after_s', ' s')}"
    if not math.isnan(row["slowed_at_c"]):
        text += f", at {with_unit(row, 'slowed_at_c', ' °C')}"
    text += f", and sustained {with_unit(row, 'sustained', '%', 100)} of its early rate."
    if not math.isnan(row["clock_explains"]):
        clock = with_unit(row, "sustained_clock", "%", 100)
        share = with_unit(row, "clock_explains", "%", 100)
        text += f" Its clock was then {clock} of the early one, which explains {share} of the loss."
    if math.isnan(row["slowed_at_c"]):
        text += " No temperature could be read then, so the cause need not be heat."
    return text


def _no_fall(row: labels.Row) -> str:
    sustained = f"sustained {with_unit(row, 'sustained', '%', 100)} of its early rate"
    if row["verdict"] == "held":
        return f"it did not slow under {_load(row)}, and {sustained}."
    return (
        f"this campaign cannot tell whether it slows under {_load(row)}. It {sustained} in "
        f"{count(row['launches'], 'soak')}; more rounds would settle that."
    )


def temperature_answer(table: pd.DataFrame) -> list[str]:
    """From the table `heat`: for each device, how the rate moved with the temperature."""

    def sentence(rows: pd.DataFrame) -> str:
        row = _of_most_interest(rows)
        found = "was not shown to move with the temperature"
        if row["correlation_high"] < 0 or row["correlation_low"] > 0:
            found = f"was {'lower' if row['correlation'] < 0 else 'higher'} when it was warmer"
        elif row["launches"] == 1:
            found = "was taken in one soak, which cannot show that it moves with the temperature"
        return (
            f"the rate of {tried(row)} {found}. Their correlation is "
            f"{with_unit(row, 'correlation', '')}, and a degree goes with a change of "
            f"{with_unit(row, 'percent_per_c', '%')}."
        )

    lacking = (
        "This campaign cannot tell: no soak of a minute or more has a temperature that changed. "
        "Run the suite soak on a phone, or on a Linux machine with zones in /sys/class/thermal."
    )
    return sentences(telling(table, table).dropna(subset="correlation"), sentence, lacking)


def hottest_answer(summary: pd.DataFrame) -> list[str]:
    """From the table `heat`."""

    def sentence(rows: pd.DataFrame) -> str:
        first, *rest = rows.sort_values("rise_c", ascending=False).to_dict("records")
        text = f"{tried(first)} warmed the CPU by {with_unit(first, 'rise_c', ' °C')}"
        tied = [tried(row) for row in rest if not row["rise_c_high"] < first["rise_c_low"]]
        if not rest:
            return f"{text}. No other case was soaked."
        if tied:
            return f"{text}, in a tie with {len(tied)} of the {len(rest)} others: {listed(tied)}"
        return f"{text}, clearly the most of {len(rows)} cases."

    lacking = "No soak has CPU temperatures. Run the suite soak or perez2018-original on a phone."
    return sentences(summary.dropna(subset="rise_c"), sentence, lacking)


@plot
def plot_rates(style: Style, steps: pd.DataFrame, table: pd.DataFrame) -> Iterator[Chart]:
    for sheet in sheets.one_each(style, steps, CASE):
        rows = sheet.groups[0]
        [found] = table.merge(rows[CASE].head(1)).to_dict("records")
        shown = [column for column in _TRACES if rows[column].notna().any()]
        figure = grid.new_figure(style, 1.4 + (1.2 if style.is_narrow else 1.6) * len(shown), 7)
        panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        colour = next(iter(theme.looks(rows).values())).colour
        for axes, column in zip(panels, shown, strict=True):
            for _, trace in rows.groupby("launch"):
                axes.plot(_middle_s(trace), trace[column], color=colour, alpha=0.6, lw=0.8)
            axes.axvline(found["slowed_after_s"], color="black", ls=":")
            axes.set_ylabel(_TRACES[column])
            if column != "cpu_c":
                axes.set_ylim(0, 1.1 * rows[column].max())
        for share in (1, found["sustained"]):
            panels[0].axhline(share * found["early_ops_per_s"], color="black", ls="--", lw=0.7)
        panels[0].yaxis.set_major_formatter(FuncFormatter(lambda rate, _: number(rate)))
        panels[0].set_title(_title(style, found))
        panels[-1].set(xlabel="time under load (s)", xlim=(0, None))
        caption = "One line for each soak. The dashed lines are the early and the sustained rate."
        if found["verdict"] == "slowed":
            caption += " The dotted one is when it slowed."
        if lacking := [name for column, name in _TRACES.items() if column not in shown]:
            caption += f" Unavailable: {', '.join(lacking)}."
        yield sheet.chart(figure, caption)


@plot
def plot_against_temperature(
    style: Style, warmed_up: pd.DataFrame, table: pd.DataFrame
) -> Iterator[Chart]:
    for sheet in sheets.one_each(style, warmed_up, CASE):
        rows = sheet.groups[0]
        [found] = table.merge(rows[CASE].head(1)).to_dict("records")
        figure = grid.new_figure(style, 2.8 if style.is_narrow else 3.4, 6.5)
        axes = figure.add_subplot(title=_title(style, found), xlabel="CPU temperature (°C)")
        colour = next(iter(theme.looks(rows).values())).colour
        axes.plot(rows["cpu_c"], rows["percent"], ".", color=colour, alpha=0.4, mew=0)
        axes.axvline(found["slowed_at_c"], color="black", ls=":")
        axes.set(ylabel="rate (% of the early rate)", ylim=(0, 1.1 * rows["percent"].max()))
        caption = "One point for each step of each soak, without any slow start."
        if not math.isnan(found["correlation"]):
            caption += f" The correlation is {with_unit(found, 'correlation', '')}."
        if not math.isnan(found["slowed_at_c"]):
            caption += " The dotted line is where it slowed."
        yield sheet.chart(figure, caption)


def _title(style: Style, row: labels.Row) -> str:
    return style.plain(series_name(row), 56 if style.is_narrow else style.line_characters)


@plot
def plot_temperatures(style: Style, steps: pd.DataFrame) -> Iterator[Chart]:
    """A panel per case with a line per device. Kinds are never set against each other."""
    for kind, rows in steps.dropna(subset="cpu_c").groupby("kind"):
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
                by_step = own.groupby(own.groupby("launch").cumcount())
                spread = by_step["cpu_c"].agg(["min", "median", "max"])
                spread = spread.set_axis(by_step["start_s"].mean())
                axes.plot(spread["median"], color=colour)
                axes.fill_between(
                    spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0
                )
        grid.set_title(style, figure, f"{sheets.devices_title(colours)} ({kind})")
        grid.legend(style, figure, {name: theme.Look(c, "") for name, c in colours.items()})
        caption = (
            f"Median and range of the soaks of {len(drawn)} of "
            f"{labels.count(len(cases), 'case')}, "
            f"on {len(colours)} of {labels.count(len(devices), 'device')} of kind {kind}."
        )
        yield Chart(str(kind), caption, figure)


def _middle_s(steps: pd.DataFrame) -> pd.Series:
    return steps["start_s"] + steps["wall_s"] / 2
