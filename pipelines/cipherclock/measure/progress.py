"""One progress row per device; plain lines where standard error is no terminal."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn

from cipherclock.common.console import console, duration, say
from cipherclock.raw.results import Key

_PLAIN_LINE_EVERY_S = 20
# The estimate follows the device's real pace once this much estimated time is done.
_PACE_KNOWN_AFTER_S = 10


@contextmanager
def display() -> Iterator[Progress]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    with Progress(
        *columns, console=console, disable=not console.is_terminal, refresh_per_second=1
    ) as rows:
        yield rows


class Row:
    def __init__(self, rows: Progress, label: str, estimates_s: Mapping[Key, float]) -> None:
        self._rows = rows
        self._label = label
        self._left_s = dict(estimates_s)
        self._cases = len(estimates_s)
        self._total_s = sum(estimates_s.values())
        self._started_s = self._said_s = time.monotonic()
        self._task = rows.add_task(label, total=self._total_s or 1, note="")

    def finish(self, keys: list[Key]) -> float:
        """Returns the seconds that the rest should take."""
        for key in keys:
            self._left_s.pop(key, None)
        now_s = time.monotonic()
        left_s = sum(self._left_s.values())
        done_s = self._total_s - left_s
        pace = (now_s - self._started_s) / done_s if done_s > _PACE_KNOWN_AFTER_S else 1
        note = f"{self._cases - len(self._left_s)} of {self._cases}"
        if self._left_s:
            note += f", about {duration(left_s * pace)} left"
        self._rows.update(self._task, completed=done_s, note=note)
        if not console.is_terminal and now_s - self._said_s > _PLAIN_LINE_EVERY_S:
            self._said_s = now_s
            say(f"{self._label}: {note}")
        return left_s * pace
