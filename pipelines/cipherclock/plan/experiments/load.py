"""The experiments that load a device without a break: soak, preheat and energy."""

import math
import random
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from cipherclock.plan.planned import Experiment, Occasion, Planned, Waits, WaitStep, timed
from cipherclock.raw import dumpsys

Seconds = Annotated[float, Field(ge=0.01, le=86_400)]

# Short enough to follow sensors that are read once a second, and to end a window on time.
_LONGEST_BATCH_S, _BATCHES_PER_WINDOW = 0.25, 10
# As many as a payload can count: a load ends by the clock, however much the device slows.
_ENDLESS_SAMPLES = 2**31 - 1


class Load(Experiment):
    @property
    @abstractmethod
    def load_s(self) -> float:
        """For how long each launch works."""

    @property
    def load_window_s(self) -> float:
        return self.load_s

    def arms(self, planned: Planned) -> Iterator[Planned]:
        return self.loads(planned, self.name)

    def loads(self, planned: Planned, arm: str) -> Iterator[Planned]:
        """A launch for each size, as a second size would find the device hot."""
        batch_s = min(_LONGEST_BATCH_S, self.load_window_s / _BATCHES_PER_WINDOW)
        samples = math.ceil(self.load_s / batch_s)
        timing = planned.timing.model_copy(
            update={"samples": samples, "batch_ms": 1000 * batch_s, "calls": 0, "pause_ms": 0}
        )
        for size_bytes in planned.sizes_bytes:
            yield replace(planned, sizes_bytes=(size_bytes,), timing=timing).as_arm(arm)

    def waits(self, occasion: Occasion) -> Waits:
        return Waits([occasion.cool], [])

    def words(self, arm: str) -> dict[str, str | int]:
        return {"samples": _ENDLESS_SAMPLES, "limit_ns": round(self.load_s * 1e9)}


class Soak(Load):
    """How speed changes under a long load."""

    name = "soak"
    keyed = ("windows", "window_s")

    windows: int = Field(default=30, ge=2, le=10_000)
    window_s: Seconds = 60

    @property
    def load_s(self) -> float:
        return self.windows * self.window_s

    @property
    def load_window_s(self) -> float:
        return self.window_s


class Preheat(Load):
    """The same work after heating the device, and after resting it as long."""

    name = "preheat"
    keyed = ("heat_s", "run_s")

    heat_s: Seconds = 120
    run_s: Seconds = 10

    @property
    def load_s(self) -> float:
        return self.run_s

    def arms(self, planned: Planned) -> Iterator[Planned]:
        yield from self.loads(planned, "preheated")
        yield from self.loads(planned, "cooled")

    def waits(self, occasion: Occasion) -> Waits:
        heat, rest = (
            timed("heat", "preheat", self.heat_s, "any"),
            timed("rest", "rest", self.heat_s),
        )
        return Waits([occasion.cool, heat if occasion.arm == "preheated" else rest], [])

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        return self.heat_s + measuring_s


class Energy(Load):
    """A window of load and an idle one, in random order, on battery."""

    name = "energy"
    keyed = ("window_s", "settle_s", "batterystats")

    window_s: Seconds = 300
    settle_s: Seconds = 20
    """A fuel gauge averages, so it needs time to forget the window before."""
    batterystats: bool = False
    """Off unless asked for, because it erases the phone's own record of battery use."""
    unplug_limit_s: Seconds = 600

    @property
    def load_s(self) -> float:
        return self.window_s

    def waits(self, occasion: Occasion) -> Waits:
        def opening(phase: str) -> list[WaitStep]:
            settle = timed("rest", "settle", self.settle_s)
            return [occasion.cool, settle, *self._ask(f"{phase} reset", "stats reset", "--reset")]

        def closing(phase: str) -> list[WaitStep]:
            return self._ask(f"{phase} batterystats", dumpsys.BATTERYSTATS_LINES)

        chance = random.Random(f"{occasion.seed} {occasion.round} {occasion.order}")
        idle_first = chance.random() < 0.5
        idle = [*opening("idle"), timed("rest", "idle", self.window_s), *closing("idle")]
        before = [*(idle if idle_first else []), *opening("load")]
        after = [*closing("load"), *([] if idle_first else idle)]
        guarded = str(len(before) + 1 + len(after))
        return Waits(
            [timed("unplugged", "unplugged", self.unplug_limit_s, guarded), *before], after
        )

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        return self.window_s + 2 * self.settle_s + measuring_s

    def _ask(self, purpose: str, pattern: str, *options: str) -> list[WaitStep]:
        step = WaitStep("answer", purpose, 0, [pattern, "dumpsys", "batterystats", *options])
        return [step] if self.batterystats else []
