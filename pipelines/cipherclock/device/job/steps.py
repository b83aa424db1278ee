"""Writes the list of steps that the runner executes. device_payloads/runner/job.c reads it."""

import itertools
import random
import re
import sys
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from typing import NamedTuple

import msgspec

from cipherclock.build import footprint, native, sources, tools
from cipherclock.build.payload import Payload, Program
from cipherclock.build.programs import start_command
from cipherclock.common.console import warn
from cipherclock.common.files import File
from cipherclock.device.job import surroundings
from cipherclock.plan import cooling, protocol
from cipherclock.plan.experiments.app_costs import CodeSize
from cipherclock.plan.planned import Planned
from cipherclock.plan.rounds import interleaved_groups, is_interleaved
from cipherclock.plan.suite import Suite
from cipherclock.raw.results import UNKNOWN, Key, Setting, Settings
from cipherclock.raw.schema import FORMAT, Route

# Old phones, slow ciphers and emulators can be this much slower per byte than the estimate.
_DEADLINE_FACTOR = 400
# Its algorithms are templates, which are compiled into their caller and so cannot be traced.
_UNTRACEABLE = ("cryptopp",)
_TRACED_BYTES = 64


class Code(NamedTuple):
    code_bytes: int
    code_basis: str


@dataclass(frozen=True)
class Step:
    """One launch of a series, or the record that the plan ruled it out."""

    planned: Planned
    program: Program | None
    round: int
    order: int
    """Its place in the round. Interleaved launches share theirs."""
    sizes_bytes: tuple[int, ...]
    protocol_id: str
    setting: Setting
    added: bool = False
    """Whether its round was added to reach the suite's `precision`."""
    code: Code | None = None

    @property
    def keys(self) -> list[Key]:
        program = self.program.sha256 if self.program else ""
        named = (self.planned.series, program, self.protocol_id, self.setting, self.round)
        return [Key(*named, size_bytes) for size_bytes in self.sizes_bytes]


def schedule(
    rounds: Mapping[Planned, range],
    payload: Payload,
    abi: str,
    seed: str,
    settings: Settings = UNKNOWN,
) -> list[Step]:
    """Each round launches its series once, and shuffles both the series and their sizes."""
    ids = {each: protocol.id_of(each) for each in rounds}
    steps = []
    for round_number in sorted(set().union(*rounds.values())):
        shuffler = random.Random(f"{seed} {round_number}")
        due = [planned for planned, own in rounds.items() if round_number in own]
        shuffler.shuffle(due)
        groups = list(interleaved_groups(due))
        # Otherwise large groups would tend to come first.
        shuffler.shuffle(groups)
        for order, group in enumerate(groups):
            sizes_bytes = tuple(shuffler.sample(group[0].sizes_bytes, len(group[0].sizes_bytes)))
            for each in group:
                program, code = program_of(each, payload, abi), _code(each, payload, abi)
                keyed = ids[each], settings.of(each.series)
                steps.append(
                    Step(each, program, round_number, order, sizes_bytes, *keyed, code=code)
                )
    return steps


def _code(planned: Planned, payload: Payload, abi: str) -> Code | None:
    is_asked = planned.arm == CodeSize.name and not planned.unsupported
    return traced_code(planned, payload, abi) if is_asked else None


def program_of(planned: Planned, payload: Payload, abi: str) -> Program | None:
    series = planned.series
    if planned.unsupported:
        return None
    return payload.program(abi, series.library, series.route, planned.own)


def remaining(steps: list[Step], finished: Collection[Key]) -> list[Step]:
    left = []
    for step in steps:
        if sizes_bytes := tuple(key.size_bytes for key in step.keys if key not in finished):
            left.append(replace(step, sizes_bytes=sizes_bytes))
    return left


def estimate_s(steps: list[Step], suite: Suite, is_android: bool) -> float:
    """How long they should take. A phone's time includes its waits to cool."""
    launches = [(step.planned, step.round, step.sizes_bytes) for step in steps]
    work_s = sum(planned.estimate_s(size) for planned, _, sizes in launches for size in sizes)
    return work_s + (cooling.on_a_phone_s(launches, suite) if is_android else 0)


def ruled_out(steps: list[Step], finished: Collection[Key], why: Mapping[File, str]) -> list[Step]:
    """The same steps, but what is unfinished and needs one of these files is unsupported."""
    kept = []
    for step in steps:
        files = step.program.files if step.program else ()
        if not (reason := next((why[each] for each in files if each in why), "")):
            kept.append(step)
            continue
        if done_bytes := tuple(key.size_bytes for key in step.keys if key in finished):
            kept.append(replace(step, sizes_bytes=done_bytes))
        for left in remaining([step], finished):
            planned = replace(step.planned, unsupported=reason)
            kept.append(replace(left, planned=planned, program=None))
    return kept


def needed_files(steps: list[Step]) -> set[File]:
    launched = [(step.program, step.planned.variant) for step in steps if step.program]
    own = {each.file for _, variant in launched for each in variant.files}
    return own | {each for program, _ in launched for each in program.files}


def environment(planned: Planned) -> tuple[str, ...]:
    """The `NAME=value` words that a launch of this series needs before its command."""
    series = planned.series
    if series.hardware != "off" or series.route not in (Route.NATIVE, Route.JVM):
        return ()
    return planned.library.aes_off


def render(
    steps: list[Step],
    suite: Suite,
    campaign: str,
    seed: int,
    is_android: bool = False,
    is_movable: bool = False,
) -> bytes:
    """The file `steps`. A device must first put one that `is_movable` through runner/shuffle.c."""
    version = metadata.version("cipherclock")
    about = _members(format=FORMAT, campaign=campaign, version=version, seed=seed)
    lines, launches = [["job", about]], []
    kinds: dict[Hashable, int] = {}
    for place, group in itertools.groupby(steps, lambda step: (step.round, step.order)):
        together = list(group)
        own = [list(_fields(step, seed)) for step in together]
        interleaves = is_interleaved(together[0].planned)
        opening = [["turns", str(len(own))]] if interleaves else []
        first, block = together[0].planned, [*opening, *own]
        if is_movable and not first.unsupported:
            # The waits stay in place, so a launch may go only where the same ones surround it.
            waited_alike = (place[0], first.experiment, first.arm, first.load_window_s)
            kind = kinds.setdefault(waited_alike, len(kinds))
            block.insert(0, ["movable", *map(str, (kind, place[1], len(block)))])
        launches.append(surroundings.Launch(first, *place, block))
    lines += (surroundings.on_android if is_android else surroundings.around)(
        launches, suite, f"{seed} {campaign}"
    )
    return "".join("\t".join(fields) + "\n" for fields in lines).encode()


def _fields(step: Step, seed: int) -> Iterator[str]:
    # Imported late: a run with nothing to measure need not load the reference code.
    from cipherclock.device.job import launch_line

    planned, program = step.planned, step.program
    note = _members(
        series=planned.series,
        round=step.round,
        sizes_bytes=step.sizes_bytes,
        protocol=step.protocol_id,
    )
    if program is None:
        yield from ("unsupported", f"{note},{_members(reason=planned.unsupported)}")
        return
    timing = planned.timing
    more = _members(
        order=step.order,
        timing={name: float(value) for name, value in timing},
        program_sha256=program.sha256,
        build=program.build,
        **({"added": True} if step.added else {}),
        **({"definition": planned.declared.definition} if planned.declared else {}),
        **_part_in_experiment(planned),
        **(step.code._asdict() if step.code else {}),
    )
    expected_s = sum(map(planned.estimate_s, step.sizes_bytes))
    work_s = _DEADLINE_FACTOR * planned.work_s(max(step.sizes_bytes))
    deadline_ms = round(1000 * (timing.deadline_s + 2 * expected_s + work_s))
    has_threads = planned.series.route in (Route.JVM, Route.APP_PROCESS)
    verb = "launch-thread" if has_threads else "launch"
    yield from (
        verb,
        f"{note},{more}",
        str(len(step.sizes_bytes)),
        str(deadline_ms),
        planned.series.core,
    )
    yield launch_line.line(planned, step.sizes_bytes, f"{seed} {step.round}")
    yield from environment(planned)
    paths = [each.on_device for each in program.files]
    yield from start_command(planned.series.route, paths, planned.jvm_options)


def _part_in_experiment(planned: Planned) -> dict[str, object]:
    if not planned.experiment:
        return {}
    name, window_s = planned.experiment.name, planned.load_window_s
    return {"experiment": name, "arm": planned.arm, "window_s": window_s}


def _members(**members: object) -> str:
    return msgspec.json.encode(members).decode()[1:-1]


@cache
def traced_code(planned: Planned, payload: Payload, abi: str) -> Code:
    """For all usual operations of its algorithm together. Untraced, it is the whole payload's."""
    library, builder = planned.series.library, payload.builder
    if not planned.own and (planned.library.part_of_android or not sources.is_pinned(library)):
        return Code(0, "part of Android")
    is_traceable = library not in _UNTRACEABLE and sys.platform == "linux" and not planned.own
    is_traceable = is_traceable and footprint.can_trace_calls()
    try:
        if builder and not planned.own and planned.is_java:
            return Code(footprint.of_classes(library, _lines(planned)), "loaded classes")
        if builder and is_traceable and builder.compiler != "termux":
            chosen = builder.toolchain_of(abi)
            return Code(footprint.of_calls(library, chosen, _lines(planned)), "linked calls")
    except tools.Missing as missing:
        # Whoever has the programs from a wheel may lack the tools that tracing needs.
        _warn_untraced(library, missing.place)
    program = payload.program(abi, library, planned.series.route, planned.own)
    sizes_bytes = {each.name: each.path.stat().st_size for each in program.files}
    whole_bytes = sum(sizes_bytes.values())
    if planned.own and builder and not planned.is_java:
        bare = native.executable(
            "none", builder.toolchain_of(abi), native.own_sources("none"), None
        )
        return Code(max(whole_bytes - bare.stat().st_size, 0), "whole library")
    shipped = [
        size for name, size in sizes_bytes.items() if re.search(r"-(\d+.jar|natives.tar)$", name)
    ]
    if planned.own and shipped:
        return Code(sum(shipped), "whole library")
    return Code(whole_bytes, "whole payload")


@cache
def _warn_untraced(library: str, tool: str) -> None:
    warn(f"{library}: its code size is that of its whole payload, as tracing it needs {tool}")


def _lines(planned: Planned) -> str:
    # Imported late: a run with nothing to measure need not load the reference code.
    from cipherclock.device.job import launch_line

    algorithm, lines = planned.algorithm, []
    for operation in algorithm.operations:
        has_message = algorithm.has_message and operation != "keygen"
        size_bytes = min(_TRACED_BYTES, algorithm.max_bytes or _TRACED_BYTES) * has_message
        route = "jvm" if planned.is_java else "native"
        on_host = planned.with_series(operation=operation, route=route, hardware="auto")
        lines.append(launch_line.line(on_host, [size_bytes], "code") + "\n")
    return "".join(lines)
