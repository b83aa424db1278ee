"""Which library is faster, where the honest answer may be neither or unknown."""

from typing import Any

import numpy as np
import pandas as pd

from cipherstats.core.keys import (
    CASE,
    DEVICE,
    IMPLEMENTATION,
    TASK,
    Ids,
    first_true,
    group_ids,
    group_names,
)
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import ALPHA, Estimate, holm
from cipherstats.stats.pairs import of_libraries
from cipherstats.timing.summary import launch_medians
from cipherstats.timing.uncertainty import log_ratios

# A whole campaign as one family would leave no power to find anything.
_FAMILY = [*DEVICE, "algorithm", "operation", "size_bytes"]
_COMPARISON = [*TASK, "size_bytes"]


def compare(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Compare every pair of libraries that did the same task at one size on one device.

    Takes samples. Returns one row for each pair: the task, size_bytes, library_a, library_b,
    route_a, route_b, ratio (a's time over b's), ratio_low, ratio_high, verdict, p_holm, paired, and
    the interval without the variance between campaigns: ratio_plain_low, ratio_plain_high.
    `verdict` is `equivalent` if the interval lies within `thresholds.equivalent_ratio` of 1; else
    `faster` or `slower` if the test passes; else `undecided`.
    Method: a t test on the ratio of means, by rounds or else Welch's, with Holm's (1979)
    correction.
    """
    return library_ratios(launch_medians(samples), thresholds)


def library_ratios(launches: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """As `compare`, from launches."""
    case = group_ids(launches, CASE)
    pairs, names = of_libraries(group_names(launches, CASE, case), _COMPARISON)
    whole, plain, paired = log_ratios(launches, case, pairs, thresholds)
    _, low, high = plain.exp_columns("ratio").values()
    return names.assign(
        **judged(whole, group_ids(names, _FAMILY), thresholds),
        paired=paired,
        ratio_plain_low=low,
        ratio_plain_high=high,
    )


def judged(log_ratio: Estimate, family: Ids, thresholds: Thresholds) -> dict[str, Any]:
    """The columns of a ratio, with its `verdict` and `p_holm`."""
    p_holm = holm(log_ratio.p_value(), family)
    low, high = log_ratio.bounds()
    margin = np.log(thresholds.equivalent_ratio)
    differs = p_holm < ALPHA
    is_equivalent = (low > -margin) & (high < margin)
    is_faster = differs & (log_ratio.point_estimate < 0)
    verdict = first_true(
        {"equivalent": is_equivalent, "faster": is_faster, "slower": differs}, "undecided"
    )
    return {**log_ratio.exp_columns("ratio"), "verdict": verdict, "p_holm": p_holm}


def fastest(summary: pd.DataFrame, comparison: pd.DataFrame) -> pd.DataFrame:
    """Name the library with the least time at each task and size, and how sure that is.

    Takes the tables of `summarize` and `compare`. Returns one row for each task and size: the
    leader with its time, runner_up, lead, lead_low, lead_high, tied_with.
    `lead` is the runner-up's time over the leader's. `tied_with` lists the libraries that were
    not shown to be slower: only where it is empty is there a winner.
    """
    ranked = summary.sort_values([*_COMPARISON, "time_ns"], kind="stable")
    columns = [*_COMPARISON, *IMPLEMENTATION, "time_ns", "time_ns_low", "time_ns_high"]
    leaders = ranked.drop_duplicates(_COMPARISON)[columns]
    as_a = comparison.rename(columns={"library_a": "library", "route_a": "route"}).assign(
        runner_up=comparison["library_b"],
        lead=1 / comparison["ratio"],
        lead_low=1 / comparison["ratio_high"],
        lead_high=1 / comparison["ratio_low"],
        beaten=comparison["verdict"] == "faster",
    )
    as_b = comparison.rename(columns={"library_b": "library", "route_b": "route"}).assign(
        runner_up=comparison["library_a"],
        lead=comparison["ratio"],
        lead_low=comparison["ratio_low"],
        lead_high=comparison["ratio_high"],
        beaten=comparison["verdict"] == "slower",
    )
    kept = [*_COMPARISON, *IMPLEMENTATION, "runner_up", "lead", "lead_low", "lead_high", "beaten"]
    duels = leaders.merge(pd.concat([as_a[kept], as_b[kept]]), on=[*_COMPARISON, *IMPLEMENTATION])
    duels = duels.sort_values([*_COMPARISON, "lead"], kind="stable")
    tied = (duels["runner_up"] + ", ").mask(duels["beaten"], "")
    duels["tied_with"] = tied.groupby(group_ids(duels, _COMPARISON)).transform("sum").str[:-2]
    return duels.drop_duplicates(_COMPARISON).drop(columns="beaten").reset_index(drop=True)
