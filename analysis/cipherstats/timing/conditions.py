"""Which batches a time comes from, and what a reader should know about how they were taken.

A calibration loop on either side of a batch shows whether the core was at its best. A batch is
never judged by its own time, since keeping the fast ones would bias the result.
"""

import numpy as np
import pandas as pd

from cipherstats.core.keys import CASE, IMPLEMENTATION, Floats, Ids, group_ids
from cipherstats.timing import interleaved

# What these functions read of a table of samples, besides its keys and times.
_FLAGS = ("undisturbed", "slept", "throttled", "pinned", "added")
COLUMNS = ("yardstick", "cpu_ns", "calls", "cycles", *_FLAGS)
# One calm batch may be the luck of its two readings, and two launches give an interval of no use.
_FEWEST_BATCHES, _FEWEST_LAUNCHES = 2, 3
# Code that slows its own core is never undisturbed, but has a best level of its own. Of the limits
# that were tried on six campaigns, this one made such code's times agree best.
_OWN_QUANTILE, _OWN_TOLERANCE = 0.25, 1.03
# A slow spell can begin and end within a batch this long, unseen by the readings at its ends.
_LONG_BATCH_NS = 50e6
# Interleaved libraries meet the same spells, so one that keeps under half as much slows its own
# core.
_LEAST_SHARE_OF_OTHERS = 0.5
_MEDIANS = ("time_ns", "cycles", "launch_all_ns", "level", "log_lead")

MEANINGS = {
    "throttled": "The device's sensors showed throttling during some of its launches.",
    "unpinned": "It did not run on the core that the suite asked for.",
    "slept": "The device slept during some of its batches.",
    "disturbed": "The core was seldom at its best, so its time is from its calmest batches.",
    "slows its core": "It had the core at its best under half as often as another library did.",
    "starved": "In most batches it waited for the CPU for over a tenth of the time.",
    "long calls": "Its batches are so long that the calibration loop cannot vouch for them.",
}
# The device's best level, without the few readings that a coarse clock cuts short.
LEVEL_QUANTILE = 0.05
# A shared core or a lower clock step costs more than this, and the loop's own noise less.
TOLERANCE = 1.10
# A thread that had less of the wall time than this was kept from running.
LEAST_CPU_SHARE = 0.9


def are_known(samples: pd.DataFrame) -> bool:
    """Whether these are batches, and any of them has a calibration loop."""
    return "yardstick" in samples and bool(samples["yardstick"].notna().any())


def used(samples: pd.DataFrame) -> pd.Series:
    """The undisturbed batches; or with too few, the least disturbed; or failing that, all."""
    if not are_known(samples):
        return pd.Series(True, samples.index)
    calm, is_enough = _choose(samples, samples["undisturbed"])
    readings = samples["yardstick"]
    own_level = readings.groupby(group_ids(samples, CASE)).transform("quantile", _OWN_QUANTILE)
    calmest, are_enough = _choose(samples, readings <= _OWN_TOLERANCE * own_level)
    return calm.where(is_enough, calmest | ~are_enough)


def launches(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per case and launch that has a batch in use. `samples` needs `COLUMNS`.

    `time_ns` and `cycles` are the launch's own medians. The rest describes the whole case, with the
    launches that are left out: `launches_taken`, `time_all_ns`, `undisturbed`, `marks`,
    `interleaved.COLUMNS`, `clock_spread` and `slowdown`. `clock_spread` is the spread between
    launches of the log calibration time in use. `slowdown` is the calibration loop's usual best
    around a case that seldom had the core at its best, and 1 for any other.
    """
    calm, is_enough = _choose(samples, samples["undisturbed"])
    in_use, is_known = used(samples), samples["undisturbed"].notna()
    launch = (
        samples.assign(
            time_ns=samples["time_ns"].where(in_use),
            cycles=samples["cycles"].where(in_use),
            launch_all_ns=samples["time_ns"],
            level=samples["yardstick"].astype("float64").where(in_use),
            log_lead=np.where(is_known, interleaved.log_leads(samples), np.nan),
            added=samples["added"].eq(True).fillna(False).astype(bool),
        )
        .groupby([*CASE, "launch"], observed=True)
        .agg({**dict.fromkeys(_MEDIANS, "median"), "added": "any"})
        .reset_index()
    )
    shares = pd.DataFrame(
        {
            "undisturbed": calm.where(is_known),
            "throttled": samples["throttled"],
            "unpinned": samples["pinned"].eq(False),
            "slept": samples["slept"],
            "disturbed": ~is_enough,
            "starved": is_starved(samples),
            "long calls": samples["time_ns"] * samples["calls"] > _LONG_BATCH_NS,
        }
    ).astype("float64")
    cases = shares.where(is_known).groupby([samples[name] for name in CASE], observed=True).mean()
    case = group_ids(launch, CASE)
    log_all = (
        pd.Series(np.log(launch.pop("launch_all_ns").to_numpy())).groupby(case).transform("mean")
    )
    marks = _marks(cases)
    level = samples["yardstick"].groupby(group_ids(samples, CASE)).quantile(_OWN_QUANTILE)
    is_slowed = marks["disturbed"] | marks["slows its core"]
    names = np.array(list(MEANINGS))
    listed = np.array([", ".join(names[row]) for row in marks.to_numpy()], dtype=object)
    clock_spread = pd.Series(np.log(launch.pop("level").to_numpy())).groupby(case).transform("std")
    leads = interleaved.columns(launch.pop("log_lead"), launch["added"], case)
    return launch.assign(
        **leads,
        clock_spread=clock_spread,
        launches_taken=np.bincount(case)[case],
        slowdown=np.where(is_slowed, level.clip(lower=1).fillna(1), 1)[case],
        time_all_ns=np.exp(log_all),
        undisturbed=cases["undisturbed"].to_numpy()[case],
        marks=pd.array(listed[case], dtype="str"),
    ).dropna(subset="time_ns")


def _choose(samples: pd.DataFrame, is_calm: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The calm batches of launches that have enough, and whether a case has enough of those."""
    case, launch = group_ids(samples, CASE), group_ids(samples, [*CASE, "launch"])
    calm = is_calm.eq(True).fillna(False).to_numpy(dtype=bool)
    counts = np.bincount(launch, calm) >= np.minimum(_FEWEST_BATCHES, np.bincount(launch))
    case_of_launch = case[np.unique(launch, return_index=True)[1]]
    needed = np.minimum(_FEWEST_LAUNCHES, np.bincount(case_of_launch))
    is_enough = np.bincount(case_of_launch, counts) >= needed
    return pd.Series(calm & counts[launch], samples.index), pd.Series(
        is_enough[case], samples.index
    )


def _marks(shares: pd.DataFrame) -> pd.DataFrame:
    compared = [name for name in CASE if name not in IMPLEMENTATION]
    of_others = shares["undisturbed"].groupby(compared, observed=True).transform("max")
    has = (shares > 0).assign(
        **{name: shares[name] > 0.5 for name in ("starved", "long calls")},
        **{"slows its core": shares["undisturbed"] < _LEAST_SHARE_OF_OTHERS * of_others},
    )
    return has[list(MEANINGS)]


def relative(before_ns: Floats, after_ns: Floats, pool: Ids) -> Floats:
    """The slower reading over its pool's level; NaN where a batch has no readings.

    A pool is one device, campaign, cluster and harness. Across those, the level itself differs.
    """
    readings = pd.Series(np.concatenate([before_ns, after_ns]))
    readings = readings.where(readings > 0)
    level_ns = readings.groupby(np.tile(pool, 2)).quantile(LEVEL_QUANTILE).reindex(pool).to_numpy()
    slower_ns = np.maximum(*readings.to_numpy().reshape(2, -1))
    return np.asarray(slower_ns / level_ns)


def is_starved(batches: pd.DataFrame) -> pd.Series:
    """Files and a key store wait as part of their work, so their CPU time says nothing."""
    waits = (batches["scope"] == "file") | (batches["library"] == "keystore")
    return (batches["cpu_ns"] < LEAST_CPU_SHARE * batches["time_ns"]) & ~waits


def undisturbed(batches: pd.DataFrame) -> pd.Series:
    """From the column `yardstick`, as `relative` gives it. Missing where that is."""
    is_calm = (batches["yardstick"] <= TOLERANCE) & ~(
        batches["moved"] | batches["slept"] | is_starved(batches)
    )
    return is_calm.astype("boolean").where(batches["yardstick"].notna())
