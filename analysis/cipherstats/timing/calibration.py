"""Whether the core was at its best around a batch, as a fixed loop on either side of it shows.

A batch is never judged by its own time, since keeping the fast ones would bias the result.
"""

import numpy as np
import pandas as pd

from cipherstats.core.keys import Floats, Ids

# The device's best level, without the few readings that a coarse clock cuts short.
LEVEL_QUANTILE = 0.05
# A shared core or a lower clock step costs more than this, and the loop's own noise less.
TOLERANCE = 1.10
# A thread that had less of the wall time than this was kept from running.
LEAST_CPU_SHARE = 0.9


def relative(before_ns: Floats, after_ns: Floats, pool: Ids) -> Floats:
    """The slower reading over its pool's level; NaN where a batch has no readings.

    A pool is one device, campaign, cluster and harness. Across those, the level itself differs.
    """
    readings = pd.Series(np.concatenate([before_ns, after_ns]))
    readings = readings.where(readings > 0)
    level_ns = readings.groupby(np.tile(pool, 2)).quantile(LEVEL_QUANTILE).reindex(pool).to_numpy()
    slower_ns = np.maximum(*readings.to_numpy().reshape(2, -1))
    return np.asarray(slower_ns / level_ns)


def is_starved(batches: pd.DataFrame) -> pd.Series:
    """Files and a key store wait as part of their work, so their CPU time says nothing."""
    waits = (batches["scope"] == "file") | (batches["library"] == "keystore")
    return (batches["cpu_ns"] < LEAST_CPU_SHARE * batches["time_ns"]) & ~waits


def undisturbed(batches: pd.DataFrame) -> pd.Series:
    """From the column `yardstick`, as `relative` gives it. Missing where that is."""
    is_calm = (batches["yardstick"] <= TOLERANCE) & ~(
        batches["moved"] | batches["slept"] | is_starved(batches)
    )
    return is_calm.astype("boolean").where(batches["yardstick"].notna())
