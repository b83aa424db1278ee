"""What the readings around a batch say of the core: its clock, and whether it was shared.

A chain of dependent operations gives the clock. The calibration loop is bound by the core's
throughput, so the cycles that it takes show a shared core, whatever the clock.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core.keys import Floats, Ids

# The loop's usual best, without the few readings that a coarse timer cuts short.
LEVEL_QUANTILE = 0.05
# Likewise the top clock. A boosting core may reach it for only a few per cent of a campaign.
TOP_QUANTILE = 0.99
# A shared core costs the loop more than this, and its own noise less.
TOLERANCE = 1.10


class Readings(NamedTuple):
    """Of many batches. A reading has two rows, before and after, and is NaN where there is none."""

    loop_ns: Floats
    clock_mhz: Floats
    core: Ids
    """One for each device, cluster, condition and system, which has a top clock of its own."""
    harness: Ids
    """One for each core, campaign and route, in which the loop has a level of its own."""

    def columns(self, usual: "Readings") -> dict[str, Floats]:
        """`yardstick`, `clock_mhz` and `top_mhz`, by the levels that the `usual` batches show."""
        level = _quantile(usual._work(), usual._pool(), LEVEL_QUANTILE, self._pool())
        relative = self._work() / level
        # Far fewer cycles than usual mean that the chain was interrupted, and its clock is wrong.
        relative = np.where(np.isnan(self._clock()), relative, np.maximum(relative, 1 / relative))
        top_mhz = _quantile(usual._clock()[None], usual.core, TOP_QUANTILE, self.core)
        return {"yardstick": relative.max(axis=0), "clock_mhz": self._clock(), "top_mhz": top_mhz}

    def _clock(self) -> Floats:
        """The mean of the two readings, unless an interrupt has lowered one."""
        low, high = self.clock_mhz.min(axis=0), self.clock_mhz.max(axis=0)
        return np.asarray(np.where(low * TOLERANCE < high, high, (low + high) / 2))

    def _work(self) -> Floats:
        """The loop's cycles; without a clock, its time, which a low clock lengthens too."""
        return np.where(np.isnan(self._clock()), self.loop_ns, self.loop_ns * self.clock_mhz)

    def _pool(self) -> Ids:
        return 2 * self.harness + np.isnan(self._clock())


def _quantile(values: Floats, pool: Ids, share: float, wanted: Ids) -> Floats:
    found = pd.Series(values.ravel()).groupby(np.tile(pool, len(values))).quantile(share)
    return np.asarray(found.reindex(wanted), dtype=np.float64)


def undisturbed(batches: pd.DataFrame) -> pd.Series:
    """Whether a batch had its core to itself. Missing where the column `yardstick` is."""
    is_calm = (batches["yardstick"] <= TOLERANCE) & ~(batches["moved"] | batches["slept"])
    return is_calm.astype("boolean").where(batches["yardstick"].notna())
