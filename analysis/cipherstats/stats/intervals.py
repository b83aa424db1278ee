"""Student's t for many groups at once. Too few values give NaN, never an invented interval."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from cipherstats.core.keys import Floats, Ids

ALPHA = 0.05


class Estimate(NamedTuple):
    value: Floats
    error: Floats
    degrees: Floats

    def bounds(self) -> tuple[Floats, Floats]:
        reach = critical_t(self.degrees) * self.error
        return self.value - reach, self.value + reach

    def columns(self, name: str) -> dict[str, Floats]:
        low, high = self.bounds()
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}

    def exp_columns(self, name: str) -> dict[str, Floats]:
        """The columns for an estimate that was made on logarithms."""
        # Two wildly different launches can put a bound beyond the range of a float.
        with np.errstate(over="ignore"):
            return {column: np.exp(logs) for column, logs in self.columns(name).items()}

    def p_value(self) -> Floats:
        """Two-sided, against a true value of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self.value) / self.error
        t[(self.value == 0) & (self.error == 0)] = 0
        return np.asarray(2 * special.stdtr(self.degrees, -t))


def critical_t(degrees: Floats) -> Floats:
    # The quantile is slow, and most groups share their degrees of freedom.
    distinct, position = np.unique(degrees, return_inverse=True)
    return np.asarray(special.stdtrit(distinct, 1 - ALPHA / 2), dtype=np.float64)[position]


def totals(values: Floats, group: Ids, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def divide(above: Floats, below: Floats) -> Floats:
    """NaN wherever `below` is not positive."""
    return np.asarray(np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0))


def means(values: Floats, group: Ids, groups: int) -> Estimate:
    count = totals(np.ones(len(group)), group, groups)
    mean = divide(totals(values, group, groups), count)
    squares = totals((values - mean[group]) ** 2, group, groups)
    return Estimate(mean, np.sqrt(divide(squares, count * (count - 1))), count - 1)


def two_stage_means(values: Floats, group: Ids, groups: int, added: NDArray[np.bool_]) -> Estimate:
    """As `means`, where values were `added` because the first ones gave too wide an interval.

    The spread of all values would then be too small on average. By Stein's rule (1945) the mean is
    of all values and the spread is of the first alone, which keeps the interval's coverage.
    """
    whole = means(values, group, groups)
    if not added.any():
        return whole
    first = means(values[~added], group[~added], groups)
    error = first.error * np.sqrt(divide(first.degrees + 1, whole.degrees + 1))
    has_spread = first.degrees >= 1
    return Estimate(whole.value, *np.where(has_spread, (error, first.degrees), whole[1:]))
