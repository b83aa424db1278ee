"""Whether a candidate is at most so much slower than a baseline, judged as rounds are added."""

import numpy as np
import pandas as pd
from scipy import special

from cipherstats import comparison, drift
from cipherstats.intervals import ALPHA
from cipherstats.keys import TASK, as_text

CONTEST = [*TASK, "size_bytes"]
PASSED, SLOWER, UNDECIDED = "passed", "slower", "undecided"
NEW, UNSUPPORTED = "new", "unsupported"
"""Only the candidate can do the case, or neither can. These do not count."""
# Beyond this share of drift's reach, endless rounds would narrow an interval by only a tenth.
_SETTLED = 0.5
_WORST_FIRST = {"failed": 0, "unsupported": 1, "measured": 2}


def judge(
    samples: pd.DataFrame, cases: pd.DataFrame, sides: tuple[str, str], within: float, look: int
) -> pd.DataFrame:
    """One row for each contest between `sides`, which are the baseline and the candidate.

    `ratio` is the candidate's time over the baseline's. The interval of the `look`, counted from 1,
    misses with a chance of 5% / 2 ** look, so that all looks together miss at most 5% of the time.
    `is_settled` says that more rounds would hardly narrow it.
    """
    before, after = (_outcomes(cases, library) for library in sides)
    table = before.merge(after, how="outer", on=CONTEST, suffixes=("_baseline", "_candidate"))
    table = table.merge(_ratios(samples, sides[1], look), how="left", on=CONTEST)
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


def _ratios(samples: pd.DataFrame, candidate: str, look: int) -> pd.DataFrame:
    names, logs, _ = comparison.of_pairs(samples)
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
