"""Which batches a time comes from, what their calls cost, and what a reader should know of them.

Batches are chosen by the state of the core and never by their own time, since keeping the fast
ones would drop costs that belong to the code.
"""

import numpy as np
import pandas as pd

from cipherstats.core.keys import CASE, IMPLEMENTATION, Floats, Ids, first_true, group_ids
from cipherstats.stats.intervals import slopes, totals, weighted_means

# What these functions read of a table of samples, besides its keys and times. Any may be missing.
_NUMBERS = ("yardstick", "cpu_ns", "queued_ns", "calls", "cycles", "clock_mhz", "top_mhz")
COLUMNS = (*_NUMBERS, "undisturbed", "waited", "slept", "throttled", "pinned")
QUARTILES = {"first_quartile_ns": 0.25, "median_call_ns": 0.5, "third_quartile_ns": 0.75}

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
# Work is taken to follow the clock, unless its launches show that over this share of it does not.
_MOST_UNCLOCKED_SHARE = 0.25
# The counter leaves out interrupts and page faults, which cost less than this.
_COUNTER_TOLERANCE = 1.05

MEANINGS = {
    "throttled": "The device's sensors showed throttling during some of its launches.",
    "unpinned": "It did not run on the core that the suite asked for.",
    "slept": "The device slept during some of its batches.",
    "disturbed": "It seldom had the core to itself, so its time is from its calmest batches.",
    "slows its core": "It had the core to itself under half as often as another library did.",
    "long calls": "Its batches are so long that the calibration loop cannot vouch for them.",
    "counter differs": "Its cycles from the counter and from the measured clock are over 5% apart.",
}


def are_known(samples: pd.DataFrame) -> bool:
    """Whether these are batches, and any of them has a calibration loop."""
    return "yardstick" in samples and bool(samples["yardstick"].notna().any())


def calls(batches: pd.DataFrame) -> Floats:
    """The weight of each batch in a mean. Where it is unknown, all weigh alike."""
    return np.nan_to_num(_numbers(batches, "calls"), nan=1)


def cost_ns(batches: pd.DataFrame, clock_share: Floats | float = 1) -> Floats:
    """The time of a call, without what other processes took.

    Given the batch's share of another clock, it is the time at that one. Waiting is not converted.
    """
    running_ns, waiting_ns = _running_and_waiting_ns(batches)
    return np.asarray(running_ns * np.nan_to_num(clock_share, nan=1) + waiting_ns)


def share_of_top_clock(batches: pd.DataFrame) -> Floats:
    return _numbers(batches, "clock_mhz") / _numbers(batches, "top_mhz")


def _running_and_waiting_ns(batches: pd.DataFrame) -> tuple[Floats, Floats]:
    wall_ns, cpu_ns = _numbers(batches, "time_ns"), _numbers(batches, "cpu_ns")
    running_ns = np.where(cpu_ns > 0, np.minimum(cpu_ns, wall_ns), wall_ns)
    # Before raw format 3, a thread that waited looked like one that was preempted.
    may_wait = (batches["scope"] == "file") | (batches["route"] != "native")
    waited = _numbers(batches, "waited")
    idle_ns = np.maximum(wall_ns - running_ns - np.nan_to_num(_numbers(batches, "queued_ns")), 0)
    return running_ns, idle_ns * np.where(np.isnan(waited), may_wait, waited)


def judged(samples: pd.DataFrame) -> pd.DataFrame:
    """The batches with `in_use`, and with `time_ns` and `cycles` as a case's are made from them.

    In use are the undisturbed batches; with too few, the least disturbed; and failing that, all.
    The further columns serve `of_cases`.
    """
    case, launch = group_ids(samples, CASE), group_ids(samples, [*CASE, "launch"])
    readings = _numbers(samples, "yardstick")
    # While a thread waits, the governor lowers the clock and others get the core.
    running_ns, waiting_ns = _running_and_waiting_ns(samples)
    waits = _in_most(waiting_ns > running_ns, case)
    share = share_of_top_clock(samples)
    has_clock = _in_most(~np.isnan(share), case) & ~waits
    is_known = ~np.isnan(readings) & ~waits
    is_able = ~(has_clock & np.isnan(share))

    calm, is_enough = _choose((_numbers(samples, "undisturbed") == 1) & is_able, case, launch)
    own_level = pd.Series(readings).groupby(case).transform("quantile", _OWN_QUANTILE).to_numpy()
    calmest, are_enough = _choose((readings <= _OWN_TOLERANCE * own_level) & is_able, case, launch)
    in_use = np.select([~is_known, is_enough, are_enough], [True, calm, calmest], is_able)

    share = np.where(has_clock, share, np.nan)
    at_top_ns, weight = cost_ns(samples, share), calls(samples) * in_use
    unclocked, conversion_sd = _unclocked(at_top_ns, share, weight, case, launch)
    top_mhz = np.where(has_clock, _numbers(samples, "top_mhz"), np.nan)
    by_clock, counted = at_top_ns * top_mhz / 1000, _numbers(samples, "cycles")
    is_counted = (np.bincount(case, in_use & np.isnan(counted)) == 0)[case] & ~waits
    return samples.assign(
        in_use=in_use,
        time_ns=at_top_ns / np.nan_to_num(share, nan=1) ** unclocked,
        cycles=np.where(is_counted, counted, by_clock),
        cycles_by_clock=by_clock,
        is_counted=is_counted,
        own_ns=cost_ns(samples),
        top_mhz=top_mhz,
        conversion_sd=conversion_sd,
        is_calm=np.where(is_known, calm, np.nan),
        is_disturbed=is_known & ~is_enough,
        own_level=own_level,
    )


def in_use(samples: pd.DataFrame) -> pd.DataFrame:
    """The batches that times come from, each with its cost as `time_ns`."""
    if not are_known(samples):
        return samples.assign(time_ns=cost_ns(samples)) if "cpu_ns" in samples else samples
    batches = judged(samples)
    return samples.assign(time_ns=batches["time_ns"])[batches["in_use"]]


def _choose(is_calm: np.ndarray, case: Ids, launch: Ids) -> tuple[np.ndarray, np.ndarray]:
    """The calm batches of launches that have enough, and whether a case has enough of those."""
    counts = np.bincount(launch, is_calm) >= np.minimum(_FEWEST_BATCHES, np.bincount(launch))
    case_of_launch = case[np.unique(launch, return_index=True)[1]]
    needed = np.minimum(_FEWEST_LAUNCHES, np.bincount(case_of_launch))
    return is_calm & counts[launch], (np.bincount(case_of_launch, counts) >= needed)[case]


def _unclocked(
    at_top_ns: Floats, share: Floats, weight: Floats, case: Ids, launch: Ids
) -> tuple[Floats, Floats]:
    """The share of a case's time that does not follow the clock, and the doubt that is left.

    Work that is bound by memory takes as long at any clock, so its converted time is too short in
    the launches with a low one. The doubt grows with the distance from the top clock.
    """
    owner, cases = case[np.unique(launch, return_index=True)[1]], int(case.max(initial=-1)) + 1
    log_ns, log_share = (
        np.log(weighted_means(each, weight, launch)) for each in (at_top_ns, share)
    )
    known = ~np.isnan(log_share)
    slope = slopes(log_share[known], log_ns[known], owner[known], cases)
    is_shown = slope.bounds()[0] > _MOST_UNCLOCKED_SHARE
    distance = np.abs(np.log(weighted_means(share, weight, case)))
    doubt = distance * np.fmin(slope.standard_error, _MOST_UNCLOCKED_SHARE)
    return np.where(is_shown, np.minimum(slope.point_estimate, 1), 0)[case], doubt[case]


def of_cases(batches: pd.DataFrame) -> pd.DataFrame:
    """How each case was taken, from `judged` batches, those that are not in use included.

    `slowdown` is the calibration loop's usual best around a case that seldom had the core to
    itself, 1 for any other, and missing without that loop.
    """
    case, launch = group_ids(batches, CASE), group_ids(batches, [*CASE, "launch"])
    first = batches.take(np.unique(case, return_index=True)[1]).reset_index(drop=True)
    of_launch = case[np.unique(launch, return_index=True)[1]]
    weight, used = calls(batches), batches["in_use"].to_numpy()

    def share(values: pd.Series | np.ndarray) -> Floats:
        return np.asarray(pd.Series(np.asarray(values, dtype=np.float64)).groupby(case).mean())

    calm = pd.Series(share(batches["is_calm"]))
    compared = group_ids(first, [name for name in CASE if name not in IMPLEMENTATION])
    counted, by_clock = (
        weighted_means(_numbers(batches, name), weight * used, case)
        for name in ("cycles", "cycles_by_clock")
    )
    marks = {
        "throttled": share(_numbers(batches, "throttled")) > 0,
        "unpinned": share(_numbers(batches, "pinned") == 0) > 0,
        "slept": share(_numbers(batches, "slept")) > 0,
        "disturbed": first["is_disturbed"],
        "slows its core": calm < _LEAST_SHARE_OF_OTHERS * calm.groupby(compared).transform("max"),
        "long calls": (share(batches["own_ns"] * weight > _LONG_BATCH_NS) > 0.5) & calm.notna(),
        # The counter leaves out the kernel, which does much of the work on a file.
        "counter differs": (np.abs(np.log(counted / by_clock)) > np.log(_COUNTER_TOLERANCE))
        & (first["scope"] != "file"),
    }
    has = pd.DataFrame(marks)[list(MEANINGS)].to_numpy() & first[["own_level"]].notna().to_numpy()
    sources = {"counter": first["is_counted"], "clock": first["top_mhz"].notna()}
    own_ns = weighted_means(batches["own_ns"].to_numpy(), weight, launch)
    # A batch of several calls shows only their mean.
    singly = batches["time_ns"].where(used & (share(_numbers(batches, "calls") == 1) == 1)[case])
    return pd.DataFrame(
        {
            "launches_taken": np.bincount(of_launch),
            "calls_taken": totals(_numbers(batches, "calls"), case, len(first)),
            "time_all_ns": weighted_means(own_ns, np.ones(len(own_ns)), of_launch),
            "undisturbed": calm,
            "marks": pd.array([", ".join(np.array(list(MEANINGS))[row]) for row in has], "str"),
            "cycles_source": first_true(sources, ""),
            "top_mhz": pd.Series(_numbers(batches, "top_mhz")).groupby(case).max(),
            "conversion_sd": first["conversion_sd"],
            "slowdown": first["own_level"].clip(1, np.where(first["is_disturbed"], np.inf, 1)),
            **{name: singly.groupby(case).quantile(at) for name, at in QUARTILES.items()},
        }
    )


def _in_most(holds: np.ndarray, case: Ids) -> np.ndarray:
    """For each batch, whether this holds in most batches of its case."""
    return np.asarray(2 * np.bincount(case, holds) > np.bincount(case))[case]


def _numbers(batches: pd.DataFrame, column: str) -> Floats:
    if column not in batches:
        return np.full(len(batches), np.nan)
    return batches[column].to_numpy(dtype=np.float64, na_value=np.nan)
