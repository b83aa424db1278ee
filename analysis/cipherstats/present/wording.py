"""Phrases that answers and figures share."""

import math
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from cipherstats.core import labels, occasions
from cipherstats.core.keys import ENDS, ORDINARY, by_device
from cipherstats.core.labels import number
from cipherstats.core.names import written

_MOST_NAMED = 4
# By operation. The braces stand for the message.
_DOINGS = {
    **{name: f"to {name} {{}}" for name in ("encrypt", "decrypt", "hash", "sign", "verify")},
    "round-trip": "to encrypt and decrypt {}",
    "mac": "to authenticate {}",
    "run": "to run on {}",
    "agree": "to agree on a key",
    "keygen": "to generate a key",
    "derive-key": "to derive a key",
    **{name: f"to {name} a key" for name in ("encapsulate", "decapsulate")},
    **{name: f"for a {name}" for name in ("whole key exchange", "whole signature")},
}
_NOUNS = {
    **{name: f"{name}ion" for name in ("encrypt", "decrypt")},
    **dict.fromkeys(("hash", "mac"), ""),
    **{"sign": "signing", "verify": "verification", "round-trip": "encryption and decryption"},
    **{"agree": "key agreement", "keygen": "key generation", "derive-key": "key derivation"},
    **{"encapsulate": "encapsulation", "decapsulate": "decapsulation"},
}


def series_name(row: labels.Row) -> str:
    """Such as `openssl aes-128-gcm encrypt at 16 KiB`; the notebook says which experiment."""
    return f"{labels.implementation(row)} {labels.case(_without_arm(row))}"


def case(row: labels.Row) -> str:
    """Such as `AES-128-GCM encryption at 16 KiB in OpenSSL`."""
    size = f" at {labels.size(row['size_bytes'])}" if row["size_bytes"] else ""
    return f"{work(row)}{size} in {library(row)}"


def tried(row: labels.Row) -> str:
    """An experiment's `case`; the notebook says which experiment."""
    return case(_without_arm(row))


def _without_arm(row: labels.Row) -> labels.Row:
    return {**row, "variant": str(row.get("variant", "")).rpartition(", ")[0]}


def doing(row: labels.Row) -> str:
    """A case without its algorithm, such as `to encrypt 16 KiB (scope file)`."""
    message = labels.size(row["size_bytes"]) if row["size_bytes"] else "a message"
    operation = row["operation"]
    words = _DOINGS[operation].format(message) if operation in _DOINGS else ""
    words = words or f"for {operation}" + f" at {message}" * bool(row["size_bytes"])
    return words + _settings(row)


def work(row: labels.Row) -> str:
    """A task as a noun, such as `AES-128-GCM encryption (hardware off)`."""
    return f"{written(row['algorithm'])} {noun(row['operation'])}".strip() + _settings(row)


def noun(operation: str) -> str:
    """Empty where an algorithm's name says it all, as a hash's does."""
    return _NOUNS.get(operation, operation)


def under(condition: str) -> str:
    return "with no stated condition" if condition == ORDINARY else f"under “{condition}”"


def amount(number: int) -> str:
    return f"{number:,}" if number else "none"


def _settings(row: labels.Row) -> str:
    condition, variant = occasions.split(row["variant"], "condition")
    settings = labels.task({**row, "algorithm": "", "operation": "", "variant": variant})
    if condition:
        settings += f", {under(condition.partition(': ')[2])}"
    settings = settings.removeprefix(", ")
    return f" ({settings})" * bool(settings)


def library(row: labels.Row) -> str:
    """As a sentence names it."""
    name = "the platform's provider" if row["library"] == "platform" else row["library"]
    return written(labels.implementation({"route": "", **row, "library": name}))


def opening(words: str) -> str:
    """With a capital, and otherwise as it is."""
    return words[:1].upper() + words[1:]


def in_turn(clauses: Iterable[str]) -> str:
    """Sentences that come without their capitals. The first follows the device's name."""
    first, *rest = clauses
    return " ".join([first, *map(opening, rest)])


def joined(items: Sequence[str], word: str = "and") -> str:
    """As in `a, b and c`."""
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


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
