"""Whether a candidate is at most so much slower than a baseline, judged as rounds are added."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from cipherstats.comparisons import comparison
from cipherstats.core.keys import TASK, as_text, group_ids
from cipherstats.stats.intervals import ALPHA
from cipherstats.timing import drift
from cipherstats.timing.summary import launch_medians

CONTEST = [*TASK, "size_bytes"]
PASSED, SLOWER, UNDECIDED = "passed", "slower", "undecided"
NEW, UNSUPPORTED = "new", "unsupported"
"""Only the candidate can do the case, or neither can. These do not count."""
# Beyond this share of drift's reach, endless rounds would narrow an interval by only a tenth.
_SETTLED = 0.5
# About one launch in 200 of a plain C hash took 2.3 times as long throughout, on a calm core. It
# would take hundreds of rounds to outweigh one of those.
_STRAY_FACTOR, _MOST_STRAYS = 1.5, 0.1
_WORST_FIRST = {"failed": 0, "unsupported": 1, "measured": 2}


def judge(
    samples: pd.DataFrame, cases: pd.DataFrame, sides: tuple[str, str], within: float, look: int
) -> pd.DataFrame:
    """One row for each contest between `sides`, which are the baseline and the candidate.

    `ratio` is the candidate's time over the baseline's. The interval of the `look`, counted from 1,
    misses with a chance of 5% / 2 ** look, so that all looks together miss at most 5% of the time.
    `is_settled` says that more rounds would hardly narrow it. `set_aside` counts rare rounds whose
    ratio was far from the usual one, in either direction.
    """
    before, after = (_outcomes(cases, library) for library in sides)
    table = before.merge(after, how="outer", on=CONTEST, suffixes=("_baseline", "_candidate"))
    is_stray = _is_stray(samples, sides[1])
    strays = as_text(samples[is_stray]).groupby(CONTEST)["launch"].nunique().rename("set_aside")
    table = table.merge(_ratios(samples[~is_stray], sides[1], look), how="left", on=CONTEST)
    table["set_aside"] = strays.reindex(
        pd.MultiIndex.from_frame(table[CONTEST]), fill_value=0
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
    launches = own.groupby(CONTEST)["launch"].transform("nunique")
    order = own["status"].map(_WORST_FIRST).sort_values(kind="stable").index
    named = own.assign(rounds=launches, version=own["library_version"]).loc[order]
    return named.drop_duplicates(CONTEST)[[*CONTEST, "status", "reason", "version", "rounds"]]


def _is_stray(samples: pd.DataFrame, candidate: str) -> NDArray[np.bool_]:
    """For each sample, by its round. What is common is the code's own way, and stays."""
    contest, turn = group_ids(samples, CONTEST), group_ids(samples, [*CONTEST, "launch"])
    logs, is_new = np.log(samples["time_ns"]), samples["library"] == candidate
    ratios = logs.where(is_new).groupby(turn).median() - logs.mask(is_new).groupby(turn).median()
    owner = contest[np.unique(turn, return_index=True)[1]]
    is_far = (ratios - ratios.groupby(owner).transform("median")).abs() > np.log(_STRAY_FACTOR)
    return np.asarray(is_far & (is_far.groupby(owner).transform("mean") <= _MOST_STRAYS))[turn]


def _ratios(samples: pd.DataFrame, candidate: str, look: int) -> pd.DataFrame:
    names, logs, _ = comparison.of_pairs(launch_medians(samples))
    value = np.where(names["library_a"] == candidate, logs.value, -logs.value)
    allowance = np.minimum(drift.of_ratios(value) * drift.applies(samples).any(), logs.error)
    # Drift is the same at every look, so looking again gives it no further chance to mislead.
    of_drift = special.ndtri(1 - ALPHA / 2) * allowance
    of_rounds = np.sqrt(logs.error**2 - allowance**2)
    of_rounds *= special.stdtrit(logs.degrees, 1 - ALPHA / 2**look / 2)
    reach = np.hypot(of_rounds, of_drift)
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([value, value - reach, value + reach])
    return names[CONTEST].assign(
        ratio=ratio, ratio_low=low, ratio_high=high, is_settled=of_rounds < _SETTLED * of_drift
    )
