"""Whether arms differ, such as times of day or file types, when blocks are the repetitions."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from cipherstats.intervals import Estimate
from cipherstats.keys import Floats, Ids


class Blocked(NamedTuple):
    arms: Estimate
    """Each arm's departure from the average arm."""
    p_value: float


def blocked(values: Floats, block: Ids, arm: Ids) -> Blocked:
    """Two-way analysis of variance with one value per block and arm. Some may be missing."""
    arms, blocks = arm.max() + 1, np.eye(block.max() + 1)[block]
    contrasts = np.vstack([np.eye(arms - 1), -np.ones(arms - 1)])
    # Taking out each block's mean leaves the same estimates as a column for each block would.
    both = np.column_stack([values, contrasts[arm]])
    both -= (blocks / blocks.sum(axis=0)) @ (blocks.T @ both)
    response, design = both[:, 0], both[:, 1:]
    degrees = len(values) - blocks.shape[1] - (arms - 1)
    if arms < 2 or degrees < 1 or np.linalg.matrix_rank(design) < arms - 1:
        return Blocked(Estimate(*np.full((3, arms), np.nan)), math.nan)
    inverse = np.linalg.inv(design.T @ design)
    coefficients = inverse @ design.T @ response
    fitted = design @ coefficients
    variance = np.sum((response - fitted) ** 2) / degrees
    errors = np.sqrt(variance * np.diag(contrasts @ inverse @ contrasts.T))
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = special.fdtrc(arms - 1, degrees, fitted @ fitted / (arms - 1) / variance)
    estimate = Estimate(contrasts @ coefficients, errors, np.full(arms, float(degrees)))
    return Blocked(estimate, float(p_value))
