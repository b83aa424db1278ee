"""The gate's answer: a status, JSON, and Markdown for a pull request."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cipherclock.common import files
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError
from cipherstats.comparisons import gate
from cipherstats.core import labels

ACCEPTED = (gate.PASSED, gate.NEW, gate.UNSUPPORTED)
_COLUMNS = [
    *gate.COMPARISON,
    "ratio",
    "ratio_low",
    "ratio_high",
    "rounds",
    "set_aside",
    "verdict",
    "reason",
]
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]")


class Terms(NamedTuple):
    baseline: str
    candidate: str
    within: float


def give(table: pd.DataFrame, terms: Terms, out: Path, as_json: bool) -> None:
    """Ends with an error unless every case is accepted."""
    rows = table[table["verdict"] != gate.UNSUPPORTED]
    rows = rows.assign(rounds=rows["rounds_candidate"].astype("Int64")).sort_values(gate.COMPARISON)
    rows = rows.sort_values("verdict", key=lambda each: each.isin(ACCEPTED), kind="stable")
    passed = bool(rows["verdict"].isin(ACCEPTED).all())
    versions = {side: _version(rows, side) for side in ("baseline", "candidate")}
    document = {
        "passed": passed,
        "within": terms.within,
        **{side: {"library": getattr(terms, side), "version": versions[side]} for side in versions},
        "cases": json.loads(rows[_COLUMNS].to_json(orient="records")),
    }
    texts = {
        "gate.json": json.dumps(document, indent=1),
        "gate.md": "\n".join(_markdown(rows, terms, versions, passed)),
    }
    for name, text in texts.items():
        files.write_atomically(out / name, f"{text}\n".encode())
    print(texts["gate.json" if as_json else "gate.md"])
    say(f"gate.md, gate.json and the raw runs are in {out}")
    if not passed:
        raise CipherclockError(terms.candidate, f"not accepted: {_counts(rows)}", _remedy(rows))


def _version(rows: pd.DataFrame, side: str) -> str:
    return ", ".join(filter(None, rows[f"version_{side}"].dropna().unique()))


def _counts(rows: pd.DataFrame) -> str:
    return ", ".join(f"{count} {name}" for name, count in rows["verdict"].value_counts().items())


def _remedy(rows: pd.DataFrame) -> str:
    if rows["verdict"].isin([*ACCEPTED, gate.UNDECIDED]).all():
        return "Raise --budget-s or --within, or use a quieter device."
    return "The table has each case."


def _markdown(
    rows: pd.DataFrame, terms: Terms, versions: dict[str, str], passed: bool
) -> Iterator[str]:
    baseline, candidate = (_text(f"{getattr(terms, side)} {versions[side]}") for side in versions)
    records = rows.to_dict("records")
    yield (
        f"**{'Passed' if passed else 'Not passed'}:** {candidate} against {baseline} on "
        f"{_text(labels.device(records[0]))}, allowing {100 * terms.within:g}% more time. "
        f"Cases: {_counts(rows)}.\n"
    )
    yield "| Case | Change in time | Interval | Rounds | Verdict |\n|---|--:|--:|--:|---|"
    for row in records:
        change, low, high = (_percent(row[name]) for name in ("ratio", "ratio_low", "ratio_high"))
        interval = f"{low} to {high}" if low else ""
        aside = f" ({row['set_aside']} set aside)" * bool(row["set_aside"])
        rounds = f"{row['rounds']}{aside}" if change else ""
        outcome = _text(": ".join(filter(None, [row["verdict"], row["reason"]])))
        yield f"| {_text(labels.case(row))} | {change} | {interval} | {rounds} | {outcome} |"


def _percent(ratio: float) -> str:
    return "" if math.isnan(ratio) else f"{ratio - 1:+.1%}"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", labels.printable(text).strip())
