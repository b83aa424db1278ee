"""Whether a launch had settled by the time it was measured, and whether it is an outlier.

As in Barrett and others (2017), a launch is judged by the changepoints in its whole history.
"""

import numpy as np
import pandas as pd

from cipherstats.core.keys import CASE, KEY, Floats, Ids, first_true, group_ids, group_names
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import divide
from cipherstats.timing import calibration, conditions
from cipherstats.timing.summary import checked_parts, launch_medians

# With fewer batches on one side, a single slow one would move that side's median.
_SHORTEST_SEGMENT = 3
# Schwarz's criterion, which charges for the changepoint's place, the new level and the spread.
# One more, set by simulation, keeps false labels under 5% with ten batches at five sizes.
_PENALTY_PER_LOG_BATCH = 4
# A JIT has a few tiers, and each is a changepoint.
_MOST_CHANGEPOINTS = 8
# The first batches of a warm-up are a few calls each, and mostly show the clock's own cost.
_LEAST_SHARE_OF_CALLS = 0.2
# A launch is an outlier if it is this far from its case's median, by both measures. Six median
# deviations are a modified Z-score of 4 (Iglewicz and Hoaglin, 1993).
_OUTLIER_FACTOR, _OUTLIER_DEVIATIONS = 1.2, 6
_FEWEST_SIBLINGS = 4


def warmup_labels(
    samples: pd.DataFrame, warmup: pd.DataFrame | None = None, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """Say of each launch whether it had settled when it was measured.

    Takes samples, and the tidy table `warmup` if there is one. Returns one row for each series and
    launch: KEY, launch, label (`steady`, `warming` or `slowing`), change, size_bytes, unlike.

    Batches are in the order of the column `sample`, or without it in that of their rows. A launch
    is unsteady if, at some size, a changepoint lies among its measured batches. `change` is then
    the median time after it over that before it, at that `size_bytes`. A launch with too few
    batches is `unknown`. `unlike` says that at some size its time is far from that of the series'
    other launches.
    """
    history = _history(samples, warmup)
    parts = checked_parts(history, "sample", "measured", "calm")
    labels = pd.concat((_label(part, thresholds) for part in parts), ignore_index=True)
    launch = [*KEY, "launch"]
    odd = pd.MultiIndex.from_frame(_outliers(launch_medians(samples))[launch].astype("str"))
    return labels.assign(unlike=pd.MultiIndex.from_frame(labels[launch].astype("str")).isin(odd))


def _history(samples: pd.DataFrame, warmup: pd.DataFrame | None) -> pd.DataFrame:
    columns = [*CASE, "launch", "sample", "time_ns"]
    # A slow spell or a change of the clock is not the launch's own doing.
    calm = conditions.judged(samples)["in_use"] if conditions.are_known(samples) else True
    history = _at_top_clock(samples).reindex(columns=columns).assign(measured=True, calm=calm)
    if warmup is None:
        return history
    batch_ns = warmup["time_ns"] * warmup.get("calls", 1)
    usual_ns = batch_ns.groupby(group_ids(warmup, [*CASE, "launch"])).transform("last")
    is_calm = ~(warmup.reindex(columns=["yardstick"])["yardstick"] > calibration.TOLERANCE)
    earlier = _at_top_clock(warmup)[is_calm & (batch_ns >= _LEAST_SHARE_OF_CALLS * usual_ns)]
    return pd.concat(
        [earlier[columns].assign(measured=False, calm=True), history], ignore_index=True
    )


def _at_top_clock(batches: pd.DataFrame) -> pd.DataFrame:
    share = conditions.share_of_top_clock(batches)
    return batches.assign(time_ns=conditions.cost_ns(batches, share))


def _label(history: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    history = history.assign(case=group_ids(history, [*CASE, "launch"]))
    cases = group_names(history, [*CASE, "launch"], history["case"].to_numpy())
    history = history[history["calm"]].sort_values(
        ["case", "measured", "sample"], ignore_index=True
    )
    change = pd.Series(np.nan, cases.index)
    counts = history.groupby("case")["measured"].agg(["size", "sum"])
    is_known = (counts["size"] >= 2 * _SHORTEST_SEGMENT) & (counts["sum"] > _SHORTEST_SEGMENT)
    change[counts.index[is_known]] = 1.0
    history = history[history["case"].map(is_known).astype(bool)]
    # Binary segmentation, which follows only the later part, since that holds the samples.
    for _ in range(_MOST_CHANGEPOINTS):
        case = history["case"].to_numpy()
        late = _after_changepoint(np.log(history["time_ns"].to_numpy()), case)
        time_ns, measured = history["time_ns"], history["measured"]
        step = (
            time_ns.where(late).groupby(case).median() / time_ns.mask(late).groupby(case).median()
        )
        among_samples = (measured & ~late).groupby(case).any()
        found = among_samples & (np.maximum(step, 1 / step) > thresholds.noticeable_change)
        change[step.index[found]] = step[found]
        history = history[late & ~history["case"].map(found).astype(bool)]

    factor = np.maximum(change, 1 / change)
    kinds = {"unknown": change.isna(), "warming": change < 1, "slowing": change > 1}
    cases = cases.assign(label=first_true(kinds, "steady"), change=change, factor=factor)
    worst_first = cases.sort_values("factor", ascending=False, kind="stable")
    launches = worst_first.drop_duplicates([*KEY, "launch"]).sort_values([*KEY, "launch"])
    return launches[[*KEY, "launch", "label", "change", "size_bytes"]]


def _after_changepoint(values: Floats, case: Ids) -> np.ndarray:
    """Which values follow the best split of their case; none where no split pays its penalty."""
    groups = pd.Series(values).groupby(case)
    centred = pd.Series(values - groups.transform("mean").to_numpy())
    count, before = groups.transform("size").to_numpy(), groups.cumcount().to_numpy() + 1
    sums = centred.groupby(case).cumsum().to_numpy()
    explained = divide(count * sums**2, (before * (count - before)).astype(np.float64))
    total = (centred**2).groupby(case).transform("sum").to_numpy()
    # The likelihood ratio of one level against two, without taking a logarithm of zero.
    pays = total - explained < total * count ** (-_PENALTY_PER_LOG_BATCH / count)
    has_room = np.minimum(before, count - before) >= _SHORTEST_SEGMENT
    score = pd.Series(np.where(pays & has_room, explained, np.nan))
    is_best = score == score.groupby(case).transform("max")
    return (
        pd.Series(np.where(is_best, before, np.nan)).groupby(case).transform("min") < before
    ).to_numpy()


def _outliers(launches: pd.DataFrame) -> pd.DataFrame:
    case, logs = group_ids(launches, CASE), pd.Series(np.log(launches["median_ns"].to_numpy()))
    apart = (logs - logs.groupby(case).transform("median")).abs()
    least = np.maximum(
        np.log(_OUTLIER_FACTOR), _OUTLIER_DEVIATIONS * apart.groupby(case).transform("median")
    )
    return launches[((apart > least) & (np.bincount(case)[case] >= _FEWEST_SIBLINGS)).to_numpy()]
