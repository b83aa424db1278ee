"""The settings of the analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """What widens intervals and changes verdicts. Give one to a `Page`, or as `thresholds=`."""

    campaign_sd_native: float = 0.007
    """How far native code's cycles differ between campaigns, as a standard deviation. This and the
    next three widen intervals; docs/statistics.md says where the values come from."""
    campaign_sd_runtime: float = 0.02
    """The same for Java and for files, where a JIT, a collector or the kernel takes part."""
    campaign_sd_top_clock: float = 0.01
    """How far the top clock differs, at which a time is stated."""
    campaign_sd_any_clock: float = 0.035
    """In its place for a time with no measured clock: of work that waits, or from raw format 2."""
    equivalent_ratio: float = 1.05
    """Two times are equivalent if their ratio's whole interval lies within this factor."""
    noticeable_change: float = 1.1
    """A launch has not settled if its time steps by this factor."""
    tolerated_misfit: float = 0.05
    lack_of_fit_alpha: float = 0.01
    """No real cost is exactly linear, and enough launches would reject every line. So a line is
    rejected only if the evidence is this strong and it also misses some size by that share."""
    cliff_factor: float = 1.2
    """Cost per byte should fall with size. The largest sizes are left out of a line that lacks fit
    if theirs has risen by this much, as when a message outgrows a cache."""
    costly_factor: float = 3
    """A rise this steep means that other code is running, and any such size is left out."""
    jni_line_up_to_bytes: int = 16384
    """Larger messages leave the fastest cache, and then no one line fits."""
    slowed_share: float = 0.95
    """A soak has slowed once its rate stays below this share of its early rate."""
    least_soak_s: float = 60
    """A shorter soak cannot tell whether a device slows, unless a sensor shows throttling."""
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
