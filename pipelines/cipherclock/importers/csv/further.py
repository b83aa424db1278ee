"""A CSV's further columns: settings that separate its rows, or what cipherclock itself recorded."""

import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cipherclock.importers import columns, identity
from cipherclock.importers.csv.blocks import Header
from cipherstats.core.keys import CASE, KEY, group_ids, group_names

# What counts the samples, or says more of each one, whatever its values look like.
_OF_A_SAMPLE = re.compile(
    r"|unnamed_\d+|i|n|no|id|index|row|line|file|trial|rep|repeat|repetition|iteration|sample|batch"
    r"|notes?|comments?|remarks?|date|time|timestamp|calls|cycles|temp\w*|\w+_(ns|us|ms|s|c)"
)
# A reading has many digits, and seldom the same ones twice. A setting has few values.
_READING, _MOST_LEVELS = re.compile(r"[-+\d .,:/eTZ]{4,}|"), 1000
_OUR_TEXTS = ("campaign", "condition", "table")


def positions(header: Header, taken: dict[str, int]) -> dict[str, int]:
    """Those of the further columns that may matter, by name."""
    unread = re.compile("|file|line|benchmark") if _is_ours(header) else _OF_A_SAMPLE
    named = enumerate(map(_name, header.cells[: header.width]))
    return {name: at for at, name in named if not (at in taken.values() or unread.fullmatch(name))}


def joined(table: pd.DataFrame, cells: dict[str, pa.ChunkedArray], header: Header) -> pd.DataFrame:
    """The table with its rows' settings. One of our own keeps all its columns."""
    settings = pd.DataFrame(index=table.index)
    for name, column in cells.items():
        if _is_ours(header):
            table[name] = _typed(column, is_text=name in _OUR_TEXTS)
        if name not in table or (table[name].dtype == "category" and name not in _OUR_TEXTS):
            values = column.dictionary_encode().to_pandas()
            if _is_setting(table[CASE].assign(value=values)):
                is_private = re.search("host|user|serial", name)
                settings[name] = values.map(identity.fingerprint) if is_private else values
    if names := settings.columns.tolist():
        ids = group_ids(settings, names)
        rows = (dict(row) for _, row in group_names(settings, names, ids).iterrows())
        table[identity.SETTINGS] = columns.categorical([*map(identity.words, rows)], ids)
    # Ours does not say which programs or system gave it.
    return identity.of_its_own(table) if _is_ours(header) else table


def _name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def _is_ours(header: Header) -> bool:
    names = set(map(_name, header.cells))
    return names >= {*KEY, "sample", "calls"} or names >= {*KEY, "file", "line"}


def _is_setting(rows: pd.DataFrame) -> bool:
    series, cases, parts = (group_ids(rows, by).max() + 1 for by in (KEY, CASE, [*CASE, "value"]))
    if parts == cases:
        # It may still differ from another file's, unless it only follows the size.
        return bool(group_ids(rows, [*KEY, "value"]).max() + 1 == series)
    values = rows["value"].unique()
    is_reading = len(values) > _MOST_LEVELS or all(map(_READING.fullmatch, values))
    return not (is_reading and 2 * parts > len(rows))


def _typed(cells: pa.ChunkedArray, is_text: bool) -> pd.Series:
    given = pc.if_else(pc.is_in(cells, pa.array(["", "NA", "n/a"])), None, cells)
    for kind in () if is_text else (pa.int64(), pa.float64(), pa.bool_()):
        with suppress(pa.ArrowInvalid):
            typed = pc.replace_substring(given, ",", ".").cast(kind)
            return pd.Series(typed.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get))
    return pd.Series(given.dictionary_encode().to_pandas())
