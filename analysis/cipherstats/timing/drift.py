"""How far a result moves between campaigns, beyond what the launches of one can show.

With disturbed batches left out, launches agree so well that what the calibration loop cannot see,
such as contention for memory, matters. It lasts for minutes, and so all launches of a campaign
share it. The figures are standard deviations of logarithms, chosen so that intervals held what
other campaigns found on shared hosts. docs/benchmarks.md has that coverage.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.core.keys import DEVICE, Floats, Ids, group_ids
from cipherstats.stats.intervals import Estimate

OF_TIME = 0.006
OF_RATIO = 0.006
# Interleaved libraries drift apart only as far as their code differs. Pairs within 1% of each other
# needed nothing added, so it grows with the difference.
_SHARE_OF_DIFFERENCE = 0.2
# A slowed core costs other code anything from nothing to as much as it costs the calibration loop.
_SHARE_OF_SLOWDOWN = 0.5
# A clock that boosts has steps that one campaign does not meet. The host's were 4.5% apart, and a
# campaign of half a minute could spend nearly all of it on one.
_OF_BOOSTING = 0.035
# It counts as boosting if a tenth of a device's cases see it move by more than the loop's noise.
_BOOSTING_QUANTILE, _BOOSTING_SPREAD = 0.9, 0.01


def applies(launches: pd.DataFrame) -> NDArray[np.bool_]:
    """Without a calibration loop the launches' own spread is far larger, and nothing is added."""
    return launches.reindex(columns=["undisturbed"])["undisturbed"].notna().to_numpy()


def log_slowdowns(launches: pd.DataFrame, case: Ids) -> Floats:
    """Of each case; 0 unless its time is from batches that did not have the core at its best."""
    return np.log(_of_cases(launches, case, "slowdown", 1))


def of_times(launches: pd.DataFrame, case: Ids) -> Floats:
    """A clock that moves within the calibration loop's tolerance does so for minutes, and so more
    launches do not average it away.
    """
    usual = OF_TIME * (np.bincount(case, applies(launches)) > 0)
    slowed = _SHARE_OF_SLOWDOWN * log_slowdowns(launches, case)
    clock_spread = _of_cases(launches, case, "clock_spread", 0)
    device = group_ids(launches, DEVICE)[np.unique(case, return_index=True)[1]]
    upper = pd.Series(clock_spread).groupby(device).transform("quantile", _BOOSTING_QUANTILE)
    is_boosting = (upper.to_numpy() > _BOOSTING_SPREAD) & (usual > 0)
    clock = np.maximum(clock_spread, _OF_BOOSTING * is_boosting)
    return np.asarray(np.sqrt(usual**2 + slowed**2 + clock**2))


def _of_cases(launches: pd.DataFrame, case: Ids, column: str, usual: float) -> Floats:
    if column not in launches:
        return np.full(case.max(initial=-1) + 1, float(usual))
    values = launches[column].astype("float64").fillna(usual)
    return np.asarray(values.groupby(case).max(), dtype=np.float64)


def of_ratios(log_ratios: Floats) -> Floats:
    return np.asarray(np.minimum(OF_RATIO, _SHARE_OF_DIFFERENCE * np.abs(log_ratios)))


def widen_ratios(logs: Estimate, where: NDArray[np.bool_] | bool, log_slowdown: Floats) -> Estimate:
    """`log_slowdown` is the difference between the two sides', as a spell that both met cancels."""
    drift = np.hypot(where * of_ratios(logs.point_estimate), _SHARE_OF_SLOWDOWN * log_slowdown)
    return logs._replace(standard_error=np.hypot(logs.standard_error, drift))
