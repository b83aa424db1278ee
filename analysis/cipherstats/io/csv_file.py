"""cipherclock's CSV files, in which no row is lost and names stay names."""

import re
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from cipherstats.core.keys import KEY

# Text that may be empty in every row, or look like a number.
_TEXT = (
    *KEY,
    *("library_a", "library_b", "audit", "marks", "reason", "campaign", "library_version"),
    *("android_version", "protocol", "program_sha256", "table", "file"),
)
# What `for_spreadsheets` puts before a cell that would run as a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@]|[\t\r])")
# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"


def read_csv(path: str | PathLike[str] | BinaryIO) -> pd.DataFrame:
    """Read a CSV that cipherclock wrote, from a path or an open file.

    Returns a table in which empty text is "", and only an empty number is missing.
    pandas alone reads the empty `variant` of an ordinary case as missing, and `groupby` drops it.
    """
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT, "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    texts = [name for name in table if isinstance(table[name].dtype, pd.StringDtype)]
    return unguarded(table.fillna(dict.fromkeys(texts, "")))


def unguarded(table: pd.DataFrame) -> pd.DataFrame:
    """The table without the apostrophes that keep spreadsheets from running its text."""
    plain = {}
    for name, column in table.select_dtypes(["str", "category"]).items():
        if any(_GUARD.match(str(value)) for value in column.unique()):
            text = column.astype("str").map(lambda value: _GUARD.sub("", value), na_action="ignore")
            plain[str(name)] = text.astype("category") if column.dtype == "category" else text
    return table.assign(**plain) if plain else table


def save_csv(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Ten digits are far beyond any measurement, and hide rounding that differs between CPUs.
    safe = for_spreadsheets(table)
    safe.to_csv(path, index=False, float_format="%.10g", lineterminator="\n")


def for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before any text that would run as a formula."""
    table = table.rename(columns=lambda name: re.sub(_FORMULA, r"'\g<0>", str(name)))
    for name in table.select_dtypes(exclude=["number", "bool"]):
        # Millions of rows have only a few different names.
        if table[name].drop_duplicates().astype("str").str.contains(_FORMULA).any():
            text = table[name].astype("str")
            table[name] = text.mask(text.str.contains(_FORMULA), "'" + text)
    return table
