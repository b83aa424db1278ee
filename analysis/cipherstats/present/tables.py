"""A table as rows of text for people, in which names stay text."""

from typing import NamedTuple

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, KEY, own_first
from cipherstats.present import markup

_LONGEST_UNWRAPPED = 32
_HEADINGS = {
    "fixed_ns": "fixed cost",
    "intercept_ns": "line at 0 B",
    "break_bytes": "breakpoint",
    "short_per_byte_ns": "per byte below it",
    "per_byte_ns": "cost per byte",
    "per_byte_cycles": "cycles per byte",
    "clock_mhz": "at MHz",
    "cycles_source": "cycles from",
    "median_call_ns": "median",
    "size_min_bytes": "from",
    "size_max_bytes": "to",
    "rate_mb_per_s": "MB/s",
    "ram_mib": "RAM (MiB)",
    "cpu": "CPU",
    "abi": "ABI",
    "drain_mah": "drain (mAh)",
    "joules_per_mib": "J/MiB",
    "android_version": "Android",
    "android_sdk": "API level",
    "power_w": "power (W)",
    "rise_c": "rise (°C)",
    "duration_s": "lasted (s)",
    "slowed": "soaks that slowed",
    "throttled_after_s": "throttled after (s)",
    "slowed_after_s": "slowed after (s)",
    "slowed_at_c": "slowed at (°C)",
    "percent_per_c": "% per °C",
    "crossing_percent": "crossing's share (%)",
    "miss_percent": "miss (%)",
    "provider_ns": "provider's time",
    "first_ns": "first call",
    "setup_ns": "of that, set-up",
    "p99_ns": "99th percentile",
    "ops_per_s": "operations per second",
    "sent_bytes": "sent",
    "rung": "way of passing data",
    "misfit": "largest residual",
    "unlike": "outlier",
    "contenders": "compared",
    "gates": "cool-downs",
    "gates_at_limit": "ended still warm",
    "gates_without_sensor": "without a reading",
}


class Readable(NamedTuple):
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    columns: list[str]


def readable(table: pd.DataFrame, caption: str, most_rows: int) -> Readable:
    """Values joined with their intervals and units; a lone device moves to the caption."""
    shared = {name for name in KEY if name in table and table[name].nunique() == 1}
    hidden = {
        name
        for name in table.columns
        if name.removesuffix("_low").removesuffix("_high") in set(table) - {name}
        or (name in shared and table[name].iloc[0] in labels.DEFAULTS.get(name, ()))
    }
    if shared >= set(DEVICE):
        caption = f"{caption} Device: {labels.device(table.iloc[0].to_dict())}."
        hidden |= set(DEVICE)
    if len(table) > most_rows:
        caption = caption + cut_short(most_rows, len(table))
    records = own_first(table).head(most_rows).to_dict("records")
    if records:
        blank = (name for name in table.columns if not _cell(records[0], name))
        is_empty = (table.isna() | table.isin([""])).all()
        hidden |= {name for name in blank if is_empty[name] and is_empty.get(f"{name}_low", True)}
    columns = [name for name in table.columns if name not in hidden]
    # An imported device is known by its name alone.
    columns = columns or list(table.columns[:1])
    numbers = table[:0].select_dtypes("number")
    numeric = [name in numbers for name in columns]
    rows = [[_cell(row, name) for name in columns] for row in records]
    return Readable(labels.printable(caption), [*map(heading, columns)], numeric, rows, columns)


def cut_short(shown: int, rows: int) -> str:
    return f" The first {shown:,} of {rows:,} rows; the CSV has all."


def to_html(table: Readable) -> str:
    return markup.html("table", table=table, longest=_LONGEST_UNWRAPPED)


def heading(column: str) -> str:
    plain = column.removesuffix("_ns").removesuffix("_bytes").replace("_", " ")
    return labels.printable(_HEADINGS.get(column, plain))


def _cell(row: labels.Row, column: str) -> str:
    value = row[column]
    if pd.isna(value):
        ends = [row.get(f"{column}_{end}") for end in ("low", "high")]
        is_bracketed = column.endswith("_bytes") and pd.notna(ends).all()
        return " to ".join(labels.size(each or 0) for each in ends) if is_bracketed else ""
    if column == "size_bytes" and value == 0 and row.get("rung") is None:
        # A key agreement has no message, whereas a JNI call can pass one of no bytes.
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) or (isinstance(value, int) and column.endswith("_bytes")):
        return labels.quantity(row, column)
    return f"{value:,}" if isinstance(value, int) else labels.printable(str(value))
