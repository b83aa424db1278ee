"""Whether speed depends on the time of day. Days are the blocks, and the only repetitions."""

import math

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import holm
from cipherstats.core import thresholds
from cipherstats.core.keys import CASE, DEVICE, group_ids
from cipherstats.experiments import groups
from cipherstats.stats.anova import blocked
from cipherstats.stats.intervals import ALPHA, Estimate


def cells(samples: pd.DataFrame) -> pd.DataFrame:
    """The time of each case in each slot of each day. Slots are in the order of their launches."""
    rows = groups.of(samples, "time-of-day")
    cell = [*CASE, "day", "slot"]
    medians = (
        rows[rows["slot"] != ""].groupby([*cell, "launch"], as_index=False)[["time_ns"]].median()
    )
    times = groups.intervals(medians, cell, logs=["time_ns"])[[*cell, "time_ns"]]
    first = medians.groupby("slot")["launch"].min()
    order = np.argsort(times["slot"].map(first).to_numpy(), kind="stable")
    return times.take(order).sort_values(CASE, kind="stable", ignore_index=True)


def effects(times: pd.DataFrame) -> pd.DataFrame:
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
        if days < thresholds.now().least_days:
            ratios, p_value = ratios._replace(error=np.full(len(names), np.nan)), math.nan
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
    verdict = np.select(
        [table["p_holm"].isna(), table["p_holm"] < ALPHA],
        ["too few days", "depends on the slot"],
        "no effect shown",
    )
    return table.assign(verdict=pd.array(verdict, dtype="str"))
