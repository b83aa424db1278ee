"""A series' model: a straight line, or a broken one where short messages take other code."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core.keys import CASE, ENDS, KEY, Floats, Ids, group_ids, group_names
from cipherstats.core.thresholds import Thresholds
from cipherstats.size_model.lines import fit_segments
from cipherstats.timing.uncertainty import campaign_sd

# At most this many sizes are tried as the breakpoint, to bound the work of a long sweep.
_MOST_BREAKPOINTS = 10
# Any two sizes lie on a line, so the line of long messages needs three to be tested.
_FEWEST_SIZES = 3

_PARTS = ["whole", "short", "above", "costly"]
_MAIN, _SHORT, _ABOVE, _COSTLY = range(len(_PARTS))
_FIXED, _PER_BYTE = (
    [f"{name}_{unit}{end}" for unit in ("ns", "cycles") for end in ENDS]
    for name in ("fixed", "per_byte")
)
_COSTS = [*_FIXED[:3], *_PER_BYTE[:3], *_FIXED[3:], *_PER_BYTE[3:]]
_OF_THE_FIT = [
    *["clock_mhz", "size_min_bytes", "size_max_bytes", "part", "lack_of_fit", "misfit"],
    *["lack_of_fit_p", "basis", "sizes", "launches"],
]
CURVE = ["fixed_ns", "short_per_byte_ns", "break_bytes", "intercept_ns", "per_byte_ns"]
"""The columns of `segments` that `time_ns` needs."""


class Pieces(NamedTuple):
    """Straight lines. Here `fixed_ns` is the value at no bytes, whether or not that is a cost."""

    lines: pd.DataFrame
    # Those of single launches; `segment` is a row number of `lines`.
    launch_lines: pd.DataFrame


def time_ns(curve: pd.DataFrame | pd.Series, size_bytes: pd.Series | Floats) -> Floats:
    """What the model gives at these sizes, from one row of `segments` or a row for each size."""
    short = curve["fixed_ns"] + curve["short_per_byte_ns"] * size_bytes
    long = curve["intercept_ns"] + curve["per_byte_ns"] * size_bytes
    return np.asarray(np.where(size_bytes < curve["break_bytes"], short, long))


def segments(launches: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """As `size_model.segments`, from launches."""
    lines = pieces(launches, thresholds).lines
    table = lines[lines["part"] != "short"].reset_index(drop=True)
    short = table[[*KEY, "part"]].merge(
        lines[lines["part"] == "short"].assign(part="whole"), how="left"
    )
    is_broken = short["sizes"].notna()
    table = table.assign(
        intercept_ns=table["fixed_ns"],
        break_bytes=short["size_max_bytes"].astype("float64"),
        short_per_byte_ns=short["per_byte_ns"],
        size_min_bytes=short["size_min_bytes"].fillna(table["size_min_bytes"]).astype("int64"),
    )
    table[_FIXED] = (
        table[_FIXED].mask(is_broken, short[_FIXED], axis=0).where(is_main(table), axis=0)
    )
    verdict = ["lack_of_fit", "misfit", "lack_of_fit_p"]
    table[verdict] = table[verdict].mask(short["misfit"] > table["misfit"], short[verdict], axis=0)
    measured = table.loc[is_broken, [*KEY, "size_max_bytes"]].reset_index().merge(launches[CASE])
    covered = (
        measured.query("size_bytes <= size_max_bytes").groupby("index")["size_bytes"].nunique()
    )
    table.loc[covered.index, "sizes"] = covered
    return _judged_at_every_size(table, launches)


def _judged_at_every_size(table: pd.DataFrame, launches: pd.DataFrame) -> pd.DataFrame:
    """A model that leaves sizes out is `restricted`, and answers for those too."""
    is_restricted = is_main(table) & table.duplicated(KEY, keep=False)
    cases = (
        table.loc[is_restricted, [*KEY, *CURVE]].reset_index().merge(launches[[*CASE, "time_ns"]])
    )
    cases["over"] = cases["time_ns"] / time_ns(cases, cases["size_bytes"]) - 1
    misfit = cases.groupby(["index", "size_bytes"])["over"].mean().abs().groupby("index").max()
    table.loc[misfit.index, "misfit"] = misfit
    table.loc[is_restricted, ["part", "lack_of_fit", "lack_of_fit_p"]] = (
        "restricted",
        "found",
        np.nan,
    )
    return table


def main_lines(segments: pd.DataFrame) -> pd.DataFrame:
    """The rows of `segments` that `fit` returns."""
    return segments[is_main(segments)].reset_index(drop=True)


def is_main(segments: pd.DataFrame) -> pd.Series:
    return segments["part"].isin(["whole", "restricted"])


def pieces(launches: pd.DataFrame, thresholds: Thresholds) -> Pieces:
    """Each series' main line, which is `whole`, and any that is `short`, `above` or `costly`."""
    series = group_ids(launches, KEY)
    names = group_names(launches, KEY, series)
    case, known = group_ids(launches, CASE), launches.columns.union(["cycles", "top_mhz"])
    launches = launches.reindex(columns=known)
    points = launches[["size_bytes", "time_ns", "cycles", "top_mhz"]].assign(
        segment=series,
        launch=pd.factorize(launches["launch"])[0],
        campaign_sd=campaign_sd(launches, case, thresholds)[case],
        cycles_sd=campaign_sd(launches, case, thresholds, "cycles")[case],
    )
    points = points[points.groupby("segment")["size_bytes"].transform("nunique") >= 2]
    points = _in_pieces(points.reset_index(drop=True), thresholds)
    table, lines = fit_segments(points, thresholds)
    table = _meeting(table).join(_in_cycles(points, thresholds))

    series, part = np.divmod(table.index.to_numpy(dtype=np.intp), len(_PARTS))
    table["part"] = np.array(_PARTS)[part]
    # The time of a small size may be nearly all fixed cost.
    table.loc[(table["sizes"] == 1) & (part == _MAIN), _PER_BYTE] = np.nan
    lines["segment"] = table.index.get_indexer(pd.Index(lines["segment"]))
    texts = dict.fromkeys(["part", "lack_of_fit", "basis"], "str")
    sides = (names.take(series), table[[*_COSTS, *_OF_THE_FIT]].astype(texts))
    return Pieces(pd.concat([each.reset_index(drop=True) for each in sides], axis="columns"), lines)


def _meeting(lines: pd.DataFrame) -> pd.DataFrame:
    """The two lines of a series extend to where they meet, between the sizes of their fits."""
    short = lines[lines.index % len(_PARTS) == _SHORT]
    long = lines.loc[short.index - _SHORT + _MAIN]
    fixed, slope = (short[name].to_numpy() - long[name] for name in ("fixed_ns", "per_byte_ns"))
    after = np.fmax((-fixed / slope).round(), short["size_max_bytes"].to_numpy() + 1)
    break_bytes = np.fmin(after, long["size_min_bytes"]).to_numpy(dtype=np.int64)
    lines.loc[short.index, "size_max_bytes"] = break_bytes
    lines.loc[long.index, "size_min_bytes"] = break_bytes
    return lines


def _in_cycles(points: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The same lines in cycles, where every size has those, and the clock of the times."""
    known = points[points["cycles"].notna().groupby(points["segment"]).transform("all")]
    counted = known.assign(time_ns=known["cycles"], campaign_sd=known["cycles_sd"])
    lines = fit_segments(counted, thresholds)[0].filter(regex="^(fixed|per_byte)_ns")
    clock_mhz = known.groupby("segment")["top_mhz"].max()
    return lines.rename(columns=lambda name: name.replace("_ns", "_cycles")).assign(
        clock_mhz=clock_mhz
    )


def _in_pieces(points: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The points, with a `segment` for each piece."""
    rise = _rise_in_cost(points)
    part = pd.Series(np.where(rise > thresholds.costly_factor, _COSTLY, _MAIN))
    bent = _bent(points[part == _MAIN], thresholds)

    last_bytes = bent["size_bytes"].mask(rise > thresholds.cliff_factor).groupby(bent["segment"])
    below = bent[bent["size_bytes"] <= last_bytes.transform("max")]
    has_room = bent["segment"].map(below.groupby("segment")["size_bytes"].nunique())
    above = bent.index[has_room >= _FEWEST_SIZES].difference(below.index)
    part[above] = _ABOVE

    bent = _bent(bent.drop(above), thresholds)
    ends = _breakpoints(bent, thresholds).reindex(points["segment"]).set_axis(points.index)
    first, size_bytes = points["segment"] * len(_PARTS), points["size_bytes"].where(part == _MAIN)
    short = points.assign(segment=first + _SHORT)[size_bytes <= ends["short_bytes"]]
    others = points.assign(segment=first + part)[~(size_bytes < ends["long_bytes"])]
    return pd.concat([short, others], ignore_index=True)


def _rise_in_cost(points: pd.DataFrame) -> pd.Series:
    """Each size's time per byte, over the least of any size up to it."""
    case = group_ids(points, ["segment", "size_bytes"])
    size = points["size_bytes"].where(points["size_bytes"] > 0)
    log_cost = pd.Series(np.log(points["time_ns"] / size)).groupby(case).transform("mean")
    # Rows are in order of size within a series.
    return pd.Series(np.exp(log_cost - log_cost.groupby(points["segment"]).cummin()))


def _bent(points: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The points of the series that no straight line fits."""
    lines = fit_segments(points, thresholds)[0]
    return points[points["segment"].isin(lines.index[lines["lack_of_fit"] == "found"])]


def _breakpoints(points: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """By series, the last size of one line and the first of another that leave the least residual.

    A line needs two sizes, so the second smallest may belong to both.
    """
    sizes = points.groupby("segment")["size_bytes"]
    rank: Ids = sizes.rank(method="dense").to_numpy(dtype=np.intp) - 1
    choices = sizes.transform("nunique").to_numpy() - _FEWEST_SIZES
    stride = np.maximum(np.ceil(choices / _MOST_BREAKPOINTS), 1)
    trials = [pd.DataFrame(columns=["short_bytes", "long_bytes", "misfit"], dtype="float64")]
    for number in range(1, min(choices.max(initial=0), _MOST_BREAKPOINTS) + 1):
        at = number * stride
        short, long = (
            fit_segments(points[(at <= choices) & side], thresholds)[0]
            for side in (rank < np.maximum(at, 2), rank >= at)
        )
        ends = {"short_bytes": short["size_max_bytes"], "long_bytes": long["size_min_bytes"]}
        trials.append(pd.DataFrame({**ends, "misfit": np.maximum(short["misfit"], long["misfit"])}))
    best = pd.concat(trials).sort_values("misfit", kind="stable")
    return best[~best.index.duplicated()]
