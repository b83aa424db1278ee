"""The parts of a variant that keep a device's measurements of one series apart.

A device has one name, whenever it was measured. The leading campaign and its repeats have plain
variants. Any other begins with what sets it apart, as in `condition: battery saver, new key`.
"""

import re

import pandas as pd

from cipherstats.core.keys import ORDINARY

NAMES = ("condition", "campaign", "system")
"""In the order in which they open a variant."""


def part(name: str, value: str) -> str:
    # A comma would end it.
    return f"{name}: {value.replace(',', ';')}"


def split(variant: str, *names: str) -> tuple[str, str]:
    """The parts of these names, or of all; and the variant without them."""
    starts = tuple(f"{name}: " for name in names or NAMES)
    parts = variant.split(", ")
    own = [each for each in parts if each.startswith(starts)]
    if not own:
        return "", variant
    return ", ".join(own), ", ".join(each for each in parts if each not in own) or ORDINARY


def without(variants: pd.Series, *names: str) -> pd.Series:
    """As the second half of `split`, for a column."""
    return variants.map({each: split(each, *names)[1] for each in variants.unique()}).astype("str")


def only(variants: pd.Series) -> pd.Series:
    """The variants less all that the suite chose, so that the leading campaign's are `default`."""
    own = {each: split(each)[0] or ORDINARY for each in variants.unique()}
    return variants.map(own).astype("str")


def are_apart(variants: pd.Series, *names: str) -> pd.Series:
    """Whether each has a part of these names, or of any."""
    return variants.isin([each for each in variants.unique() if split(each, *names)[0]])


def joined(parts: str, variant: str) -> str:
    """The reverse of `split`."""
    return re.sub(f", (?:{ORDINARY})?$", "", f"{parts}, {variant}") if parts else variant
