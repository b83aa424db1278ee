"""The message size at which one library overtakes another."""

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import library_ratios
from cipherstats.core.keys import ENDS, IMPLEMENTATION, KEY, TASK, group_ids, group_names
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.size_model import model
from cipherstats.stats.intervals import Fieller, divide, means, totals
from cipherstats.stats.pairs import Pairs, of_libraries
from cipherstats.timing.summary import launch_medians
from cipherstats.timing.uncertainty import difference_sd, work_sd

_PAIR = [*TASK, *(f"{name}_{side}" for name in IMPLEMENTATION for side in "ab")]
_SIZE = [f"crossover_bytes{end}" for end in ENDS]
# Of the outcomes that the pieces of two broken lines have, the first here stands for the pair.
_OUTCOMES = ["crosses", "may cross", "unbounded", "no interval", "none in range"]


def crossovers(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Find the sizes at which the models of two libraries meet.

    Takes samples. Returns one row for each pair whose models share a range of sizes: the task, the
    two libraries, crossover_bytes with `_low` and `_high`, outcome, faster_above, and that range.
    `crossover_bytes` has Fieller's interval from the differences within rounds. `outcome` is:

    - `crosses`: the lead changes once, within the interval, and goes to `faster_above`;
    - `reverses`: the lead changes more often, or where the models place no crossing. `_low` and
      `_high` are the measured sizes around the last change, which `faster_above` wins;
    - `may cross`: the interval reaches past an end of a line, or one side wins at no measured size;
    - `none in range`: one library is faster at every size in the range;
    - `unbounded`: the costs per byte are too alike to place a crossing;
    - `no interval`: the two share fewer than two rounds.
    """
    launches = launch_medians(samples)
    return of_lines(launches, library_ratios(launches, thresholds), thresholds)


def of_lines(
    launches: pd.DataFrame, comparison: pd.DataFrame, thresholds: Thresholds
) -> pd.DataFrame:
    """As `crossovers`, from launches and their comparison."""
    met = _meetings(launches, thresholds)
    by_pair = met.groupby(_PAIR)
    # Two broken lines can also change places at a breakpoint, where neither pair of pieces meets.
    swaps = by_pair["a_leads"].transform("nunique") > 1
    met.loc[swaps & (met["outcome"] == "none in range"), "outcome"] = "may cross"
    met = met.assign(
        size_min_bytes=by_pair["size_min_bytes"].transform("min"),
        size_max_bytes=by_pair["size_max_bytes"].transform("max"),
        rank=met["outcome"].map(_OUTCOMES.index),
        crossings=(met["outcome"] == "crosses").groupby(by_pair.ngroup()).transform("sum"),
    )
    pairs = met.sort_values([*_PAIR, "rank", "crossover_bytes"]).drop_duplicates(_PAIR)
    pairs = _held_to_the_measured(pairs.reset_index(drop=True), comparison)
    return pairs[[*_PAIR, *_SIZE, "outcome", "faster_above", "size_min_bytes", "size_max_bytes"]]


def _meetings(launches: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """A row for every two straight pieces of different libraries that share some sizes."""
    pieces, lines = model.pieces(launches, thresholds)
    fits = pieces[pieces["part"].isin(["whole", "short"]) & (pieces["sizes"] >= 2)]
    lines = lines[lines["segment"].isin(fits.index)]
    pairs, names = of_libraries(fits, TASK)
    starts, ends = fits[["size_min_bytes", "size_max_bytes"]].to_numpy().T
    start = np.maximum(starts[pairs.a], starts[pairs.b])
    end = np.minimum(ends[pairs.a], ends[pairs.b])
    shared = start < end
    pairs, names = Pairs(pairs.a[shared], pairs.b[shared]), names[shared].reset_index(drop=True)
    start, end = start[shared], end[shared]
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
    crosses = (low > start) & (high < end)
    outcome = np.select(
        [is_unknown, crosses, meeting.excludes(start) & meeting.excludes(end), meeting.a <= 0],
        ["no interval", "crosses", "none in range", "unbounded"],
        "may cross",
    )

    # Without shared rounds the two lines still meet somewhere, though with no interval.
    within_rounds = [fixed.point_estimate, slope.point_estimate]
    gaps = np.where(is_unknown, (overall[pairs.a] - overall[pairs.b]).T, within_rounds)
    size = divide(-gaps[0] * np.sign(gaps[1]), np.abs(gaps[1]))
    is_in_range = (size >= start) & (size <= end)
    placed = np.isin(outcome, ["crosses", "may cross"]) & is_in_range
    crossings: pd.DataFrame = names.assign(
        crossover_bytes=np.where(placed | (is_unknown & is_in_range), size, np.nan),
        crossover_bytes_low=np.where(placed, np.maximum(low, 0), np.nan),
        crossover_bytes_high=np.where(placed, high, np.nan),
        outcome=pd.array(outcome, dtype="str"),
        a_leads=gaps[0] + gaps[1] * end < 0,
        size_min_bytes=start,
        size_max_bytes=end,
    )
    return crossings


def _held_to_the_measured(pairs: pd.DataFrame, comparison: pd.DataFrame) -> pd.DataFrame:
    """A crossing stands only if the verdicts at the measured sizes show it, and no other."""
    decided = comparison[comparison["verdict"].isin(["faster", "slower"])]
    sizes = pairs.reset_index().merge(decided[[*_PAIR, "size_bytes", "verdict"]], on=_PAIR)
    sizes = sizes.sort_values(["index", "size_bytes"]).assign(a_wins=sizes["verdict"] == "faster")
    before = sizes.groupby("index")[["size_bytes", "a_wins"]].shift()
    changes = sizes.assign(before_bytes=before["size_bytes"])[before["a_wins"] == ~sizes["a_wins"]]
    last = changes.drop_duplicates("index", keep="last").set_index("index")

    is_above = sizes["size_bytes"] > sizes["crossover_bytes"]
    is_outside = ~sizes["size_bytes"].between(sizes[_SIZE[1]], sizes[_SIZE[2]])
    contradicted = sizes.loc[
        is_outside & (sizes["a_wins"] != (sizes["a_leads"] == is_above)), "index"
    ]
    is_seen = pairs.index.isin(last.index) & ~pairs.index.isin(contradicted)
    is_doubtful = (pairs["crossings"] > 1) | ~is_seen
    pairs.loc[is_doubtful & (pairs["outcome"] == "crosses"), "outcome"] = "may cross"

    last = last[pairs.loc[last.index, "outcome"] != "crosses"]
    pairs.loc[last.index, ["outcome", "crossover_bytes"]] = "reverses", np.nan
    pairs.loc[last.index, _SIZE[1:]] = last[["before_bytes", "size_bytes"]].to_numpy(np.float64)
    pairs.loc[last.index, "a_leads"] = last["a_wins"]
    leader, route = (
        pairs[f"{name}_a"].where(pairs["a_leads"], pairs[f"{name}_b"]) for name in IMPLEMENTATION
    )
    leader = leader.where(pairs["library_a"] != pairs["library_b"], leader + " (" + route + ")")
    return pairs.assign(
        faster_above=leader.where(pairs["outcome"].isin(["crosses", "reverses"]), "")
    )
