"""What one factor costs, such as a longer key or another phone, with all else equal.

A factor takes one column apart into its own level and the rest. Two cases differ in that factor
alone if they agree in the rest and in every other column.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import judged
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ORDINARY, Ids, as_names, group_ids, group_names
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import welch
from cipherstats.stats.pairs import Pairs
from cipherstats.timing.summary import launch_medians
from cipherstats.timing.uncertainty import log_means, log_ratios

Split = Callable[[str], tuple[str, str]]


class Factor(NamedTuple):
    column: str
    split: Split
    """Gives the level, which is empty where the factor does not apply, and the rest."""
    usual: tuple[str, ...] = ()
    """The first of these levels that is there is the one that others are set against."""


def _whole(text: str) -> tuple[str, str]:
    return text, ""


def _in_name(pattern: str, otherwise: str = "") -> Split:
    word = re.compile(rf"(?:^|-){pattern}(?=-|$)")

    def split(name: str) -> tuple[str, str]:
        found = word.search(name)
        if not found:
            return otherwise, name
        return found[1], name[: found.start()] + name[found.end() :]

    return split


def _in_variant(pattern: str, otherwise: str = "") -> Split:
    def split(variant: str) -> tuple[str, str]:
        parts = [part for part in variant.split(", ") if part != ORDINARY]
        for at, part in enumerate(parts):
            if found := re.fullmatch(pattern, part):
                return found[1], ", ".join(parts[:at] + parts[at + 1 :])
        return otherwise, ", ".join(parts)

    return split


def _direction(operation: str) -> tuple[str, str]:
    pair = next((each for each in DIRECTIONS if operation in each), None)
    return (operation, pair[0]) if pair else ("", operation)


DIRECTIONS = [("encrypt", "decrypt"), ("sign", "verify"), ("encapsulate", "decapsulate")]
_MODES = "gcm-siv|ecb|cbc|cts|cfb|ofb|ctr|gcm|ccm|ocb|eax|xts|poly1305"
_PADDINGS = r"pkcs5|iso10126|raw|pkcs1|pss|oaep-[a-z0-9-]+"
_CIPHERS = "aes|rc6|twofish|speck128|lea|ascon|camellia|aria|sm4|serpent|blowfish|3des"
_CONTENT = r"text|zeros|\w+ file"
# A storage has whatever name the user gave it, so it is the part that is nothing else.
_NOT_STORAGE = (
    rf"{_CONTENT}|ecb|new key|key (?:import|export)|\d+ iterations|.+ (?:associated|buffer)"
    r"|(?:samples|calls|turns) \d+"
)

FACTORS = {
    "key size": Factor("algorithm", _in_name(r"(?<!sha-)(?<!sha3-)p?(\d{2,5})")),
    "mode": Factor("algorithm", _in_name(f"({_MODES})", "none"), ("cbc", "gcm", "none")),
    "digest": Factor(
        "algorithm", _in_name(r"(md5|sha(?:3?-)?\d+|none)"), ("sha256", "sha-256", "sha1")
    ),
    "padding": Factor("algorithm", _in_name(f"({_PADDINGS})", "none"), ("none", "pkcs5", "pkcs1")),
    "cipher": Factor("algorithm", _in_name(f"({_CIPHERS})"), ("aes",)),
    "direction": Factor("operation", _direction, tuple(first for first, _ in DIRECTIONS)),
    "scope": Factor("scope", _whole, ("message",)),
    "hardware": Factor("hardware", _whole, ("auto",)),
    "buffering": Factor("variant", _in_variant("(.+) buffer", "whole"), ("whole",)),
    "storage": Factor(
        "variant", _in_variant(f"(?!(?:{_NOT_STORAGE})$)([a-z0-9 -]+)", "internal"), ("internal",)
    ),
    "content": Factor("variant", _in_variant(f"({_CONTENT})", "random"), ("random",)),
    "iterations": Factor("variant", _in_variant(r"(\d+) iterations")),
    "key move": Factor("variant", _in_variant("key (import|export)", "none"), ("none",)),
    "core": Factor("core", _whole, ("fastest",)),
    "route": Factor("route", _whole, ("app_process",)),
    "device": Factor("device", _whole),
}

COLUMNS = [*CASE, "factor", "a", "b", "ratio", "ratio_low", "ratio_high", "verdict"]
# Up to three levels, every pair is no more than a row per case.
_MOST_LEVELS_ALL_PAIRED = 3


def ratios(
    samples: pd.DataFrame,
    factors: Sequence[str] = tuple(FACTORS),
    *,
    thresholds: Thresholds = USUAL,
) -> pd.DataFrame:
    """Compare the cases that differ in one of `factors` alone, such as the key's size.

    Takes samples. Returns one row for each pair, under the names of side a: KEY, size_bytes,
    factor, a, b, ratio (the time at level a over that at b), ratio_low, ratio_high, verdict.
    Method: as in `compare`. Of more than three levels, each meets only the usual one, so no factor
    has more rows than there are cases.
    """
    if unknown := set(factors) - set(FACTORS):
        raise ValueError(f"unknown factor {min(unknown)!r}; choose from {', '.join(FACTORS)}")
    return factor_ratios(launch_medians(samples), factors, thresholds)


def factor_ratios(
    launches: pd.DataFrame, factors: Sequence[str], thresholds: Thresholds
) -> pd.DataFrame:
    """As `ratios`, from launches."""
    case = group_ids(launches, CASE)
    cases = group_names(launches, CASE, case)
    coded = cases.assign(**{name: as_names(cases[name]) for name in CASE[:-1]})
    found = pd.concat(_pairs(coded, FACTORS[name]).assign(factor=name) for name in factors)
    # OAEP's digest is part of its padding too.
    sides = found[["case_a", "case_b"]].to_numpy(dtype=np.intp)
    found = found[~pd.DataFrame(np.sort(sides)).duplicated().to_numpy()]
    by_case = log_means(launches, case, thresholds)
    tables = []
    for name in factors:
        own = found[found["factor"] == name]
        pairs = Pairs(own["case_a"].to_numpy(), own["case_b"].to_numpy())
        # The rounds of two devices have only their numbers in common.
        if name == "device" or not len(pairs):
            logs = welch(by_case.take(pairs.a), by_case.take(pairs.b))
        else:
            logs = log_ratios(launches, case, pairs, thresholds)[0]
        levels = {side: own[f"level_{side}"].astype("str").array for side in "ab"}
        columns = judged(logs, own["group"].to_numpy(), thresholds)
        tables.append(cases.take(pairs.a).assign(factor=name, **levels, **columns)[COLUMNS])
    return pd.concat(tables, ignore_index=True)


def _pairs(cases: pd.DataFrame, factor: Factor) -> pd.DataFrame:
    names = cases[factor.column].cat
    parts = pd.DataFrame(map(factor.split, names.categories), columns=["level", "rest"])
    own = parts.take(names.codes.to_numpy()).set_axis(cases.index)
    group = group_ids(cases.assign(**{factor.column: own["rest"]}), CASE)
    rows = own[["level"]].assign(
        group=group, case=cases.index, rank=_ranks(parts["level"], factor)[names.codes]
    )
    rows = rows[rows["level"] != ""].sort_values(["group", "rank"], kind="stable")
    levels = rows.groupby("group")["rank"]
    is_few = levels.transform("size") <= _MOST_LEVELS_ALL_PAIRED
    both = rows.merge(rows[is_few | (levels.cumcount() == 0)], on="group", suffixes=("_a", "_b"))
    return both[both["rank_a"] > both["rank_b"]]


def _ranks(levels: pd.Series, factor: Factor) -> Ids:
    """The usual levels first, and then by name, with numbers in order of value."""

    def order(level: str) -> tuple[int, str, str]:
        place = factor.usual.index(level) if level in factor.usual else len(factor.usual)
        return place, labels.natural(level), level

    return pd.Index(sorted(set(levels), key=order)).get_indexer(pd.Index(levels))
