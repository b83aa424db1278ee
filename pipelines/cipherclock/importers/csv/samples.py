"""The CSV of samples: one row for each sample, with its series, size, launch and time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TextIO, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.columns import MAX_TIME_NS, MIN_TIME_NS, quoted
from cipherclock.importers.csv import blocks
from cipherclock.importers.csv.blocks import Block, Header
from cipherstats.core.keys import KEY

MAX_BYTES = 4 << 30
MAX_DISTINCT_VALUES = 1_000_000

_NAMES = (*KEY, "size_bytes", "launch", "time_ns")
_REQUIRED = [name for name in _NAMES if name not in columns.DEFAULTS]
_BY_LETTERS = {name.replace("_", ""): name for name in _NAMES}

_Value = TypeVar("_Value")

# The mark in 1,234 or 1.234 is either the decimal one or groups the thousands.
_AMBIGUOUS = r"^\+?[1-9]\d{0,2}[.,]\d{3}$"
_SPACERS = "' \u00a0\u2009\u202f\u2019"
_OTHER = {".": ",", ",": "."}
_LINES_SHOWN = 5


def find_header(head: str) -> Header | None:
    """The line, and the separator, that name the most columns. A title may come first."""
    best, most = None, 2
    for header in blocks.possible_headers(head):
        named = len({_column(cell) for cell in header.cells} & set(_REQUIRED))
        if named > most:
            best, most = header, named
    return best


def read(path: Path, stream: TextIO, header: Header) -> pd.DataFrame:
    positions = _positions(f"{path}:{header.line}", header)
    labels = {name: _Labels(path, name) for name in positions if name != "time_ns"}
    times = _Times(path, header.separator)
    line_blocks = []
    for block in blocks.read(path, stream, header):
        cells, block_lines = _sample_rows(block, positions)
        times.add(cells["time_ns"], block_lines)
        for name, column in labels.items():
            column.add(cells[name])
        line_blocks.append(block_lines)
    if not any(map(len, line_blocks)):
        cause = "nothing to import: there are no rows below the header"
        raise InputError(f"{path}:{header.line}", cause, "Add one row for each sample.")
    lines = np.concatenate(line_blocks)
    line_blocks.clear()

    def named(name: str) -> pd.Categorical:
        if name not in labels:
            return columns.constant(columns.DEFAULTS[name], len(lines))
        names, codes = labels[name].finish(partial(columns.spell, name), lines, "Correct the cell.")
        return columns.categorical(names, codes)

    time_ns = times.finish()
    pa.default_memory_pool().release_unused()
    # Names come first, so that their scratch space is free again before the sizes need it.
    key = {name: named(name) for name in KEY}
    launch = named("launch")
    remedy = "Write the bytes in plain digits, or 0 where there is no message."
    sizes, codes = labels["size_bytes"].finish(columns.size_bytes, lines, remedy)
    table = key | {
        "size_bytes": np.array(sizes, np.int64)[codes],
        "launch": launch,
        "time_ns": time_ns,
        "file": columns.constant(columns.tidy(path.name), len(lines)),
        "line": lines,
    }
    return pd.DataFrame(table, copy=False)


def _column(cell: str) -> str | None:
    return _BY_LETTERS.get(blocks.letters(cell))


def _positions(place: str, header: Header) -> dict[str, int]:
    positions: dict[str, int] = {}
    for index, cell in enumerate(header.cells):
        if (name := _column(cell)) and positions.setdefault(name, index) != index:
            raise InputError(place, f"two columns are named {name}", "Rename or delete one.")
    if missing := [name for name in _REQUIRED if name not in positions]:
        remedy = f"A CSV of samples needs {', '.join(_REQUIRED)}."
        if "launch" in missing:
            remedy += " Give the samples of one process the same launch."
        raise InputError(place, f"the header has no column {', '.join(missing)}", remedy)
    return positions


def _sample_rows(
    block: Block, positions: dict[str, int]
) -> tuple[dict[str, pa.Array], NDArray[np.int32]]:
    """Without empty rows, and without the copies of the header that joining files leaves."""
    cells = {name: block.columns[index] for name, index in positions.items()}
    cells["time_ns"] = pc.utf8_trim_whitespace(cells["time_ns"])
    # The time tells which few rows need a closer look.
    untimed = pc.indices_nonzero(pc.equal(cells["time_ns"], "")).to_numpy()
    worded = pc.indices_nonzero(pc.starts_with(cells["time_ns"], "t", ignore_case=True))
    keep = np.ones(len(block.lines), np.bool_)
    for row in worded.to_pylist():
        keep[row] = any(_column(cell[row].as_py()) != name for name, cell in cells.items())
    if len(untimed):
        joined = pc.binary_join_element_wise(*(cell.take(untimed) for cell in block.columns), "")
        keep[untimed] = pc.utf8_length(pc.utf8_trim_whitespace(joined)).to_numpy() > 0
    if keep.all():
        return cells, block.lines
    return {name: cell.filter(keep) for name, cell in cells.items()}, block.lines[keep]


class _Labels:
    """A column with few distinct values, held as small integers and interpreted once each."""

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        self._code_of: dict[str, int] = {}
        self._codes: list[NDArray[np.signedinteger]] = []

    def add(self, cells: pa.Array) -> None:
        encoded = cells.dictionary_encode()
        code_of = self._code_of
        codes = [code_of.setdefault(text, len(code_of)) for text in encoded.dictionary.to_pylist()]
        if len(code_of) > MAX_DISTINCT_VALUES:
            cause = f"{self._name} has more than the limit of {MAX_DISTINCT_VALUES:,} values"
            raise InputError(self._path, cause, "Check that the header names the right column.")
        self._codes.append(np.array(codes, columns.code_type(code_of))[encoded.indices.to_numpy()])

    def finish(
        self, interpret: Callable[[str], _Value], lines: NDArray[np.int32], remedy: str
    ) -> tuple[list[_Value], NDArray[np.signedinteger]]:
        codes = np.concatenate(self._codes)
        self._codes.clear()
        values = []
        for text, code in self._code_of.items():
            try:
                values.append(interpret(text))
            except ValueError as error:
                line = lines[np.argmax(codes == code)]
                raise InputError(f"{self._path}:{line}", str(error), remedy) from None
        return values, codes


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[decimal]}{_SPACERS}]\d{{3}})+"
    return rf"^[+-]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


class _Times:
    """The column of times, whose decimal mark only the whole column can tell."""

    def __init__(self, path: Path, separator: str) -> None:
        self._path = path
        self._separator = separator
        self._values: list[NDArray[np.float64]] = []
        self._ambiguous: dict[str, list[NDArray[np.bool_]]] = {".": [], ",": []}
        self._first_ambiguous: dict[str, tuple[int, str]] = {}
        self._decimal_marks: set[str] = set()
        self._first_bad = ""
        self._bad_lines: list[int] = []
        self._bad_count = 0

    def add(self, cells: pa.Array, lines: NDArray[np.int32]) -> None:
        ambiguous = _mask(pc.match_substring_regex(cells, _AMBIGUOUS))
        has = {mark: _mask(pc.match_substring(cells, mark)) for mark in _OTHER}
        try:
            values = pc.cast(cells, pa.float64()).to_numpy()
            if (has["."] & ~ambiguous).any():
                self._decimal_marks.add(".")
        except pa.ArrowInvalid:
            bare = pc.replace_substring_regex(cells, r"(?i)\s*ns$", "")
            ambiguous = _mask(pc.match_substring_regex(bare, _AMBIGUOUS))
            values = self._localised(bare, has)
        for mark in _OTHER:
            rows = ambiguous & has[mark]
            self._ambiguous[mark].append(rows)
            if rows.any():
                first = int(rows.argmax())
                self._first_ambiguous.setdefault(mark, (lines[first], cells[first].as_py()))
        bad = np.flatnonzero(~((values >= MIN_TIME_NS) & (values <= MAX_TIME_NS)))
        if len(bad) and not self._bad_count:
            self._first_bad = cells[bad[0]].as_py()
        self._bad_count += len(bad)
        self._bad_lines += lines[bad[: _LINES_SHOWN - len(self._bad_lines)]].tolist()
        self._values.append(values)

    def finish(self) -> NDArray[np.float64]:
        if self._bad_count:
            raise self._bad_times()
        values = np.concatenate(self._values)
        self._values.clear()
        # Where semicolons part the cells, a point is as likely to group thousands.
        marks = self._decimal_marks or (set() if self._separator == ";" else {"."})
        for mark, (line, cell) in self._first_ambiguous.items():
            if len(marks) != 1 or (mark == "," and not self._decimal_marks):
                raise InputError(
                    f"{self._path}:{line}",
                    f'time_ns {quoted(cell)} is ambiguous: "{mark}" may mark decimals or thousands',
                    "Save the file with commas between cells, decimal points and no grouping.",
                )
            if mark not in marks:
                rows = np.concatenate(self._ambiguous[mark])
                values[rows] = np.round(values[rows] * 1000)
        return values

    def _localised(self, cells: pa.Array, has: dict[str, NDArray[np.bool_]]) -> NDArray[np.float64]:
        """NaN for what is no number. An ambiguous mark counts as decimal until `finish`."""
        values = np.full(len(cells), np.nan)
        fits = {mark: _mask(pc.match_substring_regex(cells, _pattern(mark))) for mark in _OTHER}
        for mark, other in _OTHER.items():
            if (fits[mark] & ~fits[other]).any():
                self._decimal_marks.add(mark)
            rows = fits[mark] & ~(fits[other] & has[other])
            digits = pc.replace_substring_regex(cells.filter(rows), f"[{other}{_SPACERS}]", "")
            values[rows] = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64()).to_numpy()
        return values

    def _bad_times(self) -> InputError:
        first, *others = self._bad_lines
        cause = "time_ns is missing"
        if self._first_bad:
            cause = f"time_ns {quoted(self._first_bad)} is not a positive, finite time"
        if others:
            more = self._bad_count - len(self._bad_lines)
            cause += f"; also unusable: line {', '.join(map(str, others))}"
            cause += f" and {more:,} more" if more else ""
        remedy = "Give the nanoseconds that one operation took, or delete the row."
        return InputError(f"{self._path}:{first}", cause, remedy)


def _mask(flags: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(flags.to_numpy(zero_copy_only=False), np.bool_)
