"""Many Gamma regressions with identity link at once.

Timing noise is proportional to the time, so least squares would let the largest size decide the
fixed cost. A campaign needs up to 100,000 lines, which is minutes of work for statsmodels one at a
time; the tests check this module against its GLM.
"""

from typing import NamedTuple

import numpy as np

from cipherstats.core.keys import Floats, Ids
from cipherstats.stats.intervals import Estimate, divide, totals

_MOST_ITERATIONS = 200
# A line has converged when a step moves its fitted values by less than this share.
_TOLERANCE = 1e-8


class Points(NamedTuple):
    x: Floats
    y: Floats
    line: Ids
    lines: int

    def total(self, values: Floats) -> Floats:
        return totals(values, self.line, self.lines)

    def predict(self, coefficients: Floats) -> Floats:
        return np.asarray(coefficients[0][self.line] + coefficients[1][self.line] * self.x)


def fit(points: Points) -> Floats:
    """Intercepts and slopes as two rows. Each line needs two distinct x, and positive y."""
    coefficients = weighted(points, points.y)
    # The search must start from a line that is positive at every point; a flat one always is.
    invalid = np.isinf(_deviance(points, coefficients))
    coefficients[0, invalid] = (points.total(points.y) / _counts(points))[invalid]
    coefficients[1, invalid] = 0

    active = np.arange(points.lines)
    deviance = _deviance(points, coefficients)
    stride = np.ones(points.lines)
    for _ in range(_MOST_ITERATIONS):
        if not len(active):
            break
        current = coefficients[:, active]
        fitted = points.predict(current)
        step = stride * (weighted(points, fitted) - current)
        proposed = _deviance(points, current + step)
        # Plain scoring can overshoot on points that are far from any line.
        better = proposed <= deviance
        coefficients[:, active[better]] += step[:, better]
        moving = points.total((points.predict(step) / fitted) ** 2) > _TOLERANCE**2
        deviance = np.minimum(deviance, proposed)[moving]
        stride = np.where(better, 1, stride / 2)[moving]
        active = active[moving]
        rows = moving[points.line]
        renumbered = (np.cumsum(moving) - 1)[points.line[rows]]
        points = Points(points.x[rows], points.y[rows], renumbered, len(active))
    return coefficients


def scatter_estimates(points: Points, coefficients: Floats) -> tuple[Estimate, Estimate]:
    """Intercepts and slopes with the errors that the scatter about each line implies."""
    fitted = points.predict(coefficients)
    degrees_of_freedom = _counts(points) - 2
    dispersion = divide(points.total((points.y / fitted - 1) ** 2), degrees_of_freedom)
    weight, centre, spread = _moments(points, fitted**-2)
    errors = np.sqrt([dispersion * (1 / weight + centre**2 / spread), dispersion / spread])
    fixed, slope = (Estimate(coefficients[at], errors[at], degrees_of_freedom) for at in (0, 1))
    return fixed, slope


def _counts(points: Points) -> Floats:
    return points.total(np.ones(len(points.x)))


def _moments(points: Points, weights: Floats) -> tuple[Floats, Floats, Floats]:
    weight = points.total(weights)
    centre = points.total(weights * points.x) / weight
    return weight, centre, points.total(weights * (points.x - centre[points.line]) ** 2)


def weighted(points: Points, fitted: Floats) -> Floats:
    """One step of the fit: least squares, with each residual taken as a share of `fitted`."""
    weights = fitted**-2
    weight, centre, spread = _moments(points, weights)
    level = points.total(weights * points.y) / weight
    products = (points.x - centre[points.line]) * (points.y - level[points.line])
    slope = points.total(weights * products) / spread
    return np.stack([level - slope * centre, slope])


def shifts(points: Points, fitted: Floats, by: Floats) -> Floats:
    """The most that intercepts and slopes move if each point moves `by` so much, either way."""
    weights = fitted**-2
    weight, centre, spread = (each[points.line] for each in _moments(points, weights))
    of_slope = weights * (points.x - centre) / spread
    of_intercept = weights / weight - centre * of_slope
    return np.stack([points.total(np.abs(each) * by) for each in (of_intercept, of_slope)])


def _deviance(points: Points, coefficients: Floats) -> Floats:
    """Half the Gamma deviance, and infinity for a line that predicts a time of zero or less."""
    excess = divide(points.y, points.predict(coefficients)) - 1
    deviance = points.total(excess - np.log1p(excess))
    return np.where(np.isnan(deviance), np.inf, deviance)
