"""Ratios of libraries that are nearly equal, from all of their interleaved batches.

Like code slows alike, so for it disturbed batches say as much as calm ones. Other code has another
ratio on a slowed core, and must make do with the calm batches.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.core.keys import CASE, IMPLEMENTATION, Floats, Ids, group_ids
from cipherstats.stats.intervals import Estimate, two_stage_means
from cipherstats.stats.pairs import Pairs

COLUMNS = ("lead", "lead_error", "lead_degrees")
_NEARLY_EQUAL = np.log(1.03)


def log_leads(samples: pd.DataFrame) -> Floats:
    """Each batch's log time less the mean of those interleaved with it; NaN once a library ends."""
    compared = [name for name in CASE if name not in IMPLEMENTATION]
    logs = pd.Series(np.log(samples["time_ns"].to_numpy()))
    launch = group_ids(samples, [*compared, "launch"])
    position = logs.groupby(group_ids(samples, [*CASE, "launch"])).cumcount()
    together = logs.groupby([launch, position])
    libraries = together.transform("size")
    is_whole = libraries == libraries.groupby(launch).transform("max")
    return (logs - together.transform("mean")).where(is_whole).to_numpy()


def columns(log_lead: pd.Series, added: pd.Series, case: Ids) -> dict[str, Floats]:
    """From each launch's median of `log_leads`, its whole case's mean, as `COLUMNS`."""
    known = log_lead.notna().to_numpy()
    cases = int(case.max(initial=-1)) + 1
    leads = two_stage_means(log_lead.to_numpy()[known], case[known], cases, added.to_numpy()[known])
    return {name: values[case] for name, values in zip(COLUMNS, leads, strict=True)}


def log_ratios(launches: pd.DataFrame, case: Ids, pairs: Pairs) -> Estimate:
    """Adding standard errors is exact for two libraries, and safe for more."""
    of_cases = launches.reindex(columns=list(COLUMNS)).astype("float64").groupby(case).first()
    lead, error, degrees_of_freedom = of_cases.to_numpy().T
    a, b = pairs.a, pairs.b
    # Sides with other rounds were set against other libraries.
    is_alike = degrees_of_freedom[a] == degrees_of_freedom[b]
    return Estimate(
        np.where(is_alike, lead[a] - lead[b], np.nan), error[a] + error[b], degrees_of_freedom[a]
    )


def are_better(of_all: Estimate, of_calm: Estimate) -> NDArray[np.bool_]:
    """Where the libraries are nearly equal, and their calm batches agree but are less sure."""
    low, high = of_calm.bounds()
    agrees = ~((of_all.point_estimate < low) | (of_all.point_estimate > high))
    is_surer = ~(of_calm.standard_error <= of_all.standard_error) & ~np.isnan(of_all.standard_error)
    return np.asarray((np.abs(of_all.point_estimate) < _NEARLY_EQUAL) & agrees & is_surer)
