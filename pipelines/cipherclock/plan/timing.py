"""How a case is timed: the `protocol` section of a suite."""

from pydantic import Field

from cipherclock.common.yaml_file import Settings

_DAY_MS = 86_400_000


class Timing(Settings):
    """How a case is timed. Native code warms up per case, a Java runtime per launch."""

    samples: int = Field(default=10, ge=1, le=100_000)
    batch_ms: float = Field(default=2, gt=0, le=_DAY_MS)
    calls: int = Field(default=0, ge=0, le=10**9)
    """Per sample. With 0, as many as fill `batch_ms`."""
    warmup_ms: float = Field(default=10, ge=0, le=_DAY_MS)
    pause_ms: float = Field(default=0, ge=0, le=_DAY_MS)
    """Idle time before each sample."""
    rest_ms: float = Field(default=0, ge=0, le=_DAY_MS)
    """Idle time before each case."""
    limit_ms: float = Field(default=1000, gt=0, le=_DAY_MS)
    """Slow calls end sampling early: after this long, or three times the expected if more."""
    turns: bool = True
    """Whether the libraries compared are interleaved. They never are with a pause or a rest."""
    deadline_s: float = Field(default=60, gt=0, le=_DAY_MS / 1000)
    """How much longer than expected a case may take before it counts as hung."""


class JavaTiming(Timing):
    batch_ms: float = Field(default=10, gt=0, le=_DAY_MS)
    warmup_ms: float = Field(default=3000, ge=0, le=_DAY_MS)


BRIEF = Timing(samples=10, batch_ms=0.5, warmup_ms=1.5, limit_ms=15)
"""For native code whose suite states no timing. Launches differ far more than their batches do, so
the time goes into many short ones."""


BRIEF_JAVA = JavaTiming(samples=30, batch_ms=1, limit_ms=100)
"""Likewise for Java, whose launches are too costly for more. Short batches fit between spells."""


class Timings(Settings):
    native: Timing = Timing()
    java: JavaTiming = JavaTiming()
