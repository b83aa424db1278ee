"""The records of a raw run. `python -m cipherclock.raw.schema` prints their JSON Schema."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

FORMAT = 3

Id = Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
LINES = r"^[a-z-]+: (held|refused|restored|stuck)"
# The purposes of the steps that run it, which are also its commands.
AWAKE, FIXED_PERFORMANCE, RESTORE = "awake", "fixed-performance", "restore"


class Route(StrEnum):
    """How a payload is started."""

    NATIVE = "native"
    JVM = "jvm"
    APP_PROCESS = "app_process"
    APK = "apk"


class Scope(StrEnum):
    """What the clock includes."""

    MESSAGE = "message"
    SETUP = "setup"
    FILE = "file"


class Status(StrEnum):
    """What became of a case."""

    MEASURED = "measured"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"


class Series(Struct, frozen=True, order=True):
    library: str
    algorithm: str
    operation: str
    scope: Scope
    hardware: str
    core: str
    route: Route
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
    capacity: list[Count] = []
    runtime: str | None = None
    """What `java -version` says, or Android's modules. None in runs before cipherclock 0.3.0."""


class Traits(NamedTuple):
    """How a run's records are read. Format 1 had none of these, and keeps its published figures."""

    unpinned_is_own_series: bool = True
    rested_load_is_soak: bool = True
    android_tells_charging: bool = True
    skips_stale_battery_values: bool = True


_TRAITS_OF_FORMAT_1, _TRAITS = Traits(False, False, False, False), Traits()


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
    condition: str = ""
    """The user's words for what set the campaign apart. They are added when it is exported."""

    @property
    def traits(self) -> Traits:
        """What follows from its format. Nothing outside raw/ looks at the format's number."""
        return _TRAITS if self.format > 1 else _TRAITS_OF_FORMAT_1


class Launch(Record):
    """One fresh process, which runs `sizes_bytes` in that order, less the first `skip`."""

    series: Series
    round: Annotated[int, Meta(ge=1, le=9999)]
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
    experiment: str = ""
    arm: str = ""
    """Its part in the experiment, such as `preheated` or a way of passing data in a JNI call."""
    window_s: float = 0
    seat: Count = 0
    """Its number among the launches with which it was interleaved; 0 if it was not."""
    cpus: list[Count] = []
    """Those that its series' `core` stands for."""
    cpuset: str = ""
    added: bool = False
    """Whether its round was added to reach the suite's `precision`."""
    definition: str = ""
    """Of an algorithm that the suite declares: its lengths, and the source of its answers."""
    code_bytes: Count | None = None
    code_basis: str = ""
    """Of the experiment `code-size`: what its algorithm adds to an app, and how that was found."""


class Unsupported(Record):
    """Cases that the plan ruled out, so that nothing was launched."""

    series: Series
    round: Annotated[int, Meta(ge=1, le=9999)]
    sizes_bytes: list[Count]
    protocol: str
    reason: str


class Batch(Struct, array_like=True, gc=False):
    """Calls timed together. Format 1 ends at `slept`, and format 2 at `counted`."""

    calls: Annotated[int, Meta(ge=1, le=2**63 - 1)]
    start_ns: Count
    wall_ns: Count
    cpu_ns: Count
    moved: bool
    slept: bool
    before_ns: Count = 0
    after_ns: Count = 0
    """The calibration loop on either side."""
    cpu: Annotated[int, Meta(ge=-1, le=2**31)] = -1
    counted: Count = 0
    """By the case's `counter`."""
    before_khz: Count = 0
    after_khz: Count = 0
    """The clock on either side, from a chain of known cycles; 0 where that failed its check."""
    waits: Annotated[int, Meta(ge=-1, le=2**63 - 1)] = -1
    """How often the thread chose to wait, as opposed to being preempted; -1 if that is unknown."""
    queued_ns: Count = 0
    """How long the thread, and Java's garbage collector, were ready to run and had no CPU."""


class Window(Struct, array_like=True):
    """The calls of all threads together, from the first one's start to the last one's end."""

    threads: Annotated[int, Meta(ge=1, le=2**16)]
    calls: Annotated[int, Meta(ge=1, le=2**63 - 1)]
    wall_ns: Annotated[int, Meta(ge=1, le=2**63 - 1)]


class Probe(Struct):
    """What an experiment on an app's costs measured. The others' fields are 0 or empty."""

    setup_ns: Count
    first_ns: Count
    """From before the library is loaded to the end of its first call, `setup_ns` included."""
    resident_bytes: Count
    peak_bytes: Count
    """The process's memory before those two, and its most until their end."""
    clock_ns: Count
    """What reading the clock takes. Each of `calls_ns` includes that once."""
    calls_ns: list[Count]
    windows: list[Window]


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
    counter: str = ""
    """`cycles`, a software event that stood in for them, or empty for the reason below."""
    counter_reason: str = ""
    primer_calls: Count = 0
    warmup: list[Batch] = []
    samples: list[Batch] = []
    baseline: list[Batch] = []
    """Of a JNI call: the same work without the call, interleaved with the samples."""
    probe: Probe | None = None

    def __post_init__(self) -> None:
        if self.status != Status.MEASURED:
            if self.samples or self.baseline or self.probe:
                raise ValueError(f"a case that is {self.status} has samples")
        elif not self.check or not self.samples or not all(each.wall_ns for each in self.samples):
            raise ValueError("a measured case lacks its check or its times")


class Exit(Record):
    """How a launch ended. `elapsed_ns` leaves out the time of the launches interleaved with it."""

    outcome: Literal["finished", "crashed", "hung", "killed", "unstarted", "skipped"]
    status: int
    signal: int
    elapsed_ns: Count
    last_words: str = ""
    """The end of the error text of a payload that did not finish."""


class Feed(Struct, array_like=True):
    """A file or command: role, path, label, first value, error, whether it is sampled."""

    role: str
    path: str
    label: str
    value: str
    error: str
    sampled: bool


class Sensors(Record):
    """What the runner found to read, once per run."""

    period_ns: Count
    command_period_ns: Count
    sources: list[Feed]


class Reading(Record, gc=False):
    """The raw value of each sampled feed: empty if it gave none, null if it was not asked."""

    at_ns: Count
    boot_ns: Count
    values: list[str | None]
    runner_cpu_ns: Count
    """So far, with that of its commands."""


class Wait(Record):
    """A step between launches began to take time."""

    purpose: str
    round: Count
    launch_in: int
    """The launch that it serves, in steps from this one."""
    limit_s: float


class Waited(Wait):
    """Such a step ended. `limit` means that what it waited for did not come."""

    outcome: Literal["done", "limit", "unavailable"]
    start_ns: Count
    elapsed_ns: Count
    excess_c: float = 0
    output: str = ""
    slot: str = ""
    slot_opened_local_s: Annotated[int, Meta(ge=0, le=2**37)] = 0


class End(Record):
    """The job's last step is done."""


AnyRecord = Run | Launch | Unsupported | Case | Exit | Sensors | Reading | Wait | Waited | End


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"One line of a cipherclock raw run, format {FORMAT}",
        **msgspec.json.schema(AnyRecord),
    }


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(json_schema()).decode()))


def named(outcome: str, printed: str) -> list[str]:
    return re.findall(rf"^([a-z-]+): {outcome}\b", printed, re.M)


def has_fixed_performance(waits: Iterable[Waited]) -> bool:
    return any(each.purpose == FIXED_PERFORMANCE and each.outcome == "done" for each in waits)
