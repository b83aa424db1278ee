"""Whether arms differ, such as times of day or file types, when blocks are the repetitions."""

import math
from typing import NamedTuple

import numpy as np

from cipherstats.core.keys import Floats, Ids
from cipherstats.stats.intervals import Estimate


class Blocked(NamedTuple):
    arms: Estimate
    """Each arm's departure from the average arm."""
    p_value: float


def blocked(values: Floats, block: Ids, arm: Ids) -> Blocked:
    """Two-way analysis of variance with one value per block and arm. Some may be missing."""
    arms, blocks = arm.max() + 1, np.eye(block.max() + 1)[block]
    contrasts = np.vstack([np.eye(arms - 1), -np.ones(arms - 1)])
    design = np.column_stack([contrasts[arm], blocks])
    degrees_of_freedom = len(values) - design.shape[1]
    if arms < 2 or degrees_of_freedom < 1 or np.linalg.matrix_rank(design) < design.shape[1]:
        return Blocked(Estimate(*np.full((3, arms), np.nan)), math.nan)
    # Imported late, as it takes a second that most notebooks need not spend.
    from statsmodels.regression.linear_model import OLS

    fitted = OLS(values, design).fit()
    with np.errstate(divide="ignore", invalid="ignore"):
        each = fitted.t_test(np.column_stack([contrasts, np.zeros((arms, blocks.shape[1]))]))
        _, p_value, _ = fitted.compare_f_test(OLS(values, blocks).fit())
    return Blocked(
        Estimate(each.effect, each.sd, np.full(arms, float(degrees_of_freedom))), float(p_value)
    )
