"""The columns that say what was measured and on what, and grouping by them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]

DEVICE = ["device", "kind"]
KEY = [
    *DEVICE,
    *["library", "algorithm", "operation", "scope", "hardware", "core", "route", "variant"],
]
ORDINARY = "default"
"""The `variant` of an ordinary case. pandas reads an empty one as missing, and drops its row."""
NO_PHONES = ("host", "emulated", "simulated")
CASE = [*KEY, "size_bytes"]

# Series that agree in all but these did the same work in the same place, so they can be compared.
IMPLEMENTATION = ["library", "route"]
TASK = [column for column in KEY if column not in IMPLEMENTATION]
# The endings of the columns of an estimate and of its interval.
ENDS = ("", "_low", "_high")


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """With plain text in place of categories, which do not join or concatenate well."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))


def as_names(column: pd.Series) -> pd.Series:
    """Sorted categories of text, so that no result depends on the input's order or types."""
    column = column.astype("category")
    codes = column.cat.codes.to_numpy()
    # A missing value has code -1, which picks the empty name at the end.
    names = np.array([*map(str, column.cat.categories), ""], dtype=object)
    categories, recode = np.unique(names, return_inverse=True)
    narrow = recode.astype(np.min_scalar_type(-len(names)))
    values = pd.Categorical.from_codes(narrow[codes], pd.Index(categories, dtype="str"))
    return pd.Series(values, index=column.index, copy=False)


def with_default_variant(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `default` where raw runs, imports and earlier releases have no variant."""
    if "variant" not in table or not (table["variant"] == "").any():
        return table
    if table["variant"].dtype != "category":
        return table.assign(variant=table["variant"].replace("", ORDINARY))
    named = as_names(table["variant"].map(lambda name: name or ORDINARY))
    return table.assign(variant=named.cat.remove_unused_categories())


def group_ids(frame: pd.DataFrame, columns: Sequence[str]) -> Ids:
    """Number the groups from 0, in sorted order."""
    # Several times as fast as `groupby`, which first looks for each column's unused categories.
    ids, possible = np.zeros(len(frame), dtype=np.int64), 1
    for name in columns:
        column = frame[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, values = column.cat.codes.to_numpy(), column.cat.categories
        else:
            codes, values = pd.factorize(column, sort=True)
        if possible * (len(values) + 1) >= 2**63:
            ids, possible = pd.factorize(ids, sort=True)[0], len(frame)
        ids *= len(values) + 1
        ids += codes
        ids += 1
        possible *= len(values) + 1
    return np.asarray(pd.factorize(ids, sort=True)[0], dtype=np.intp)


def group_names(frame: pd.DataFrame, columns: Sequence[str], ids: Ids) -> pd.DataFrame:
    """The values of `columns` for each of `group_ids`, with names as plain text."""
    first = np.unique(ids, return_index=True)[1]
    names = frame[list(columns)].take(first).reset_index(drop=True)
    return names.astype({column: "str" for column in columns if column in KEY})


def by_device(frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each device's rows, under a title with its name and kind. Published ones come last."""
    groups = sorted(
        frame.groupby(DEVICE, observed=True), key=lambda each: each[0][1] == "published"
    )
    for (device, kind), rows in groups:
        yield f"{device} ({kind})", rows


def imported_devices(samples: pd.DataFrame) -> list[str]:
    """Those whose samples came from another tool's file. Only such a sample names its `file`."""
    if "file" not in samples:
        return []
    named = samples["file"].notna() & (samples["file"] != "")
    if "repeat" in samples:
        # A copy of a measured device's samples adds nothing to it.
        named &= ~samples["repeat"]
    return list(samples.loc[named, "device"].unique())


def own_first(table: pd.DataFrame) -> pd.DataFrame:
    """The campaign's rows before those that others published, and otherwise in the same order."""
    if "kind" not in table:
        return table
    return table.take(np.argsort((table["kind"] == "published").to_numpy(), kind="stable"))


def first_true(words: Mapping[str, Any], otherwise: str) -> ExtensionArray:
    """For each row, the first of the words whose condition holds."""
    chosen = np.select(list(words.values()), list(range(len(words))), len(words))
    return pd.array([*words, otherwise], dtype="str").take(chosen)
