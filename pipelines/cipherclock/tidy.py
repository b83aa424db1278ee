"""The tidy stage: raw runs, imported files and published figures, as Parquet."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cipherclock import export, files, importers, inputs, published
from cipherclock.errors import InputError
from cipherclock.raw import lines, tables

FOLDER = Path("data/tidy")


def load(paths: Sequence[Path], mapping: Path | None = None) -> tables.Tables:
    """Files of any supported format, as one set of tables."""
    raw = [path for path in paths if lines.is_raw(path)]
    read = tables.read(raw)
    ours = dataclasses.replace(
        read, samples=_ordinary(read.samples, read.cases), warmup=_ordinary(read.warmup, read.cases)
    )
    imported = [importers.read(path, mapping) for path in paths if path not in raw]
    if not imported:
        return ours
    samples = importers.combine([ours.samples, *imported] if len(ours.samples) else imported)
    named = samples[["device", "kind"]].drop_duplicates().astype("str")
    devices = pd.concat([ours.devices, named]).drop_duplicates(
        ["device", "kind"], ignore_index=True
    )
    return dataclasses.replace(ours, samples=samples, devices=devices)


def write(study: Path) -> None:
    folder = study / export.FOLDER
    loaded = load(inputs.expand(inputs.listed_in(folder)), inputs.mapping_in(folder))
    # After reading, which can name the damaged line. This catches damage that still parses.
    for name, sha256 in export.listed(folder).sha256.items():
        if files.sha256(folder / name) != sha256:
            raise InputError(
                folder / name,
                f"its content is not what {export.LISTING} lists",
                "Run `dvc repro`, which writes it again from the store.",
            )
    (study / FOLDER).mkdir(parents=True, exist_ok=True)
    named = {
        "devices": loaded.devices,
        "cases": loaded.cases,
        "samples": loaded.samples,
        "warmup": loaded.warmup,
        "published": published.read(study / published.FOLDER),
        **loaded.experiments,
    }
    for name, table in named.items():
        table.to_parquet(study / FOLDER / f"{name}.parquet", index=False)


def _ordinary(batches: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Experiments have a table of their own: an empty JNI call must not win a contest of speed."""
    special = cases[cases["experiment"] != ""]
    apart = batches["variant"].isin(special["variant"]) & batches["device"].isin(special["device"])
    return batches[~apart] if apart.any() else batches
