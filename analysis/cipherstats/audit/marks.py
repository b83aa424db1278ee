"""The conditions under which a case was measured, as findings."""

import pandas as pd

from cipherstats.audit.evidence import WARNING, finding
from cipherstats.timing import conditions
from cipherstats.timing.summary import launch_medians, summarize, with_conditions


def of(samples: pd.DataFrame) -> pd.DataFrame:
    launches = launch_medians(samples)
    cases = with_conditions(summarize(launches), launches).assign(source="")
    return pd.concat(_with(cases, mark) for mark in conditions.MEANINGS)


def _with(cases: pd.DataFrame, mark: str) -> pd.DataFrame:
    meaning = conditions.MEANINGS[mark]
    return finding(
        cases[cases["marks"].str.contains(mark)],
        mark.replace(" ", "-"),
        WARNING,
        lambda row: f"{meaning} Of its batches, {row['undisturbed']:.0%} were undisturbed.",
    )
