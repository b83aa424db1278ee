"""Phrases that the experiments' answers and figures share."""

import math
from collections.abc import Callable

import pandas as pd

from cipherstats import labels
from cipherstats.keys import by_device
from cipherstats.labels import number

_MOST_NAMED = 4


def series_name(row: labels.Row) -> str:
    """Such as `openssl aes-128-gcm encrypt at 16 KiB`; the notebook says which experiment."""
    own = str(row.get("variant", "")).rpartition(", ")[0]
    return f"{labels.contender(row)} {labels.case({**row, 'variant': own})}"


def sentences(
    table: pd.DataFrame, sentence: Callable[[pd.DataFrame], str], if_empty: str
) -> list[str]:
    """One for each device, under its name and kind."""
    return [f"{title}: {sentence(rows)}" for title, rows in by_device(table)] or [if_empty]


def absent(what: str, suite: str) -> str:
    return f"This campaign has no {what}. To get one, set campaign.suite to {suite} in params.yaml."


def listed(parts: list[str]) -> str:
    more = f"; the table has {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
    return "; ".join(parts[:_MOST_NAMED]) + more + "."


def with_unit(row: labels.Row, column: str, unit: str, scale: float = 1) -> str:
    value, low, high = (scale * row[column + end] for end in ("", "_low", "_high"))
    bounds = "no interval" if math.isnan(low) else f"{number(low)} to {number(high)}"
    return f"{number(value)}{unit} ({bounds})"
