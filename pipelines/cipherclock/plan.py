"""From a suite to the series that one device measures."""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from cipherclock import catalogue, sizes
from cipherclock.catalogue import Algorithm
from cipherclock.facts import Device
from cipherclock.raw.schema import Series
from cipherclock.suite import Group, Suite, Timing

USUAL_SIZES_BYTES = (16, 256, 1024, 16384, 1048576)
_PUBLIC_KEY_SIZE_BYTES = 128
# Older runtimes cannot load a dex of this version.
JAVA_MIN_SDK = 26
# For estimates only: between what is done with AES instructions and without.
_ASSUMED_BYTES_PER_S = 400e6
_JAVA_START_S = 0.6


@dataclass(frozen=True)
class Planned:
    """A series at the sizes of one launch, or at sizes that `unsupported` rules out."""

    series: Series
    sizes_bytes: tuple[int, ...]
    timing: Timing
    unsupported: str = ""

    @property
    def algorithm(self) -> Algorithm:
        return catalogue.ALGORITHMS[self.series.algorithm]

    @property
    def is_java(self) -> bool:
        return self.series.route != "native"

    @property
    def protocol(self) -> str:
        """Names all that could change a result. A launch's other sizes shape its caches and JIT."""
        timing = self.timing
        facts = (timing.samples, float(timing.batch_ms), float(timing.warmup_ms), self.sizes_bytes)
        return hashlib.sha256(repr((*facts, self.unsupported)).encode()).hexdigest()[:16]

    def estimate_s(self, size_bytes: int) -> float:
        """A case's share of the time of its launch."""
        if self.unsupported:
            return 0
        timing = self.timing
        warmup_s = timing.warmup_ms / 1000
        if self.is_java:
            warmup_s = (warmup_s + _JAVA_START_S) / len(self.sizes_bytes)
        return warmup_s + max(timing.samples * timing.batch_ms / 1000, self.work_s(size_bytes))

    def work_s(self, size_bytes: int) -> float:
        """The part that grows with the size: one call per sample, and a few for the checks."""
        return (min(self.timing.samples, 10) + 4) * size_bytes / _ASSUMED_BYTES_PER_S


def for_device(suite: Suite, device: Device | None) -> list[Planned]:
    """With no device, the plan for a desktop machine whose clusters are unknown."""
    # Groups may overlap; a series is still launched once per round.
    wanted: dict[Series, tuple[set[int], Timing]] = {}
    for group in suite.groups():
        for series in _series(group, device):
            timing = group.protocol.native if series.route == "native" else group.protocol.java
            sizes_bytes = _sizes_bytes(catalogue.ALGORITHMS[series.algorithm], group)
            wanted.setdefault(series, (set(), timing))[0].update(sizes_bytes)
    plan = []
    for series, (sizes_wanted, timing) in wanted.items():
        by_reason: dict[str, list[int]] = {}
        for size_bytes in sorted(sizes_wanted):
            by_reason.setdefault(_obstacle(series, size_bytes, device), []).append(size_bytes)
        plan += [Planned(series, tuple(each), timing, reason) for reason, each in by_reason.items()]
    return plan


def _series(group: Group, device: Device | None) -> Iterator[Series]:
    each_cluster = [cluster.core for cluster in device.clusters] if device else ["each"]
    cores = [name for core in group.cores for name in (each_cluster if core == "each" else [core])]
    java_routes = group.android_routes if device and device.android_sdk else ["jvm"]
    libraries = group.libraries or catalogue.LIBRARIES
    for library, algorithm, core in itertools.product(libraries, group.algorithms, cores):
        routes = java_routes if catalogue.LIBRARIES[library].is_java else ["native"]
        for operation, route in itertools.product(
            catalogue.ALGORITHMS[algorithm].operations, routes
        ):
            if operation in group.operations or not group.operations:
                yield Series(library, algorithm, operation, "message", "auto", core, route, "")


def _sizes_bytes(algorithm: Algorithm, group: Group) -> list[int]:
    if not algorithm.has_message:
        return [0]
    if algorithm.max_bytes is not None:
        return group.sizes or [min(_PUBLIC_KEY_SIZE_BYTES, algorithm.max_bytes)]
    return group.sizes or list(USUAL_SIZES_BYTES)


def _obstacle(series: Series, size_bytes: int, device: Device | None) -> str:
    algorithm = catalogue.ALGORITHMS[series.algorithm]
    if algorithm.max_bytes is not None and size_bytes > algorithm.max_bytes:
        return f"{algorithm.name} takes at most {sizes.show(algorithm.max_bytes)}"
    if algorithm.padding == "none" and size_bytes % algorithm.block_bytes:
        return (
            f"{algorithm.name} takes only multiples of {algorithm.block_bytes} bytes; "
            f"{algorithm.name}-pkcs5 takes any size"
        )
    if series.route != "native" and device and 0 < device.android_sdk < JAVA_MIN_SDK:
        return "the Java payload needs Android 8 or newer"
    return ""
