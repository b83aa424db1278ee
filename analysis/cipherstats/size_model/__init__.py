"""Time against size: what a message costs, and what each byte."""

import pandas as pd

from cipherstats.core.keys import ENDS, KEY
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.size_model import model
from cipherstats.size_model.model import main_lines
from cipherstats.timing.summary import launch_medians

__all__ = ["fit", "main_lines", "residuals", "segments"]


def fit(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Find the cost per message and per byte of each series that has two or more sizes.

    Takes samples. Returns one row for each series: KEY; fixed_ns, per_byte_ns, fixed_cycles and
    per_byte_cycles, each with `_low` and `_high`; clock_mhz, size_min_bytes, size_max_bytes, part,
    lack_of_fit, misfit, basis, intercept_ns, break_bytes, short_per_byte_ns.
    The model is `fixed_ns + per_byte_ns × size`. Where that lacks fit, it is
    `fixed_ns + short_per_byte_ns × size` below `break_bytes`, and from there on
    `intercept_ns + per_byte_ns × size`. `misfit` is its largest residual at any measured size.
    Method: a Gamma regression with identity link. `basis` says where the intervals come from:
    `launches`, or, for data with one value for each case, only the `scatter` about the line.
    """
    return main_lines(segments(samples, thresholds=thresholds))


def segments(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Fit the models of `fit`, and further lines to the sizes that those leave out.

    Takes samples. Returns the columns of `fit`. A further row's `part` is `above` or `costly`.
    """
    return model.segments(launch_medians(samples), thresholds)


def residuals(summary: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """Say how far each case lies above its series' model.

    Takes the tables of `summarize`, and of `fit` or `segments`. Returns the summary's rows that
    have a model, with miss_percent, its interval, and `fitted`: whether it covers that size.
    """
    curve = [*model.CURVE, "size_min_bytes", "size_max_bytes"]
    rows = summary.merge(main_lines(fits).dropna(subset="intercept_ns")[[*KEY, *curve]])
    model_ns = pd.Series(model.time_ns(rows, rows["size_bytes"]))
    percents = {
        f"miss_percent{end}": 100 * (rows[f"time_ns{end}"] / model_ns.where(model_ns > 0) - 1)
        for end in ENDS
    }
    fitted = rows["size_bytes"].between(rows["size_min_bytes"], rows["size_max_bytes"])
    return rows.drop(columns=curve).assign(**percents, fitted=fitted)
