"""Answers a user's question from `recommend`'s table, or says why the results cannot."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cipherclock import catalogue
from cipherclock.build import payload
from cipherclock.catalogue.purposes import JOBS
from cipherclock.common import sizes
from cipherclock.common.console import say, show_table
from cipherclock.common.errors import InputError
from cipherclock.results import passwords, recommend, wording
from cipherclock.results.failures import Failures
from cipherclock.results.needs import Needs, licences
from cipherclock.results.wording import Advice
from cipherclock.tidy import inputs, tidy
from cipherstats import Results, audit, launch_medians
from cipherstats.core import labels
from cipherstats.experiments import energy
from cipherstats.io import parquet

_MOST_NAMED = 20
_ALIASES = {
    "encrypt": ("encryption", "aead", "authenticated-encryption"),
    "decrypt": ("decryption",),
    "hash": ("hashing", "digest"),
    "sign": ("signing", "signature"),
    "verify": ("verification",),
    "agree": ("agreement", "key-agreement", "key-exchange"),
}
PURPOSES = catalogue.Spellings(
    "purpose", {name: _ALIASES.get(name, ()) for name in recommend.PURPOSES}
)


@dataclass(frozen=True)
class Question:
    device: str | None
    purposes: list[str]
    sizes_bytes: list[int]
    needs: Needs
    by_energy: bool
    for_all: bool
    caller: str
    guided: bool
    within_ns: float | None


class _Results(NamedTuple):
    launches: pd.DataFrame
    findings: pd.DataFrame
    devices: pd.DataFrame
    windows: pd.DataFrame
    costs: pd.DataFrame
    failures: Failures
    jni: pd.DataFrame
    licences: dict[str, str]


def answer(paths: list[Path], mapping: Path | None, asked: Question, as_json: bool) -> None:
    if asked.for_all and (asked.by_energy or asked.device is not None):
        cause = "it goes with neither --device nor --by-energy"
        raise InputError("--for-all", cause, "Leave one of them out.")
    is_of_passwords = set(asked.purposes) <= {passwords.PURPOSE} and not asked.by_energy
    if asked.within_ns is not None and not is_of_passwords:
        cause = "it chooses the costs of a password hash, by time"
        raise InputError("--within", cause, "Use it with --purpose hash-password alone.")
    found = _load(paths, mapping, with_published=asked.device is not None)
    rows, advice = (_by_energy if asked.by_energy else _by_time)(found, asked)
    if as_json:
        print(rows.to_json(orient="records", indent=1))
        return
    for title, caution, jobs, _ in advice:
        lines = [
            [words["job"] * (at == 1), heading, text]
            for words in jobs
            for at, (heading, text) in enumerate(words.items())
            if at
        ]
        show_table(f"{title}. {caution}".strip(), ["job", "", "answer (95% interval)"], lines)
    say(wording.SAFE)


def _by_time(found: _Results, asked: Question) -> tuple[pd.DataFrame, list[Advice]]:
    launches = audit.trusted(_on_device(found.launches, asked.device), found.findings)
    safe = recommend.safe(launches, found.licences)
    if safe.empty:
        cause = "they hold no safe algorithm whose timing passes the audit"
        remedy = "Measure some, as with `cipherclock run --algorithm aes-256-gcm`."
        raise InputError("the results", cause, remedy)
    wanted = _wanted(safe, found.failures, asked)
    if asked.caller == "java":
        wanted = recommend.from_java(wanted, found.jni)
    wanted = _with_costs_chosen(wanted, asked)
    each = recommend.table(wanted, found.devices, payload.FOLDER, asked.sizes_bytes, asked.guided)
    each = recommend.with_code(found.failures.noted_in(each), found.costs)
    each = each[each["purpose"].isin(asked.purposes or recommend.PURPOSES)]
    _require_sizes(wanted, each, asked.sizes_bytes)
    common = recommend.for_all(wanted, asked.sizes_bytes, asked.guided)
    if not asked.for_all:
        return each, [*wording.for_all(common), *wording.by_time(each)]
    if common.empty:
        cause = "no choice was measured on every one of two or more devices of a kind"
        raise InputError("--for-all", cause, "Measure the same suite on each, or leave it out.")
    return common, list(wording.for_all(common))


def _with_costs_chosen(launches: pd.DataFrame, asked: Question) -> pd.DataFrame:
    within_ns = passwords.USUAL_WITHIN_NS if asked.within_ns is None else asked.within_ns
    chosen = passwords.at_strongest_costs(launches, within_ns)
    hashes = chosen[chosen["purpose"] == passwords.PURPOSE]
    if hashes.empty and (chosen.empty or asked.within_ns is not None):
        cause = "they hold no password hash whose costs are known to meet OWASP's minimum"
        remedy = "Measure argon2id, or name an import's costs in its variant, like m=19MiB t=2."
        raise InputError("the results", cause, remedy)
    if asked.within_ns is not None and not hashes["fits"].all():
        cause = hashes.loc[hashes["fits"].eq(False), "costs"].iloc[0]
        raise InputError("--within", cause, "Allow more time, or measure a faster library.")
    return chosen


def _by_energy(found: _Results, asked: Question) -> tuple[pd.DataFrame, list[Advice]]:
    estimates = recommend.safe(energy.estimates(found.windows), found.licences)
    if not (estimates["outcome"] == "resolved").any():
        cause = "the results resolve the energy of no safe algorithm"
        raise InputError("--by-energy", cause, "Run the suite energy on a phone.")
    wanted = _wanted(_on_device(estimates, asked.device), found.failures, asked)
    rows = recommend.by_energy(wanted, asked.sizes_bytes, asked.guided)
    if rows.empty:
        resolved = wanted.loc[wanted["outcome"] == "resolved", "size_bytes"]
        there = ", ".join(map(sizes.show, sorted(set(resolved)))) or "none"
        raise InputError(
            "--by-energy", "no energy was resolved for this", f"Sizes that have any: {there}."
        )
    return rows, list(wording.by_energy(rows))


def _on_device(rows: pd.DataFrame, device: str | None) -> pd.DataFrame:
    return rows if device is None else rows[rows["device"] == _find(device, rows)]


def _wanted(safe: pd.DataFrame, failures: Failures, asked: Question) -> pd.DataFrame:
    """The other direction of a purpose is wanted too, since one choice must serve both."""
    purposes = asked.purposes or recommend.PURPOSES
    if not safe["purpose"].isin(purposes).any():
        there = ", ".join(sorted(safe["purpose"].unique()))
        raise InputError(
            "--purpose", "no safe algorithm was measured for it", f"Choose from {there}."
        )
    rows = safe[
        safe["purpose"].isin([each for job in JOBS if {*job} & {*purposes} for each in job])
    ]
    rows = failures.removed_from(rows)
    if not rows["purpose"].isin(purposes).any():
        failed = ", ".join(failures.names(purposes)[:_MOST_NAMED])
        cause = f"every choice for this failed a check or crashed in some case: {failed}"
        remedy = "The table cases gives the reasons. Mend the library, or measure another."
        raise InputError("the results", cause, remedy)
    if asked.caller == "native":
        rows = rows[recommend.is_native(rows)]
        if not rows["purpose"].isin(purposes).any():
            cause = "only Java libraries were measured for this"
            raise InputError("--caller native", cause, "Measure a native one, or leave it out.")
    allowed = asked.needs.met_by(rows)
    if not allowed["purpose"].isin(purposes).any():
        algorithms, libraries = (
            ", ".join(sorted(set(rows[name]))[:_MOST_NAMED]) for name in ("algorithm", "library")
        )
        cause = f"they rule out all that was measured for this: {algorithms} in {libraries}"
        remedy = "Loosen one, or measure a choice that meets them."
        raise InputError("the constraints", cause, remedy)
    return allowed


def _load(paths: list[Path], mapping: Path | None, with_published: bool) -> _Results:
    if paths:
        loaded = tidy.load(inputs.expand(paths), mapping)
        windows, costs = (loaded.experiments[name] for name in ("energy_windows", "app_costs"))
        results = Results.of(
            labels.labelled(loaded.samples, labels.of_imported(loaded.devices)),
            experiments=loaded.experiments["experiment_samples"],
        )
        failures = Failures(labels.labelled(loaded.cases, labels.of_imported(loaded.devices)))
        return _Results(
            results.launches,
            results.findings,
            loaded.devices,
            windows,
            costs,
            failures,
            results.jni,
            licences(loaded.cases),
        )
    try:
        tables = parquet.Folder(tidy.FOLDER)
        results = Results.load(Path())
        launches = results.launches
        if with_published:
            printed = tables.read("published").query("sound and time_ns > 0")
            printed = printed[~printed["device"].isin(launches["device"])]
            launches = pd.concat([launches, launch_medians(printed)], ignore_index=True)
        return _Results(
            launches,
            results.findings,
            tables.read("devices"),
            tables.read("energy_windows"),
            tables.read("app_costs"),
            Failures(tables.read("cases", Failures.COLUMNS)),
            results.jni,
            licences(tables.read("cases", ["library", "build"])),
        )
    except (FileNotFoundError, ValueError):
        remedy = "Run `dvc repro` in a study folder, or name results: cipherclock recommend PATH."
        raise InputError(tidy.FOLDER, "there are no readable results here", remedy) from None


def _find(wanted: str, launches: pd.DataFrame) -> str:
    names = sorted(map(str, launches["device"].unique()))
    text = " ".join(wanted.split()).casefold()
    same = [name for name in names if name.casefold() in (text, text + labels.IMPORTED)]
    fitting = same or [name for name in names if text in name.casefold()]
    if len(fitting) == 1:
        return fitting[0]
    cause = f'"{wanted}" fits {"several devices" if fitting else "no device"}'
    listed = ", ".join((fitting or names)[:_MOST_NAMED]) or "none"
    raise InputError("--device", cause, f"Choose from: {listed}.")


def _require_sizes(wanted: pd.DataFrame, rows: pd.DataFrame, sizes_bytes: list[int]) -> None:
    answered = set(rows["size_bytes"])
    measured = wanted.loc[wanted["size_bytes"] > 0, "size_bytes"]
    for size_bytes in sizes_bytes:
        if size_bytes not in answered and (rows.empty or answered != {0}):
            least, most = (sizes.show(int(each)) for each in measured.agg(["min", "max"]).fillna(0))
            cause = f"no series was measured at or around {sizes.show(size_bytes)}"
            remedy = f"Choose from {least} to {most}, or measure that size."
            raise InputError("--size", cause, remedy)
