"""Findings as a notebook shows them."""

import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, SET_ASIDE, WARNING
from cipherstats.core.keys import CASE, DEVICE, TASK, by_device
from cipherstats.core.labels import count

BARS = (
    "Printed values with a finding, by study, rule and effect. One value can break several rules."
)
DETAILS = ["scope", "core", "route", "time_ns", "study"]


def with_peers(summary: pd.DataFrame) -> pd.DataFrame:
    """Every case of the tasks in which some case is marked."""
    return summary.merge(summary.loc[summary["audit"] != "", TASK].drop_duplicates())


def with_study(findings: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    studies = published[[*DEVICE, "study"]].drop_duplicates(DEVICE).astype("str")
    return findings.merge(studies)


def by_source(findings: pd.DataFrame) -> pd.DataFrame:
    groups = findings.groupby(["study", "rule", "effect", *DEVICE])
    return groups.agg(
        values=("rule", "size"),
        tables=("source", lambda names: ", ".join(names.str.removeprefix("table ").unique())),
    ).reset_index()


def rule_bars(findings: pd.DataFrame) -> pd.DataFrame:
    """For `plots.bars`. Findings are counted over a study's devices, which ranks none of them."""
    place = ["study", "rule", "effect"]
    counted = findings.assign(cases=findings.groupby(place)["rule"].transform("size"))
    ordered = counted.sort_values(["effect", "cases"], ascending=[True, False], kind="stable")
    return ordered.assign(
        panel=ordered["study"], row=ordered["rule"] + ": " + ordered["effect"], group=""
    )


def answer(summary: pd.DataFrame, findings: pd.DataFrame) -> list[str]:
    found = dict(by_device(findings))
    return [
        f"{title}: {_tally(len(cases), found.get(title, findings.iloc[:0]))}"
        for title, cases in by_device(summary)
    ] or ["No case was measured."]


def study_answer(published: pd.DataFrame, findings: pd.DataFrame) -> list[str]:
    return [
        f"{study} (published): {_tally(len(rows), findings[findings['study'] == study])}"
        for study, rows in published.groupby("study", observed=True)
    ] or ["There are no published figures."]


def _tally(cases: int, findings: pd.DataFrame) -> str:
    if findings.empty:
        return f"no rule finds anything in {count(cases, 'case')}."
    worst = findings.sort_values("effect").drop_duplicates(CASE)["effect"].value_counts()
    words = {EXCLUDED: "excludes {}", SET_ASIDE: "finds {} reported twice", WARNING: "warns of {}"}
    parts = [word.format(f"{worst[at]:,}") for at, word in words.items() if at in worst]
    return f"of {count(cases, 'case')}, the audit {', '.join(parts)}."
