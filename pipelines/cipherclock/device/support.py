"""Asks this machine's payloads which series they support, so that no second table must agree."""

import dataclasses
import json
import os
import subprocess
from collections import defaultdict

from cipherclock.build.payload import Payload
from cipherclock.build.programs import start_command
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import CipherclockError
from cipherclock.device.job import launch_line, steps
from cipherclock.plan import own_libraries
from cipherclock.plan.planned import Planned
from cipherclock.raw.schema import Route


def on_host(plan: list[Planned], programs: Payload) -> list[Planned]:
    """The same plan, with a reason on each series that its library lacks."""
    groups: defaultdict[tuple[str, Route, str], list[Planned]] = defaultdict(list)
    plan = [_as_on_host(each) for each in plan]
    for planned in plan:
        if not planned.unsupported:
            series = planned.series
            groups[series.library, series.route, series.hardware].append(planned)
    reasons: dict[Planned, str] = {}
    for (library, route, _), group in groups.items():
        program = programs.program(host_abi(), library, route, group[0].own)
        paths = [str(each.path) for each in program.files]
        reasons |= zip(group, _ask(library, start_command(route, paths), group), strict=True)
    return [
        dataclasses.replace(each, unsupported=reasons.get(each, each.unsupported)) for each in plan
    ]


def _as_on_host(planned: Planned) -> Planned:
    if planned.unsupported or not planned.own:
        return planned
    obstacle = own_libraries.obstacle(planned.own, planned.series.route, host_abi())
    return dataclasses.replace(planned, unsupported=obstacle)


def _ask(library: str, command: list[str], group: list[Planned]) -> list[str]:
    questions = "".join(launch_line.question(each) + "\n" for each in group)
    settings = dict(word.split("=", 1) for word in steps.environment(group[0]))
    try:
        done = subprocess.run(
            [*command, "list"],
            input=questions,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | settings,
        )
    except OSError as error:
        raise CipherclockError(
            command[0], error.strerror or "cannot be run", "Install it."
        ) from None
    answers = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if len(answers) != len(group):
        raise CipherclockError(
            library, f"its payload ended with status {done.returncode}", done.stderr[-500:]
        )
    return [answer["reason"] for answer in answers]
