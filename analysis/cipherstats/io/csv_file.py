"""cipherclock's CSV files, in which no row is lost and names stay names."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from cipherstats.core.keys import KEY, with_default_variant

# Text that may be empty in every row, or look like a number.
_TEXT = (
    *KEY,
    *(
        "library_a",
        "library_b",
        "audit",
        "marks",
        "reason",
        "campaign",
        "condition",
        "library_version",
    ),
    *("android_version", "protocol", "program_sha256", "table", "file"),
)
# What `save_csv` puts before a cell that would run as a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@]|[\t\r])")
_ROWS_PER_PART = 100_000
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"


def read_csv(path: str | PathLike[str] | BinaryIO) -> pd.DataFrame:
    """Read a CSV that cipherclock wrote, from a path or an open file.

    Returns a table in which empty text is "", and only an empty number is missing.
    """
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    texts = [name for name in table if isinstance(table[name].dtype, pd.StringDtype)]
    return with_default_variant(unguarded(table.fillna(dict.fromkeys(texts, ""))))


def unguarded(table: pd.DataFrame) -> pd.DataFrame:
    """The table without the apostrophes that keep spreadsheets from running its text."""
    plain = {}
    for name, column in table.select_dtypes(["str", "category"]).items():
        if any(_GUARD.match(str(value)) for value in column.unique()):
            text = column.astype("str").map(lambda value: _GUARD.sub("", value), na_action="ignore")
            plain[str(name)] = text.astype("category") if column.dtype == "category" else text
    return table.assign(**plain) if plain else table


def save_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table with ten significant digits, and with no cell that would run as a formula."""
    starts = range(0, max(len(table), 1), _ROWS_PER_PART)
    save_csv_parts((table.iloc[start : start + _ROWS_PER_PART] for start in starts), path)


def save_csv_parts(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """`save_csv`, for a table that comes as one or more runs of rows.

    It is several times as fast as pandas' writer. Arrow's would quote every name.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for number, part in enumerate(parts):
            if number == 0:
                file.write(_lines([pa.array([_cell(name)]) for name in part.columns]))
            file.write(_lines([_cells(column) for _, column in part.items()]))


def _lines(columns: list[pa.Array]) -> pa.Buffer | bytes:
    if not columns or not len(columns[0]):
        return b"" if columns else b"\n"
    lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    # A reader would skip a line that is one empty cell.
    lines = pc.if_else(pc.equal(lines, ""), '""', lines) if len(columns) == 1 else lines
    ended = pa.concat_arrays([lines, pa.array([""])])
    return pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), "\n")[0].as_buffer()


def _cells(column: pd.Series) -> pa.Array:
    if types.is_float_dtype(column):
        # Ten digits are far beyond any measurement, and hide rounding that differs between CPUs.
        numbers = pa.array(column, from_pandas=True).dictionary_encode()
        texts = [f"{number:.10g}" for number in numbers.dictionary.to_numpy().tolist()]
        return pa.array(texts, pa.string()).take(numbers.indices)
    if types.infer_dtype(column) == "boolean":
        # R reads pandas' True as text, and pandas reads R's TRUE as a boolean.
        return pc.if_else(pa.array(column, pa.bool_(), from_pandas=True), "TRUE", "FALSE")
    if types.is_integer_dtype(column):
        return pa.array(column).cast(pa.string())
    # Millions of rows have only a few different names.
    codes, values = pd.factorize(column.astype("str") if column.dtype == object else column)
    return pa.array(map(_cell, values), pa.string()).take(pa.array(codes, mask=codes < 0))


def _cell(value: object) -> str:
    text = re.sub(_FORMULA, r"'\g<0>", str(value))
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text
