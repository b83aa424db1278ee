"""The message size at which one library overtakes another."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.comparisons.comparison import library_ratios
from cipherstats.core.keys import KEY, TASK, group_ids, group_names
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.size_model import model
from cipherstats.stats.intervals import Fieller, divide, means, totals
from cipherstats.stats.pairs import of_libraries
from cipherstats.timing.summary import launch_medians
from cipherstats.timing.uncertainty import difference_sd, work_sd


def crossovers(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Find the sizes at which the lines of two libraries meet.

    Takes samples. Returns one row for each pair whose lines share a range of sizes: the task, the
    two libraries, crossover_bytes with `_low` and `_high`, outcome, faster_above, and that range.
    `crossover_bytes` has Fieller's interval from the differences within rounds. `outcome` is:

    - `crosses`: the interval lies inside the range, and `faster_above` names a library;
    - `may cross`: the interval reaches past an end of the range;
    - `none in range`: one library is faster at every size in the range;
    - `reverses`: the lines place no crossing, but each library is faster at some measured size;
    - `unbounded`: the costs per byte are too alike to place a crossing;
    - `no interval`: the two share fewer than two rounds.
    """
    launches = launch_medians(samples)
    return of_lines(launches, library_ratios(launches, thresholds), thresholds)


def of_lines(
    launches: pd.DataFrame, comparison: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """As `crossovers`, from launches and their comparison."""
    segments, lines = model.model(launches, thresholds)
    fits = segments[model.is_main(segments) & (segments["sizes"] >= 2)]
    lines = lines[lines["segment"].isin(fits.index)]
    pairs, names = of_libraries(fits, TASK)
    unit = fits.index.get_indexer(pd.Index(lines["segment"]))
    pair, row_a, row_b = pairs.shared_rounds(unit, lines["launch"])

    coefficients = lines[["fixed_ns", "per_byte_ns"]].to_numpy()
    fixed_gaps, slope_gaps = (coefficients[row_a] - coefficients[row_b]).T
    fixed, slope = means(fixed_gaps, pair, len(pairs)), means(slope_gaps, pair, len(pairs))
    products = (fixed_gaps - fixed.point_estimate[pair]) * (slope_gaps - slope.point_estimate[pair])
    covariance = divide(
        totals(products, pair, len(pairs)),
        fixed.degrees_of_freedom * (fixed.degrees_of_freedom + 1),
    )

    overall = fits[["fixed_ns", "per_byte_ns"]].to_numpy()
    series = group_ids(launches, KEY)
    of_series = group_names(launches, KEY, series).assign(sd=work_sd(launches, series, thresholds))
    of_line = np.abs(overall) * fits[KEY].merge(of_series, how="left")[["sd"]].to_numpy()
    fixed, slope = (
        gap.widened(difference_sd(gap.point_estimate, np.maximum(sd[pairs.a], sd[pairs.b])))
        for gap, sd in zip((fixed, slope), of_line.T, strict=True)
    )

    meeting = Fieller.of(fixed._replace(point_estimate=-fixed.point_estimate), slope, -covariance)
    (low, high), is_unknown = meeting.bounds(), np.isnan(meeting.a)

    starts, ends = fits[["size_min_bytes", "size_max_bytes"]].to_numpy().T
    start = np.maximum(starts[pairs.a], starts[pairs.b])
    end = np.minimum(ends[pairs.a], ends[pairs.b])
    ends_differ = meeting.excludes(start) & meeting.excludes(end)
    crosses = (low > start) & (high < end)
    outcome = np.select(
        [is_unknown, crosses, ends_differ, meeting.a <= 0],
        ["no interval", "crosses", "none in range", "unbounded"],
        "may cross",
    )

    outcome = np.where(~crosses & _reverses(names, comparison), "reverses", outcome)

    # Without shared rounds the two lines still meet somewhere, though with no interval.
    within_rounds = [fixed.point_estimate, slope.point_estimate]
    gaps = np.where(is_unknown, (overall[pairs.a] - overall[pairs.b]).T, within_rounds)
    size = divide(-gaps[0] * np.sign(gaps[1]), np.abs(gaps[1]))
    is_in_range = (size >= start) & (size <= end)
    placed = np.isin(outcome, ["crosses", "may cross"]) & is_in_range
    shown = placed | (is_unknown & is_in_range)
    cheaper = names["library_a"].where(gaps[1] < 0, names["library_b"])
    table = names.assign(
        crossover_bytes=np.where(shown, size, np.nan),
        crossover_bytes_low=np.where(placed, np.maximum(low, 0), np.nan),
        crossover_bytes_high=np.where(placed, high, np.nan),
        outcome=pd.array(outcome, dtype="str"),
        faster_above=cheaper.where(crosses, ""),
        size_min_bytes=start,
        size_max_bytes=end,
    )
    return table.query("size_min_bytes < size_max_bytes").reset_index(drop=True)


def _reverses(names: pd.DataFrame, comparison: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each side of a pair wins at some size, within the lines' range or outside it."""
    pairs = pd.MultiIndex.from_frame(names)
    sides = (comparison[comparison["verdict"] == each] for each in ("faster", "slower"))
    wins, losses = (pairs.isin(pd.MultiIndex.from_frame(each[names.columns])) for each in sides)
    return np.asarray(wins & losses)
