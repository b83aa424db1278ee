"""What got faster or slower, or began to fail, between two campaigns."""

import dataclasses
import tempfile
import unicodedata
from pathlib import Path

import pandas as pd

from cipherclock.common import outputs
from cipherclock.common.console import say, show_table, warn
from cipherclock.common.errors import InputError
from cipherclock.measure import history
from cipherclock.raw.schema import Status
from cipherclock.raw.store import Store
from cipherclock.tidy import inputs, tidy
from cipherclock.tidy.runs import Tables
from cipherstats.comparisons.changes import changed_outcomes, changes, outcomes, vanished
from cipherstats.core import labels
from cipherstats.core.keys import CASE, as_text
from cipherstats.io.csv_file import save_csv

_MOST_VANISHED_SHOWN = 20
_CHANGES = "tables/changes.csv"


def compare(before: Path, after: Path, out: Path | None, store: Store | None = None) -> None:
    """With a `store`, a path that does not exist is the name of one of its campaigns."""
    first, second = (_load(path, store) for path in (before, after))
    loaded = [_own_campaigns(first, second, before), _own_campaigns(second, first, after)]
    output = outputs.folder(out, "changes", [before, after]) if out else None
    if output:
        output.require_free(_CHANGES)
    samples = [each.samples.astype({"device": "str"}) for each in loaded]
    known = [outcomes(own, each.cases) for own, each in zip(samples, loaded, strict=True)]
    names = [list(each["device"].unique()) for each in known]
    if [len(each) for each in names] == [1, 1] and names[0] != names[1]:
        warn(f"{names[0][0]} and {names[1][0]} are different devices, which may explain any change")
        for table in (*samples, *known):
            table["device"] = f"{names[0][0]} to {names[1][0]}"
    timed, turned = changes(*samples), changed_outcomes(*known)
    if timed.empty and turned.empty:
        cause = "they have no timed case in common on one device and of one kind"
        remedy = "Compare two campaigns of the same suite."
        raise InputError(f"{before} and {after}", cause, remedy)
    gone = vanished(*known)
    _show_versions(*(each.cases for each in loaded))
    moved = timed[timed["verdict"].isin(["faster", "slower"])].sort_values("ratio")
    moved["change"] = [labels.quantity(row, "ratio") for row in moved.to_dict("records")]
    _show_cases(
        "Changes", moved, {"change": "time after ÷ before (95% interval)", "verdict": "verdict"}
    )
    other = pd.concat([turned, gone.head(_MOST_VANISHED_SHOWN)]).sort_values(
        "verdict", kind="stable"
    )
    _show_cases("Cases with another outcome", other, {"verdict": "verdict", "reason": "reason"})
    if len(gone) > _MOST_VANISHED_SHOWN:
        say(f"Only the first {_MOST_VANISHED_SHOWN} vanished cases are shown. --out gets all.")
    found = pd.concat([timed, turned, gone], ignore_index=True).drop(columns="reason")
    counts = found["verdict"].value_counts()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    shared = len(known[0].merge(known[1], on=CASE))
    for path, own in zip((before, after), known, strict=True):
        if len(own) > shared:
            say(f"Not compared: {labels.count(len(own) - shared, 'case')} that only {path} has.")
    if output:
        with output.replacing() as new:
            save_csv(found, new / _CHANGES)


def _load(path: Path, store: Store | None) -> Tables:
    if path.exists() or not store:
        return tidy.load(inputs.expand([path]))
    name = unicodedata.normalize("NFC", str(path))
    if name not in store.campaigns():
        remedy = "Check the path. `cipherclock list campaigns` has the names."
        raise InputError(path, "there is no such file, and no such campaign in this study", remedy)
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, log.path.name): history.current(log) for log in store.logs(name)}
        for copy, content in copies.items():
            copy.write_bytes(content)
        return tidy.load([copy for copy, content in copies.items() if content])


def _own_campaigns(own: Tables, other: Tables, path: Path) -> Tables:
    """Without a campaign that it holds beside its own, and that the other side has too.

    Pooled with its repeat, it would hide part of the change.
    """
    by = ["device", "campaign"]
    ours, theirs = (as_text(each.cases[by]).drop_duplicates() for each in (own, other))
    shared = pd.MultiIndex.from_frame(ours[ours.duplicated("device")].merge(theirs))
    if shared.empty:
        return own
    names = ", ".join(shared.unique("campaign"))
    say(f"{path} also holds the other side's campaign {names}, which is left out of it.")
    cases, samples = (
        each[~pd.MultiIndex.from_frame(each[by]).isin(shared)] for each in (own.cases, own.samples)
    )
    return dataclasses.replace(own, cases=cases, samples=samples)


def _show_versions(*cases: pd.DataFrame) -> None:
    """A version need not change with the code, so the programs' hashes are compared too."""
    measured = [as_text(each[each["status"] == Status.MEASURED]) for each in cases]
    rows = []
    for name in sorted(set(measured[0]["library"]) & set(measured[1]["library"])):
        sides = [each[each["library"] == name] for each in measured]
        versions = [", ".join(filter(None, each["library_version"].unique())) for each in sides]
        is_same = set(sides[0]["program_sha256"]) == set(sides[1]["program_sha256"])
        rows.append([name, *map(labels.printable, versions), "the same" if is_same else "another"])
    if rows:
        show_table("Versions", ["library", "before", "after", "program"], rows)


def _show_cases(title: str, cases: pd.DataFrame, columns: dict[str, str]) -> None:
    """`columns` has the headings of those that follow the case, by their names."""
    rows = (
        [labels.device(row), labels.implementation(row), labels.case(row), *map(row.get, columns)]
        for row in cases.to_dict("records")
    )
    if len(cases):
        headings = ["device", "library", "case", *columns.values()]
        show_table(title, headings, ([labels.printable(str(cell)) for cell in row] for row in rows))
