"""Phrases that the experiments' answers and figures share."""

import math

from cipherstats.core import labels
from cipherstats.core.keys import ENDS
from cipherstats.core.labels import number

_MOST_NAMED = 4


def series_name(row: labels.Row) -> str:
    """Such as `openssl aes-128-gcm encrypt at 16 KiB`; the notebook says which experiment."""
    own = str(row.get("variant", "")).rpartition(", ")[0]
    return f"{labels.contender(row)} {labels.case({**row, 'variant': own})}"


def absent(what: str, suite: str) -> str:
    return f"This campaign has no {what}. For that, set campaign.suite to {suite} in params.yaml."


def listed(parts: list[str]) -> str:
    more = f"; the table has {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
    return "; ".join(parts[:_MOST_NAMED]) + more + "."


def with_unit(row: labels.Row, column: str, unit: str, scale: float = 1) -> str:
    value, low, high = (scale * row[column + end] for end in ENDS)
    bounds = "no interval" if math.isnan(low) else f"{number(low)} to {number(high)}"
    return f"{number(value)}{unit} ({bounds})"
