"""The numbers in a paper's text, as LaTeX macros."""

import math
import numbers
import re
from collections.abc import Mapping

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE
from cipherstats.core.names import written
from cipherstats.present import markup

_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_MINUS = re.compile(r"(?<![\w.])-(?=\d)")
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=(?:[nµm]?s|[kKMG]?i?B)\b)")
# In a float's shortest form, so many digits show that nobody rounded it.
_UNROUNDED_DIGITS = 7


def of(name: str, value: object, column: str = "") -> dict[str, str]:
    """The text of each macro for a value: its own, and then any for its interval."""
    macro = spelt(name)
    if not column:
        return {macro: _text(name, value)}
    row = _row(name, value)
    if column not in row:
        raise ValueError(f'{name}: there is no column "{column}". Choose from {", ".join(row)}.')
    if isinstance(row[column], str) or pd.isna(row[column]):
        return {macro: written(_text(name, row[column]))}
    is_count = isinstance(row[column], int) and not column.endswith("_bytes")
    estimate, _, ends = labels.quantity(row, column).removesuffix(")").partition(" (")
    texts = {macro: _text(name, row[column]) if is_count else estimate}
    if f"{column}_low" in row:
        unit = estimate.partition(" ")[2]
        texts[f"{macro}Interval"] = f"{ends} {unit}".strip() if ends else "no interval"
    return texts


def spelt(name: str) -> str:
    """TeX takes only letters, so `sha256_time` becomes `shaTwoFiveSixTime`."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_ -]*", name):
        raise ValueError(f'"{name}" cannot name a macro. Use the letters A to Z, as in aesGain.')
    first, *others = re.findall(r"[A-Za-z]+|\d", name)
    return str(first) + "".join(
        _DIGITS[int(each)] if each.isdigit() else each[0].upper() + each[1:] for each in others
    )


def definitions(texts: Mapping[str, str]) -> list[str]:
    """A line of LaTeX for each macro."""

    def latex(text: str) -> str:
        parts = _BEFORE_A_UNIT.split(_MINUS.sub("−", labels.printable(text)))
        return "~".join(map(markup.latex, parts))

    return [rf"\newcommand{{\{name}}}{{{latex(text)}}}" for name, text in texts.items()]


def _text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, pd.Series) and len(value) == 1:
        return _text(name, value.iloc[0])
    if isinstance(value, numbers.Integral):
        return f"{int(value):,}"
    if not isinstance(value, numbers.Real):
        raise TypeError(
            f"{name}: this {type(value).__name__} is not one number or text. Give one, or a "
            "table's row and the name of a column."
        )
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{name}: its value is {number}, so the campaign has no such number.")
    is_rounded = float(f"{number:.{_UNROUNDED_DIGITS - 1}g}") == number and "e" not in repr(number)
    return f"{number:,}".removesuffix(".0") if is_rounded else labels.number(number)


def _row(name: str, value: object) -> labels.Row:
    if isinstance(value, pd.Series):
        return value.to_dict()
    if isinstance(value, Mapping):
        return value
    if not isinstance(value, pd.DataFrame):
        raise TypeError(f"{name}: with a column, give a table's row and no {type(value).__name__}.")
    if len(value) != 1:
        apart = [each for each in CASE if each in value and value[each].nunique() > 1]
        remedy = f"Keep one {' and '.join(apart)}." if apart else "Keep exactly one."
        raise ValueError(f"{name}: the table has {len(value):,} rows. {remedy}")
    return value.to_dict("records")[0]
