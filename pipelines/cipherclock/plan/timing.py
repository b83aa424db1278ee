"""How a case is timed: the `protocol` section of a suite."""

from typing import Self

from pydantic import Field

from cipherclock.common.yaml_file import Settings

_DAY_MS = 86_400_000


class Timing(Settings):
    """How a case is timed. Native code warms up per case, a Java runtime per launch.

    Launches differ far more than their batches do, so the time goes into many short ones.
    """

    samples: int = Field(default=10, ge=1, le=100_000)
    batch_ms: float = Field(default=0.5, gt=0, le=_DAY_MS)
    calls: int = Field(default=0, ge=0, le=10**9)
    """Per sample. With 0, as many as fill `batch_ms`."""
    warmup_ms: float = Field(default=1.5, ge=0, le=_DAY_MS)
    pause_ms: float = Field(default=0, ge=0, le=_DAY_MS)
    """Idle time before each sample."""
    rest_ms: float = Field(default=0, ge=0, le=_DAY_MS)
    """Idle time before each case."""
    limit_ms: float = Field(default=15, gt=0, le=_DAY_MS)
    """Slow calls end sampling early: after this long, or three times the expected if more."""
    turns: bool = True
    """Whether the libraries compared are interleaved. They never are with a pause or a rest."""
    deadline_s: float = Field(default=60, gt=0, le=_DAY_MS / 1000)
    """How much longer than expected a case may take before it counts as hung."""

    def over(self, base: Self) -> Self:
        """The settings that this states, and for the rest those of `base`."""
        return base.model_copy(update=self.model_dump(exclude_unset=True))


class JavaTiming(Timing):
    """A runtime's launches are too costly to have many, so each has more batches."""

    samples: int = Field(default=30, ge=1, le=100_000)
    batch_ms: float = Field(default=1, gt=0, le=_DAY_MS)
    warmup_ms: float = Field(default=3000, ge=0, le=_DAY_MS)
    limit_ms: float = Field(default=100, gt=0, le=_DAY_MS)


class Timings(Settings):
    native: Timing = Timing()
    java: JavaTiming = JavaTiming()

    def over(self, base: "Timings") -> "Timings":
        """The settings that this states, and for the rest those of `base`."""
        return Timings(native=self.native.over(base.native), java=self.java.over(base.java))
