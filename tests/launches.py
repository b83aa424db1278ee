"""Runs a payload's program directly, without the runner."""

import json
import subprocess

from cipherclock.device.job import launch_line
from cipherclock.plan.planned import Planned
from cipherclock.plan.timing import Timing
from cipherclock.raw.schema import Series

BRIEF = Timing(samples=2, batch_ms=0.05, warmup_ms=0)


def planned(library, algorithm, operation, sizes_bytes, route="native", timing=BRIEF):
    series = Series(library, algorithm, operation, "message", "auto", "fastest", route, "")
    return Planned(series, tuple(sizes_bytes), timing)


def launch(command, *plans, seed="test", cwd=None):
    """The cases that the program reports, for each plan in turn."""
    lines = "".join(launch_line.line(each, each.sizes_bytes, seed) + "\n" for each in plans)
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True, cwd=cwd)
    return [json.loads(line) for line in done.stdout.splitlines()]
