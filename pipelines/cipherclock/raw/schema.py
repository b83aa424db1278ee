"""The records of a raw run. `python -m cipherclock.raw.schema` prints their JSON Schema."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

FORMAT = 1

Id = Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Status = Literal["measured", "unsupported", "failed"]


class Series(Struct, frozen=True, order=True):
    library: str
    algorithm: str
    operation: str
    scope: str
    hardware: str
    core: str
    route: str
    variant: str


class Facts(Struct):
    """What the device says about itself, unparsed."""

    id: Id
    abi: str
    kernel: str
    ram_bytes: Count
    binder: bool
    kernel_cpu_type: str
    max_khz: list[Count]
    battery: dict[str, str]
    cpuinfo: list[str]
    properties: list[str]


class Record(Struct, tag_field="record", tag=str.lower):
    """`run` and `seq` together name a line; `run` and `step` a launch."""

    run: Id
    seq: Count
    step: Count


class Run(Record):
    """The runner started or resumed a job."""

    format: Count
    campaign: str
    version: str
    seed: int
    unix_time_s: int
    device: Facts


class Launch(Record):
    """One fresh process, which runs `sizes_bytes` in that order, less the first `skip`."""

    series: Series
    round: Annotated[int, Meta(ge=1, le=999)]
    order: Count
    sizes_bytes: list[Count]
    protocol: str
    timing: dict[str, float]
    program_sha256: str
    build: str
    skip: Count
    pinned: bool
    start_ns: Count
    unix_time_s: int


class Unsupported(Record):
    """Cases that the plan ruled out, so that nothing was launched."""

    series: Series
    round: Annotated[int, Meta(ge=1, le=999)]
    sizes_bytes: list[Count]
    protocol: str
    reason: str


class Batch(Struct, array_like=True, gc=False):
    """Calls timed together: calls, start_ns, wall_ns, cpu_ns, moved, slept."""

    calls: Annotated[int, Meta(ge=1, le=2**63 - 1)]
    start_ns: Count
    wall_ns: Count
    cpu_ns: Count
    moved: bool
    slept: bool


class Case(Record):
    """A payload's result at one size. It has samples only if its check passed."""

    size_bytes: Count
    status: Status
    reason: str
    check: str = ""
    library_version: str = ""
    provider: str = ""
    runtime: str = ""
    compilation: str = ""
    cpu: int = -1
    primer_calls: Count = 0
    warmup: list[Batch] = []
    samples: list[Batch] = []

    def __post_init__(self) -> None:
        if self.status != "measured":
            if self.samples:
                raise ValueError(f"a case that is {self.status} has samples")
        elif not self.check or not self.samples or not all(each.wall_ns for each in self.samples):
            raise ValueError("a measured case lacks its check or its times")


class Exit(Record):
    """How a launch ended."""

    outcome: Literal["finished", "crashed", "hung", "killed", "unstarted"]
    status: int
    signal: int
    elapsed_ns: Count


class End(Record):
    """The job's last step is done."""


AnyRecord = Run | Launch | Unsupported | Case | Exit | End


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"One line of a cipherclock raw run, format {FORMAT}",
        **msgspec.json.schema(AnyRecord),
    }


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(json_schema()).decode()))
