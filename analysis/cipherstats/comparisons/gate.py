"""Whether a candidate is at most so much slower than a baseline, judged as rounds are added."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from cipherstats.core.keys import CASE, TASK, as_text, group_ids, group_names
from cipherstats.core.thresholds import USUAL
from cipherstats.stats.intervals import ALPHA
from cipherstats.stats.pairs import of_libraries
from cipherstats.timing import uncertainty
from cipherstats.timing.summary import launch_medians

COMPARISON = [*TASK, "size_bytes"]
PASSED, SLOWER, UNDECIDED = "passed", "slower", "undecided"
NEW, UNSUPPORTED = "new", "unsupported"
"""Only the candidate can do the case, or neither can. These do not count."""
# Beyond this share of the margin between campaigns, endless rounds would narrow an interval by only
# a tenth.
_SETTLED = 0.5
# About one launch in 200 of a plain C hash took 2.3 times as long throughout, on a calm core. It
# would take hundreds of rounds to outweigh one of those.
_OUTLIER_FACTOR, _MOST_OUTLIERS = 1.5, 0.1
_WORST_FIRST = {"failed": 0, "unsupported": 1, "measured": 2}


def judge(
    samples: pd.DataFrame, cases: pd.DataFrame, sides: tuple[str, str], within: float, interim: int
) -> pd.DataFrame:
    """One row for each comparison between `sides`, which are the baseline and the candidate.

    `ratio` is the candidate's time over the baseline's. The interval of the `interim` analysis,
    from 1, misses with a chance of 5% / 2 ** interim, so that all together miss at most 5% of the
    time. `is_settled` says that more rounds would hardly narrow it. `set_aside` counts rare rounds
    whose ratio was far from the usual one, in either direction.
    """
    before, after = (_outcomes(cases, library) for library in sides)
    table = before.merge(after, how="outer", on=COMPARISON, suffixes=("_baseline", "_candidate"))
    is_outlier = _is_outlier(samples, sides[1])
    outliers = (
        as_text(samples[is_outlier]).groupby(COMPARISON)["launch"].nunique().rename("set_aside")
    )
    table = table.merge(_ratios(samples[~is_outlier], sides[1], interim), how="left", on=COMPARISON)
    table["set_aside"] = outliers.reindex(
        pd.MultiIndex.from_frame(table[COMPARISON]), fill_value=0
    ).to_numpy()
    baseline, candidate = table["status_baseline"], table["status_candidate"]
    verdicts = {
        "failed": candidate == "failed",
        "baseline failed": baseline == "failed",
        "lost its support": (baseline == "measured") & (candidate != "measured"),
        NEW: (baseline != "measured") & (candidate == "measured"),
        UNSUPPORTED: baseline != "measured",
        PASSED: table["ratio_high"] <= 1 + within,
        SLOWER: table["ratio_low"] > 1 + within,
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), UNDECIDED)
    reason = table["reason_baseline"].where(verdict == "baseline failed", table["reason_candidate"])
    unused = [
        f"{name}_{side}" for name in ("status", "reason") for side in ("baseline", "candidate")
    ]
    return table.assign(verdict=verdict, reason=reason.fillna("")).drop(columns=unused)


def _outcomes(cases: pd.DataFrame, library: str) -> pd.DataFrame:
    """A case that failed in any launch has failed."""
    own = as_text(cases[cases["library"] == library])
    launches = own.groupby(COMPARISON)["launch"].transform("nunique")
    order = own["status"].map(_WORST_FIRST).sort_values(kind="stable").index
    named = own.assign(rounds=launches, version=own["library_version"]).loc[order]
    return named.drop_duplicates(COMPARISON)[[*COMPARISON, "status", "reason", "version", "rounds"]]


def _is_outlier(samples: pd.DataFrame, candidate: str) -> NDArray[np.bool_]:
    """For each sample, by its round. What is common is the code's own way, and stays."""
    comparison_id, round_id = (
        group_ids(samples, COMPARISON),
        group_ids(samples, [*COMPARISON, "launch"]),
    )
    logs, is_new = np.log(samples["time_ns"]), samples["library"] == candidate
    ratios = (
        logs.where(is_new).groupby(round_id).median() - logs.mask(is_new).groupby(round_id).median()
    )
    owner = comparison_id[np.unique(round_id, return_index=True)[1]]
    is_far = (ratios - ratios.groupby(owner).transform("median")).abs() > np.log(_OUTLIER_FACTOR)
    return np.asarray(is_far & (is_far.groupby(owner).transform("mean") <= _MOST_OUTLIERS))[
        round_id
    ]


def _ratios(samples: pd.DataFrame, candidate: str, interim: int) -> pd.DataFrame:
    launches = launch_medians(samples)
    case = group_ids(launches, CASE)
    pairs, names = of_libraries(group_names(launches, CASE, case), COMPARISON)
    logs = uncertainty.log_ratios(launches, case, pairs, USUAL)[1]
    value = np.where(names["library_a"] == candidate, logs.point_estimate, -logs.point_estimate)
    between = uncertainty.difference_sd(value, uncertainty.work_sd(launches, case, USUAL)[pairs.a])
    # What differs between campaigns is the same in every analysis, so it has one chance to mislead.
    of_campaigns = special.ndtri(1 - ALPHA / 2) * between
    of_rounds = logs.standard_error
    of_rounds = of_rounds * special.stdtrit(logs.degrees_of_freedom, 1 - ALPHA / 2**interim / 2)
    margin = np.hypot(of_rounds, of_campaigns)
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([value, value - margin, value + margin])
    return names[COMPARISON].assign(
        ratio=ratio, ratio_low=low, ratio_high=high, is_settled=of_rounds < _SETTLED * of_campaigns
    )
