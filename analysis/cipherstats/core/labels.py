"""Names and quantities as people read them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cipherstats.core.keys import ENDS, ORDINARY, as_names
from cipherstats.core.names import prominence

# Settings that go without saying.
DEFAULTS = {
    "scope": ("message", ""),
    "hardware": ("auto", ""),
    "core": ("fastest", "unknown", ""),
    "route": ("native", ""),
    "variant": (ORDINARY, ""),
}

IMPORTED = ", imported"
"""Ends the label of an imported device whose file gave it another kind, such as `phone`."""

# So that three panels show three algorithms, and not both directions of the first.
_BACK_DIRECTION = 3
_TIME_UNITS = [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1.0, "ns")]
_SIZE_UNITS = [(2.0**30, "GiB"), (2.0**20, "MiB"), (2.0**10, "KiB"), (1.0, "B")]
_WHOLE_UNITS = [(2**20, "MiB"), (2**10, "KiB"), (10**6, "MB"), (10**3, "kB")]
# XML forbids most of these, and the rest would break a line.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Row = Mapping[Any, Any]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def device(row: Row) -> str:
    return f"{row['device']} ({row['kind']})"


def of_imported(table: pd.DataFrame) -> dict[str, str]:
    """A label for each device whose rows are `imported`, though its kind does not say so."""
    if "imported" not in table:
        return {}
    unsaid = table[table["imported"] & ~table["kind"].isin(["imported", "published"])]
    return {name: name + IMPORTED for name in unsaid["device"].unique()}


def labelled(table: pd.DataFrame, by_name: Mapping[str, str]) -> pd.DataFrame:
    """The table with each device under its label, if it has one."""
    if "device" not in table or not by_name:
        return table
    shown = table["device"].map(lambda name: by_name.get(name, name))
    return table.assign(device=as_names(shown) if shown.dtype == "category" else shown)


def task(row: Row) -> str:
    """Such as `aes-128-gcm encrypt`, followed by any setting that is not the usual one."""
    settings = [
        row[name] if name == "variant" else f"{name} {row[name]}"
        for name in ("scope", "hardware", "core", "variant")
        if row[name] not in DEFAULTS[name]
    ]
    return ", ".join([f"{row['algorithm']} {row['operation']}".strip(), *settings])


def case(row: Row) -> str:
    return task(row) + (f" at {size(row['size_bytes'])}" if row["size_bytes"] else "")


def implementation(row: Row) -> str:
    """A library, with its route unless that is the usual one."""
    route = "" if row["route"] in DEFAULTS["route"] else f" ({row['route']})"
    return f"{row['library']}{route}"


def number(value: float) -> str:
    """Three significant digits, or every whole one."""
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.1e}"
    decimals = max(0, 2 - math.floor(math.log10(abs(float(f"{value:.3g}")))))
    return f"{value:,.{decimals}f}"


def size(size_bytes: float) -> str:
    """In the largest unit that divides it, so that no two sizes read alike."""
    whole = (each for each in _WHOLE_UNITS if size_bytes and size_bytes % each[0] == 0)
    scale, unit = next(whole, (1, "B"))
    return f"{size_bytes // scale:.0f} {unit}"


def duration(time_ns: float) -> str:
    scale, unit = _unit(time_ns, _TIME_UNITS)
    return f"{time_ns / scale:g} {unit}"


def time_unit(time_ns: float) -> tuple[float, str]:
    """The unit that suits this time, in nanoseconds and by name."""
    return _unit(time_ns, _TIME_UNITS)


def quantity(row: Row, column: str) -> str:
    """The value in the unit that suits it, with its interval if the row has one."""
    value, low, high = (row.get(column + end, math.nan) for end in ENDS)
    if math.isnan(value):
        return ""
    scale, unit = 1.0, ""
    if column.endswith("_ns"):
        scale, unit = _unit(value, _TIME_UNITS)
    elif column.endswith("_bytes"):
        # One missing value makes a whole column of counts fractional.
        if isinstance(value, int) or (value % 1 == 0 and math.isnan(low)):
            return size(value)
        scale, unit = _unit(value, _SIZE_UNITS)
    text = f"{number(value / scale)} {unit}".strip()
    return text if math.isnan(low) else f"{text} ({number(low / scale)} to {number(high / scale)})"


def natural(text: str) -> str:
    """A key by which 7.2 sorts before 7.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def _unit(value: float, units: Sequence[tuple[float, str]]) -> tuple[float, str]:
    return next((unit for unit in units if abs(value) >= unit[0]), units[-1])


def interest(row: Row) -> tuple[int, int, int]:
    """Sorts tasks: ordinary settings first, then those in use today, then the forward direction."""
    unusual = sum(
        row.get(name, "") not in DEFAULTS[name] for name in ("scope", "hardware", "variant")
    )
    is_back = row.get("operation") in ("decrypt", "verify", "decapsulate", "keygen")
    return unusual, prominence(row.get("algorithm", "")) + _BACK_DIRECTION * is_back, is_back
