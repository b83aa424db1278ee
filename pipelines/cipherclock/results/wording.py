"""Recommendations in words, for the terminal and the report."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from cipherclock.catalogue.purposes import JOBS
from cipherclock.results import needs
from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, NO_PHONES
from cipherstats.present.wording import with_unit

_TIES_NAMED = 5
Words = dict[str, str]


class Advice(NamedTuple):
    title: str
    caution: str
    jobs: list[Words]
    """Each job's answer, by heading."""


def by_time(table: pd.DataFrame) -> Iterator[Advice]:
    """From `recommend.table`. The two directions of a job share an answer."""
    first_of = {purpose: job[0] for job in JOBS for purpose in job}
    same = [table["purpose"].map(first_of), "size_bytes", "library", "route", "algorithm"]
    for _, own in table.assign(job=table.groupby(same, sort=False).ngroup()).groupby(DEVICE):
        jobs = [of_job(rows.to_dict("records")) for _, rows in own.groupby("job", sort=False)]
        yield _advice(labels.device(own.iloc[0].to_dict()), own, jobs)


def for_all(table: pd.DataFrame) -> Iterator[Advice]:
    def words(row: labels.Row) -> Words:
        loss = f"none: it has the least time on all {row['devices']} devices"
        if row["worst_device"]:
            loss = (
                f"{labels.quantity(row, 'worst_loss')} times the least time, on "
                f"{row['worst_device']}; {row['devices']} devices were compared"
            )
        return _choice(row, "best for all") | {"worst loss": loss, "library": _library(row)}

    return _each(table, ["kind"], lambda row: f"For all devices of the kind {row['kind']}", words)


def by_energy(table: pd.DataFrame) -> Iterator[Advice]:
    def words(row: labels.Row) -> Words:
        evidence = f"{labels.count(row['candidates'], 'safe choice')} resolved by {row['method']}"
        if row["unresolved"]:
            evidence += f"; {row['unresolved']} more could not be ranked, and may take less"
        return _choice(row, "least energy") | {
            "energy": with_unit(row, "joules_per_operation", " µJ", 1e6),
            "library": _library(row),
            "evidence": evidence,
        }

    return _each(table, DEVICE, lambda row: f"By energy, on {labels.device(row)}", words)


def of_job(rows: Sequence[labels.Row]) -> Words:
    def per_direction(text: Callable[[labels.Row], str]) -> str:
        texts = [text(row) for row in rows]
        if len(set(texts)) == 1:
            return texts[0]
        return "; ".join(f"{row['purpose']}: {each}" for row, each in zip(rows, texts, strict=True))

    first = {**rows[0], "purpose": " and ".join(row["purpose"] for row in rows)}
    return _choice(first, "fastest") | {
        "time": per_direction(lambda row: labels.quantity(row, "time_ns")),
        "against the platform": per_direction(_margin),
        "library": _library(first) + _weight(first),
        "evidence": first["evidence"],
    }


def _each(
    table: pd.DataFrame,
    by: list[str],
    title: Callable[[labels.Row], str],
    words: Callable[[labels.Row], Words],
) -> Iterator[Advice]:
    for _, own in table.groupby(by):
        rows = own.to_dict("records")
        yield _advice(title(rows[0]), own, [words(row) for row in rows])


def _advice(title: str, rows: pd.DataFrame, jobs: list[Words]) -> Advice:
    kind = rows["kind"].iloc[0]
    cautions = []
    if kind in ("imported", "published") or labels.IMPORTED in title:
        cautions.append("These numbers were measured by others and not checked here.")
    if kind in NO_PHONES:
        cautions.append("This is no phone, and a phone may rank the choices differently.")
    jobs = [{heading: labels.printable(text) for heading, text in job.items()} for job in jobs]
    return Advice(labels.printable(title), " ".join(cautions), jobs)


def _choice(row: labels.Row, heading: str) -> Words:
    """The tied set comes first, since its order is not known."""
    tied = [needs.name(row), *filter(None, row["ties"].split("; "))]
    more = f"; {len(tied) - _TIES_NAMED} more" if len(tied) > _TIES_NAMED else ""
    message = f" {labels.size(row['size_bytes'])}" if row["size_bytes"] else ""
    setting = labels.task({"hardware": "", **row, "algorithm": "", "operation": ""})
    return {
        "job": row["purpose"] + message + setting,
        heading: f"a tie of {'; '.join(tied[:_TIES_NAMED])}{more}" if row["ties"] else tied[0],
        "use": f"{tied[0]}, as {row['why']}" if row["why"] else tied[0],
    }


def _margin(row: labels.Row) -> str:
    if pd.isna(row["margin"]):
        return "the default was not measured"
    if row["library"] == "platform":
        return "it is the default"
    return f"{labels.quantity(row, 'margin')} times as fast as its {row['default_algorithm']}"


def _library(row: labels.Row) -> str:
    return "part of the system" if needs.is_built_in(row) else str(row["licence"])


def _weight(row: labels.Row) -> str:
    size = row["payload_bytes"]
    if size == 0:
        return ""
    if row["code_bytes"] > 0:
        return f", {labels.number(row['code_bytes'] / 1e3)} kB of code for this algorithm"
    return (
        f", {labels.number(size / 1e6)} MB with every algorithm" if size > 0 else ", size unknown"
    )
