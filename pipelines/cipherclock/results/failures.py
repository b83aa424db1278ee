"""A library that failed a check or crashed in an algorithm is never advised for that algorithm."""

from collections.abc import Collection

import pandas as pd

from cipherclock.catalogue.purposes import JOBS, PURPOSE_OF
from cipherclock.raw.results import is_transient
from cipherclock.raw.schema import Status
from cipherclock.results import needs
from cipherstats.core import labels

_JOB_OF = {purpose: job for job in JOBS for purpose in job}
_EVERY_DEVICE = ""


class Failures:
    """The libraries and algorithms that failed in any operation, size or launch of the `cases`.

    A library that is part of the system is other code on each device, so its failure counts only
    there. Any other is the same code everywhere.
    """

    COLUMNS = ("device", "library", "algorithm", "route", "status", "reason")

    def __init__(self, cases: pd.DataFrame) -> None:
        failed = cases[cases["status"] == Status.FAILED]
        own = failed.drop_duplicates(self.COLUMNS)
        self._failed = {
            (row["device"] if needs.is_built_in(row) else _EVERY_DEVICE, *_choice(row))
            for row in own.to_dict("records")
            if not is_transient(row["reason"])
        }

    def removed_from(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of the choices that did not fail."""
        choices = rows[["device", "library", "algorithm"]].drop_duplicates()
        passed = [_choice(row) not in self._on(row["device"]) for row in choices.to_dict("records")]
        return rows.merge(choices.loc[passed])

    def noted_in(self, advice: pd.DataFrame) -> pd.DataFrame:
        """The advice, whose `evidence` also names the safe choices that failed at each job."""
        notes = (
            "".join(f"; {name} is left out, as it failed" for name in self.names(purposes, device))
            for device, purposes in zip(
                advice["device"], advice["purpose"].map(_JOB_OF), strict=True
            )
        )
        return advice.assign(
            evidence=[a + b for a, b in zip(advice["evidence"], notes, strict=True)]
        )

    def names(self, purposes: Collection[str], device: str | None = None) -> list[str]:
        """The safe choices that failed and have one of these purposes, on one device or on any."""
        serving = {name for (name, _), purpose in PURPOSE_OF.items() if purpose in purposes}
        return sorted(
            f"{algorithm} in {library}"
            for library, algorithm in self._on(device)
            if algorithm in serving
        )

    def _on(self, device: str | None) -> set[tuple[str, str]]:
        return {
            (library, algorithm)
            for where, library, algorithm in self._failed
            if device is None or where in (device, _EVERY_DEVICE)
        }


def _choice(row: labels.Row) -> tuple[str, str]:
    return row["library"], row["algorithm"]
