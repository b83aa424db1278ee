"""The CSV of samples: one row for each sample, with its series, size, launch and time."""

import functools
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cipherclock.common.errors import InputError
from cipherclock.importers import columns
from cipherclock.importers.columns import MAX_TIME_NS, MIN_TIME_NS, quoted
from cipherclock.importers.csv import blocks, further
from cipherclock.importers.csv.blocks import Header
from cipherclock.importers.feedback import MOST_ROWS_SHOWN, LeftOut
from cipherstats.core.keys import KEY

MAX_BYTES = 4 << 30
MAX_DISTINCT_VALUES, MAX_LIBRARIES = 1_000_000, 500

_NAMES = (*KEY, "size_bytes", "launch", "time_ns")
_REQUIRED = [name for name in _NAMES if name not in columns.DEFAULTS]
_BY_LETTERS = {name.replace("_", ""): name for name in _NAMES}

# The mark in 1,234 or 1.234 is either the decimal one or groups the thousands.
_AMBIGUOUS = r"^\+?[1-9]\d{0,2}[.,]\d{3}$"
_SPACERS = "' \u00a0\u2009\u202f\u2019"
_OTHER = {".": ",", ",": "."}


def find_header(head: str) -> Header | None:
    """The line, and the separator, that name the most columns. A title may come first."""
    best, most = None, 2
    for header in blocks.possible_headers(head):
        named = len({_column(cell) for cell in header.cells} & set(_REQUIRED))
        if named > most:
            best, most = header, named
    return best


def read(path: Path, stream: TextIO, header: Header, left_out: LeftOut) -> pd.DataFrame:
    positions = _positions(f"{path}:{header.line}", header)
    labels = {name: _Labels(path, name) for name in positions if name != "time_ns"}
    texts = {"time_ns": positions["time_ns"], **further.positions(header, positions)}
    chunks: dict[str, list[pa.Array]] = {name: [] for name in texts}
    line_blocks = [np.zeros(0, np.int32)]
    for block in blocks.read(path, stream, header, positions["time_ns"], left_out):
        for name, column in labels.items():
            column.add(block.columns[positions[name]])
        for name, at in texts.items():
            chunks[name].append(pc.utf8_trim_whitespace(block.columns[at]))
        line_blocks.append(block.lines)
    lines, line_blocks = np.concatenate(line_blocks), []
    times = pa.chunked_array(chunks.pop("time_ns"), pa.string())
    time_ns = _times_ns(path, header.separator, times, lines)
    is_time = (time_ns >= MIN_TIME_NS) & (time_ns <= MAX_TIME_NS)
    kept = functools.reduce(np.logical_and, (each.finish() for each in labels.values()), is_time)
    for row in np.flatnonzero(~kept)[:MOST_ROWS_SHOWN]:
        causes = [each.faults.get(each.codes[row]) for each in labels.values()]
        of_time = f"time_ns {quoted(times[row].as_py())} is not a positive number of nanoseconds"
        cause = next(filter(None, causes), of_time)
        left_out.add(InputError(f"{path}:{lines[row]}", cause, "Correct the cell."))
    left_out.count += max(int((~kept).sum()) - MOST_ROWS_SHOWN, 0)
    left_out.report(bool(kept.any()))
    if not (count := int(kept.sum())):
        cause = "nothing to import: there are no rows below the header"
        raise InputError(f"{path}:{header.line}", cause, "Add one row for each sample.")
    # Copies of every column would double the memory.
    rows: Any = slice(None) if count == len(kept) else kept
    del times
    pa.default_memory_pool().release_unused()
    table = {name: columns.constant(columns.DEFAULTS.get(name, ""), count) for name in KEY}
    table |= {name: labels[name].column(rows) for name in _NAMES if name in labels}
    file = columns.constant(columns.tidy(path.name), count)
    rest = {"time_ns": time_ns[rows], "file": file, "line": lines[rows]}
    cells = {name: pa.chunked_array(each).filter(kept) for name, each in chunks.items()}
    return further.joined(pd.DataFrame(table | rest, copy=False), cells, header)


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


class _Labels:
    """A column with few distinct values, held as small integers and interpreted once each."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._values: list[Any] = []
        self.faults: dict[int, str] = {}
        self._code_of: dict[str, int] = {}
        self._codes: list[NDArray[np.signedinteger]] = []

    def add(self, cells: pa.Array) -> None:
        encoded = cells.dictionary_encode()
        code_of = self._code_of
        codes = [code_of.setdefault(text, len(code_of)) for text in encoded.dictionary.to_pylist()]
        limit = MAX_LIBRARIES if self._name == "library" else MAX_DISTINCT_VALUES
        if len(code_of) > limit:
            cause = f"{self._name} has more than the limit of {limit:,} values"
            raise InputError(
                self._path, cause, "Check that it is the right column, or split the file."
            )
        self._codes.append(np.array(codes, columns.code_type(code_of))[encoded.indices.to_numpy()])

    def finish(self) -> NDArray[np.bool_]:
        """Which rows' cells can be read. `faults` says why not, by the rows' `codes`."""
        self.codes, self._codes = np.concatenate([np.zeros(0, np.int8), *self._codes]), []
        spell, is_size = functools.partial(columns.spell, self._name), self._name == "size_bytes"
        for text, code in self._code_of.items():
            try:
                self._values.append(columns.size_bytes(text) if is_size else spell(text))
            except ValueError as error:
                self._values.append(0 if is_size else "")
                self.faults[code] = str(error)
        return ~np.isin(self.codes, list(self.faults))

    def column(self, rows: NDArray[np.bool_] | slice) -> Any:
        if self._name == "size_bytes":
            return np.array(self._values, np.int64)[self.codes[rows]]
        return columns.categorical(self._values, self.codes[rows])


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[decimal]}{_SPACERS}]\d{{3}})+"
    return rf"^[+-]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


def _times_ns(
    path: Path, separator: str, cells: pa.ChunkedArray, lines: NDArray[np.int32]
) -> NDArray[np.float64]:
    """NaN for what is no number. Only the whole column can tell its decimal mark."""
    has = {mark: _mask(pc.match_substring(cells, mark)) for mark in _OTHER}
    try:
        values: NDArray[np.float64] = np.require(pc.cast(cells, pa.float64()), requirements="W")
        ambiguous = _mask(pc.match_substring_regex(cells, _AMBIGUOUS))
        decimal = {"."} if (has["."] & ~ambiguous).any() else set()
    except pa.ArrowInvalid:
        cells = pc.replace_substring_regex(cells, r"(?i)\s*ns$", "")
        ambiguous = _mask(pc.match_substring_regex(cells, _AMBIGUOUS))
        values = np.full(len(cells), np.nan)
        fits = {mark: _mask(pc.match_substring_regex(cells, _pattern(mark))) for mark in _OTHER}
        decimal = {mark for mark, other in _OTHER.items() if (fits[mark] & ~fits[other]).any()}
        for mark, other in _OTHER.items():
            # An ambiguous mark counts as decimal for now.
            rows = fits[mark] & ~(fits[other] & has[other])
            digits = pc.replace_substring_regex(cells.filter(rows), f"[{other}{_SPACERS}]", "")
            values[rows] = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64()).to_numpy()
    for mark in _OTHER:
        # Where semicolons part the cells, a point is as likely to group thousands.
        is_known = len(decimal) == 1 or (not decimal and mark == "." and separator != ";")
        if (rows := ambiguous & has[mark]).any() and not is_known:
            cell = quoted(cells[rows.argmax()].as_py())
            cause = f'time_ns {cell} is ambiguous: "{mark}" may mark decimals or thousands'
            remedy = "Save the file with commas between cells, decimal points and no grouping."
            raise InputError(f"{path}:{lines[rows.argmax()]}", cause, remedy)
        if decimal - {mark}:
            values[rows] = np.round(values[rows] * 1000)
    return values


def _mask(flags: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(flags, np.bool_)
