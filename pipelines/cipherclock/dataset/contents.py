"""The dataset stage: it packs a study's raw runs and tables, laid out as in the study."""

import contextlib
import hashlib
import itertools
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from cipherclock.common import files, resources
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError
from cipherclock.dataset import methods, package
from cipherclock.dataset.about import FORMAT, NAME, STUDY, About, Description
from cipherclock.dataset.package import Citation
from cipherclock.dataset.study import Held
from cipherclock.raw import archive, lines, listing, shareable
from cipherclock.raw.listing import Listing
from cipherclock.results import tables
from cipherclock.tidy import dates, inputs
from cipherstats.io import csv_file, parquet

FOLDER = Path("results/dataset")
_FIGURES = Path("data/published")
_BESIDE_THE_ZIP = ("CITATION.cff", "citation.bib", "zenodo.json", "METHODS.md")
# These do not follow from the raw runs: the user's labels, the catalogue, and the advice.
_LEFT_OUT = (Path(parquet.LABELS).stem, "algorithms", *tables.Advised._fields)
_ROWS_PER_PART = 100_000


def write(study: Path, about: About, held: Held | None = None) -> Path:
    """Pack the study's raw runs, its tables and what is `held` of itself. Returns the zip."""
    listed = listing.read(study / listing.FOLDER)
    if not about.authors:
        warn("the dataset has no authors yet; name them under dataset.authors in params.yaml")
    own, origin = held or Held()
    description = Description(
        format=FORMAT,
        software_version=metadata.version("cipherclock"),
        about=about.model_copy(update={"title": title(study, about)}),
        study={name: hashlib.sha256(own[name]).hexdigest() for name in sorted(own)},
        **origin.model_dump(),
    )
    left_out = [*_LEFT_OUT, *["published"] * (not origin.uses_published)]
    with _scratch(study / FOLDER) as scratch:
        folder = scratch / "dataset"
        with files.unchanged(study / "params.yaml"):
            _copy_raw(study / listing.FOLDER, listed, folder / listing.FOLDER)
            _copy_tables(study / parquet.FOLDER, ".parquet", folder / parquet.FOLDER, left_out)
            _copy_tables(study / tables.STORED, ".csv", folder / tables.PUBLISHED, left_out)
            for name, content in own.items():
                files.write_atomically(folder / STUDY / name, content)
            complete(folder, description)
        archive.pack(folder, scratch / "dataset.zip")
        for name in _BESIDE_THE_ZIP:
            shutil.copyfile(folder / name, study / FOLDER / name)
        return (scratch / "dataset.zip").replace(study / FOLDER / "dataset.zip")


def title(study: Path, about: About) -> str:
    return about.title or f"cipherclock campaign {listing.earlier(study / listing.FOLDER).campaign}"


@contextlib.contextmanager
def _scratch(out: Path) -> Iterator[Path]:
    """Always the same folder, so that the next attempt clears what a killed one left."""
    scratch = out / ".unfinished"
    shutil.rmtree(scratch, ignore_errors=True)
    # Earlier releases left these.
    for partial in out.glob(".dataset.zip.*.partial"):
        partial.unlink()
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch)


def complete(folder: Path, description: Description) -> None:
    """Add the tidy tables as CSV, any published figures, the texts and the hashes."""
    for path in (folder / parquet.FOLDER).glob("*.parquet"):
        csv_file.save_csv_parts(parts(path), path.with_suffix(".csv"))
    if description.uses_published:
        (folder / _FIGURES).mkdir()
        for path in (resources.PUBLISHED / "README.md", *resources.PUBLISHED.glob("[!.]*.csv")):
            shutil.copyfile(path, folder / _FIGURES / path.name)
    campaign = methods.Campaign(
        devices=pd.read_parquet(folder / parquet.FOLDER / "devices.parquet"),
        campaigns=pd.read_parquet(folder / parquet.FOLDER / "campaigns.parquet"),
        cases=pd.read_parquet(folder / parquet.FOLDER / "cases.parquet"),
        summary=csv_file.read_csv(folder / tables.PUBLISHED / "summary.csv"),
        raw=[path for path in inputs.listed_in(folder / listing.FOLDER) if lines.is_raw(path)],
    )
    last_day = "".join(dates.span(campaign.cases)[1:])
    citation = Citation(
        description.about, methods.abstract(campaign), last_day, description.software_version
    )
    texts = {
        NAME: description.model_dump_json(indent=2) + "\n",
        "CITATION.cff": citation.cff(),
        "citation.bib": citation.bibtex(),
        "zenodo.json": citation.zenodo(),
        "METHODS.md": methods.render(description, campaign),
        package.NAME: package.write(folder, citation),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    archive.write_sums(folder)


def parts(table: Path) -> Iterator[pd.DataFrame]:
    """A Parquet file as runs of rows, since all of it may not fit in memory."""
    file = pq.ParquetFile(table)
    batches = itertools.chain([file.schema_arrow.empty_table()], file.iter_batches(_ROWS_PER_PART))
    return (batch.to_pandas() for batch in batches)


def _copy_raw(raw: Path, listed: Listing, out: Path) -> None:
    for name in listed.sha256:
        path = raw / name
        is_shareable = name == listing.SAMPLES or (
            lines.is_raw(path) and all(map(shareable.is_shareable, lines.read(path)))
        )
        if not is_shareable:
            cause = "this version has not yet taken out of it what may be private"
            raise CipherclockError(path, cause, "Run `dvc repro`, which does that.")
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, out / name)
    Listing(listed.campaign, listed.sha256).write(out)


def _copy_tables(source: Path, suffix: str, out: Path, left_out: list[str]) -> None:
    if not (paths := [path for path in source.glob(f"*{suffix}") if path.stem not in left_out]):
        raise CipherclockError(source, "it has no tables", "Run `dvc repro`, which writes them.")
    out.mkdir(parents=True)
    for path in paths:
        shutil.copyfile(path, out / path.name)
