"""The limits at which the analysis changes its verdicts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """The limits at which verdicts change. Give one to a `Page`, or as `thresholds=`."""

    equivalent_ratio: float = 1.05
    """Two times are equivalent if their ratio's whole interval lies within this factor."""
    noticeable_change: float = 1.1
    """A launch has not settled if its time steps by this factor."""
    tolerated_misfit: float = 0.05
    lack_of_fit_alpha: float = 0.01
    """No real cost is exactly linear, and enough launches would reject every line. So a line is
    rejected only if the evidence is this strong and it also misses some size by that share."""
    costly_factor: float = 3
    """Cost per byte should fall with size. A rise this steep means that other code is running."""
    jni_line_up_to_bytes: int = 16384
    """Larger messages leave the fastest cache, and then no one line fits."""
    slowed_share: float = 0.9
    """A soak has slowed once its rate stays below this share of its first window's."""
    least_days: int = 5
    """With fewer, the time of day gets no test."""
    least_counter_steps: float = 3
    """With fewer steps between load and idle, a counter's rounding is over a fifth of a pair."""
    far_ahead_factor: float = 100
    """The audit excludes a library this much faster than all others. AES instructions give 30."""
    stream_gap_factor: float = 5
    """It excludes one direction of a stream mode that is this much faster than the other."""


USUAL = Thresholds()
"""Those of the result tables, the first page and the dataset."""
