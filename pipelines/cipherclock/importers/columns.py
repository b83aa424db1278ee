"""The columns of a table of samples, and how a name, a size or a time in them is read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence, Sized
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock import catalogue
from cipherclock.common import sizes

DEFAULTS = {"kind": "imported", "scope": "message", "hardware": "auto", "core": "fastest"}
DEFAULTS |= {"route": "native", "variant": ""}
KINDS = ("phone", "host", "emulated", "imported", "published")
MAX_NAME_CHARS = 1000

_CATALOGUED: dict[str, Callable[[str], str | None]] = {
    "library": catalogue.libraries.find,
    "algorithm": catalogue.algorithms.find,
    "operation": catalogue.operations.find,
}
# Characters of no width, and a terminal's colour codes.
_INVISIBLE = re.compile(r"[\u200b\u2060\ufeff]|\x1b\[[0-9;]*m")
# Control characters would act on a terminal, and half a surrogate pair cannot be saved.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

# No operation takes under a femtosecond or over 30 years, and such numbers overflow a fit.
MIN_TIME_NS = 1e-6
MAX_TIME_NS = 1e18
MAX_SIZE_BYTES = 1 << 40


def tidy(text: str) -> str:
    """The text without stray spaces or unprintable characters."""
    return " ".join(_UNPRINTABLE.sub(" ", _INVISIBLE.sub("", text)).split())


def quoted(text: str) -> str:
    """A value from a file, short enough for a message."""
    text = tidy(text)
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def spell(column: str, text: str) -> str:
    """The project's name for a value, or the value as written. ValueError if it cannot be one."""
    name = unicodedata.normalize("NFC", tidy(text))
    if len(name) > MAX_NAME_CHARS:
        raise ValueError(f"{column} is longer than the limit of {MAX_NAME_CHARS} characters")
    if column in DEFAULTS and name.lower() in ("", DEFAULTS[column]):
        return DEFAULTS[column]
    if not name:
        raise ValueError(f"{column} is empty")
    if column == "kind" and name.lower() not in KINDS:
        raise ValueError(f"kind {quoted(name)} is not one of {', '.join(KINDS)}")
    if column in ("kind", "scope", "hardware"):
        return name.lower()
    if column == "launch":
        # A data frame saves 1 as 1.0 once its column has had a gap.
        return re.sub(r"^([0-9]+)[.,]0$", r"\1", name)
    find = _CATALOGUED.get(column)
    return (find and find(unicodedata.normalize("NFKC", name))) or name


def categorical(names: Sequence[str], codes: NDArray[np.signedinteger]) -> pd.Categorical:
    """`names[codes]`, in which names that differ only in case take their commonest spelling."""
    uses: Counter[str] = Counter()
    for name, count in zip(names, np.bincount(codes, minlength=len(names)), strict=True):
        uses[name] += int(count)
    chosen: dict[str, str] = {}
    for name, count in uses.most_common():
        if count:
            chosen.setdefault(name.casefold(), name)
    categories = sorted(chosen.values())
    position = {name.casefold(): index for index, name in enumerate(categories)}
    recoded = np.array([position.get(name.casefold(), -1) for name in names], code_type(names))
    return pd.Categorical.from_codes(recoded[codes], pd.Index(categories, dtype="str"))


def constant(name: str, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), pd.Index([name], dtype="str"))


def code_type(names: Sized) -> np.dtype[np.signedinteger]:
    """The narrowest integer that can index the names, which decides a large table's memory."""
    return np.dtype(np.int8 if len(names) < 2**7 else np.int16 if len(names) < 2**15 else np.int32)


def is_time(time_ns: float) -> bool:
    return MIN_TIME_NS <= time_ns <= MAX_TIME_NS


def size_bytes(text: str) -> int:
    """The size in `1024`, `1,024`, `1024.0`, `1e+06` or `16KiB`. ValueError gives the cause."""
    text = tidy(text)
    if not text:
        raise ValueError("the size is empty")
    size = _whole_number(text) if len(text) <= 40 else None
    if size is None or size > MAX_SIZE_BYTES:
        raise ValueError(f"the size {quoted(text)} is not a whole number of bytes up to 1 TiB")
    return size


def _whole_number(text: str) -> int | None:
    if text.isascii() and text.isdigit():
        return int(text)
    if re.fullmatch(r"[1-9][0-9]{0,2}[.,]000", text):
        raise ValueError(f"the size {quoted(text)} could be {text[:-4]} or {text[:-4]}000")
    if re.fullmatch(r"[1-9][0-9]{0,2}([.,' _])[0-9]{3}(\1[0-9]{3})*", text):
        return int(re.sub(r"\D", "", text))
    if match := re.fullmatch(r"([0-9]+|[1-9][0-9]{0,2}(?:[.,' ][0-9]{3})+)(?:[.,]0+)?", text):
        return int(re.sub(r"\D", "", match[1]))
    if match := re.fullmatch(r"[1-9](?:[.,]([0-9]+))?[eE]\+?([0-9]{1,2})", text):
        # A spreadsheet shows 1048576 as 1.05E+06, which is another size.
        if 0 < len(match[1] or "") < int(match[2]):
            raise ValueError(f"the size {quoted(text)} may have been rounded")
        value = Decimal(text.replace(",", "."))
        return int(value) if value == int(value) else None
    try:
        return sizes.parse(text)
    except ValueError:
        return None
