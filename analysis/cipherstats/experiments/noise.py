"""Noise for simulations, which resembles its own past as that of real timings does."""

import itertools

import numpy as np
from numpy.random import Generator

from cipherstats.core.keys import Floats


def wander(random: Generator, count: int, memory: float, spread: float) -> Floats:
    """Stationary AR(1) noise with this standard deviation."""
    shocks = random.normal(0, spread * np.sqrt(1 - memory**2), count)
    shocks[0] /= np.sqrt(1 - memory**2)
    return np.array([*itertools.accumulate(shocks.tolist(), lambda past, new: memory * past + new)])
