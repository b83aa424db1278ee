"""Compares a table in a dataset with the one that was derived again, cell by cell."""

import contextlib
import csv
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api import types

from cipherclock.tidy import imported

# Relative, and above what CPUs differ by. Tidy tables are plain arithmetic; results are fitted.
OF_TIDY, OF_RESULTS = 2e-9, 1e-6
_ABSOLUTE_TOLERANCE = 1e-12
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_MOST_CHARS_SHOWN = 80


class Difference(NamedTuple):
    words: str
    row: dict[str, Any] | None = None
    """The derived row, if the difference is in a cell."""


def differences(
    theirs: Path, ours: Path, tolerance: float, inexact: Collection[str]
) -> list[Difference]:
    """The first difference in each column. Only `inexact` columns get the relative tolerance."""
    compare = _of_parquet if ours.suffix == ".parquet" else _of_csv
    with unreadable_as_difference() as found:
        found += compare(theirs, ours, tolerance, inexact)
    return found


@contextlib.contextmanager
def unreadable_as_difference() -> Iterator[list[Difference]]:
    """A list for the differences of one file, which also gets any failure to read that file."""
    found: list[Difference] = []
    try:
        yield found
    except (csv.Error, pa.ArrowException, ValueError, TypeError, LookupError, OSError):
        found.append(Difference("cannot be read as a table"))


def _of_csv(
    theirs: Path, ours: Path, tolerance: float, inexact: Collection[str]
) -> Iterator[Difference]:
    """pandas would skip empty lines, fill short rows, and take a surplus cell for an index."""
    with (
        theirs.open(encoding="utf-8", newline="") as one,
        ours.open(encoding="utf-8", newline="") as other,
    ):
        stated, derived = csv.reader(one, strict=True), csv.reader(other)
        columns = next(derived)
        if odd := _odd_column(next(stated, []), columns):
            yield odd
            return
        found: dict[str, Difference] = {}
        for number, (row, right) in enumerate(itertools.zip_longest(stated, derived), 1):
            if row is None or right is None:
                has, should_have = (
                    number - (last is None) + sum(1 for _ in rest)
                    for last, rest in ((row, stated), (right, derived))
                )
                yield other_length(has, should_have)
                return
            if len(row) != len(columns):
                yield Difference(f"row {number} has {len(row)} cells for {len(columns)} columns")
                return
            for name, cell, value in zip(columns, row, right, strict=True) if row != right else ():
                if cell == value or name in found:
                    continue
                are_numbers = name in inexact and all(map(_NUMBER.fullmatch, (cell, value)))
                if not (are_numbers and _close(float(cell), float(value), tolerance)):
                    found[name] = _other_cell(
                        number, name, cell, dict(zip(columns, right, strict=True))
                    )
        yield from found.values()


def _of_parquet(
    theirs: Path, ours: Path, tolerance: float, inexact: Collection[str]
) -> Iterator[Difference]:
    one, other = pq.ParquetFile(theirs), pq.ParquetFile(ours)
    if odd := _odd_column(one.schema_arrow.names, other.schema_arrow.names):
        yield odd
        return
    if (rows := imported.count_rows(one)) != other.metadata.num_rows:
        yield other_length(rows, other.metadata.num_rows)
        return
    for field, right in zip(one.schema_arrow, other.schema_arrow, strict=True):
        if (has := _type(field.type)) != (should_have := _type(right.type)):
            yield Difference(f"the column {field.name} holds {has}, and should hold {should_have}")
            return
    stated, derived = one.read(), other.read()
    # Only pandas obeys the notes in the file, which can rename, convert or hide a column.
    for ignore_notes in (True, False):
        frames = (each.to_pandas(ignore_metadata=ignore_notes) for each in (stated, derived))
        if found := list(of_frames(next(frames), next(frames), tolerance, inexact)):
            yield from found
            return


def of_frames(
    stated: pd.DataFrame, derived: pd.DataFrame, tolerance: float, inexact: Collection[str]
) -> Iterator[Difference]:
    """The first difference in each column of two tables that were read from Parquet."""
    if list(stated) != list(derived) or not stated.index.equals(derived.index):
        yield Difference("its notes for pandas change its columns or its index")
        return
    for name in map(str, derived):
        one, other = stated[name], derived[name]
        if name in inexact and types.is_float_dtype(one) and types.is_float_dtype(other):
            agree = _close(one.to_numpy(float), other.to_numpy(float), tolerance)
        else:
            agree = _values(one) == _values(other)
        for row in np.flatnonzero(~agree)[:1]:
            right = {str(column): value for column, value in derived.iloc[row].items()}
            yield _other_cell(int(row) + 1, name, one.iloc[row], right)


def _values(column: "pd.Series[Any]") -> Any:
    """With None for what is missing, which unlike NaN is equal to itself."""
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = None
    return values


def _type(kind: pa.DataType) -> str:
    """Versions of pandas differ in how they store text."""
    plain = kind.value_type if pa.types.is_dictionary(kind) else kind
    return "text" if plain in (pa.string(), pa.large_string()) else str(kind)


def _close(stated: Any, derived: Any, tolerance: float) -> Any:
    return np.isclose(stated, derived, rtol=tolerance, atol=_ABSOLUTE_TOLERANCE, equal_nan=True)


def _odd_column(stated: Sequence[str], derived: Sequence[str]) -> Difference | None:
    if missing := [name for name in derived if name not in stated]:
        return Difference(f"the column {missing[0]} is missing")
    if unknown := [name for name in stated if name not in derived]:
        return Difference(f"the column {_shown(unknown[0])} does not belong in it")
    return Difference("its columns are repeated or out of order") if stated != derived else None


def other_length(stated: int, derived: int) -> Difference:
    return Difference(f"it has {stated} rows, but the raw runs give {derived}")


def _other_cell(number: int, name: str, cell: object, row: dict[str, Any]) -> Difference:
    values = f"is {_shown(cell)}, but the raw runs give {_shown(row[name])}"
    return Difference(f"row {number}, {name} {values}", row)


def _shown(value: object) -> str:
    text = str(value)[:_MOST_CHARS_SHOWN]
    return text if text and text.isprintable() and text == text.strip() else repr(text)
