"""Warnings about one log, few enough to be read."""

from pathlib import Path

from cipherclock.common.console import warn

_MOST_SHOWN = 20


class Doubts:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._kinds: set[str] = set()
        self._count = 0

    def once(self, line: int, message: str, kind: str = "") -> None:
        if (kind or message) not in self._kinds:
            self._kinds.add(kind or message)
            warn(f"{self._path}:{line}: {message}")

    def about_row(self, line: int, message: str) -> None:
        self._count += 1
        if self._count <= _MOST_SHOWN:
            warn(f"{self._path}:{line}: {message}")
        else:
            self.once(line, "more rows from here on are left out or doubtful, and are not listed.")
