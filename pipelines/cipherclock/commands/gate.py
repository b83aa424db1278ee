"""Measures a baseline and a candidate, and gives the verdict on them."""

import json
import math
import re
import secrets
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.common import outputs
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.measure import unfinished
from cipherclock.measure.campaign import Campaign
from cipherclock.measure.gate import ACCEPTED, until_decided
from cipherclock.plan.suite import Suite
from cipherclock.targets.base import Target
from cipherstats.comparisons import gate
from cipherstats.comparisons.gate import Terms
from cipherstats.core import labels

_COLUMNS = [*gate.COMPARISON, *gate.RATIO, *gate.COUNTS, "set_aside", "verdict", "reason"]
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]")


def decide(
    suite: Suite, terms: Terms, programs: Payload, target: str, out: Path | None, as_json: bool
) -> None:
    _refuse_what_it_would_ignore(suite, terms)
    if out:
        outputs.folder(out, "gate").require_free("gate.json", "gate.md")
    # Never resumed: rounds from two sittings are not what the intervals assume.
    with unfinished.begin_or_resume(secrets.token_hex(8), out) as begun:
        out = out or Path("runs", begun.name)
        campaign = Campaign(begun.name, suite, begun.seed, programs, begun.store)
        table = until_decided(campaign, terms, _one(target))
        begun.forget()
    if table["verdict"].isin([gate.NEW, gate.UNSUPPORTED]).all():
        cause = f"{terms.baseline} supports none of its cases"
        raise InputError("the selection", cause, "`cipherclock plan` shows what it does support.")
    begun.set_earlier_aside()
    _give(table, terms, out, as_json)


def _refuse_what_it_would_ignore(suite: Suite, terms: Terms) -> None:
    has_java = any(suite.known_libraries[name].is_java for name in terms[:2])
    for group in suite.groups():
        place = f"the suite's group with {', '.join(group.algorithms):.80}"
        if group.experiment:
            cause = f"the gate cannot judge the experiment {group.experiment}"
            remedy = "Remove the group, or leave it out with --algorithm or --operation."
            raise InputError(place, cause, remedy)
        if has_java and len(set(group.android_routes)) > 1:
            cause = "it has two `android_routes`, and the gate compares over one"
            raise InputError(place, cause, "Run the gate once for each.")


def _one(name: str) -> Target:
    found, problems = targets.find([name])
    if problems:
        raise problems[0]
    if len(found) > 1:
        labels = ", ".join(each.label for each in found)
        raise InputError("--target", f"{name} is several devices: {labels}", "Name one of them.")
    return found[0]


def _give(table: pd.DataFrame, terms: Terms, out: Path, as_json: bool) -> None:
    """Ends with an error unless every case is accepted."""
    rows = table[table["verdict"] != gate.UNSUPPORTED]
    rows = (
        rows.astype(dict.fromkeys(gate.COUNTS, "Int64"))
        .assign(set_aside=0)
        .sort_values(gate.COMPARISON)
    )
    rows = rows.sort_values("verdict", key=lambda each: each.isin(ACCEPTED), kind="stable")
    passed = bool(rows["verdict"].isin(ACCEPTED).all())
    versions = {side: _version(rows, side) for side in ("baseline", "candidate")}
    document = {
        "passed": passed,
        "within": terms.within,
        "left_out": len(table) - len(rows),
        **{side: {"library": getattr(terms, side), "version": versions[side]} for side in versions},
        "cases": json.loads(rows[_COLUMNS].to_json(orient="records")),
    }
    texts = {
        "gate.json": json.dumps(document, indent=1),
        "gate.md": "\n".join(_markdown(rows, terms, versions, passed, len(table) - len(rows))),
    }
    with outputs.folder(out, "gate").replacing() as new:
        for name, text in texts.items():
            (new / name).write_text(f"{text}\n", encoding="utf-8")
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
    rows: pd.DataFrame, terms: Terms, versions: dict[str, str], passed: bool, left_out: int
) -> Iterator[str]:
    baseline, candidate = (_text(f"{getattr(terms, side)} {versions[side]}") for side in versions)
    records = rows.to_dict("records")
    neither = f", and {left_out} that neither can do" if left_out else ""
    yield (
        f"**{'Passed' if passed else 'Not passed'}:** {candidate} against {baseline} on "
        f"{_text(labels.device(records[0]))}, allowing {100 * terms.within:g}% more time. "
        f"Cases: {_counts(rows)}{neither}.\n"
    )
    yield "| Case | Change in mean time | Interval | Rounds | Rarest slow path covered | Verdict |"
    yield "|---|--:|--:|--:|---|---|"
    for row in records:
        change, low, high = (_percent(row[name]) for name in gate.RATIO)
        interval = f"{low} to {high}" if low else ""
        rounds = rarest = ""
        if change:
            rounds = f"{row['rounds']} short, {row['long_rounds']} long"
            rarest = f"1 call in {row['rarest_call']:,}; 1 launch in {row['rarest_launch']}"
        outcome = _text(": ".join(filter(None, [row["verdict"], row["reason"]])))
        cells = (_text(labels.case(row)), change, interval, rounds, rarest, outcome)
        yield f"| {' | '.join(cells)} |"


def _percent(ratio: float) -> str:
    return "" if math.isnan(ratio) else f"{ratio - 1:+.1%}"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", labels.printable(text).strip())
