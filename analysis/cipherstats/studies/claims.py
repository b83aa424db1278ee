"""A study's claims, the tests that they are put to, and the verdicts, a device at a time."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, NO_PHONES
from cipherstats.core.thresholds import Thresholds
from cipherstats.present.wording import amount

SUPPORTS, CONTRADICTS, UNDECIDED = "supports", "contradicts", "cannot decide"
CAPTION = "The study's claims. A verdict holds for its device and kind only."
COLUMNS = ["claim", *DEVICE, "verdict", "evidence", "section", "contenders"]
_OWN_FIGURES = "That shows only that the study agrees with itself."
# A paper's value is a mean of many runs. One launch of ours can be off by far more.
_ONE_LAUNCH_GAP = 2
_UNITS = {"drain_mah": " mAh", "joules_per_operation": " J"}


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

    @classmethod
    def of(cls, evidence: str, contradicts: object = False, supports: object = False) -> "Verdict":
        """Evidence against a claim outweighs evidence for it."""
        return cls(CONTRADICTS if contradicts else SUPPORTS if supports else UNDECIDED, evidence)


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
    found = []
    for each, (measured, rows) in zip(hearings, parts, strict=True):
        for name, kind in devices:
            verdict = _verdict(each, measured[name, kind], rows[name, kind], kind == "published")
            found.append((each.claim, name, kind, verdict))
    return of_verdicts(found)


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
        supports, contradicts, undecided = (
            amount(counts.get(each, 0)) for each in (SUPPORTS, CONTRADICTS, UNDECIDED)
        )
        text = (
            f"On {labels.count(own['device'].nunique(), 'device')} ({kind}), of "
            f"{labels.count(len(own), 'verdict')}, the evidence supports the claim in "
            f"{supports}, contradicts it in {contradicts} and cannot decide in {undecided}."
        )
        if fallen := list(own.loc[own["verdict"] == CONTRADICTS, "claim"].unique()):
            text += f" These are contradicted on at least one device: {'; '.join(fallen)}."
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


class _Duel(NamedTuple):
    lost: bool
    gap: float
    won: bool
    ours: labels.Row
    theirs: labels.Row


@dataclass(frozen=True)
class Ranking:
    """Rows have a `candidate` and a `name`. A candidate's best row stands for it.

    One clear loss contradicts. Support takes no loss, and in most comparisons a clear win over
    every other one. A result is clear if the intervals are apart. Without any, the gap must exceed
    the row's `noise`, as a factor, and 5% in print or a factor of 2 between single launches.
    """

    claim: Claim
    comparison: Sequence[str]
    value: str = "time_ns"
    highest: bool = False
    or_ties: bool = False
    every: bool = False
    """Whether each of the favoured must win, and not only the best of them."""

    def hearing(self, rows: pd.DataFrame, thresholds: Thresholds) -> Hearing:
        own = rows[rows["candidate"].isin(self.claim.candidates)]
        return Hearing(self.claim, own, partial(self.test, thresholds=thresholds))

    def test(self, rows: pd.DataFrame, thresholds: Thresholds) -> Verdict:
        comparisons: dict[tuple[object, ...], list[labels.Row]] = {}
        for row in bounded(rows, thresholds, self.value, self.highest).to_dict("records"):
            comparisons.setdefault(tuple(row[name] for name in self.comparison), []).append(row)
        entries = [comparisons[key] for key in sorted(comparisons)]
        duels = [duel for each in entries if (duel := self._duel(each, thresholds))]
        if not duels:
            return Verdict(UNDECIDED, "The candidates share no task.")
        wins, losses = sum(each.won for each in duels), sum(each.lost for each in duels)
        *_, ours, theirs = max(duels, key=lambda duel: (duel.lost, duel.gap))
        size = f", for {labels.size(ours['size_bytes'])}" if ours["size_bytes"] else ""
        evidence = f"{self._entry(ours)} against {self._entry(theirs)}{size}."
        incomplete = sum(len(_by_candidate(each)) < len(self.claim.candidates) for each in entries)
        if len(comparisons) > 1:
            lacking = f"; a candidate is missing from {incomplete}" if incomplete else ""
            tally = (
                f"Holds in {wins} of {len(comparisons)} comparisons and fails in {losses}{lacking}"
            )
            evidence = f"{tally}. Least favourable: {evidence}"
        if losses:
            return Verdict(CONTRADICTS, evidence)
        if wins > len(comparisons) / 2:
            return Verdict(SUPPORTS, evidence)
        if ours["noise"] > thresholds.equivalent_ratio:
            evidence += f" Repeats of the same work differ by up to {ours['noise'] - 1:.0%}."
        elif len(comparisons) == 1 and not incomplete:
            evidence += " That is within the noise."
        return Verdict(UNDECIDED, evidence)

    def _duel(self, entries: list[labels.Row], thresholds: Thresholds) -> _Duel | None:
        """`entries` are the rows of one comparison, the best first."""
        ours = _by_candidate(row for row in entries if row["candidate"] in self.claim.favoured)
        others = [row for row in entries if row["candidate"] not in self.claim.favoured]
        if len(ours) < len(self.claim.favoured) or not others:
            return None
        pick = max if self.every else min
        low, high = (pick(_least(own, end) for own in ours) for end in ("low", "high"))
        tolerance = math.log(thresholds.equivalent_ratio) * self.or_ties
        is_whole = len(_by_candidate(others)) == len(self.claim.others)
        shown = ours[-1 if self.every else 0][0]
        won = is_whole and high < _least(others, "low") + tolerance
        lost = _least(others, "high") + tolerance < low
        return _Duel(lost, shown["score"] - others[0]["score"], won, shown, others[0])

    def _entry(self, row: labels.Row) -> str:
        return f"{row['name']} at {labels.quantity(row, self.value)}{_UNITS.get(self.value, '')}"


def _by_candidate(rows: Iterable[labels.Row]) -> list[list[labels.Row]]:
    found: dict[str, list[labels.Row]] = {}
    for row in rows:
        found.setdefault(row["candidate"], []).append(row)
    return list(found.values())


def _least(rows: list[labels.Row], column: str) -> float:
    return float(min(row[column] for row in rows))


def bounded(
    rows: pd.DataFrame, thresholds: Thresholds, value: str = "time_ns", highest: bool = False
) -> pd.DataFrame:
    """In order of `score`, a logarithm of which less is better, between `low` and `high`."""
    ends = rows.reindex(columns=[value, f"{value}_low", f"{value}_high"])
    score, low, high = (ends[name].astype("float64").map(math.log) for name in ends)
    noise = rows.reindex(columns=["noise"])["noise"].astype("float64").fillna(1)
    least = (rows["kind"] == "published").map(
        {True: thresholds.equivalent_ratio, False: _ONE_LAUNCH_GAP}
    )
    margin = noise.clip(lower=least).map(math.log) / 2
    low, high = low.fillna(score - margin), high.fillna(score + margin)
    if highest:
        score, low, high = -score, -high, -low
    table = rows.assign(score=score, low=low, high=high, noise=noise)
    return table.sort_values("score", kind="stable")


def printed_noise(rows: pd.DataFrame, alike: Sequence[str], within: Sequence[str]) -> pd.Series:
    """For each value of `within`, the widest ratio among printed rows that do the same work."""
    printed = rows[(rows["kind"] == "published") & (rows["audit"] != "excluded")]
    times = printed.groupby([*within, *alike])["time_ns"]
    return (times.max() / times.min()).groupby(list(within)).max().rename("noise")
