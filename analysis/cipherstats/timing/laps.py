"""Ratios of rivals that are nearly equal, from every lap that they shared.

Like code slows alike, so for it a disturbed lap says as much as a calm one. Unlike code has another
ratio on a slowed core, and must make do with the calm batches.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.core.keys import CASE, CONTENDER, Floats, Ids, group_ids
from cipherstats.stats.intervals import Estimate, two_stage_means
from cipherstats.stats.pairs import Pairs

COLUMNS = ("lead", "lead_error", "lead_degrees")
_NEARLY_EQUAL = np.log(1.03)


def log_leads(samples: pd.DataFrame) -> Floats:
    """Each batch's log time less the mean of its lap; NaN in a lap that some rival had left."""
    contest = [name for name in CASE if name not in CONTENDER]
    logs = pd.Series(np.log(samples["time_ns"].to_numpy()))
    launch = group_ids(samples, [*contest, "launch"])
    lap = logs.groupby(group_ids(samples, [*CASE, "launch"])).cumcount()
    of_lap = logs.groupby([launch, lap])
    rivals = of_lap.transform("size")
    is_whole = rivals == rivals.groupby(launch).transform("max")
    return (logs - of_lap.transform("mean")).where(is_whole).to_numpy()


def columns(log_lead: pd.Series, added: pd.Series, case: Ids) -> dict[str, Floats]:
    """From each launch's median of `log_leads`, its whole case's mean, as `COLUMNS`."""
    known = log_lead.notna().to_numpy()
    cases = int(case.max(initial=-1)) + 1
    leads = two_stage_means(log_lead.to_numpy()[known], case[known], cases, added.to_numpy()[known])
    return {name: values[case] for name, values in zip(COLUMNS, leads, strict=True)}


def log_ratios(launches: pd.DataFrame, case: Ids, pairs: Pairs) -> Estimate:
    """Adding errors is exact for two rivals, whose leads mirror each other, and safe for more."""
    of_cases = launches.reindex(columns=list(COLUMNS)).astype("float64").groupby(case).first()
    lead, error, degrees = of_cases.to_numpy().T
    a, b = pairs.a, pairs.b
    # Sides with unlike rounds were set against unlike rivals.
    is_alike = degrees[a] == degrees[b]
    return Estimate(np.where(is_alike, lead[a] - lead[b], np.nan), error[a] + error[b], degrees[a])


def are_better(of_laps: Estimate, of_calm: Estimate) -> NDArray[np.bool_]:
    """Where the rivals are nearly equal, and their calm batches agree but are less sure."""
    low, high = of_calm.bounds()
    agrees = ~((of_laps.value < low) | (of_laps.value > high))
    is_surer = ~(of_calm.error <= of_laps.error) & ~np.isnan(of_laps.error)
    return np.asarray((np.abs(of_laps.value) < _NEARLY_EQUAL) & agrees & is_surer)
