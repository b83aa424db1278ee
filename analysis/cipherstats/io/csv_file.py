"""Reading cipherclock's CSV files so that no row is lost and names stay names."""

import re
from os import PathLike
from typing import BinaryIO

import pandas as pd

from cipherstats.core.keys import KEY

# Text that may be empty in every row, or look like a number.
_TEXT = (
    *KEY,
    *("library_a", "library_b", "audit", "marks", "reason", "campaign", "library_version"),
    *("android_version", "protocol", "program_sha256", "table"),
)
# What `tables.for_spreadsheets` puts before a cell that would run as a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@]|[\t\r])")


def read_csv(path: str | PathLike[str] | BinaryIO) -> pd.DataFrame:
    """A table in which empty text is "", and only an empty number is missing.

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
