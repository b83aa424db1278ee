"""Preheated against cooled runs. Their order is random, so drift cannot pass for heat."""

import math
from collections.abc import Iterator

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, first_true, group_ids
from cipherstats.core.labels import count
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.dots import estimates_about
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, row_by_row, series_name, tried, with_unit
from cipherstats.timing import groups
from cipherstats.timing.uncertainty import paired_log_ratios


def effect(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per case: the preheated time over the cooled one, and how much warmer it was, by round."""
    rows = groups.of(samples, "preheat")
    # Both arms take one name, which keeps whatever else the variant says.
    rows["variant"] = rows["variant"].str.replace("cooled", "preheated")
    launch = [*CASE, "launch", "arm"]
    arms = groups.mean_times(rows, launch)
    arms["cpu_c"] = rows["cpu_c"].groupby(group_ids(rows, launch)).median()
    hot, cool = (arms[arms["arm"] == arm] for arm in ("preheated", "cooled"))
    rounds = hot.merge(cool, on=[*CASE, "launch"], suffixes=("", "_cooled"))
    rounds["warmer_c"] = rounds["cpu_c"] - rounds["cpu_c_cooled"]
    table = groups.intervals(rounds, CASE, ["warmer_c"])
    hot_ns, cool_ns = rounds[["time_ns", "time_ns_cooled"]].to_numpy().T
    logs = paired_log_ratios(hot_ns, cool_ns, group_ids(rounds, CASE), len(table))[0]
    table = table.assign(**logs.exp_columns("ratio"))
    low, high = table["ratio_low"], table["ratio_high"]
    is_close = (low > 1 / thresholds.equivalent_ratio) & (high < thresholds.equivalent_ratio)
    verdict = first_true(
        {"slower": low > 1, "faster": high < 1, "equivalent": is_close}, "undecided"
    )
    return table.rename(columns={"launches": "pairs"}).assign(verdict=verdict)


def answer(effects: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        warmer = "no sensor shows that it was warmer"
        if not math.isnan(row["warmer_c"]):
            warmer = f"it was {with_unit(row, 'warmer_c', ' °C')} warmer"
        return (
            f"preheated, {tried(row)} takes {with_unit(row, 'ratio', ' times')} as long "
            f"({row['verdict']}, {count(row['pairs'], 'pair')}), and {warmer}"
        )

    return row_by_row(effects, part, absent("pair of preheated and cooled runs", "soak"))


@plot
def plot_effect(style: Style, effects: pd.DataFrame) -> Iterator[Chart]:
    yield from estimates_about(
        style, effects, "ratio", "preheated time over cooled time", series_name, 1
    )
