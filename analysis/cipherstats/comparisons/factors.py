"""What one factor costs, such as a longer key or another phone, with all else equal.

A factor takes one column apart into its own level and the rest. Two cases differ in that factor
alone if they agree in the rest and in every other column.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import judged
from cipherstats.core import labels, occasions, purposes
from cipherstats.core.keys import (
    CASE,
    ORDINARY,
    Floats,
    Ids,
    as_names,
    as_text,
    group_ids,
    group_names,
)
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import Estimate, welch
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
    rf"{_CONTENT}|ecb|strongbox|new key|key (?:import|export)|\d+ iterations"
    r"|.+ (?:associated|buffer)|(?:samples|calls|turns) \d+"
)

FACTORS = {
    "key size": Factor("algorithm", _in_name(r"(?<!sha-)(?<!sha3-)p?(\d{2,5})")),
    "mode": Factor("algorithm", _in_name(f"({_MODES})", "none"), ("cbc", "gcm", "none")),
    "digest": Factor(
        "algorithm", _in_name(r"(md5|sha(?:3?-)?\d+|none)"), ("sha256", "sha-256", "sha1")
    ),
    "padding": Factor("algorithm", _in_name(f"({_PADDINGS})", "none"), ("none", "pkcs5", "pkcs1")),
    "cipher": Factor("algorithm", _in_name(f"({_CIPHERS})"), ("aes",)),
    "algorithm": Factor("algorithm", _whole),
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
    "key storage": Factor("variant", _in_variant("(?i)(StrongBox)", ORDINARY), (ORDINARY,)),
    "core": Factor("core", _whole, ("fastest",)),
    "route": Factor("route", _whole, ("app_process",)),
    "condition": Factor("condition", _whole, (ORDINARY,)),
    "campaign": Factor("campaign", _whole),
    "device": Factor("device", _whole),
}
# Their levels are no part of a case's name, and the launches of one case may have several.
_OF_LAUNCHES = ("condition", "campaign")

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
    Method: as in `compare`. Of more than three levels, each meets only the usual one, which for
    devices is the fastest. Two cases have one row, under the first of `factors` that fits.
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
    by_case = log_means(launches, case, thresholds)
    met = np.empty(0, dtype=np.intp)
    tables = []
    for name in factors:
        if name in _OF_LAUNCHES:
            tables.append(_between_occasions(launches, name, thresholds))
            continue
        own = _pairs(_levels(coded, name, by_case.point_estimate))
        # OAEP's digest is part of its padding too, and any part of a name is of the algorithm.
        sides = np.sort(own[["case_a", "case_b"]].to_numpy(dtype=np.intp)) @ [len(cases), 1]
        own = own[~np.isin(sides, met) & ~pd.Index(sides).duplicated()]
        met = np.concatenate([met, sides])
        pairs = Pairs(own["case_a"].to_numpy(), own["case_b"].to_numpy())
        # The rounds of two devices have only their numbers in common.
        if name == "device" or not len(pairs):
            logs = welch(by_case.take(pairs.a), by_case.take(pairs.b))
        else:
            logs = log_ratios(launches, case, pairs, thresholds)[0]
        tables.append(_table(cases, name, own, logs, thresholds))
    return pd.concat(tables, ignore_index=True)


def _between_occasions(launches: pd.DataFrame, name: str, thresholds: Thresholds) -> pd.DataFrame:
    """The same case in two conditions, or in two campaigns of one. They share no rounds."""
    has_several = name in launches and launches[name].nunique() > 1
    known = launches.dropna(subset=name) if has_several else launches[:0].assign(**{name: ""})
    unit = group_ids(known, [*CASE, name])
    units = as_text(group_names(known, [*CASE, name], unit))
    # What leads is set against the others, as what came after against what came before.
    earlier = units.loc[occasions.are_apart(units["variant"], name), name].unique()
    usual = (*FACTORS[name].usual, *sorted(earlier, key=labels.natural))
    rest = units.assign(variant=occasions.without(units["variant"], name))
    own = _pairs(_rows(units[name], group_ids(rest, CASE), _usual_first(usual)))
    by_unit = log_means(known, unit, thresholds)
    logs = welch(*(by_unit.take(own[side].to_numpy()) for side in ("case_a", "case_b")))
    return _table(units, name, own, logs, thresholds)


def _table(
    cases: pd.DataFrame, name: str, pairs: pd.DataFrame, logs: Estimate, thresholds: Thresholds
) -> pd.DataFrame:
    levels = {side: pairs[f"level_{side}"].astype("str").array for side in "ab"}
    columns = judged(logs, pairs["group"].to_numpy(), thresholds)
    return cases.take(pairs["case_a"].to_numpy()).assign(factor=name, **levels, **columns)[COLUMNS]


def _levels(cases: pd.DataFrame, name: str, log_ns: Floats) -> pd.DataFrame:
    """As `_rows`, for a factor that is part of a case's name."""
    if name == "algorithm":
        return _by_purpose(cases)
    factor = FACTORS[name]
    names = cases[factor.column].cat
    parts = pd.DataFrame(map(factor.split, names.categories), columns=["level", "rest"])
    own = parts.take(names.codes.to_numpy()).set_axis(cases.index)
    group = group_ids(cases.assign(**{factor.column: own["rest"]}), CASE)
    usual = _fastest_first(own["level"], group, log_ns) if name == "device" else factor.usual
    return _rows(own["level"], group, _usual_first(usual))


def _by_purpose(cases: pd.DataFrame) -> pd.DataFrame:
    """An agreement also stands among a KEM's operations, as their counterpart."""
    stand_ins = (
        cases[cases["operation"] == classical].assign(operation=name)
        for name, classical in purposes.COUNTERPARTS.items()
    )
    rows = pd.concat([cases, *stand_ins])
    task = group_ids(rows, ["algorithm", "operation"])
    tasks = group_names(rows, ["algorithm", "operation"], task).to_numpy()
    purpose = np.array([purposes.purpose(*each) for each in tasks], dtype=object)[task]
    level = rows["algorithm"].astype("str").where(purpose != "", "")
    return _rows(level, group_ids(rows.assign(algorithm=purpose), CASE), purposes.usual_first)


def _fastest_first(devices: pd.Series, group: Ids, log_ns: Floats) -> tuple[str, ...]:
    """By how far a device's times lie from the mean of all, in the cases that it shares."""
    of_case = pd.Series(log_ns).groupby(group)
    departure = (log_ns - of_case.transform("mean")).where(of_case.transform("size") > 1)
    return tuple(departure.groupby(devices).mean().round(9).sort_values(kind="stable").index)


def _usual_first(usual: Sequence[str]) -> Callable[[str], Any]:
    """Sorts the usual levels first, and the rest by name, with numbers in order of value."""

    def order(level: str) -> tuple[int, str, str]:
        return usual.index(level) if level in usual else len(usual), labels.natural(level), level

    return order


def _rows(levels: pd.Series, group: Ids, order: Callable[[str], Any]) -> pd.DataFrame:
    """For each `case` with a level: that `level`, its `rank`, and the `group` that it may meet."""
    codes, distinct = pd.factorize(levels)
    ranks = pd.Index(sorted(distinct, key=order)).get_indexer(distinct)
    rows = levels.to_frame("level").assign(group=group, case=levels.index, rank=ranks[codes])
    return rows[rows["level"] != ""]


def _pairs(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.sort_values(["group", "rank"], kind="stable")
    levels = rows.groupby("group")["rank"]
    is_few = levels.transform("size") <= _MOST_LEVELS_ALL_PAIRED
    both = rows.merge(rows[is_few | (levels.cumcount() == 0)], on="group", suffixes=("_a", "_b"))
    return both[both["rank_a"] > both["rank_b"]]
