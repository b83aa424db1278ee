"""Asks this machine's payloads which series they support, so that no second table must agree."""

import dataclasses
import json
import subprocess
from collections import defaultdict

from cipherclock import payload, routes, spec
from cipherclock.errors import CipherclockError
from cipherclock.payload import Payload
from cipherclock.plan import Planned


def on_host(plan: list[Planned], programs: Payload) -> list[Planned]:
    """The same plan, with a reason on each series that its library lacks."""
    groups: defaultdict[tuple[str, str], list[Planned]] = defaultdict(list)
    for planned in plan:
        if not planned.unsupported:
            groups[planned.series.library, planned.series.route].append(planned)
    reasons: dict[Planned, str] = {}
    for (library, route), group in groups.items():
        paths = [
            str(each.path) for each in programs.program(payload.host_abi(), library, route).files
        ]
        reasons |= zip(group, _ask(library, routes.command(route, paths), group), strict=True)
    return [
        dataclasses.replace(each, unsupported=reasons.get(each, each.unsupported)) for each in plan
    ]


def _ask(library: str, command: list[str], group: list[Planned]) -> list[str]:
    # Only the key matters here, so the message is as small as the algorithm allows.
    questions = "".join(
        spec.line(each, [min(each.sizes_bytes[0], each.algorithm.block_bytes)], "list") + "\n"
        for each in group
    )
    try:
        done = subprocess.run([*command, "list"], input=questions, capture_output=True, text=True)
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
