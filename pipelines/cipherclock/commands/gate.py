"""Measures a baseline and a candidate until it can decide or time is up, and gives the verdict."""

import dataclasses
import json
import math
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.common import outputs
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.device.job import steps
from cipherclock.device.station import Station
from cipherclock.measure import measure, unfinished
from cipherclock.measure.campaign import Campaign
from cipherclock.plan import plan
from cipherclock.plan.planned import Planned
from cipherclock.plan.suite import MAX_ROUNDS, Suite
from cipherclock.raw.schema import Launch
from cipherclock.raw.store import Log
from cipherclock.targets.base import Target
from cipherclock.tidy import tidy
from cipherstats.comparisons import gate
from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, TASK

# Of the first interim analysis. Each later one doubles the rounds.
_BRIEF_ROUNDS, _OTHER_ROUNDS = 20, 5
_Task = tuple[str, ...]
_WORK = [name for name in TASK if name not in DEVICE]
_ACCEPTED = (gate.PASSED, gate.NEW, gate.UNSUPPORTED)
_RATIO = ["ratio", "ratio_low", "ratio_high"]
_COLUMNS = [*gate.COMPARISON, *_RATIO, "rounds", "set_aside", "verdict", "reason"]
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]")


class Terms(NamedTuple):
    baseline: str
    candidate: str
    within: float


@dataclass(frozen=True)
class _Interim(Campaign):
    """The rounds of one interim analysis, for the tasks that are still open."""

    times_first: tuple[float, float] = (0, 1)
    """Where its rounds begin and end, in multiples of the first one's."""
    open_tasks: set[_Task] = field(default_factory=set)
    """Empty for all."""

    def schedule(self, station: Station) -> list[steps.Step]:
        planned = plan.for_device(self.suite, station.device)
        is_brief = all(each.is_brief or each.unsupported for each in planned)
        first = _BRIEF_ROUNDS if is_brief else _OTHER_ROUNDS
        done, last = (min(round(first * times), MAX_ROUNDS) for times in self.times_first)
        rounds = {
            each: range(done + 1, last + 1)
            for each in planned
            if not self.open_tasks or _task(each) in self.open_tasks
        }
        return self.steps_of(rounds, station)


def _task(planned: Planned) -> _Task:
    return tuple(getattr(planned.series, name) for name in _WORK)


def decide(
    suite: Suite, terms: Terms, programs: Payload, target: str, out: Path | None, as_json: bool
) -> None:
    if out:
        outputs.folder(out, "gate").require_free("gate.json", "gate.md")
    # Never resumed: rounds from two sittings are not what the intervals assume.
    with unfinished.begin_or_resume(secrets.token_hex(8), out) as begun:
        out = out or Path("runs", begun.name)
        first = _Interim(begun.name, suite, begun.seed, programs, begun.store)
        table = _measure(first, terms, target).drop(columns="is_settled")
        begun.forget()
    if table["verdict"].isin([gate.NEW, gate.UNSUPPORTED]).all():
        cause = f"{terms.baseline} supports none of its cases"
        raise InputError("the selection", cause, "`cipherclock plan` shows what it does support.")
    begun.set_earlier_aside()
    _give(table, terms, out, as_json)


def _measure(interim: _Interim, terms: Terms, target: str) -> pd.DataFrame:
    table, number, spent_s = pd.DataFrame(), 0, 0.0
    while True:
        number += 1
        measure.measure(interim, [_one(target)]).raise_errors()
        [log] = interim.store.logs(interim.name)
        loaded = tidy.load([log.path])
        sides = (terms.baseline, terms.candidate)
        judged = gate.judge(loaded.samples, loaded.cases, sides, terms.within, number)
        # A task that got no more rounds keeps the interval of its last interim analysis.
        table = pd.concat([table, _of_tasks(judged, interim.open_tasks)], ignore_index=True)
        table = table.drop_duplicates(gate.COMPARISON, keep="last")
        undecided = table[(table["verdict"] == gate.UNDECIDED) & table["is_settled"].ne(True)]
        is_lost = not table["verdict"].isin([*_ACCEPTED, gate.UNDECIDED]).all()
        if is_lost or undecided.empty:
            return table
        earlier_s, spent_s = spent_s, _span_s(log)
        begin, end = interim.times_first
        # The next interim analysis has no more tasks than this one, so it takes no longer for each
        # round.
        more = min(end, (interim.suite.budget_s - spent_s) * (end - begin) / (spent_s - earlier_s))
        if more < 1 or undecided["rounds_candidate"].max() >= MAX_ROUNDS:
            return table
        tasks = set(undecided[_WORK].itertuples(index=False, name=None))
        interim = dataclasses.replace(interim, times_first=(end, end + more), open_tasks=tasks)


def _span_s(log: Log) -> float:
    """From the first launch to the last, by the device's clock, so that building is left out."""
    records = (line.record for line in log.read()[0])
    starts_ns = [each.start_ns for each in records if isinstance(each, Launch)]
    return (max(starts_ns) - min(starts_ns)) / 1e9


def _of_tasks(table: pd.DataFrame, tasks: set[_Task]) -> pd.DataFrame:
    return table[pd.MultiIndex.from_frame(table[_WORK]).isin(tasks)] if tasks else table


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
    rows = rows.assign(rounds=rows["rounds_candidate"].astype("Int64")).sort_values(gate.COMPARISON)
    rows = rows.sort_values("verdict", key=lambda each: each.isin(_ACCEPTED), kind="stable")
    passed = bool(rows["verdict"].isin(_ACCEPTED).all())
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
    if rows["verdict"].isin([*_ACCEPTED, gate.UNDECIDED]).all():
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
        change, low, high = (_percent(row[name]) for name in _RATIO)
        interval = f"{low} to {high}" if low else ""
        aside = f" ({row['set_aside']} set aside)" * bool(row["set_aside"])
        rounds = f"{row['rounds']}{aside}" if change else ""
        outcome = _text(": ".join(filter(None, [row["verdict"], row["reason"]])))
        yield f"| {_text(labels.case(row))} | {change} | {interval} | {rounds} | {outcome} |"


def _percent(ratio: float) -> str:
    return "" if math.isnan(ratio) else f"{ratio - 1:+.1%}"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", labels.printable(text).strip())
