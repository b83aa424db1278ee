"""Measures a baseline and a candidate, and gives the verdict on them."""

import secrets
from pathlib import Path

from cipherclock import targets
from cipherclock.build.payload import Payload
from cipherclock.commands.gate_files import FILES, Verdict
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


def decide(
    suite: Suite, terms: Terms, programs: Payload, target: str, out: Path | None, as_json: bool
) -> None:
    if out:
        outputs.folder(out, "gate").require_free(*FILES)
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
    _give(Verdict.of(table, terms, suite.own_libraries), out, as_json)


def refuse_what_it_would_ignore(suite: Suite, terms: Terms) -> None:
    has_java = any(suite.known_libraries[name].is_java for name in terms[:2])
    for group in suite.groups():
        place = f"the suite's group with {', '.join(group.algorithms):.80}"
        if group.experiment and group.experiment not in gate.HELD:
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


def _give(verdict: Verdict, out: Path, as_json: bool) -> None:
    """Ends with an error unless every case is accepted."""
    texts = {name: write(verdict) for name, write in FILES.items()}
    with outputs.folder(out, "gate").replacing() as new:
        for name, text in texts.items():
            (new / name).write_text(f"{text}\n", encoding="utf-8")
    print(texts["gate.json" if as_json else "gate.md"])
    say(f"{', '.join(FILES)} and the raw runs are in {out}")
    if not verdict.passed:
        is_open = verdict.rows["verdict"].isin([*ACCEPTED, gate.UNDECIDED]).all()
        remedy = "Raise --budget-s or --within, or use a quieter device."
        cause = f"not accepted: {verdict.counts}"
        raise CipherclockError(
            verdict.terms.candidate, cause, remedy if is_open else "The table has each case."
        )
