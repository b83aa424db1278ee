"""The steps with which a job changes a phone's settings, and puts them back.

The runner takes them, and not the computer: it alone knows when the phone is its own, and it is
still there when an unplugged phone has finished.
"""

from cipherclock.common import resources
from cipherclock.plan.suite import Suite
from cipherclock.plan.waiting import WaitStep
from cipherclock.raw import changes

SCRIPT = resources.PAYLOAD_SOURCES / "runner/changes.sh"


def _step(kind: str, purpose: str, pattern: str) -> WaitStep:
    return WaitStep(kind, purpose, 0, [pattern, "sh", f"./{SCRIPT.name}", purpose])


def opening(suite: Suite) -> list[WaitStep]:
    # What an earlier job left must not pass for this job's state.
    own = [_step("answer", each, changes.LINES) for each in (changes.RESTORE, changes.AWAKE)]
    if suite.fixed_performance:
        own.append(_step("require", changes.FIXED_PERFORMANCE, "^[a-z-]+: held"))
    return own


def closing() -> list[WaitStep]:
    return [_step("answer", changes.RESTORE, changes.LINES)]
