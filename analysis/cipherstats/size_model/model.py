"""Time as a fixed cost plus a cost per byte, over the sizes where that holds."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core import thresholds
from cipherstats.core.keys import ENDS, KEY, Ids, group_ids, group_names
from cipherstats.size_model.lines import Fit, fit_segments
from cipherstats.timing.summary import launch_medians

__all__ = ["fit", "main_lines", "residuals", "segments"]

# Ranges are searched over at most this many bands of neighbouring sizes, to bound the work.
_MOST_BANDS = 12
# Any two sizes lie on a line, so a range needs three before it can pass a test.
_FEWEST_SIZES = 3

_PARTS = ["restricted", "below", "above", "costly"]
_MAIN, _BELOW, _ABOVE, _COSTLY = range(len(_PARTS))
_PER_BYTE = ["per_byte_ns", "per_byte_ns_low", "per_byte_ns_high"]
_COLUMNS = [
    *["fixed_ns", "fixed_ns_low", "fixed_ns_high", *_PER_BYTE],
    *["size_min_bytes", "size_max_bytes", "part", "lack_of_fit", "misfit", "lack_of_fit_p"],
    *["basis", "sizes", "launches"],
]


class Model(NamedTuple):
    segments: pd.DataFrame
    # The lines of single launches; `segment` is a row number of `segments`.
    launch_lines: pd.DataFrame


def fit(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per series with two or more sizes: `fixed_ns` and `per_byte_ns`, with intervals.

    The line holds from `size_min_bytes` to `size_max_bytes`; `part` says whether that is the
    `whole` range measured or a `restricted` one. `basis` says where the intervals come from:
    `launches`, or, for data with one value per case, only the `scatter` about the line.
    A line that leaves out smaller sizes has no `fixed_ns`, but only an `intercept_ns`.
    """
    return main_lines(segments(samples))


def segments(samples: pd.DataFrame) -> pd.DataFrame:
    """The rows of `fit`, and rows for the sizes it leaves out: `below`, `above` and `costly`."""
    table = model(samples).segments
    # A line that starts above a measured size does not hold there, and still less at no bytes.
    starts_later = table["size_min_bytes"] > table.groupby(KEY)["size_min_bytes"].transform("min")
    table["intercept_ns"] = table["fixed_ns"]
    table.loc[starts_later, [f"fixed_ns{end}" for end in ENDS]] = np.nan
    return table


def residuals(summary: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """Each case's time over its series' line, as `miss_percent`; `fitted` if the line covers it."""
    line = ["intercept_ns", "per_byte_ns", "size_min_bytes", "size_max_bytes"]
    rows = summary.merge(main_lines(fits).dropna(subset="intercept_ns")[[*KEY, *line]])
    line_ns = rows["intercept_ns"] + rows["per_byte_ns"] * rows["size_bytes"]
    misses = {
        f"miss_percent{end}": 100 * (rows[f"time_ns{end}"] / line_ns.where(line_ns > 0) - 1)
        for end in ENDS
    }
    fitted = rows["size_bytes"].between(rows["size_min_bytes"], rows["size_max_bytes"])
    return rows.drop(columns=line).assign(**misses, fitted=fitted)


def main_lines(segments: pd.DataFrame) -> pd.DataFrame:
    """The rows of `segments` that `fit` returns."""
    return segments[is_main(segments)].reset_index(drop=True)


def is_main(segments: pd.DataFrame) -> pd.Series:
    return segments["part"].isin(["whole", "restricted"])


def model(samples: pd.DataFrame, fit_lines: Fit = fit_segments) -> Model:
    """Here `fixed_ns` is each line's intercept, whether or not that is a cost."""
    launches = launch_medians(samples)
    series = group_ids(launches, KEY)
    names = group_names(launches, KEY, series)
    points = launches[["size_bytes", "time_ns"]].assign(
        segment=series, launch=pd.factorize(launches["launch"])[0]
    )
    points = points[points.groupby("segment")["size_bytes"].transform("nunique") >= 2]
    points = points.reset_index(drop=True)

    part = np.full(len(points), _COSTLY)
    ordinary = ~_is_costly(points).to_numpy()
    part[ordinary] = _place_in_range(points[ordinary].reset_index(drop=True), fit_lines)
    table, lines = fit_lines(points.assign(segment=points["segment"] * len(_PARTS) + part))

    series, part = np.divmod(table.index.to_numpy(dtype=np.intp), len(_PARTS))
    divided = pd.Series(series).duplicated(keep=False).to_numpy()
    table["part"] = np.where(divided, np.array(_PARTS)[part], "whole")
    # The time of a small size may be nearly all fixed cost.
    table.loc[(table["sizes"] == 1) & np.isin(part, [_MAIN, _BELOW]), _PER_BYTE] = np.nan
    lines["segment"] = table.index.get_indexer(pd.Index(lines["segment"]))
    table = table[_COLUMNS].astype({"part": "str", "lack_of_fit": "str", "basis": "str"})
    sides = [side.reset_index(drop=True) for side in (names.take(series), table)]
    return Model(pd.concat(sides, axis="columns"), lines)


def _is_costly(points: pd.DataFrame) -> pd.Series:
    case = group_ids(points, ["segment", "size_bytes"])
    size = points["size_bytes"].where(points["size_bytes"] > 0)
    log_cost = pd.Series(np.log(points["time_ns"] / size)).groupby(case).transform("mean")
    # Rows are in order of size within a series.
    return log_cost > log_cost.groupby(points["segment"]).cummin() + math.log(
        thresholds.now().costly_factor
    )


def _place_in_range(points: pd.DataFrame, fit_lines: Fit) -> Ids:
    """Whether each point is in, below or above the widest range that its series' line fits.

    Of equally wide ranges, the one with the least misfit is taken.
    A series with no such range keeps all of its sizes, and its lack of fit is reported.
    """
    part = np.full(len(points), _MAIN)
    whole = fit_lines(points)[0]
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
            fit_lines(pending[(pending["band"] - start).between(0, width - 1)])[0]
            for start in range(dropped + 1)
        )
        passed = trials[trials["lack_of_fit"] != "found"].sort_values("misfit", kind="stable")
        best = passed[~passed.index.duplicated()].reindex(pending["segment"])
        size = pending["size_bytes"].to_numpy()
        part[pending.index[size < best["size_min_bytes"].to_numpy()]] = _BELOW
        part[pending.index[size > best["size_max_bytes"].to_numpy()]] = _ABOVE
        pending = pending[~pending["segment"].isin(passed.index)]
    return part
