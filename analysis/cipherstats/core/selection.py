"""Choosing rows by the values of their columns, as a notebook's `SELECTION` does."""

import fnmatch
import re
from collections.abc import Mapping, Sequence

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import ORDINARY

Selection = Mapping[str, Sequence[str | int] | str | int]
Patterns = dict[str, list[str]]
_MOST_NAMED = 12


def patterns(selection: Selection, columns: Sequence[str]) -> Patterns:
    """For each of `columns` that the selection narrows, the values or wildcards to keep."""
    if unknown := set(selection) - set(columns):
        raise ValueError(f'a selection has no "{min(unknown)}". Choose from {", ".join(columns)}.')
    found = {
        column: [str(each) for each in ([kept] if pd.api.types.is_scalar(kept) else kept)]  # type: ignore[union-attr]
        for column, kept in selection.items()
    }
    if "" in found.get("variant", ()):
        found["variant"].append(ORDINARY)
    return {column: own for column, own in found.items() if own}


def selected(table: pd.DataFrame, wanted: Patterns) -> pd.DataFrame:
    """A column that the table lacks narrows nothing."""
    for column, own in wanted.items():
        if column in table:
            pattern = "|".join(f"{fnmatch.translate(each)}|{re.escape(each)}" for each in own)
            kept = [value for value in table[column].unique() if re.fullmatch(pattern, str(value))]
            table = table[table[column].isin(kept)].reset_index(drop=True)
    return table


def required(table: pd.DataFrame, wanted: Patterns, name: str) -> pd.DataFrame:
    """As `selected`, with an error that says what there is if nothing is left."""
    for column, own in wanted.items():
        had, table = table[column], selected(table, {column: own})
        if table.empty:
            there = sorted(map(str, had.dropna().unique()), key=labels.natural)
            more = ", and more" * (len(there) > _MOST_NAMED)
            raise ValueError(
                f"{name} keeps no case, as none has the {column} {' or '.join(own)}. "
                f"Choose from: {', '.join(there[:_MOST_NAMED])}{more}."
            )
    return table
