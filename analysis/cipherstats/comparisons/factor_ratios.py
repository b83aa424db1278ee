"""What one factor costs, such as a longer key or another phone, with all else equal."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cipherstats.comparisons.comparison import judged, log_ratios, welch
from cipherstats.comparisons.factors import FACTORS, Factor
from cipherstats.core import labels
from cipherstats.core.keys import CASE, Ids, as_names, group_ids, group_names
from cipherstats.stats.pairs import Pairs
from cipherstats.timing.summary import launch_medians, log_times

COLUMNS = [*CASE, "factor", "a", "b", "ratio", "ratio_low", "ratio_high", "verdict"]
# Up to three levels, every pair is no more than a row per case.
_MOST_LEVELS_ALL_PAIRED = 3


def ratios(samples: pd.DataFrame, factors: Sequence[str] = tuple(FACTORS)) -> pd.DataFrame:
    """A row per pair of cases that differ in one of `factors`, under the names of side a.

    `ratio` is the time at level `a` over that at level `b`, and `verdict` is as in `compare`.
    Of more than three levels, each meets only the usual one, so no factor has more rows than cases.
    """
    if unknown := set(factors) - set(FACTORS):
        raise ValueError(f"unknown factor {min(unknown)!r}; choose from {', '.join(FACTORS)}")
    launches = launch_medians(samples)
    case = group_ids(launches, CASE)
    cases = group_names(launches, CASE, case)
    coded = cases.assign(**{name: as_names(cases[name]) for name in CASE[:-1]})
    found = pd.concat(_pairs(coded, FACTORS[name]).assign(factor=name) for name in factors)
    # OAEP's digest is part of its padding too.
    sides = found[["case_a", "case_b"]].to_numpy(dtype=np.intp)
    found = found[~pd.DataFrame(np.sort(sides)).duplicated().to_numpy()]
    by_case = log_times(launches, case)
    tables = []
    for name in factors:
        own = found[found["factor"] == name]
        pairs = Pairs(own["case_a"].to_numpy(), own["case_b"].to_numpy())
        # The rounds of two devices have only their numbers in common.
        logs = welch(by_case, pairs) if name == "device" else log_ratios(launches, case, pairs)[0]
        levels = {side: own[f"level_{side}"].astype("str").array for side in "ab"}
        columns = judged(logs, own["group"].to_numpy())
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
