"""Intervals and tests for many groups at once. Too few values give NaN, and no interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from cipherstats.core.keys import Floats, Ids

ALPHA = 0.05


class Estimate(NamedTuple):
    point_estimate: Floats
    standard_error: Floats
    degrees_of_freedom: Floats

    def take(self, positions: Ids) -> "Estimate":
        return Estimate(*(each[positions] for each in self))

    def bounds(self) -> tuple[Floats, Floats]:
        margin = critical_t(self.degrees_of_freedom) * self.standard_error
        return self.point_estimate - margin, self.point_estimate + margin

    def log(self) -> "Estimate":
        """Of the logarithm of a positive quantity, by the delta method."""
        value, error, degrees_of_freedom = self
        return Estimate(np.log(value), error / value, degrees_of_freedom)

    def widened(self, known_sd: Floats) -> "Estimate":
        """With a further error of known size. The two margins add as squares (Banerjee, 1961)."""
        scale = special.ndtri(1 - ALPHA / 2) / critical_t(self.degrees_of_freedom)
        return self._replace(standard_error=np.hypot(self.standard_error, scale * known_sd))

    def columns(self, name: str) -> dict[str, Floats]:
        low, high = self.bounds()
        return {name: self.point_estimate, f"{name}_low": low, f"{name}_high": high}

    def exp_columns(self, name: str) -> dict[str, Floats]:
        """The columns for an estimate that was made on logarithms."""
        # Two wildly different launches can put a bound beyond the range of a float.
        with np.errstate(over="ignore"):
            return {column: np.exp(logs) for column, logs in self.columns(name).items()}

    def p_value(self) -> Floats:
        """Two-sided, against a true value of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self.point_estimate) / self.standard_error
        t[(self.point_estimate == 0) & (self.standard_error == 0)] = 0
        return np.asarray(2 * special.stdtr(self.degrees_of_freedom, -t))


def critical_t(degrees_of_freedom: Floats) -> Floats:
    # The quantile is slow, and most groups share their degrees of freedom.
    distinct, position = np.unique(degrees_of_freedom, return_inverse=True)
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


def weighted_means(values: Floats, weights: Floats, group: Ids) -> Floats:
    """NaN for a group with no weight. A value with no weight may be NaN."""
    groups = int(group.max(initial=-1)) + 1
    whole = totals(weights, group, groups)
    # Shares first, so that a group of one value gives exactly that.
    parts = np.where(weights > 0, values * divide(weights, whole[group]), 0)
    return np.where(whole > 0, totals(parts, group, groups), np.nan)


def slopes(x: Floats, y: Floats, group: Ids, groups: int) -> Estimate:
    """Of each group's line by least squares."""
    x, y = (each - means(each, group, groups).point_estimate[group] for each in (x, y))
    spread, count = totals(x**2, group, groups), totals(np.ones(len(x)), group, groups)
    slope = divide(totals(x * y, group, groups), spread)
    noise = divide(totals((y - slope[group] * x) ** 2, group, groups), count - 2)
    return Estimate(slope, np.sqrt(divide(noise, spread)), count - 2)


def two_stage_means(values: Floats, group: Ids, groups: int, added: NDArray[np.bool_]) -> Estimate:
    """As `means`, where values were `added` because the first ones gave too wide an interval.

    The spread of all values would then be too small on average. By Stein's rule (1945) the mean is
    of all values and the spread is of the first alone, which keeps the interval's coverage.
    """
    whole = means(values, group, groups)
    if not added.any():
        return whole
    first = means(values[~added], group[~added], groups)
    standard_error = first.standard_error * np.sqrt(
        divide(first.degrees_of_freedom + 1, whole.degrees_of_freedom + 1)
    )
    has_spread = first.degrees_of_freedom >= 1
    return Estimate(
        whole.point_estimate,
        *np.where(has_spread, (standard_error, first.degrees_of_freedom), whole[1:]),
    )


def holm(p_values: Floats, family: Ids) -> Floats:
    """Holm's step-down adjustment within each family. A NaN is not a test, and stays NaN.

    statsmodels takes one family at a time and collects garbage in each call, and a campaign has
    thousands of families. A test holds the two to the same results.
    """
    tests = pd.DataFrame({"family": family, "p": p_values}).dropna().sort_values(["family", "p"])
    remaining = tests.groupby("family").cumcount(ascending=False) + 1
    adjusted = (tests["p"] * remaining).groupby(tests["family"]).cummax().clip(upper=1)
    return adjusted.reindex(range(len(p_values))).to_numpy(dtype=np.float64)


def welch(a: Estimate, b: Estimate) -> Estimate:
    """The difference of two independent means, with Welch's (1947) degrees of freedom."""
    variance_a, variance_b = a.standard_error**2, b.standard_error**2
    variance = variance_a + variance_b
    spread = divide(variance_a**2, a.degrees_of_freedom) + divide(
        variance_b**2, b.degrees_of_freedom
    )
    degrees_of_freedom = np.where(
        variance == 0, a.degrees_of_freedom + b.degrees_of_freedom, divide(variance**2, spread)
    )
    return Estimate(a.point_estimate - b.point_estimate, np.sqrt(variance), degrees_of_freedom)


class Fieller(NamedTuple):
    """Fieller's (1954) confidence set for a ratio: each x at which a·x² − 2b·x + c ≤ 0."""

    a: Floats
    b: Floats
    c: Floats

    @classmethod
    def of(cls, above: Estimate, below: Estimate, covariance: Floats) -> "Fieller":
        t_squared = critical_t(above.degrees_of_freedom) ** 2
        return cls(
            below.point_estimate**2 - t_squared * below.standard_error**2,
            above.point_estimate * below.point_estimate - t_squared * covariance,
            above.point_estimate**2 - t_squared * above.standard_error**2,
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """NaN where the set is unbounded, as the divisor may be zero."""
        root = np.sqrt(np.maximum(self.b**2 - self.a * self.c, 0))
        return divide(self.b - root, self.a), divide(self.b + root, self.a)

    def excludes(self, ratio: Floats) -> NDArray[np.bool_]:
        return np.asarray((self.a * ratio - 2 * self.b) * ratio + self.c > 0)
