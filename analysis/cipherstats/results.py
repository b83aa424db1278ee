"""The analysis of a campaign, which notebooks, the report, the dataset and the commands share."""

import hashlib
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path

import pandas as pd

from cipherstats import audit
from cipherstats.comparisons import crossing
from cipherstats.comparisons.comparison import library_ratios
from cipherstats.comparisons.factors import FACTORS, factor_ratios
from cipherstats.comparisons.fleet import fleet
from cipherstats.core.keys import CASE, ENDS, imported_devices
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.io import parquet
from cipherstats.size_model import model
from cipherstats.timing import groups, heat
from cipherstats.timing.summary import case_times, checked_parts, launch_medians, with_conditions

FOLDER = Path("data/results")
"""Where a study keeps it."""

_STORED = (
    *("launches", "findings", "summary", "segments", "comparison", "ratios", "fleet"),
    *("heat", "jni"),
)
_SOURCES = ("samples.parquet", "experiment_samples.parquet")
_SOURCE = "samples.sha256"
_Derive = Callable[["Results"], pd.DataFrame]


def _stored_or_derived(derive: _Derive) -> "cached_property[pd.DataFrame]":
    @wraps(derive)
    def table(self: "Results") -> pd.DataFrame:
        return self._stored(derive.__name__) if self._stored else derive(self)

    return cached_property(table)


class Results:
    """The tables that follow from a campaign's samples. Each is made when it is first asked for.

    Cases that the audit excludes are summarised and fitted, but not compared.
    """

    def __init__(
        self,
        samples: Callable[[], pd.DataFrame],
        thresholds: Thresholds = USUAL,
        stored: Callable[[str], pd.DataFrame] | None = None,
        experiments: Callable[[], pd.DataFrame] = groups.none,
    ) -> None:
        """`stored` reads a table that was made earlier, from these samples and thresholds."""
        self.samples, self.thresholds, self._stored = samples, thresholds, stored
        self.experiments = experiments

    @classmethod
    def of(
        cls,
        samples: pd.DataFrame,
        thresholds: Thresholds = USUAL,
        experiments: pd.DataFrame | None = None,
    ) -> "Results":
        """`heat` and `jni` are empty without `experiments`, the table `experiment_samples`."""
        given = groups.none() if experiments is None else experiments
        return cls(lambda: samples, thresholds, experiments=lambda: given)

    @classmethod
    def of_tidy(cls, folder: Path) -> "Results":
        """Derived anew from the tidy tables in a folder, with each device under its own name."""
        samples, experiments = (parquet.read_table(folder / name) for name in _SOURCES)
        return cls.of(samples, experiments=experiments)

    @classmethod
    def load(cls, study: Path) -> "Results":
        """Those of a study's tidy tables, with each device under its label."""
        tidy, folder = parquet.Folder(study / parquet.FOLDER), study / FOLDER

        def stored(name: str) -> pd.DataFrame:
            return tidy.labelled(pd.read_parquet(folder / f"{name}.parquet"))

        # After `dvc repro tidy` alone, what is stored may be of another campaign.
        source = folder / _SOURCE
        is_current = source.is_file() and source.read_bytes() == _samples_sha256(study)
        return cls(
            lambda: tidy.read("samples"),
            stored=stored if is_current else None,
            experiments=lambda: tidy.read("experiment_samples"),
        )

    def save(self, study: Path) -> None:
        """Keep these as the results of the study's tidy tables."""
        (study / FOLDER).mkdir(parents=True, exist_ok=True)
        (study / FOLDER / _SOURCE).unlink(missing_ok=True)
        for name in _STORED:
            getattr(self, name).to_parquet(study / FOLDER / f"{name}.parquet", index=False)
        (study / FOLDER / _SOURCE).write_bytes(_samples_sha256(study))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The result tables, by the names of their files."""
        fits = model.main_lines(self.segments)
        names = ("comparison", "ratios", "fleet", "findings", "heat", "jni")
        others = {name: getattr(self, name) for name in names}
        return {"summary": self.summary, "size_model": fits, **others}

    @_stored_or_derived
    def launches(self) -> pd.DataFrame:
        """As from `launch_medians`."""
        return launch_medians(self.samples())

    @_stored_or_derived
    def findings(self) -> pd.DataFrame:
        """As from `audit.findings`."""
        return audit.findings(self.samples(), thresholds=self.thresholds)

    @_stored_or_derived
    def summary(self) -> pd.DataFrame:
        """As from `summarize`, with the audit's mark and how each time was taken."""

        def of_part(launches: pd.DataFrame) -> pd.DataFrame:
            times = audit.mark(case_times(launches, self.thresholds), self.findings)
            return with_conditions(times, launches, self.thresholds)

        cases = _in_parts(self.launches, of_part)
        return cases.assign(imported=cases["device"].isin(imported_devices(self.samples())))

    @_stored_or_derived
    def segments(self) -> pd.DataFrame:
        """As from `size_model.segments`, with the audit's mark."""
        fitted = _in_parts(self.launches, lambda part: model.segments(part, self.thresholds))
        return audit.mark(fitted, self.findings)

    @_stored_or_derived
    def comparison(self) -> pd.DataFrame:
        """As from `compare`."""
        return _in_parts(self.not_excluded, lambda part: library_ratios(part, self.thresholds))

    @_stored_or_derived
    def ratios(self) -> pd.DataFrame:
        """As from `ratios`."""
        own = self.ratios_of(*(name for name in FACTORS if name != "device"))
        between = factor_ratios(self.not_excluded, ["device"], self.thresholds)
        return pd.concat([own, between], ignore_index=True)

    def ratios_of(self, *factors: str) -> pd.DataFrame:
        """Of these factors within each device, with the pairs that `ratios` gives to others."""
        launches = self.not_excluded
        return _in_parts(launches, lambda part: factor_ratios(part, factors, self.thresholds))

    @_stored_or_derived
    def fleet(self) -> pd.DataFrame:
        """As from `fleet`."""
        return fleet(self.comparison, thresholds=self.thresholds)

    @_stored_or_derived
    def heat(self) -> pd.DataFrame:
        """For each case that was soaked: whether it slowed, when, and by how much."""
        soaks = heat.launches(self.experiments(), thresholds=self.thresholds)
        return heat.summary(soaks, thresholds=self.thresholds)

    @_stored_or_derived
    def jni(self) -> pd.DataFrame:
        """For each way of passing data through JNI: its fixed cost, and its cost per byte."""
        paired = crossing.launches(self.experiments(), thresholds=self.thresholds)
        return crossing.costs(paired, thresholds=self.thresholds)

    @cached_property
    def not_excluded(self) -> pd.DataFrame:
        """The launches that may be compared."""
        return audit.trusted(self.launches, self.findings)

    @property
    def times(self) -> pd.DataFrame:
        """The summary without how each time was taken."""
        return self.summary[
            [*CASE, "launches", *(f"time_ns{end}" for end in ENDS), "clock_mhz", "audit"]
        ]


def _in_parts(
    launches: pd.DataFrame, derive: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """Statistics that stay within a device are taken a few devices at a time, to bound memory."""
    parts = checked_parts(launches, *launches.columns.difference([*CASE, "launch", "time_ns"]))
    return pd.concat(map(derive, parts), ignore_index=True)


def _samples_sha256(study: Path) -> bytes:
    digests = []
    for name in _SOURCES:
        with (study / parquet.FOLDER / name).open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return " ".join(digests).encode()
