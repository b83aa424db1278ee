"""Time as a fixed cost plus a cost per byte, over the sizes where that holds."""

import pandas as pd

from cipherstats.core.keys import ENDS, KEY
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.size_model import model
from cipherstats.size_model.model import main_lines
from cipherstats.timing.summary import launch_medians

__all__ = ["fit", "main_lines", "residuals", "segments"]


def fit(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Fit `time = fixed_ns + per_byte_ns × size` to each series that has two or more sizes.

    Takes samples. Returns one row for each series: KEY; fixed_ns, per_byte_ns, fixed_cycles and
    per_byte_cycles, each with `_low` and `_high`; clock_mhz,
    size_min_bytes, size_max_bytes, part, lack_of_fit, misfit, basis, intercept_ns.
    The line holds between those two sizes, and `part` says whether they span the `whole` range
    or a `restricted` one. A line that leaves out smaller sizes has no `fixed_ns`.
    Method: a Gamma regression with identity link. `basis` says where the intervals come from:
    `launches`, or, for data with one value for each case, only the `scatter` about the line.
    """
    return main_lines(segments(samples, thresholds=thresholds))


def segments(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Fit the lines of `fit`, and further lines to the sizes that those leave out.

    Takes samples. Returns the columns of `fit`. A further row's `part` is `below`, `above` or
    `costly`.
    """
    return model.segments(launch_medians(samples), thresholds)


def residuals(summary: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """Say how far each case lies above its series' line.

    Takes the tables of `summarize`, and of `fit` or `segments`. Returns the summary's rows that
    have a line, with miss_percent, its interval, and `fitted`: whether the line covers that size.
    """
    line = ["intercept_ns", "per_byte_ns", "size_min_bytes", "size_max_bytes"]
    rows = summary.merge(main_lines(fits).dropna(subset="intercept_ns")[[*KEY, *line]])
    line_ns = rows["intercept_ns"] + rows["per_byte_ns"] * rows["size_bytes"]
    percents = {
        f"miss_percent{end}": 100 * (rows[f"time_ns{end}"] / line_ns.where(line_ns > 0) - 1)
        for end in ENDS
    }
    fitted = rows["size_bytes"].between(rows["size_min_bytes"], rows["size_max_bytes"])
    return rows.drop(columns=line).assign(**percents, fitted=fitted)
