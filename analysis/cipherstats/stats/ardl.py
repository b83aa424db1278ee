"""The lasting effect of one series on another, by an autoregressive distributed lag model.

Temperature and speed each resemble their own past, so that any two traces seem related. The
model explains speed by its own lags and by temperature and its lags, and tests their sum.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from cipherstats.core.keys import Floats
from cipherstats.stats.intervals import Estimate, Fieller

_MOST_LAGS = 8
_LEAST_DEGREES_OF_FREEDOM = 10


class Effect(NamedTuple):
    """Of a lasting rise of one unit. The bounds are NaN where the data leaves them open."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    points: int = 0


def fit(runs: Sequence[tuple[Floats, Floats]]) -> Effect:
    """Each run is evenly spaced (response, cause), with NaN for gaps and a level of its own."""
    lags = min(_MOST_LAGS, round(max((len(y) for y, _ in runs), default=0) ** (1 / 3)))
    blocks = [_lagged(y, x, lags) for y, x in runs if len(y) > lags]
    blocks = [block - block.mean(axis=0) for block in blocks if len(block)]
    points = sum(map(len, blocks))
    degrees_of_freedom = points - len(blocks) - (2 * lags + 1)
    if degrees_of_freedom < _LEAST_DEGREES_OF_FREEDOM:
        return Effect(points=points)
    rows = np.concatenate(blocks)
    response, design = rows[:, 0], rows[:, 1:]
    if np.ptp(design[:, lags]) < 1e-9:
        return Effect(points=points)
    # Imported late, as it takes a second that most notebooks need not spend.
    from statsmodels.regression.linear_model import OLS

    model = OLS(response, design)
    # Each run's level was taken out beforehand.
    model.df_resid = degrees_of_freedom
    fitted = model.fit()
    # The effect is above / below: the sum of the cause's lags over one less the response's.
    sums = np.array([[0] * lags + [1] * (lags + 1), [-1] * lags + [0] * (lags + 1)])
    above, below = sums @ fitted.params + [0, 1]
    spread = fitted.cov_params(r_matrix=sums)
    # A persistent response holds few independent values, and each run's level uses up some.
    # The divisor is set by simulation, to hold the test's size on short and persistent traces.
    independent = points * min(max(below, 0), 1) / (2 - min(max(below, 0), 1))
    counted = max(1, min(degrees_of_freedom, independent / (2 + 2 * len(blocks))))
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * special.stdtr(counted, -abs(above) / np.sqrt(spread[0, 0]))
    if below <= 0:
        return Effect(p_value=float(p_value), points=points)
    both = np.array([[above, below], np.sqrt(np.diag(spread)), [counted] * 2])
    low, high = Fieller.of(Estimate(*both[:, :1]), Estimate(*both[:, 1:]), spread[0, 1:]).bounds()
    return Effect(above / below, low[0], high[0], float(p_value), points)


def _lagged(response: Floats, cause: Floats, lags: int) -> Floats:
    """Columns: the response now and at each lag, then the cause likewise."""
    rows = np.hstack([sliding_window_view(each, lags + 1)[:, ::-1] for each in (response, cause)])
    return np.asarray(rows[~np.isnan(rows).any(axis=1)])
