"""Puts the sensors and the waits around a job's launches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from cipherclock.device.job import changes, feeds
from cipherclock.plan import waiting
from cipherclock.plan.experiments.energy import Energy
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import Suite
from cipherclock.plan.waiting import Occasion, WaitStep

Fields = list[str]


class Launch(NamedTuple):
    planned: Planned
    round: int
    order: int
    steps: list[Fields]
    """Its own, or those of all the rivals that take turns with it."""


def on_android(launches: Sequence[Launch], suite: Suite, seed: str) -> Iterator[Fields]:
    """As `around`, between the steps that change the phone's settings and put them back."""
    has_work = not all(each.planned.unsupported for each in launches)
    yield from (_fields(each, 0, 0) for each in changes.opening(suite) if has_work)
    yield from around(launches, suite, seed)
    yield from (_fields(each, 0, 0) for each in changes.closing() if has_work)


def around(launches: Sequence[Launch], suite: Suite, seed: str) -> Iterator[Fields]:
    """The launches' own steps, with the sensors first and the waits that each launch needs."""
    if launches:
        for_energy = any(isinstance(each.planned.experiment, Energy) for each in launches)
        yield from feeds.lines(suite.sensors, for_energy)
        yield _fields(waiting.timed("probe", "probe", suite.sensors.probe_s, "fastest"), 0, 0)
    limits = suite.cool_down
    cool = waiting.timed(
        "cool", "cool", limits.limit_s, str(limits.margin_c), str(limits.ceiling_c)
    )
    last: Launch | None = None
    for launch in launches:
        planned = launch.planned
        if planned.unsupported:
            yield from launch.steps
            continue
        is_warm = not last or last.round != launch.round or last.planned.load_window_s > 0
        occasion = Occasion(planned.arm, launch.round, launch.order, seed, cool, is_warm)
        before, after = (planned.experiment.waits if planned.experiment else waiting.ordinary)(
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
