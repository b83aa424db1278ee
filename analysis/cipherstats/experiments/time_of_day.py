"""Whether speed depends on the time of day. Days are the blocks, and the only repetitions."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from cipherstats.experiments import groups
from cipherstats.intervals import ALPHA, Estimate
from cipherstats.keys import CASE, DEVICE, Floats, Ids

LEAST_DAYS = 5


class Blocked(NamedTuple):
    slots: Estimate
    """Each slot's departure from the average slot."""
    p_value: float


def blocked(values: Floats, day: Ids, slot: Ids) -> Blocked:
    """Two-way analysis of variance with one value per day and slot. Some may be missing."""
    slots, days = slot.max() + 1, np.eye(day.max() + 1)[day]
    contrasts = np.vstack([np.eye(slots - 1), -np.ones(slots - 1)])
    # Taking out each day's mean leaves the same estimates as a column for each day would.
    both = np.column_stack([values, contrasts[slot]])
    both -= (days / days.sum(axis=0)) @ (days.T @ both)
    response, design = both[:, 0], both[:, 1:]
    degrees = len(values) - days.shape[1] - (slots - 1)
    if slots < 2 or degrees < 1 or np.linalg.matrix_rank(design) < slots - 1:
        return Blocked(Estimate(*np.full((3, slots), np.nan)), math.nan)
    inverse = np.linalg.inv(design.T @ design)
    coefficients = inverse @ design.T @ response
    fitted = design @ coefficients
    variance = np.sum((response - fitted) ** 2) / degrees
    errors = np.sqrt(variance * np.diag(contrasts @ inverse @ contrasts.T))
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = special.fdtrc(slots - 1, degrees, fitted @ fitted / (slots - 1) / variance)
    estimate = Estimate(contrasts @ coefficients, errors, np.full(slots, float(degrees)))
    return Blocked(estimate, float(p_value))


def cells(samples: pd.DataFrame) -> pd.DataFrame:
    """The time of each case in each slot of each day."""
    rows = groups.of(samples, "time-of-day")
    cell = [*CASE, "day", "slot"]
    medians = (
        rows[rows["slot"] != ""].groupby([*cell, "launch"], as_index=False)[["time_ns"]].median()
    )
    return groups.intervals(medians, cell, logs=["time_ns"])[[*cell, "time_ns"]]


def effects(times: pd.DataFrame) -> pd.DataFrame:
    """Per case and slot, its time over the average slot's. A day counts if it has two slots."""
    found = []
    for key, rows in groups.each(times, CASE):
        usable = rows[rows.groupby("day")["slot"].transform("size") > 1]
        days, p_value = usable["day"].nunique(), math.nan
        names = sorted((usable if days else rows)["slot"].unique())
        ratios = Estimate(*np.full((3, len(names)), np.nan))
        if days:
            slot = pd.Index(names).get_indexer(pd.Index(usable["slot"]))
            logs = np.log(usable["time_ns"].to_numpy())
            ratios, p_value = blocked(logs, pd.factorize(usable["day"])[0], slot)
        if days < LEAST_DAYS:
            ratios, p_value = ratios._replace(error=np.full(len(names), np.nan)), math.nan
        columns = {**key, "slot": names, "days": days, **ratios.exp_columns("ratio")}
        found.append(pd.DataFrame({**columns, "p_value": p_value}))
    ends = ["ratio", "ratio_low", "ratio_high"]
    if not found:
        return pd.DataFrame(columns=[*CASE, "slot", "days", *ends, "p_holm", "verdict"])
    table = pd.concat(found, ignore_index=True)
    tests = table.drop_duplicates(CASE)[[*CASE, "p_value"]].sort_values("p_value")
    tests["p_holm"] = tests.groupby(DEVICE)["p_value"].transform(_holm)
    table = table.drop(columns="p_value").merge(tests.drop(columns="p_value"), on=CASE)
    verdict = np.select(
        [table["p_holm"].isna(), table["p_holm"] < ALPHA],
        ["too few days", "depends on the slot"],
        "no effect shown",
    )
    return table.assign(verdict=pd.array(verdict, dtype="str"))


def _holm(ascending: pd.Series) -> pd.Series:
    """A device's cases are one family, or some would always seem to depend on the hour."""
    return (ascending * (ascending.count() - np.arange(len(ascending)))).cummax().clip(upper=1)
