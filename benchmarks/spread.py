"""How far our results differ between repeats, over how far a default `openssl speed`'s do."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from benchmarks import launches
from benchmarks.rows import Row, Target
from benchmarks.upstream import openssl
from cipherclock.plan import rounds
from cipherstats.core.keys import Floats

_DEFAULT_S = 3
# As many as there are rounds, so that a run of speed separates each round from the next.
_CASES = (
    ("aes-128-gcm", 16),
    ("aes-128-gcm", 16384),
    ("aes-128-cbc", 1024),
    ("chacha20-poly1305", 16384),
    ("sha-256", 1024),
)


def rows(repeats: int) -> Iterator[Row]:
    comparisons = [openssl.comparison(*case, seconds=_DEFAULT_S) for case in _CASES]
    plan = [
        launches.planned("openssl", each.algorithm, each.operation, each.size_bytes)
        for each in comparisons
    ]
    assert len(comparisons) == rounds.USUAL
    ours_ns = np.empty((repeats, rounds.USUAL, len(plan)))
    theirs_ns = np.empty((repeats, len(plan)))
    with launches.on_one_cpu():
        for repeat, at in np.ndindex(theirs_ns.shape):
            theirs_ns[repeat, at] = comparisons[at].their_time_ns()
            ours_ns[repeat, at] = [
                case.time_ns for series in plan for case in launches.launch(series).values()
            ]
    ours, theirs = np.log(ours_ns).mean(axis=1), np.log(theirs_ns)

    def ratio(chosen: Floats) -> float:
        return _spread(ours[chosen.astype(int)]) / _spread(theirs[chosen.astype(int)])

    every = np.arange(repeats, dtype=float)
    low, high = stats.bootstrap((every,), ratio, method="percentile", rng=0).confidence_interval
    against = f"speed for {_DEFAULT_S} s, whose spread is {_spread(theirs):.1%}"
    yield Row("spread between repeats", against, ratio(every), (low, high), repeats, Target(most=1))


def _spread(logs: Floats) -> float:
    """The standard deviation between repeats, pooled over the cases."""
    return float(np.sqrt(logs.var(axis=0, ddof=1).mean()))
