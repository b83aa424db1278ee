"""The one account of uncertainty: of times, cycles, ratios, lines and differences.

An interval has two parts. The plain one comes from the spread of the launches. The other is the
variance between campaigns: what all launches of one share, such as contention for memory, and so
their spread cannot show. It follows from a case's own launches and the `Thresholds`, so a case
has the same interval whatever else is selected.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.core.keys import Floats, Ids
from cipherstats.core.thresholds import Thresholds
from cipherstats.stats.intervals import Estimate, divide, means, totals, two_stage_means, welch
from cipherstats.stats.pairs import Pairs

COLUMNS = ("added", "campaign", "slowdown", "top_mhz", "conversion_sd", "crossing_sd")
"""What these functions read of a table of launches, besides its keys. Any may be missing."""

# Interleaved libraries drift apart only as far as their code differs. Pairs within 1% of each other
# needed nothing added, so it grows with the difference.
_SHARE_OF_DIFFERENCE = 0.2
# A shared core costs other code anything from nothing to as much as it costs the calibration loop.
_SHARE_OF_SLOWDOWN = 0.5


def plain_log_means(launches: pd.DataFrame, case: Ids, column: str = "time_ns") -> Estimate:
    """The logarithm of each case's mean, with the error that the spread of its launches gives."""
    values = launches[column].to_numpy(dtype=np.float64)
    return two_stage_means(values, case, _count(case), _are_added(launches)).log()


def log_means(
    launches: pd.DataFrame, case: Ids, thresholds: Thresholds, column: str = "time_ns"
) -> Estimate:
    """As `plain_log_means`, with the variance between campaigns."""
    return plain_log_means(launches, case, column).widened(
        campaign_sd(launches, case, thresholds, column)
    )


def campaign_sd(
    launches: pd.DataFrame, case: Ids, thresholds: Thresholds, column: str = "time_ns"
) -> Floats:
    """The standard deviation between campaigns of each case's `time_ns` or `cycles`, as a share."""
    work, slowed = work_sd(launches, case, thresholds), _slowed_sd(launches, case)
    of_top = np.hypot(thresholds.campaign_sd_top_clock, _of(launches, case, "conversion_sd"))
    of_clock = np.where(_has(launches, case, "top_mhz"), of_top, thresholds.campaign_sd_any_clock)
    of_clock *= _has(launches, case, "slowdown") & (column == "time_ns")
    assumed = np.linalg.norm([work, slowed, of_clock, _of(launches, case, "crossing_sd")], axis=0)
    return np.asarray(np.fmax(assumed, measured_sd(launches, case, column)))


def measured_sd(launches: pd.DataFrame, case: Ids, column: str = "time_ns") -> Floats:
    """As `campaign_sd`, from the case's own repeats. NaN with fewer than two campaigns."""
    departures = _departures(launches[column].to_numpy(), case, _count(case))[1]
    return _between(departures, case, _count(case), _campaigns(launches))


def work_sd(launches: pd.DataFrame, unit: Ids, thresholds: Thresholds) -> Floats:
    """How far the work of each case or series itself differs between campaigns, at one clock.

    Without a calibration loop the launches' own spread is far larger, and nothing is added.
    """
    rows = (launches["route"] == "native") & (launches["scope"] != "file")
    is_bare = np.bincount(unit, rows.to_numpy(), _count(unit)) > 0
    sd = np.where(is_bare, thresholds.campaign_sd_native, thresholds.campaign_sd_runtime)
    return np.asarray(sd * _has(launches, unit, "slowdown"))


def difference_sd(difference: Floats, of_whole: Floats) -> Floats:
    """Between campaigns, of the difference of interleaved sides that each vary by `of_whole`."""
    return np.asarray(np.minimum(of_whole, _SHARE_OF_DIFFERENCE * np.abs(difference)))


def log_ratios(
    launches: pd.DataFrame, case: Ids, pairs: Pairs, thresholds: Thresholds
) -> tuple[Estimate, Estimate, NDArray[np.bool_]]:
    """Of a's mean time over b's on one device: whole, plain, and whether from shared rounds."""
    a, b = pairs.a, pairs.b
    pair, row_a, row_b = pairs.shared_rounds(case, launches["launch"])
    time_ns, added = launches["time_ns"].to_numpy(), _are_added(launches)
    by_round, departures = paired_log_ratios(
        time_ns[row_a], time_ns[row_b], pair, len(pairs), added[row_a] | added[row_b]
    )
    work, has_clock = work_sd(launches, case, thresholds), _has(launches, case, "top_mhz")
    slowed, converted = _slowed_sd(launches, case), _of(launches, case, "conversion_sd")
    crossed = _of(launches, case, "crossing_sd")
    # A spell, a clock or a JNI crossing that both sides have cancels, unless only one of the times
    # is converted.
    parts = [
        difference_sd(by_round.point_estimate, np.maximum(work[a], work[b])),
        slowed[a] - slowed[b],
        converted[a] - converted[b],
        crossed[a] - crossed[b],
        thresholds.campaign_sd_any_clock * (has_clock[a] != has_clock[b]),
    ]
    measured = _between(departures, pair, len(pairs), _campaigns(launches)[row_a])
    whole = by_round.widened(np.fmax(np.linalg.norm(parts, axis=0), measured))

    plain = plain_log_means(launches, case)
    by_case = plain.widened(campaign_sd(launches, case, thresholds))
    # Pairing cancels drift, but is not worth throwing most launches away for.
    fewest = np.minimum(plain.degrees_of_freedom[a], plain.degrees_of_freedom[b]) + 1
    paired = (by_round.degrees_of_freedom >= 1) & (by_round.degrees_of_freedom + 1 > fewest / 2)
    chosen = (
        Estimate(*np.where(paired, own, welch(apart.take(a), apart.take(b))))
        for own, apart in ((whole, by_case), (by_round, plain))
    )
    return next(chosen), next(chosen), paired


def paired_log_ratios(
    above: Floats, below: Floats, pair: Ids, pairs: int, added: NDArray[np.bool_] | None = None
) -> tuple[Estimate, Floats]:
    """The logarithm of a ratio of means, from values in pairs; and how far each pair moves it."""
    (log_a, of_a), (log_b, of_b) = (_departures(each, pair, pairs) for each in (above, below))
    found = two_stage_means(
        of_a - of_b, pair, pairs, np.zeros(len(pair), bool) if added is None else added
    )
    return found._replace(point_estimate=log_a - log_b), of_a - of_b


def _departures(values: Floats, group: Ids, groups: int) -> tuple[Floats, Floats]:
    """The logarithm of each group's mean, and each value's distance from it, as a share."""
    mean = means(values, group, groups).point_estimate
    return np.log(mean), values / mean[group] - 1


def _between(values: Floats, group: Ids, groups: int, campaign: Ids) -> Floats:
    """The spread of campaigns' means beyond what their launches explain (a one-way ANOVA)."""
    if not campaign.any():
        return np.full(groups, np.nan)
    cells, cell = np.unique(group * _count(campaign) + campaign, return_inverse=True)
    owner, within = cells // _count(campaign), means(values, cell, len(cells))
    across = means(within.point_estimate, owner, groups)
    count = across.degrees_of_freedom + 1
    explained = divide(totals(np.nan_to_num(within.standard_error) ** 2, owner, groups), count)
    return np.asarray(np.sqrt(np.maximum(count * across.standard_error**2 - explained, 0)))


def _slowed_sd(launches: pd.DataFrame, case: Ids) -> Floats:
    return _SHARE_OF_SLOWDOWN * np.log(np.maximum(_of(launches, case, "slowdown"), 1))


def _of(launches: pd.DataFrame, unit: Ids, column: str) -> Floats:
    """Each unit's largest value of a column that is never negative; 0 where it has none."""
    largest = np.zeros(_count(unit))
    if column in launches:
        np.fmax.at(largest, unit, launches[column].to_numpy(dtype=np.float64, na_value=np.nan))
    return largest


def _has(launches: pd.DataFrame, unit: Ids, column: str) -> NDArray[np.bool_]:
    return _of(launches, unit, column) > 0


def _are_added(launches: pd.DataFrame) -> NDArray[np.bool_]:
    added = launches.get("added", pd.Series(False, launches.index))
    return added.eq(True).fillna(False).to_numpy(dtype=bool)


def _campaigns(launches: pd.DataFrame) -> Ids:
    names = launches.get("campaign", pd.Series(0, launches.index))
    return np.asarray(pd.factorize(names, use_na_sentinel=False)[0], dtype=np.intp)


def _count(unit: Ids) -> int:
    return int(unit.max(initial=-1)) + 1
