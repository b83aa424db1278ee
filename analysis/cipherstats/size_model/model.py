"""Choosing the sizes over which a line describes a series."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core.keys import CASE, ENDS, KEY, Ids, group_ids, group_names
from cipherstats.core.thresholds import Thresholds
from cipherstats.size_model.lines import fit_segments
from cipherstats.timing.uncertainty import campaign_sd

# Ranges are searched over at most this many bands of neighbouring sizes, to bound the work.
_MOST_BANDS = 12
# Any two sizes lie on a line, so a range needs three before it can pass a test.
_FEWEST_SIZES = 3

_PARTS = ["restricted", "below", "above", "costly"]
_MAIN, _BELOW, _ABOVE, _COSTLY = range(len(_PARTS))
_FIXED, _PER_BYTE = (
    [f"{name}_{unit}{end}" for unit in ("ns", "cycles") for end in ENDS]
    for name in ("fixed", "per_byte")
)
_COLUMNS = [
    *_FIXED[:3],
    *_PER_BYTE[:3],
    *_FIXED[3:],
    *_PER_BYTE[3:],
    "clock_mhz",
    *["size_min_bytes", "size_max_bytes", "part", "lack_of_fit", "misfit", "lack_of_fit_p"],
    *["basis", "sizes", "launches"],
]


class Model(NamedTuple):
    segments: pd.DataFrame
    # The lines of single launches; `segment` is a row number of `segments`.
    launch_lines: pd.DataFrame


def segments(launches: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """As `size_model.segments`, from launches."""
    table = model(launches, thresholds).segments
    # A line that starts above a measured size does not hold there, and still less at no bytes.
    starts_later = table["size_min_bytes"] > table.groupby(KEY)["size_min_bytes"].transform("min")
    table["intercept_ns"] = table["fixed_ns"]
    table.loc[starts_later, _FIXED] = np.nan
    return table


def main_lines(segments: pd.DataFrame) -> pd.DataFrame:
    """The rows of `segments` that `fit` returns."""
    return segments[is_main(segments)].reset_index(drop=True)


def is_main(segments: pd.DataFrame) -> pd.Series:
    return segments["part"].isin(["whole", "restricted"])


def model(launches: pd.DataFrame, thresholds: Thresholds) -> Model:
    """Here `fixed_ns` is each line's intercept, whether or not that is a cost."""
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
    points = points.reset_index(drop=True)

    part = np.full(len(points), _COSTLY)
    ordinary = ~_is_costly(points, thresholds).to_numpy()
    part[ordinary] = _place_in_range(points[ordinary].reset_index(drop=True), thresholds)
    points["segment"] = points["segment"] * len(_PARTS) + part
    table, lines = fit_segments(points, thresholds)
    table = table.join(_in_cycles(points, thresholds))

    series, part = np.divmod(table.index.to_numpy(dtype=np.intp), len(_PARTS))
    divided = pd.Series(series).duplicated(keep=False).to_numpy()
    table["part"] = np.where(divided, np.array(_PARTS)[part], "whole")
    # The time of a small size may be nearly all fixed cost.
    table.loc[(table["sizes"] == 1) & np.isin(part, [_MAIN, _BELOW]), _PER_BYTE] = np.nan
    lines["segment"] = table.index.get_indexer(pd.Index(lines["segment"]))
    table = table[_COLUMNS].astype({"part": "str", "lack_of_fit": "str", "basis": "str"})
    sides = [side.reset_index(drop=True) for side in (names.take(series), table)]
    return Model(pd.concat(sides, axis="columns"), lines)


def _in_cycles(points: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The same lines in cycles, where every size has those, and the clock of the times."""
    known = points[points["cycles"].notna().groupby(points["segment"]).transform("all")]
    counted = known.assign(time_ns=known["cycles"], campaign_sd=known["cycles_sd"])
    lines = fit_segments(counted, thresholds)[0].filter(regex="^(fixed|per_byte)_ns")
    clock_mhz = known.groupby("segment")["top_mhz"].max()
    return lines.rename(columns=lambda name: name.replace("_ns", "_cycles")).assign(
        clock_mhz=clock_mhz
    )


def _is_costly(points: pd.DataFrame, thresholds: Thresholds) -> pd.Series:
    case = group_ids(points, ["segment", "size_bytes"])
    size = points["size_bytes"].where(points["size_bytes"] > 0)
    log_cost = pd.Series(np.log(points["time_ns"] / size)).groupby(case).transform("mean")
    # Rows are in order of size within a series.
    return log_cost > log_cost.groupby(points["segment"]).cummin() + math.log(
        thresholds.costly_factor
    )


def _place_in_range(points: pd.DataFrame, thresholds: Thresholds) -> Ids:
    """Whether each point is in, below or above the widest range that its series' line fits.

    Of equally wide ranges, the one with the least residuals is taken.
    A series with no such range keeps all of its sizes, and its lack of fit is reported.
    """
    part = np.full(len(points), _MAIN)
    whole = fit_segments(points, thresholds)[0]
    pending = points[points["segment"].isin(whole.index[whole["lack_of_fit"] == "found"])]
    sizes = pending["segment"].map(whole["sizes"])
    bands = sizes.clip(upper=_MOST_BANDS)
    rank = pending.groupby("segment")["size_bytes"].rank(method="dense") - 1
    pending = pending.assign(bands=bands, band=rank * bands // sizes)

    for dropped in range(1, _MOST_BANDS - _FEWEST_SIZES + 1):
        pending = pending[pending["bands"] - dropped >= _FEWEST_SIZES]
        if pending.empty:
            break
        width = pending["bands"] - dropped
        trials = pd.concat(
            fit_segments(pending[(pending["band"] - start).between(0, width - 1)], thresholds)[0]
            for start in range(dropped + 1)
        )
        passed = trials[trials["lack_of_fit"] != "found"].sort_values("misfit", kind="stable")
        best = passed[~passed.index.duplicated()].reindex(pending["segment"])
        size = pending["size_bytes"].to_numpy()
        part[pending.index[size < best["size_min_bytes"].to_numpy()]] = _BELOW
        part[pending.index[size > best["size_max_bytes"].to_numpy()]] = _ABOVE
        pending = pending[~pending["segment"].isin(passed.index)]
    return part
