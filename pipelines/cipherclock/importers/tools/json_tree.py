"""JSON whose objects know their line, so that every complaint has a place.

msgspec gives no lines, and refuses both the NaN that Google Benchmark writes and a log below.
"""

import json
import re
from itertools import islice
from pathlib import Path
from typing import TypeVar

from cipherclock.common.errors import InputError
from cipherclock.importers.columns import NS_PER_UNIT, is_time, quoted, tidy

MAX_DEPTH = 32
MAX_OBJECTS_AND_LISTS = 1_000_000

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_STRUCTURE = re.compile(rf"{_STRING}|[\[\]{{}}]")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\[\]{{}}]+")
_OPENING = re.compile(r'^[ \t]*+(\{\s*+(["}]|\Z)|\[\s*+([\[\]{]|\Z))', re.MULTILINE)
_MORE_JSON = re.compile(r'[{\[]\s*+["{]|"\s*+:')
_RERUN = "Use the file as the tool wrote it, or run the tool again."
_KIND_NAMES = {str: "text", float: "a number", list: "a list"}

_Kind = TypeVar("_Kind")


class Node:
    """An object. Keys are looked up whatever their case, and every number is a float."""

    __slots__ = ("_content", "_offset", "_values", "line", "pairs", "path")

    def __init__(
        self, path: Path, content: str, offset: int, line: int, pairs: list[tuple[str, object]]
    ) -> None:
        self.path = path
        self.line = line
        self.pairs = pairs
        self._content = content
        self._offset = offset
        # The first wins, because a user's counter "Threads" follows the tool's own "threads".
        self._values = {key.strip().lower(): value for key, value in reversed(pairs)}

    def __contains__(self, key: str) -> bool:
        return self.raw(key) is not None

    def raw(self, key: str) -> object:
        return self._values.get(key.lower())

    def get(self, key: str, kind: type[_Kind], default: _Kind | None = None) -> _Kind:
        """The value, which is required unless there is a default."""
        value = self.raw(key) if key in self else default
        if value is None:
            raise self.error(f'"{key}" is missing from the object that starts here')
        if not isinstance(value, kind):
            raise self.error(f'"{key}" is not {_KIND_NAMES.get(kind, "an object")}', key)
        return value

    def text(self, key: str, default: str | None = None) -> str:
        return tidy(self.get(key, str, default))

    def objects(self, key: str) -> list["Node"]:
        entries = self.get(key, list)
        if not all(isinstance(entry, Node) for entry in entries):
            raise self.error(f'"{key}" is not a list of objects', key)
        return entries

    def count(self, key: str) -> int:
        """A number of threads or calls, which is 1 if not given."""
        value = self.get(key, float, 1.0)
        if not (value.is_integer() and value >= 1):
            raise self.error(f'"{key}" is {value:g}, which is not a count', key)
        return int(value)

    def unit_ns(self, key: str, unit: str) -> float:
        name = re.sub("^[\u00b5\u03bc]", "u", unit.strip().casefold())
        if name not in NS_PER_UNIT:
            raise self.error(f"{quoted(unit)} is not a unit of time", key)
        return NS_PER_UNIT[name]

    def time_ns(
        self, key: str, index: int, value: object, unit_ns: float, *, is_rate: bool = False
    ) -> float:
        """The value, which is number `index` under `key`, as the time of one operation."""
        if isinstance(value, float) and value > 0:
            time_ns = unit_ns / value if is_rate else unit_ns * value
            if is_time(time_ns):
                return time_ns
        shown = f"{value:g}" if isinstance(value, float) else f"the text {quoted(str(value))}"
        cause = "is missing" if value is None else f"is {shown}, not a positive, finite number"
        raise InputError(
            self.place(key, index),
            f'a measurement in "{key}" {cause}',
            "Run that benchmark again, or delete it from the file.",
        )

    def error(self, cause: str, key: str | None = None) -> InputError:
        return InputError(self.place(key), cause, _RERUN)

    def place(self, key: str | None = None, index: int = 0) -> str:
        """The file and line of a value, or else of this object."""
        position = self._offset
        if key and key.lower() in self._values:
            label = re.compile(rf'"\s*{re.escape(key)}\s*"\s*:', re.IGNORECASE)
            if found := label.search(self._content, position):
                scalars = _SCALAR.finditer(self._content, found.end())
                position = next(islice(scalars, index, None), found).start()
        lines_below = self._content.count("\n", self._offset, position)
        return f"{self.path}:{self.line + lines_below}"


def start(head: str) -> int | None:
    """Where JSON begins: 0, or further down if a tool's log or a title comes first."""
    if not (found := _OPENING.search(head)):
        return None
    return found.start() if head[: found.start()].strip() else 0


def parse(path: Path, content: str, offset: int) -> Node | list[object]:
    first_line = 1 + content.count("\n", 0, offset)
    content = content[offset:]
    places = iter(_object_places(path, content, first_line))

    def node(pairs: list[tuple[str, object]]) -> Node:
        return Node(path, content, *next(places), pairs)

    decoder = json.JSONDecoder(object_pairs_hook=node, parse_int=float)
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


def _object_places(path: Path, content: str, line: int) -> list[tuple[int, int]]:
    """The offset and line of each object, in the order in which the decoder completes them."""
    closed: list[tuple[int, int]] = []
    still_open: list[tuple[int, int]] = []
    counted_to = opened = 0
    for token in _STRUCTURE.finditer(content):
        offset = token.start()
        mark = content[offset]
        if mark in "[{":
            line += content.count("\n", counted_to, offset)
            counted_to = offset
            still_open.append((offset, line))
            opened += 1
            if len(still_open) > MAX_DEPTH or opened > MAX_OBJECTS_AND_LISTS:
                limits = f"{MAX_DEPTH} levels or {MAX_OBJECTS_AND_LISTS:,} objects and lists"
                cause = f"the JSON is past the limit of {limits}"
                raise InputError(f"{path}:{line}", cause, "Check the file, or split it.")
        elif mark != '"' and still_open:
            place = still_open.pop()
            if mark == "}":
                closed.append(place)
    return closed
