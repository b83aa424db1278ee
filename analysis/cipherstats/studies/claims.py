"""A study's claims, and verdicts on them, a device at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, NO_PHONES

SUPPORTS, CONTRADICTS, UNDECIDED = "supports", "contradicts", "cannot decide"
CAPTION = "The study's claims. A verdict holds for its device and kind only."
COLUMNS = ["claim", *DEVICE, "verdict", "evidence", "section", "contenders"]
_OWN_FIGURES = "That shows only that the study agrees with itself."


@dataclass(frozen=True)
class Claim:
    text: str
    section: str
    """Where the paper has it, or the figures for it."""
    suite: str
    """The suite that measures its candidates."""
    favoured: tuple[str, ...]
    others: tuple[str, ...] = ()
    unprinted: str = ""
    """Why the paper's tables lack a candidate."""

    @property
    def candidates(self) -> tuple[str, ...]:
        return (*self.favoured, *self.others)


class Verdict(NamedTuple):
    verdict: str
    evidence: str


class Hearing(NamedTuple):
    """A claim, and the means to judge it."""

    claim: Claim
    rows: pd.DataFrame
    test: Callable[[pd.DataFrame], Verdict]
    """Gets one device's rows, without those that the audit excludes."""
    measured: pd.DataFrame | None = None
    """Each device's `candidate` and `audit`, if `rows` does not have them."""


def judge(hearings: Sequence[Hearing]) -> pd.DataFrame:
    """A row for each claim and each device that has a candidate of any claim."""
    parts = [(_split(_measured(each)), _split(each.rows)) for each in hearings]
    devices = sorted({key for measured, _ in parts for key in measured}) or [("", "")]
    return of_verdicts(
        (
            each.claim,
            key[0],
            key[1],
            _verdict(each, measured[key], rows[key], key[1] == "published"),
        )
        for each, (measured, rows) in zip(hearings, parts, strict=True)
        for key in devices
    )


def _split(rows: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    """Each device's rows, which are none for a device that is not there."""
    none = rows[:0]
    return defaultdict(lambda: none, iter(rows.groupby(DEVICE, observed=True)))


def of_verdicts(rows: Iterable[tuple[Claim, str, str, Verdict]]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (claim.text, device, kind, *verdict, claim.section, "; ".join(claim.candidates))
            for claim, device, kind, verdict in rows
        ],
        columns=COLUMNS,
    )


def answer(claims: pd.DataFrame) -> list[str]:
    """A sentence for each kind of device, the printed figures last. It counts the table's rows."""
    sentences = []
    judged = claims[claims["kind"] != ""]
    for kind in sorted(judged["kind"].unique(), key=lambda kind: (kind == "published", kind)):
        own = judged[judged["kind"] == kind]
        counts = own["verdict"].value_counts().to_dict()
        text = (
            f"On {labels.count(own['device'].nunique(), 'device')} ({kind}), of "
            f"{labels.count(len(own), 'verdict')}, the evidence supports the claim in "
            f"{counts.get(SUPPORTS, 0)}, contradicts it in {counts.get(CONTRADICTS, 0)} and cannot "
            f"decide in {counts.get(UNDECIDED, 0)}."
        )
        if fallen := list(own.loc[own["verdict"] == CONTRADICTS, "claim"].unique()):
            text += f" Contradicted on at least one device: {'; '.join(fallen)}."
        if kind == "published" and SUPPORTS in counts:
            text += " Support from a study's own figures shows only that it agrees with itself."
        sentences.append(text + " This says nothing about phones." * (kind in NO_PHONES))
    if sentences and (unheard := len(claims) - len(judged)):
        sentences.append(f"No data here can decide {labels.count(unheard, 'further claim')}.")
    return sentences or ["No data here can decide any of the claims."]


def _measured(hearing: Hearing) -> pd.DataFrame:
    rows = hearing.rows if hearing.measured is None else hearing.measured
    return rows[rows["candidate"].isin(hearing.claim.candidates)]


def _verdict(
    hearing: Hearing, measured: pd.DataFrame, rows: pd.DataFrame, is_printed: bool
) -> Verdict:
    if "audit" in rows:
        rows = rows[rows["audit"] != "excluded"]
    found = hearing.test(rows) if len(rows) else Verdict(UNDECIDED, "They share no task.")
    if lack := _lack(hearing.claim, measured, is_printed):
        against = f" The rest speak against it: {found.evidence}" * (found.verdict == CONTRADICTS)
        return Verdict(UNDECIDED, lack + against)
    if is_printed and found.verdict == SUPPORTS:
        return found._replace(evidence=f"{found.evidence} {_OWN_FIGURES}")
    return found


def _lack(claim: Claim, measured: pd.DataFrame, is_printed: bool) -> str:
    there = set(measured["candidate"])
    not_excluded = set(measured.loc[measured["audit"] != "excluded", "candidate"])
    absent = ", ".join(each for each in claim.candidates if each not in there)
    excluded = ", ".join(each for each in claim.candidates if each in there - not_excluded)
    parts = []
    if absent and is_printed:
        parts += [f"No printed figure for {absent}.", claim.unprinted]
    elif absent:
        parts += [f"This campaign has no figure for {absent}."]
    if excluded:
        parts += [f"The audit excludes every value of {excluded}."]
    return " ".join(filter(None, [*parts, f"The suite {claim.suite} has them." * bool(parts)]))
