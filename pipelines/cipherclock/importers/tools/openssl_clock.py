"""Checks the times that `openssl speed` divides by against the times that it meant to run for.

An alarm on the wall clock ends each loop, but without `-elapsed` the rate is per second of user
CPU time, which leaves out what the kernel or an accelerator did.
"""

import re
from dataclasses import dataclass, field

_SECONDS = r"([0-9]{1,9}(?:[.,][0-9]+)?)"
_DOING = re.compile(
    rf"doing (.+?)(?: ops)? for ([0-9]{{1,6}}) ?s(?: on ([0-9]{{1,12}}) size blocks)?: "
    rf"([0-9]{{1,15}}) .* in (-?){_SECONDS}s"
)
_PLANNED = re.compile(r"\+dt:([^:]+):([0-9]{1,6}):([0-9]{1,12})")
_DONE = re.compile(rf"\+r:([0-9]{{1,15}}):([^:]+):(-?){_SECONDS}")
# A loop that is out by this factor is far beyond any delay of the alarm.
_MOST_FACTOR = 2


@dataclass
class Clock:
    wall_calls_per_s: dict[tuple[str, int], float] = field(default_factory=dict)
    """By label and size, for loops that counted much less time than they ran for."""
    has_progress: bool = False
    _planned: tuple[str, str, str] = ("", "0", "0")

    def take(self, lower: str) -> tuple[float, float] | None:
        """The planned and the counted seconds, if the line reports a loop where they disagree."""
        if planned := _PLANNED.fullmatch(lower):
            self._planned = (planned[1], planned[2], planned[3])
            return None
        if done := _DOING.fullmatch(lower):
            label, planned_text, size, calls, sign, counted = done.groups("0")
        elif (done := _DONE.fullmatch(lower)) and done[2] == self._planned[0]:
            label, planned_text, size = self._planned
            calls, _, sign, counted = done.groups()
        else:
            return None
        self.has_progress = True
        planned_s, counted_s = int(planned_text), float(sign + counted.replace(",", "."))
        if not planned_s or not int(calls):
            return None
        if counted_s * _MOST_FACTOR < planned_s:
            self.wall_calls_per_s[label, int(size)] = int(calls) / planned_s
            return planned_s, counted_s
        # The last call runs on past the alarm, and making a large key takes many seconds.
        before_last_s = counted_s * (1 - 2 / int(calls))
        return (planned_s, counted_s) if before_last_s > _MOST_FACTOR * planned_s else None
