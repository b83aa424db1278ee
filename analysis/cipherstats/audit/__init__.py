"""General rules that find timings which cannot be right, in any data.

A finding is evidence about a number and never changes or deletes it. Its `effect` is `excluded`
(the case stays out of rankings), `warning`, or `set aside` (a later report of a case).
"""

import numpy as np
import pandas as pd

from cipherstats.audit import growth, marks, repeats, speed, spread
from cipherstats.audit.evidence import COLUMNS, EXCLUDED, WARNING, Rule, gather
from cipherstats.core.keys import CASE, KEY
from cipherstats.timing import conditions
from cipherstats.timing.summary import checked_parts, summarize

__all__ = ["findings", "mark", "summary", "trusted"]

# Each stage compares cases only with those that the earlier stages left standing, so that one
# misprint cannot make its neighbours look wrong.
_STAGES: list[list[Rule]] = [
    [spread.out_of_order, spread.accumulating, spread.wide_spread, speed.too_fast],
    [speed.direction_gap],
    [growth.flat_time],
    [speed.far_ahead, repeats.identical_rows, repeats.modes_alike],
    [repeats.copied_blocks, growth.steep_growth],
]
_OPTIONAL = ("best_time_ns", "worst_time_ns", "rounding", "repeat", "table", "file")


def findings(samples: pd.DataFrame) -> pd.DataFrame:
    """One row per case and rule that it breaks, with the evidence in `message`.

    Printed figures may add the columns `best_time_ns`, `worst_time_ns`, and `rounding`: the
    relative error that their few digits allow. `table` or `file` gives a finding its `source`.
    """
    found = []
    if conditions.are_known(samples):
        found.append(marks.of(samples))
        samples = samples[conditions.used(samples)]
    for part in checked_parts(samples, *(name for name in _OPTIONAL if name in samples)):
        cases, later = gather(part)
        found.append(repeats.reported_twice(cases, later))
        for stage in _STAGES:
            broken = pd.concat(rule(cases) for rule in stage)
            cases.loc[broken.index[broken["effect"] == EXCLUDED].unique(), "standing"] = False
            found.append(broken)
    table = pd.concat(found).astype(dict.fromkeys(["rule", "message", "effect", "source"], "str"))
    return table[COLUMNS].sort_values(CASE, kind="stable", ignore_index=True)


def mark(table: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The table with a column `audit`: `excluded`, `warning` or empty.

    A table without `size_bytes` has a row per series, which takes the worst mark of its sizes.
    """
    by = CASE if "size_bytes" in table else KEY
    rows = pd.MultiIndex.from_frame(table[by])
    marked = [found[found["effect"] == EXCLUDED], found]
    hits = [rows.isin(pd.MultiIndex.from_frame(each[by])) for each in marked]
    return table.assign(audit=pd.array(np.select(hits, [EXCLUDED, WARNING], ""), dtype="str"))


def trusted(table: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The rows that may be ranked."""
    excluded = found[found["effect"] == EXCLUDED]
    return table if excluded.empty else table[mark(table, excluded)["audit"] != EXCLUDED]


def summary(samples: pd.DataFrame) -> pd.DataFrame:
    """`summarize`, marked with the samples' own findings."""
    return mark(summarize(samples), findings(samples))
