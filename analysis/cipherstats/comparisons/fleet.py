"""How libraries compare on devices in general. Here the device is the unit, and not the launch."""

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import judged
from cipherstats.core.keys import as_text, group_ids, group_names
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import means

_FAMILY = ["kind", "algorithm", "operation", "size_bytes"]
_NAMES = [*_FAMILY, "library_a", "library_b"]
_SETTINGS = ["scope", "hardware", "core", "variant", "route_a", "route_b"]
PAIR = [*_NAMES, *_SETTINGS]


def fleet(comparison: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Compare libraries on devices in general.

    Takes the table of `compare`. Returns one row for each kind of device and pair of libraries at
    one task and size: devices, ratio, ratio_low, ratio_high, verdict, and the three below.
    `ratio` is the geometric mean of the devices' ratios. Its t interval has one degree of freedom
    fewer than the devices, so one device gives none. `ratio_least`, `ratio_most` and `spread`, the
    geometric standard deviation, say how far the devices differ.
    """
    rows = as_text(comparison[comparison["library_a"] != comparison["library_b"]])
    pair = group_ids(rows, PAIR)
    table = group_names(rows, PAIR, pair)
    ratio = rows["ratio"].astype("float64")
    logs = means(np.log(ratio.to_numpy()), pair, len(table))
    verdicts = judged(logs, group_ids(table, _FAMILY), thresholds)
    del verdicts["p_holm"]
    return table[_NAMES].assign(
        devices=np.bincount(pair, minlength=len(table)),
        **verdicts,
        ratio_least=ratio.groupby(pair).min().to_numpy(),
        ratio_most=ratio.groupby(pair).max().to_numpy(),
        spread=np.exp(logs.standard_error * np.sqrt(logs.degrees_of_freedom + 1)),
        **{name: table[name] for name in _SETTINGS},
    )
