"""The steps around a job's launches: the phone's settings, the sensors and the waits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from cipherclock.common import resources
from cipherclock.plan import cooling
from cipherclock.plan.experiments.load import Energy
from cipherclock.plan.planned import Occasion, Planned, WaitStep, ordinary_waits, timed
from cipherclock.plan.suite import Sampling, Suite
from cipherclock.raw import dumpsys, schema
from cipherclock.raw.sensors import CPU_ZONE_NAMES, SENSORS, SIGNS

Fields = list[str]
CHANGES_SCRIPT = resources.PAYLOAD_SOURCES / "runner/changes.sh"
SYSFS = "/sys"
# `dumpsys battery` repeats what Android last heard, perhaps minutes ago. These make it ask anew.
FRESH = {
    "battery_current": ("cmd", "battery", "get", "-f", "current_now"),
    "battery_charge": ("cmd", "battery", "get", "-f", "counter"),
}


class Launch(NamedTuple):
    planned: Planned
    round: int
    order: int
    steps: list[Fields]
    """Its own, or those of all the launches that are interleaved with it."""


def on_android(launches: Sequence[Launch], suite: Suite, seed: str) -> Iterator[Fields]:
    """As `around`, between the steps that change the phone's settings and put them back.

    The runner takes those, and not the computer: it alone knows when the phone is its own, and it
    is still there when an unplugged phone has finished.
    """
    has_work = not all(each.planned.unsupported for each in launches)
    restore = _change("answer", schema.RESTORE, schema.LINES)
    # What an earlier job left must not pass for this job's state.
    opening = [restore, _change("answer", schema.AWAKE, schema.LINES)]
    if suite.fixed_performance:
        opening.append(_change("require", schema.FIXED_PERFORMANCE, "^[a-z-]+: held"))
    yield from (_fields(each, 0, 0) for each in opening if has_work)
    yield from around(launches, suite, seed)
    if has_work:
        yield _fields(restore, 0, 0)


def _change(kind: str, purpose: str, pattern: str) -> WaitStep:
    return WaitStep(kind, purpose, 0, [pattern, "sh", f"./{CHANGES_SCRIPT.name}", purpose])


def around(launches: Sequence[Launch], suite: Suite, seed: str) -> Iterator[Fields]:
    """The launches' own steps, with the sensors first and the waits that each launch needs."""
    if launches:
        for_energy = any(isinstance(each.planned.experiment, Energy) for each in launches)
        yield from feeds(suite.sensors, for_energy)
        yield _fields(timed("probe", "probe", suite.sensors.probe_s, "fastest"), 0, 0)
    last: Launch | None = None
    for launch in launches:
        planned = launch.planned
        if planned.unsupported:
            yield from launch.steps
            continue
        is_warm = not last or last.round != launch.round or last.planned.load_window_s > 0
        cool = cooling.step_before(planned, suite, is_first=not last)
        occasion = Occasion(planned.arm, launch.round, launch.order, seed, cool, is_warm)
        before, after = (planned.experiment.waits if planned.experiment else ordinary_waits)(
            occasion
        )
        yield from (_fields(each, launch.round, len(before) - at) for at, each in enumerate(before))
        yield from launch.steps
        yield from (_fields(each, launch.round, -at) for at, each in enumerate(after, 1))
        last = launch


def _fields(wait: WaitStep, round_number: int, launch_in: int) -> Fields:
    note = {"purpose": wait.purpose, "round": round_number, "launch_in": launch_in}
    members = msgspec.json.encode({**note, "limit_s": wait.limit_s}).decode()[1:-1]
    return [wait.kind, members, *wait.fields]


def feeds(sampling: Sampling, for_energy: bool = False) -> Iterator[Fields]:
    """The steps that make the runner find the files and commands behind the sensors."""
    named = re.sub(r"[.+]", r"[\g<0>]", sampling.cpu_zone)
    zones = [f"{SYSFS}/class/thermal", "thermal_zone*"]
    yield ["files", "zone", *zones, "temp", "type", f"^{named}$" if named else CPU_ZONE_NAMES]
    for role, places in ({each.role: each.files for each in SENSORS} | SIGNS).items():
        for folder, pattern, name in places:
            yield ["files", role, f"{SYSFS}/{folder}", pattern, name]
    if for_energy:
        yield from (["command", role, "^-?[0-9]+$", *words] for role, words in FRESH.items())
        yield ["command", dumpsys.RAILS_ROLE, dumpsys.RAILS_LINES, *dumpsys.RAILS_COMMAND]
    yield ["command", "battery", dumpsys.BATTERY_LINES, "dumpsys", "battery"]
    yield ["command", "thermalservice", dumpsys.THERMAL_LINES, "dumpsys", "thermalservice"]
    yield [
        "sample",
        *(str(round(1000 * s)) for s in (sampling.period_s, sampling.command_period_s)),
    ]
