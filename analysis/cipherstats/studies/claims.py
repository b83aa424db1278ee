"""Verdicts on a study's claims, a device at a time."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from cipherstats import labels
from cipherstats.comparison import EQUIVALENCE_MARGIN
from cipherstats.keys import DEVICE, NO_PHONES

SUPPORTS, CONTRADICTS, UNDECIDED = "supports", "contradicts", "cannot decide"
CAPTION = "The study's claims. A verdict holds for its device and kind only."

# A paper's value is a mean of many runs. One launch of ours can be off by far more.
_ONE_LAUNCH_GAP = 2


class Verdict(NamedTuple):
    verdict: str
    evidence: str


def judge(
    claim: str, table: pd.DataFrame, test: Callable[[pd.DataFrame], Verdict], if_empty: str
) -> pd.DataFrame:
    """A row for each device in `table`, or one that says what is lacking."""
    rows = [(claim, *key, *test(own)) for key, own in table.groupby(DEVICE, observed=True)]
    return verdicts(rows or [(claim, "", "", UNDECIDED, if_empty)])


def verdicts(rows: Iterable[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["claim", *DEVICE, "verdict", "evidence"])


def ranks_first(
    rows: pd.DataFrame,
    contest: Sequence[str],
    value: str = "time_ns",
    *,
    highest: bool = False,
    or_ties: bool = False,
) -> Verdict:
    """Whether the best `claimed` row beats every other row, in each contest. Rows have a `name`.

    One clear loss contradicts. Support takes no loss, and a clear win in most contests. A result
    is clear if the intervals are apart. Without any, it takes 5% in print, or else a factor of 2.
    """
    claimed = rows[rows["claimed"]]
    if claimed.empty:
        return Verdict(UNDECIDED, "The claimed choice was not measured.")
    if (claimed["audit"] == "excluded").all():
        return Verdict(UNDECIDED, f"The audit excludes every value of {claimed['name'].iloc[0]}.")
    rows = _bounded(rows[rows["audit"] != "excluded"], value, highest)
    duels = []
    for _, entries in rows.groupby(list(contest), observed=True):
        ours, others = entries[entries["claimed"]], entries[~entries["claimed"]]
        if len(ours) and len(others):
            best, rival = ours.iloc[0], others.iloc[0]
            allowance = math.log(EQUIVALENCE_MARGIN) * or_ties
            won = ours["high"].min() < others["low"].min() + allowance
            lost = others["high"].min() + allowance < ours["low"].min()
            duels.append(
                (best["score"] - rival["score"], won, lost, best.to_dict(), rival.to_dict())
            )
    if not duels:
        return Verdict(UNDECIDED, "No rival was measured at the same task.")
    wins, losses = sum(duel[1] for duel in duels), sum(duel[2] for duel in duels)
    *_, shown, against = max(duels, key=lambda duel: (duel[2], duel[0]))
    size = f", for {labels.size(shown['size_bytes'])}" if shown["size_bytes"] else ""
    evidence = f"{_entry(shown, value)} against {_entry(against, value)}{size}."
    if len(duels) > 1:
        tally = f"Holds in {wins} of {len(duels)} contests and fails in {losses}"
        evidence = f"{tally}. Least favourable: {evidence}"
    if losses:
        return Verdict(CONTRADICTS, evidence)
    return Verdict(SUPPORTS if wins > len(duels) / 2 else UNDECIDED, evidence)


def answer(claims: pd.DataFrame) -> list[str]:
    """A sentence for each kind of device, the printed figures first."""
    sentences = []
    judged = claims[claims["kind"] != ""]
    for kind in sorted(judged["kind"].unique(), key=lambda kind: (kind != "published", kind)):
        own = judged[judged["kind"] == kind]
        having = {
            each: own.loc[own["verdict"] == each, "claim"] for each in (SUPPORTS, CONTRADICTS)
        }
        fallen = list(having[CONTRADICTS].unique())
        standing = set(having[SUPPORTS]) - set(fallen)
        open_claims = claims["claim"].nunique() - len(standing) - len(fallen)
        sentences.append(
            f"On {labels.count(own['device'].nunique(), 'device')} ({kind}), the evidence supports "
            f"{len(standing)} of {claims['claim'].nunique()} claims, contradicts {len(fallen)} "
            f"and cannot decide {open_claims}."
            + (f" Contradicted on at least one device: {'; '.join(fallen)}." if fallen else "")
            + (" This says nothing about phones." if kind in NO_PHONES else "")
        )
    return sentences or ["No data here can decide any of the claims."]


def _bounded(rows: pd.DataFrame, value: str, highest: bool) -> pd.DataFrame:
    """In order of `score`, a logarithm of which less is better, between `low` and `high`."""
    ends = rows.reindex(columns=[value, f"{value}_low", f"{value}_high"]).map(math.log)
    score, low, high = (ends[name] for name in ends)
    printed = rows["kind"] == "published"
    reach = printed.map({True: EQUIVALENCE_MARGIN, False: _ONE_LAUNCH_GAP}).map(math.log) / 2
    low, high = low.fillna(score - reach), high.fillna(score + reach)
    if highest:
        score, low, high = -score, -high, -low
    return rows.assign(score=score, low=low, high=high).sort_values("score", kind="stable")


def _entry(row: labels.Row, value: str) -> str:
    unit = {"drain_mah": " mAh", "joules_per_operation": " J"}.get(value, "")
    return f"{row['name']} at {labels.quantity(row, value)}{unit}"
