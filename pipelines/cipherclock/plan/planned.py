"""A series as one device is asked to launch it: its experiment, its waits and its duration."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import msgspec

from cipherclock import catalogue
from cipherclock.build.own.library import OwnLibrary
from cipherclock.catalogue import Algorithm
from cipherclock.catalogue.variant import Variant
from cipherclock.common.yaml_file import Settings
from cipherclock.plan.own_algorithms import OwnAlgorithm
from cipherclock.plan.timing import Timing
from cipherclock.raw.schema import Route, Series

# For estimates only. The usual rate is between what is done with AES instructions and without.
_ASSUMED_BYTES_PER_S = {"3des": 20e6, "blowfish": 80e6, "des": 50e6, "ecies": 30e6, "rc2": 30e6}
_USUAL_BYTES_PER_S = 400e6
_RSA_2048_KEYGEN_S, _ML_DSA_SIGN_S = 0.15, 0.001
_SLOW_CALL_S = {
    ("slh-dsa-sha2-128f", "sign"): 0.02,
    ("slh-dsa-sha2-128s", "keygen"): 0.05,
    ("slh-dsa-sha2-128s", "sign"): 0.4,
}
_ITERATION_S, _ARGON2_BLOCK_S = 0.5e-6, 0.8e-6
_JAVA_START_S = 0.6
_CASE_SETUP_S = 0.003
# A warm-up is too short to fill the heap once, so code that allocates would be timed with the
# kernel's page faults. The size is fixed because the default grows with the machine's memory.
TOUCHED_HEAP = ("-Xms128m", "-XX:+AlwaysPreTouch")
# The default depends on the machine. This one has a single thread, whose waits for a CPU the
# harness can tell from the cost of a collection.
_COLLECTOR = "-XX:+UseSerialGC"


class WaitStep(NamedTuple):
    """A step of the runner between launches. device_payloads/runner/runner.h lists the fields."""

    kind: str
    purpose: str
    limit_s: float
    fields: list[str]


class Waits(NamedTuple):
    before: list[WaitStep]
    after: list[WaitStep]


class Occasion(NamedTuple):
    """One launch, as far as its waits depend on it."""

    arm: str
    round: int
    order: int
    seed: str
    """The same for all launches of a campaign."""
    cool: WaitStep
    """The step that waits for the device to cool."""
    is_warm: bool
    """Whether a round or a continuous load has just ended."""


def timed(kind: str, purpose: str, duration_s: float, *more: str) -> WaitStep:
    """A step whose first field is its duration."""
    return WaitStep(kind, purpose, duration_s, [str(round(1000 * duration_s)), *more])


def ordinary_waits(occasion: Occasion) -> Waits:
    """A cool-down before the launch if the device is warm, and nothing else."""
    return Waits([occasion.cool] if occasion.is_warm else [], [])


class Experiment(Settings):
    """An experiment's section of a suite, and what it makes of the series that its group plans."""

    name: ClassVar[str]
    keyed: ClassVar[tuple[str, ...]]
    """The settings that could change a result, so that changing one measures again."""
    is_cold: ClassVar[bool] = False
    """Whether it measures what a fresh process pays, page faults included."""

    def arms(self, planned: "Planned") -> Iterator["Planned"]:
        """The launches that take the place of an ordinary one."""
        yield planned.as_arm(self.name)

    def waits(self, occasion: Occasion) -> Waits:
        return ordinary_waits(occasion)

    def words(self, arm: str) -> dict[str, str | int]:
        """What it changes in the launch line."""
        return {}

    def estimate_s(self, arm: str, measuring_s: float) -> float:
        """The time of a case whose samples take `measuring_s`, with the waits of known length."""
        return measuring_s

    @property
    def load_window_s(self) -> float:
        """The span in which a continuous load is analysed; 0 if it just takes its samples."""
        return 0


@dataclass(frozen=True)
class Planned:
    """A series at the sizes of one launch, or at sizes that `unsupported` rules out."""

    series: Series
    sizes_bytes: tuple[int, ...]
    timing: Timing
    unsupported: str = ""
    variant: Variant = field(default_factory=Variant)
    experiment: Experiment | None = None
    arm: str = ""
    """Its part in the experiment."""
    work: Algorithm | None = None
    """What a JNI call does instead of cryptography."""
    is_brief: bool = False
    """Whether its launches are so short that it gets more of them."""
    own: OwnLibrary | None = field(default=None, compare=False)
    """What its library is built from, unless that is built in."""
    declared: OwnAlgorithm | None = None
    """Its algorithm, unless that is in the catalogue."""

    @property
    def algorithm(self) -> Algorithm:
        if self.declared and not self.work:
            return self.declared.traits
        named, costs = self.work or catalogue.ALGORITHMS[self.series.algorithm], self.variant.argon2
        return replace(named, **costs._asdict()) if costs else named

    @property
    def library(self) -> catalogue.Library:
        """Its library's traits. The JNI calls are in no library, and take the platform's."""
        known = catalogue.LIBRARIES.get(self.series.library)
        return self.own.traits if self.own else known or catalogue.LIBRARIES["platform"]

    @property
    def is_java(self) -> bool:
        return self.series.route != Route.NATIVE

    @property
    def jvm_options(self) -> tuple[str, ...]:
        is_cold = self.experiment is not None and self.experiment.is_cold
        heap = () if is_cold else TOUCHED_HEAP
        return (_COLLECTOR, *heap) if self.series.route == Route.JVM else ()

    @property
    def load_window_s(self) -> float:
        return self.experiment.load_window_s if self.experiment else 0

    def as_arm(self, arm: str, label: str = "", **series: str) -> "Planned":
        """The variant is what keeps an experiment's launches apart from ordinary ones."""
        variant = ", ".join(filter(None, [self.series.variant, label or arm]))
        return replace(self.with_series(variant=variant, **series), arm=arm)

    def with_series(self, **changed: str) -> "Planned":
        return replace(self, series=msgspec.structs.replace(self.series, **changed))

    def estimate_s(self, size_bytes: int) -> float:
        """A case's share of the time of its launch."""
        if self.unsupported:
            return 0
        timing = self.timing
        warmup_s = timing.warmup_ms / 1000
        if self.is_java:
            warmup_s = (warmup_s + _JAVA_START_S) / len(self.sizes_bytes)
        idle_s = (timing.rest_ms + timing.samples * timing.pause_ms) / 1000
        windows_s = 0 if timing.calls else timing.samples * timing.batch_ms / 1000
        measuring_s = max(windows_s, self.work_s(size_bytes))
        if self.experiment:
            measuring_s = self.experiment.estimate_s(self.arm, measuring_s)
        return warmup_s + idle_s + measuring_s + _CASE_SETUP_S

    def work_s(self, size_bytes: int) -> float:
        """The part that no window bounds: the least calls of the samples, and a few for checks."""
        algorithm, timing = self.algorithm, self.timing
        call_s = size_bytes / _ASSUMED_BYTES_PER_S.get(algorithm.primitive, _USUAL_BYTES_PER_S)
        call_s += self.variant.iterations * _ITERATION_S
        call_s += algorithm.memory_kib * algorithm.passes * _ARGON2_BLOCK_S
        call_s += _SLOW_CALL_S.get((algorithm.name, self.series.operation), 0)
        if self.series.operation == "round-trip":
            call_s *= 2
        call_s += skewed_call_s(self.series, self.variant)
        within_limit = max(3, timing.limit_ms / 1000 / call_s) if call_s else 0
        return (
            (timing.samples * timing.calls or min(timing.samples, 10, within_limit)) + 6
        ) * call_s


def skewed_call_s(series: Series, variant: Variant) -> float:
    """The rough time of a call that tries again until it succeeds; 0 for any other."""
    algorithm = catalogue.ALGORITHMS.get(series.algorithm)
    if (
        algorithm
        and algorithm.primitive == "rsa"
        and (series.operation == "keygen" or variant.new_key)
    ):
        return float(_RSA_2048_KEYGEN_S * (algorithm.key_bits / 2048) ** 3.5)
    return _ML_DSA_SIGN_S * (series.algorithm.startswith("ml-dsa") and series.operation == "sign")
