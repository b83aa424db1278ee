"""Our side of a comparison: launches of the real payload, with its output check."""

import os
import random
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from cipherclock.build import payload
from cipherclock.build.programs import start_command
from cipherclock.common import sizes
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import CipherclockError
from cipherclock.device.job import launch_line
from cipherclock.plan import plan
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import Suite
from cipherclock.raw.schema import Batch

_PROGRAMS = payload.Payload()


class Case(msgspec.Struct):
    size_bytes: int
    status: str
    reason: str
    samples: list[Batch] = []

    @property
    def time_ns(self) -> float:
        return statistics.median(batch.wall_ns / batch.calls for batch in self.samples)

    @property
    def mean_ns(self) -> float:
        """With every disturbance in it, as other benchmarks take their times."""
        return sum(each.wall_ns for each in self.samples) / sum(each.calls for each in self.samples)


def planned(
    library: str, algorithm: str, operation: str, size_bytes: int, **choices: object
) -> Planned:
    group = {"libraries": library, "algorithms": algorithm, "operations": operation, **choices}
    # These launches run without the runner, and so with longer batches.
    group["protocol"] = {
        "native": {"batch_ms": 2, "warmup_ms": 10, "limit_ms": 1000},
        "java": {"samples": 10, "batch_ms": 10, "limit_ms": 1000},
    }
    suite = Suite.model_validate({"cases": group, "sizes": [size_bytes] if size_bytes else []})
    [series] = plan.for_device(suite, None)
    return series


def command(series: Planned) -> list[str]:
    library, route = series.series.library, series.series.route
    program = _PROGRAMS.program(host_abi(), library, route)
    return start_command(route, [str(each.path) for each in program.files], series.jvm_options)


def launch(series: Planned, program: Sequence[str] = (), seed: str = "") -> dict[int, Case]:
    """One fresh process runs every size, shuffled, as in a round of a campaign."""
    sizes_bytes = random.sample(series.sizes_bytes, len(series.sizes_bytes))
    line = launch_line.line(series, sizes_bytes, seed or str(random.random())) + "\n"
    done = subprocess.run(
        program or command(series), input=line, capture_output=True, check=True, text=True
    )
    return read(series, done.stdout.splitlines())


def read(series: Planned, printed: Sequence[str]) -> dict[int, Case]:
    cases = [msgspec.json.decode(each, type=Case) for each in printed]
    for case in cases:
        if case.status != "measured":
            raise CipherclockError(name(series, case.size_bytes), case.status, case.reason)
    return {case.size_bytes: case for case in cases}


def name(series: Planned, size_bytes: int) -> str:
    what = series.series
    if what.library == "jni":
        return f"{what.variant}, {sizes.show(size_bytes)}"
    detail = f", {sizes.show(size_bytes)}" if series.algorithm.is_bulk else f" {what.operation}"
    return f"{what.library} {what.algorithm}{detail}"


@contextmanager
def on_one_cpu() -> Iterator[None]:
    """Virtual CPUs differ in speed from moment to moment, so both sides get the same one."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
