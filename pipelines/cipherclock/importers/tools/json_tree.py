"""JSON whose objects know their line, so that every complaint has a place.

msgspec gives no lines, and refuses both the NaN that Google Benchmark writes and a log below.
"""

import json
import re
from pathlib import Path
from typing import TypeVar

from cipherclock.common.errors import InputError
from cipherclock.importers.columns import is_time, quoted, tidy

MAX_DEPTH = 32
MAX_OBJECTS, MAX_OBJECTS_AND_LISTS = 250_000, 1_000_000

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_STRUCTURE = re.compile(rf'(?:[^"\[\]{{}}]++|{_STRING})*+([\[\]{{}}]|\Z)')
# As C prints them, in the counters of Google Benchmark before 2019.
_NOT_FINITE = re.compile(r'(?<=": )-?(?:nan(?:\(\w+\))?|inf)(?=\s*[,}])')
_OPENING = re.compile(r'^[ \t]*+(\{\s*+(["}]|\Z)|\[\s*+([\[\]{]|\Z))', re.MULTILINE)
_MORE_JSON = re.compile(r'[{\[]\s*+["{]|"\s*+:')
_RERUN = "Use the file as the tool wrote it, or run the tool again."
_NS_PER_UNIT = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "hr": 3600e9, "day": 86400e9}
_KIND_NAMES = {str: "text", float: "a number", list: "a list"}

_Kind = TypeVar("_Kind")


class Node:
    """An object. Keys are looked up whatever their case, and every number is a float."""

    __slots__ = ("_values", "line", "pairs", "path")

    def __init__(self, path: Path, line: int, pairs: list[tuple[str, object]]) -> None:
        self.path, self.line, self.pairs = path, line, pairs
        self._values: dict[str, object] = {}

    def __contains__(self, key: str) -> bool:
        return self.raw(key) is not None

    def raw(self, key: str) -> object:
        # Only on demand, so that a file past a limit is refused in less memory. The first wins,
        # because a user's counter "Threads" follows the tool's own "threads".
        self._values = self._values or {k.strip().lower(): v for k, v in reversed(self.pairs)}
        return self._values.get(key.lower())

    def get(self, key: str, kind: type[_Kind], default: _Kind | None = None) -> _Kind:
        """The value, which is required unless there is a default."""
        value = self.raw(key) if key in self else default
        if value is None:
            raise self.error(f'"{key}" is missing from the object that starts here')
        if not isinstance(value, kind):
            raise self.error(f'"{key}" is not {_KIND_NAMES.get(kind, "an object")}')
        return value

    def text(self, key: str, default: str | None = None) -> str:
        return tidy(self.get(key, str, default))

    def within(self, key: str) -> "Node":
        """An object that only describes the run, and so may be absent."""
        return value if isinstance(value := self.raw(key), Node) else Node(self.path, self.line, [])

    def shown(self, key: str) -> str:
        """Any value as text, which is empty if there is none."""
        return _shown(self.raw(key))

    def texts(self) -> list[tuple[str, str]]:
        return [(tidy(key), _shown(value)) for key, value in self.pairs]

    def count(self, key: str) -> int:
        """A number of threads or calls, which is 1 if not given."""
        value = self.get(key, float, 1.0)
        if not (value.is_integer() and value >= 1):
            raise self.error(f'"{key}" is {value:g}, which is not a count')
        return int(value)

    def unit_ns(self, unit: str) -> float:
        name = re.sub("^[\u00b5\u03bc]", "u", unit.strip().casefold())
        if name not in _NS_PER_UNIT:
            raise self.error(f"{quoted(unit)} is not a unit of time")
        return _NS_PER_UNIT[name]

    def time_ns(self, key: str, value: object, unit_ns: float, *, is_rate: bool = False) -> float:
        """A value from under `key`, as the time of one operation."""
        if isinstance(value, float) and value > 0:
            time_ns = unit_ns / value if is_rate else unit_ns * value
            if is_time(time_ns):
                return time_ns
        shown = f"{value:g}" if isinstance(value, float) else f"the text {quoted(str(value))}"
        cause = "is missing" if value is None else f"is {shown}, not a positive, finite number"
        raise self.error(f'a measurement in "{key}" {cause}', "Run that benchmark again.")

    def error(self, cause: str, remedy: str = _RERUN) -> InputError:
        return InputError(f"{self.path}:{self.line}", cause, remedy)


def _shown(value: object) -> str:
    if isinstance(value, Node | list):
        parts = value if isinstance(value, list) else [each for _, each in value.pairs]
        return " ".join(map(_shown, parts))
    return (
        "" if value is None else tidy(f"{value:.15g}" if isinstance(value, float) else str(value))
    )


def start(head: str) -> int | None:
    """Where JSON begins: 0, or further down if a tool's log or a title comes first."""
    if not (found := _OPENING.search(head)):
        return None
    return found.start() if head[: found.start()].strip() else 0


def parse(path: Path, content: str, offset: int) -> Node | list[object]:
    first_line = 1 + content.count("\n", 0, offset)
    content = _NOT_FINITE.sub("NaN", content[offset:])
    lines = iter(_object_lines(path, content, first_line))
    decoder = json.JSONDecoder(
        object_pairs_hook=lambda pairs: Node(path, next(lines), pairs), parse_int=float
    )
    try:
        found, end = decoder.raw_decode(content, len(content) - len(content.lstrip()))
        root: Node | list[object] = found
        # A log may go on below the JSON, but more JSON would be results that nobody reads.
        if more := _MORE_JSON.search(content, end):
            raise json.JSONDecodeError("Extra data", content, more.end() - 1)
    except json.JSONDecodeError as error:
        cause, remedy = f"the JSON is damaged ({error.msg.removesuffix(' at').lower()})", _RERUN
        if error.msg == "Extra data":
            cause, remedy = "more text follows the JSON", "Keep one run's JSON alone in each file."
        elif not content[error.pos :].strip():
            cause = "the JSON stops early, as if the run or the copy had been cut short"
        raise InputError(f"{path}:{first_line + error.lineno - 1}", cause, remedy) from None
    return root


def _object_lines(path: Path, content: str, line: int) -> list[int]:
    """The line of each object, in the order in which the decoder completes them."""
    closed: list[int] = []
    still_open: list[int] = []
    counted_to = opened = 0
    for token in _STRUCTURE.finditer(content):
        offset, mark = token.start(1), token[1]
        if mark in ("[", "{"):
            line += content.count("\n", counted_to, offset)
            counted_to = offset
            still_open.append(line)
            opened += 1
            is_large = len(closed) >= MAX_OBJECTS or opened > MAX_OBJECTS_AND_LISTS
            if is_large or len(still_open) > MAX_DEPTH:
                counts = f"{MAX_OBJECTS:,} objects or {MAX_OBJECTS_AND_LISTS:,} objects and lists"
                cause = f"the JSON is past the limit of {MAX_DEPTH} levels, {counts}"
                raise InputError(f"{path}:{line}", cause, "Check the file, or split it.")
        elif mark and still_open:
            place = still_open.pop()
            if mark == "}":
                closed.append(place)
    return closed
