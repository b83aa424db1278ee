"""Phrases that answers and figures share."""

import math
from collections.abc import Callable

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import ENDS, by_device
from cipherstats.core.labels import number

_MOST_NAMED = 4


def series_name(row: labels.Row) -> str:
    """Such as `openssl aes-128-gcm encrypt at 16 KiB`; the notebook says which experiment."""
    own = str(row.get("variant", "")).rpartition(", ")[0]
    return f"{labels.implementation(row)} {labels.case({**row, 'variant': own})}"


def absent(what: str, suite: str) -> str:
    return f"This campaign has no {what}. For that, set campaign.suite to {suite} in params.yaml."


def listed(parts: list[str]) -> str:
    more = f"; the table has {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
    return "; ".join(parts[:_MOST_NAMED]) + more + "."


def with_unit(row: labels.Row, column: str, unit: str, scale: float = 1) -> str:
    value, low, high = (scale * row[column + end] for end in ENDS)
    bounds = "no interval" if math.isnan(low) else f"{number(low)} to {number(high)}"
    return f"{number(value)}{unit} ({bounds})"


def sentences(
    table: pd.DataFrame, sentence: Callable[[pd.DataFrame], str], if_empty: str
) -> list[str]:
    """A sentence for each device, under its name and kind."""
    return [f"{title}: {sentence(rows)}" for title, rows in by_device(table)] or [if_empty]


def row_by_row(table: pd.DataFrame, part: Callable[[labels.Row], str], if_empty: str) -> list[str]:
    """For each device, a list of what `part` says of its first rows."""
    return sentences(table, lambda rows: listed([*map(part, rows.to_dict("records"))]), if_empty)
