"""A CSV's column of times, whose decimal mark only the whole column can tell."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cipherclock.common.errors import InputError
from cipherclock.importers.columns import quoted
from cipherclock.importers.quantities import MAX_TIME_NS, MIN_TIME_NS

# The mark in 1,234 or 1.234 is either the decimal one or groups the thousands.
_AMBIGUOUS = r"^\+?[1-9]\d{0,2}[.,]\d{3}$"
_SPACERS = "' \u00a0\u2009\u202f\u2019"
_OTHER = {".": ",", ",": "."}
_LINES_SHOWN = 5


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[decimal]}{_SPACERS}]\d{{3}})+"
    return rf"^[+-]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


class Times:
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
