"""What a user demands of a choice, and which of several equally fast ones is least trouble."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cipherclock import catalogue
from cipherclock.catalogue import purposes
from cipherclock.raw.schema import Route
from cipherstats.comparisons.choice import CHOICE
from cipherstats.core import labels

_OF_THE_SYSTEM = ("platform", "keystore")
_LICENCES = {
    each.licence for name, each in catalogue.LIBRARIES.items() if name not in _OF_THE_SYSTEM
}
_PERMISSIVE = {each for each in _LICENCES if "GPL" not in each}
_PERMISSIVE |= {
    "0BSD",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "CC0-1.0",
    "ISC",
    "MIT-0",
    "Unlicense",
    "Zlib",
}
LICENCES = catalogue.Spellings(
    "licence", dict.fromkeys(sorted({*_LICENCES, *_PERMISSIVE, "permissive"}), ())
)
_UNKNOWN = "licence unknown"
# As `OwnLibrary.description` ends a case's `build`.
_OWN_BUILD = (
    r"; (?:own library|another (?P<base>[\w-]+))[^,;]*(?:, licence (?P<stated>[^,;]+))?, content"
)
# Few launches tie with anything, so a choice that looks much slower is not preferred.
_MOST_GIVEN_UP = 1.1


@dataclass(frozen=True)
class Needs:
    licences: tuple[str, ...] = ()
    strength_bits: int = 0
    post_quantum: bool = False
    no_native_code: bool = False

    def met_by(self, rows: pd.DataFrame) -> pd.DataFrame:
        choices = rows[[*CHOICE, "licence"]].drop_duplicates()
        return rows.merge(choices.loc[[self._allow(row) for row in choices.to_dict("records")]])

    def _allow(self, row: labels.Row) -> bool:
        algorithm = catalogue.ALGORITHMS[row["algorithm"]]
        if purposes.strength_bits(algorithm) < self.strength_bits:
            return False
        if self.post_quantum and not purposes.is_post_quantum(algorithm):
            return False
        if is_built_in(row):
            return True
        library = catalogue.LIBRARIES.get(row["library"])
        # Off Android, Conscrypt's jar brings a native library.
        is_pure_java = library and library.is_java and not library.part_of_android
        allowed = {*self.licences, *(_PERMISSIVE if "permissive" in self.licences else ())}
        is_licensed = not self.licences or _is_under(row, allowed)
        return is_licensed and bool(is_pure_java or not self.no_native_code)


def licences(cases: pd.DataFrame) -> dict[str, str]:
    """By library: the catalogue's, and what runs say of a user's own."""
    known = {name: each.licence for name, each in catalogue.LIBRARIES.items()}
    builds = cases.reindex(columns=["library", "build"]).drop_duplicates().astype("str")
    said = builds["build"].str.extract(_OWN_BUILD).dropna(how="all")
    own = said["stated"].fillna(said["base"].map(known)).fillna(_UNKNOWN)
    agreed = own.groupby(builds["library"]).agg(
        lambda each: each.iloc[0] if each.nunique() == 1 else _UNKNOWN
    )
    return known | {str(name): each for name, each in agreed.items()}


def licensed(rows: pd.DataFrame, known: Mapping[str, str]) -> pd.DataFrame:
    """The rows, each with its library's `licence`."""
    return rows.assign(licence=[known.get(name, _UNKNOWN) for name in rows["library"]])


def with_licences_of(choices: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    named = rows.drop_duplicates("library")
    return licensed(choices, dict(zip(named["library"], named["licence"], strict=True)))


def _is_under(row: labels.Row, allowed: Collection[str]) -> bool:
    """In SPDX's words, `A OR B` leaves the choice to its user."""
    return any(
        LICENCES.find(each) in allowed for each in (row["licence"], *row["licence"].split(" OR "))
    )


def is_built_in(row: labels.Row) -> bool:
    library = catalogue.LIBRARIES.get(row["library"])
    on_android = bool(library and library.part_of_android) and row["route"] != Route.JVM
    return on_android or row["library"] in _OF_THE_SYSTEM


def is_permissive(row: labels.Row) -> bool:
    return is_built_in(row) or _is_under(row, _PERMISSIVE)


def name(row: labels.Row) -> str:
    return f"{row['algorithm']} in {labels.implementation(row)}"


def shortfall(algorithm: str) -> purposes.Shortfall:
    return purposes.shortfall(catalogue.ALGORITHMS[algorithm])


def choose(tied: pd.DataFrame, cost: str) -> dict[Hashable, Any]:
    """The row to advise, with the reason in `why` and the other rows in `ties`."""
    rows = tied.sort_values(cost, kind="stable").to_dict("records")
    near = [row for row in rows if row[cost] <= _MOST_GIVEN_UP * rows[0][cost]]
    chosen = min(near, key=lambda row: (not is_built_in(row), not is_permissive(row)))
    why = "it has the best estimate"
    if is_built_in(chosen):
        why = "it needs no added library"
    elif chosen is not rows[0]:
        why = "its licence is permissive"
    ties = "; ".join(name(row) for row in rows if row is not chosen)
    guidance = shortfall(chosen["algorithm"]).reason
    return chosen | {"ties": ties, "why": why * bool(ties), "guidance": guidance}
