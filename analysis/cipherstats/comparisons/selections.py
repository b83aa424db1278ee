"""The ratio of any two selections of cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import judged
from cipherstats.core import labels, occasions, selection
from cipherstats.core.keys import CASE, as_text, group_ids, group_names, with_default_variant
from cipherstats.core.purposes import COUNTERPARTS
from cipherstats.core.selection import Patterns, Selection
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.pairs import Pairs
from cipherstats.timing.summary import launch_medians
from cipherstats.timing.uncertainty import log_ratios

_OCCASION = ["condition", "campaign"]


def ratio(
    samples: pd.DataFrame, a: Selection, b: Selection, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """Compare any two selections of cases, such as `{"algorithm": "x25519"}` and another.

    Takes samples, and two mappings like a notebook's `SELECTION`, which may also name `campaign`
    and `condition`. Each case of a meets those of b that agree with it in every column in which
    the selections do not differ. A KEM's encapsulation and decapsulation each meet an agreement.
    Returns one row for each pair, under the names of side a: KEY, size_bytes, a, b (what sets the
    sides apart), ratio (a's time over b's), ratio_low, ratio_high, verdict, p_holm, paired.
    Method: as in `compare`, by rounds where the sides share them. Holm's correction covers the
    pairs that agree in all other columns.
    """
    samples = with_default_variant(samples)
    columns = [*CASE, *(name for name in _OCCASION if name in samples)]
    wanted = [selection.patterns(each, columns) for each in (a, b)]
    sides = [_launches(samples, own, side) for own, side in zip(wanted, "ab", strict=True)]
    launches = pd.concat([own.assign(side=at) for at, own in enumerate(sides)], ignore_index=True)
    unit = group_ids(launches, ["side", *CASE])
    cases = group_names(launches, ["side", *CASE], unit)
    for name in set(_OCCASION) & {*wanted[0], *wanted[1]}:
        cases[name] = launches[name].groupby(unit).agg(lambda own: ", ".join(own.unique()))
    differing = _differing(cases, *wanted)
    pairs, family = _pairs(cases, differing)
    # The rounds of two devices or campaigns have only their numbers in common.
    launches["launch"] = group_ids(launches, ["device", "launch", *columns[len(CASE) :]])
    logs, _, paired = log_ratios(launches, unit, pairs, thresholds)
    first, second = (cases.take(each).reset_index(drop=True) for each in (pairs.a, pairs.b))
    is_other = first["operation"] != second["operation"]
    said = dict.fromkeys([*differing, *(["operation"] if is_other.any() else [])])
    return first[CASE].assign(
        a=_described(first, [*said]),
        b=_described(second, [*said]),
        **judged(logs, family, thresholds),
        paired=paired,
    )


def _launches(samples: pd.DataFrame, wanted: Patterns, side: str) -> pd.DataFrame:
    samples = selection.required(samples, wanted, f"selection {side}")
    launches = as_text(launch_medians(samples))
    return launches.fillna(dict.fromkeys(set(_OCCASION) & set(launches), ""))


def _differing(cases: pd.DataFrame, a: Patterns, b: Patterns) -> list[str]:
    """The columns in which the selections differ, in the order in which people say them."""
    found = []
    for name in (*_OCCASION, *CASE):
        if name in a or name in b:
            first, second = (set(cases.loc[cases["side"] == at, name]) for at in (0, 1))
            if first != second if name in a and name in b else first.isdisjoint(second):
                found.append(name)
    return found


def _pairs(cases: pd.DataFrame, differing: Sequence[str]) -> tuple[Pairs, np.ndarray]:
    """The pairs, and for each the number of its family of tests."""
    if not differing:
        raise ValueError("the selections keep the same cases. Name what differs in both of them.")
    # A variant that begins with the condition or campaign says again what the selection says.
    said = ["condition"] * ("condition" in differing)
    said += [*occasions.NAMES] * ("campaign" in differing)
    rows = cases.assign(unit=cases.index)
    if said:
        rows["variant"] = occasions.without(rows["variant"], *said)
    matched = [name for name in CASE if name not in differing or name == "kind"]
    first, second = (rows[rows["side"] == at] for at in (0, 1))
    if "algorithm" in differing and "operation" in matched:
        first, second = _with_counterparts(first, second), _with_counterparts(second, first)
    if "library" in differing and set(first["route"]).isdisjoint(second["route"]):
        matched = [name for name in matched if name != "route"]
    both = first[[*matched, "unit"]].merge(second[[*matched, "unit"]], on=matched)
    a, b = (both[f"unit_{side}"].to_numpy() for side in "xy")
    is_other = (cases[differing].take(a).to_numpy() != cases[differing].take(b).to_numpy()).any(1)
    if not is_other.any():
        raise ValueError(_why_none(first, second, matched))
    return Pairs(a[is_other], b[is_other]), group_ids(both[is_other], matched)


def _with_counterparts(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """An agreement also stands for each of a KEM's operations that the other side has."""
    wanted = (each for each in COUNTERPARTS.items() if each[0] in set(others["operation"]))
    copies = (rows[rows["operation"] == own].assign(operation=name) for name, own in wanted)
    return pd.concat([rows, *copies])


def _why_none(first: pd.DataFrame, second: pd.DataFrame, matched: Sequence[str]) -> str:
    apart = [name for name in matched if set(first[name]).isdisjoint(second[name])]
    if "kind" in apart:
        return "the selections are of different kinds of device, which are never compared."
    also = f"have no {apart[0]} in common" if apart else "never agree in all else"
    return f"the selections' cases {also}. To compare them all the same, name that in both."


def _described(cases: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    named = cases.assign(size_bytes=cases["size_bytes"].map(labels.size))
    return pd.Series([*map(" ".join, named[list(columns)].to_numpy())], dtype="str")
