"""What an app pays besides the steady time: first call, memory, slow calls, threads and code."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from cipherclock.common.errors import InputError
from cipherclock.plan.planned import Experiment, Planned
from cipherclock.raw.schema import Route, Scope

# Where the samples serve only for the output check.
_TOKEN = {"samples": 1, "calls": 2, "batch_ms": 0.001, "warmup_ms": 0}
_LEAD_IN = 1.25
# For estimates, where the device decides.
_USUAL_CPUS = 8


class _Cost(Experiment):
    def arms(self, planned: Planned) -> Iterator[Planned]:
        series = planned.series
        if series.scope != Scope.MESSAGE or series.operation == "round-trip":
            cause = f"the experiment {self.name} measures single operations on messages"
            remedy = "Give its group no scopes, and no operation round-trip."
            raise InputError("the suite", cause, remedy)
        for each in self.launches(planned):
            yield each.as_arm(self.name, self.name.replace("-", " "))

    def launches(self, planned: Planned) -> Iterator[Planned]:
        yield planned

    def words(self, arm: str) -> dict[str, str | int]:
        return {"probe": self.name}


def _briefly(planned: Planned) -> Planned:
    return replace(planned, timing=planned.timing.model_copy(update=_TOKEN))


class FirstCall(_Cost):
    name = "first-call"
    keyed = ()
    is_cold = True

    def launches(self, planned: Planned) -> Iterator[Planned]:
        """A process has only one first call."""
        obstacle = planned.unsupported
        if planned.algorithm.is_bulk and planned.series.operation == "decrypt":
            obstacle = obstacle or "the library must encrypt first, so decrypting is no first call"
        for size_bytes in planned.sizes_bytes:
            yield replace(_briefly(planned), sizes_bytes=(size_bytes,), unsupported=obstacle)


class Memory(FirstCall):
    name = "memory"


class SingleCalls(_Cost):
    name = "single-calls"
    keyed = ("calls", "limit_s")

    calls: int = Field(default=2000, ge=1, le=100_000)
    limit_s: float = Field(default=1, gt=0, le=3600)

    def words(self, arm: str) -> dict[str, str | int]:
        return {
            "probe": self.name,
            "probe_count": self.calls,
            "probe_ns": round(self.limit_s * 1e9),
        }

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        return measuring_s + self.limit_s


class Threads(_Cost):
    name = "threads"
    keyed = ("most", "window_s")

    most: int = Field(default=0, ge=0, le=256)
    """With 0, as many as the device has CPUs."""
    window_s: float = Field(default=0.2, ge=0.001, le=600)

    def launches(self, planned: Planned) -> Iterator[Planned]:
        obstacle = planned.unsupported
        if planned.series.route == Route.APK:
            obstacle = obstacle or "the app is pinned to one CPU, and so its threads would be"
        yield replace(planned, unsupported=obstacle)

    def arms(self, planned: Planned) -> Iterator[Planned]:
        """The scheduler places the threads, as it does an app's."""
        return (each.with_series(core="any") for each in super().arms(planned))

    def words(self, arm: str) -> dict[str, str | int]:
        return {
            "probe": self.name,
            "probe_count": self.most,
            "probe_ns": round(self.window_s * 1e9),
        }

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        return measuring_s + _LEAD_IN * self.window_s * (self.most or _USUAL_CPUS)


class CodeSize(_Cost):
    """The host finds the size. The launch shows that the algorithm works on the device."""

    name = "code-size"
    keyed = ()

    def launches(self, planned: Planned) -> Iterator[Planned]:
        yield _briefly(planned)

    def words(self, arm: str) -> dict[str, str | int]:
        return {}
