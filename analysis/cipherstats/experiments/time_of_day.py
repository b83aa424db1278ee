"""Whether speed depends on the time of day. Days are the blocks, and the only repetitions."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, first_true, group_ids
from cipherstats.core.labels import count
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.plots import grid, sheets, theme
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.dots import estimates_about
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, sentences, series_name, tried, with_unit
from cipherstats.stats.anova import blocked
from cipherstats.stats.intervals import ALPHA, Estimate, holm
from cipherstats.timing import groups


def cells(samples: pd.DataFrame) -> pd.DataFrame:
    """The time of each case in each slot of each day. Slots are in the order of their launches."""
    rows = groups.of(samples, "time-of-day")
    cell = [*CASE, "day", "slot"]
    launches = groups.mean_times(rows[rows["slot"] != ""], [*cell, "launch"])
    times = groups.intervals(launches, cell, logs=["time_ns"])[[*cell, "time_ns"]]
    first = launches.groupby("slot")["launch"].min()
    order = np.argsort(times["slot"].map(first).to_numpy(), kind="stable")
    return times.take(order).sort_values(CASE, kind="stable", ignore_index=True)


def effects(times: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per case and slot, its time over the average slot's. A day counts if it has two slots."""
    found = []
    for key, rows in groups.each(times, CASE):
        usable = rows[rows.groupby("day")["slot"].transform("size") > 1]
        days, p_value = usable["day"].nunique(), math.nan
        names = list((usable if days else rows)["slot"].unique())
        ratios = Estimate(*np.full((3, len(names)), np.nan))
        if days:
            slot = pd.Index(names).get_indexer(pd.Index(usable["slot"]))
            logs = np.log(usable["time_ns"].to_numpy())
            ratios, p_value = blocked(logs, pd.factorize(usable["day"])[0], slot)
        if days < thresholds.least_days:
            ratios, p_value = ratios._replace(standard_error=np.full(len(names), np.nan)), math.nan
        columns = {**key, "slot": names, "days": days, **ratios.exp_columns("ratio")}
        found.append(pd.DataFrame({**columns, "p_value": p_value}))
    ends = ["ratio", "ratio_low", "ratio_high"]
    if not found:
        return pd.DataFrame(columns=[*CASE, "slot", "days", *ends, "p_holm", "verdict"])
    table = pd.concat(found, ignore_index=True)
    tests = table.drop_duplicates(CASE)[[*CASE, "p_value"]]
    # A device's cases are one family, or some would always seem to depend on the hour.
    tests["p_holm"] = holm(tests["p_value"].to_numpy(), group_ids(tests, DEVICE))
    table = table.drop(columns="p_value").merge(tests.drop(columns="p_value"), on=CASE)
    verdicts = {
        "too few days": table["p_holm"].isna(),
        "depends on the slot": table["p_holm"] < ALPHA,
    }
    return table.assign(verdict=first_true(verdicts, "no effect shown"))


def answer(effects: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        cases, judged = rows.drop_duplicates(CASE), rows.dropna(subset="p_holm")
        if judged.empty:
            return (
                f"too few days to conclude: {cases['days'].max()} with two slots or more, and "
                f"{thresholds.least_days} are needed. "
                "Raise `rounds` in the suite and run again."
            )
        dependent = judged[judged["verdict"] == "depends on the slot"]
        shown = dependent if len(dependent) else judged
        widest = shown.iloc[(shown["ratio"] - 1).abs().argmax()].to_dict()
        return (
            f"the slot is shown to matter in {len(dependent.drop_duplicates(CASE))} of "
            f"{count(len(judged.drop_duplicates(CASE)), 'case')}. "
            f"The widest gap is in the slot “{widest['slot']}”, where "
            f"{tried(widest)} takes {with_unit(widest, 'ratio', ' times')} its average, "
            f"over {widest['days']} days."
        )

    return sentences(effects, sentence, absent("rounds in time slots", "time-of-day"))


@plot
def plot_slots(style: Style, effects: pd.DataFrame) -> Iterator[Chart]:
    def name(row: labels.Row) -> str:
        return f"{series_name(row)}, {row['slot']}"

    yield from estimates_about(
        style, effects, "ratio", "time over that of the average slot", name, 1
    )


@plot
def plot_days(style: Style, cells: pd.DataFrame) -> Iterator[Chart]:
    for sheet in sheets.divide(style, cells, CASE, limit=12, per_figure=style.panels_per_figure):
        titles = [series_name(rows.iloc[0].to_dict()) for rows in sheet.groups]
        figure, panels = grid.panels(style, titles, "slot", "operations per second")
        for axes, rows in zip(panels, sheet.groups, strict=True):
            rates = 1e9 / rows.pivot_table("time_ns", index="slot", columns="day", sort=False)
            colour = next(iter(theme.looks(rows).values())).colour
            slots = [*map(style.plain, rates.index)]
            axes.plot(slots, rates.to_numpy(), ".-", color=colour, alpha=0.6)
            axes.set_ylim(0, 1.1 * rates.max().max())
            axes.yaxis.set_major_formatter(FuncFormatter(lambda rate, _: labels.number(rate)))
        yield sheet.chart(figure, "Rate by time of day, one line per day.")
