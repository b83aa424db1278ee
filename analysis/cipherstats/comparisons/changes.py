"""What got faster or slower between two campaigns."""

import pandas as pd

from cipherstats.comparisons.comparison import library_ratios
from cipherstats.core.keys import CASE, KEY
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.timing.summary import launch_medians

_IMPLEMENTATION = ["library", "route", "variant"]


def changes(
    before: pd.DataFrame, after: pd.DataFrame, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """Say what got faster or slower between two campaigns.

    Takes two tables of samples. Returns one row for each case that both have: KEY, size_bytes,
    ratio (the time after over the time before), ratio_low, ratio_high, verdict.
    The two campaigns meet like two libraries in `compare`, except that no launches are paired.
    """
    launches = pd.concat(
        [launch_medians(after).assign(when="after"), launch_medians(before).assign(when="before")],
        ignore_index=True,
    ).astype(dict.fromkeys([*KEY, "launch"], "str"))
    launches["implementation"] = launches.groupby(_IMPLEMENTATION).ngroup().astype("str")
    sides = launches.assign(library=launches["when"], route="", variant=launches["implementation"])
    compared = library_ratios(sides.assign(launch=sides["when"] + sides["launch"]), thresholds)
    names = launches[["implementation", *_IMPLEMENTATION]].drop_duplicates()
    named = compared.rename(columns={"variant": "implementation"}).merge(names, on="implementation")
    return named[[*KEY, "size_bytes", "ratio", "ratio_low", "ratio_high", "verdict"]]


def outcomes(samples: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Each case once, with its `status` and `reason`. With any timing, it counts as measured."""
    timed = samples[CASE].drop_duplicates().assign(status="measured", reason="")
    # An experiment's cases are measured, and have no rows among the samples.
    order = cases["status"].map({"measured": 0, "failed": 1, "unsupported": 2}).sort_values()
    both = pd.concat([timed, cases.loc[order.index, [*CASE, "status", "reason"]]])
    return both.astype(dict.fromkeys([*KEY, "status", "reason"], "str")).drop_duplicates(CASE)


def changed_outcomes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The cases of two tables of `outcomes` whose status changed, with the later `reason`."""
    both = before.merge(after, on=CASE, suffixes=("_before", ""))
    changed = both[both["status_before"] != both["status"]]
    return changed.assign(verdict="now " + changed["status"])[[*CASE, "verdict", "reason"]]


def vanished(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The measured cases that the later `outcomes` lack, though they have the device."""
    measured = before[(before["status"] == "measured") & before["device"].isin(after["device"])]
    both = measured[CASE].merge(after[CASE], how="left", indicator=True)
    return both.loc[both["_merge"] == "left_only", CASE].assign(verdict="vanished", reason="")
