"""Raw runs and imported files as one set of tables, in memory or as Parquet."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cipherclock import importers
from cipherclock.common import files
from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.raw import lines, listing
from cipherclock.tidy import imported, inputs, limits, runs
from cipherstats.core.keys import as_names, imported_devices, with_default_variant
from cipherstats.io import csv_file, parquet

FOLDER = parquet.FOLDER
_LONG_INTEGER = re.compile(rb"[:,\[] *-?([0-9]{19,20})")


def load(paths: Sequence[Path], mapping: Path | None = None) -> runs.Tables:
    """Files of any supported format, as one set of tables."""
    raw = [path for path in paths if lines.is_raw(path)]
    # First, so that a refusal comes before Arrow has set its memory aside.
    others = [with_default_variant(read_import(path, mapping)) for path in paths if path not in raw]
    try:
        read = runs.read(raw)
    except OverflowError:
        cause = "damaged raw run: a number is too large for any clock or counter"
        raise InputError(_place_of_overflow(raw), cause, lines.RESTORE) from None
    ours = dataclasses.replace(
        read, samples=_ordinary(read.samples, read.cases), warmup=_ordinary(read.warmup, read.cases)
    )
    if not others:
        return ours
    samples = importers.combine([ours.samples, *others] if len(ours.samples) else others)
    limits.check(samples)
    samples = _apart_from_runs(samples, set(ours.devices["kind"]))
    named = samples[["device", "kind"]].drop_duplicates().astype("str")
    devices = pd.concat([ours.devices, named]).drop_duplicates(
        ["device", "kind"], ignore_index=True
    )
    devices["imported"] = devices["device"].isin(imported_devices(samples))
    return dataclasses.replace(ours, samples=samples, devices=devices)


def load_results(paths: Sequence[Path], mapping: Path | None) -> runs.Tables:
    """As `load`, from the files and folders that a user named, which must hold something."""
    loaded = load(inputs.expand(paths), mapping)
    if loaded.samples.empty and loaded.cases.empty:
        raise InputError(
            ", ".join(map(str, paths)), "there are no results here", "Name a finished run."
        )
    return loaded


def write(study: Path, printed: pd.DataFrame | None) -> None:
    """Write the tables of data/raw into data/tidy, with any `printed` as the table `published`."""
    folder = study / listing.FOLDER
    loaded = load(inputs.expand(inputs.listed_in(folder)))
    # After reading, which can name the damaged line. This catches damage that still parses.
    for name, sha256 in listing.read(folder).sha256.items():
        if files.sha256(folder / name) != sha256:
            cause = f"its content is not what {listing.NAME} lists"
            remedy = "Run `dvc repro`, which writes it again from the store."
            raise InputError(folder / name, cause, remedy)
    (study / FOLDER).mkdir(parents=True, exist_ok=True)
    named = {
        "devices": loaded.devices,
        "cases": loaded.cases,
        "samples": loaded.samples,
        "warmup": loaded.warmup,
        **({} if printed is None else {"published": printed}),
        **loaded.experiments,
    }
    for name, table in named.items():
        table.to_parquet(study / FOLDER / f"{name}.parquet", index=False)


def read_import(path: Path, mapping: Path | None, device: str = "") -> pd.DataFrame:
    """The samples in a file that is no raw run, as from `importers.read`."""
    if path.name == imported.NAME:
        return imported.read(path)
    # A name in one of our own CSVs is the same name without its guard against spreadsheets.
    return imported.conformed(
        path, csv_file.unguarded(importers.read(path, mapping, device=device))
    )


def _apart_from_runs(samples: pd.DataFrame, measured_kinds: set[str]) -> pd.DataFrame:
    """Devices of one kind are pooled and ranked, which imported and measured ones must not be."""
    alike = samples["kind"].isin(measured_kinds) & samples["device"].isin(imported_devices(samples))
    if not alike.any():
        return samples
    warn(
        f"{', '.join(samples.loc[alike, 'device'].unique())}: its kind is now `imported`, to keep "
        "it apart from the devices of its stated kind that cipherclock measured."
    )
    return samples.assign(kind=as_names(samples["kind"].astype("str").mask(alike, "imported")))


def _place_of_overflow(raw: Sequence[Path]) -> str:
    for path in raw:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if any(int(each) >= 2**63 for each in _LONG_INTEGER.findall(line)):
                    return f"{path}:{number}"
    return ", ".join(map(str, raw))


def _ordinary(batches: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Experiments have a table of their own: an empty JNI call must not win a comparison."""
    special = cases[cases["experiment"] != ""]
    apart = batches["variant"].isin(special["variant"]) & batches["device"].isin(special["device"])
    return batches[~apart] if apart.any() else batches
