"""The dataset stage. A dataset is laid out like a study folder."""

import itertools
import os
import re
import shutil
import tempfile
from importlib import metadata
from pathlib import Path, PurePosixPath

import pandas as pd

from cipherclock import importers
from cipherclock.common import files, resources
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError
from cipherclock.common.files import unchanged
from cipherclock.dataset import methods, package
from cipherclock.dataset.about import FORMAT, About, Description
from cipherclock.dataset.citation import Citation
from cipherclock.raw import archive, lines, listing
from cipherclock.raw.listing import Listing
from cipherclock.results import tables as result_tables
from cipherclock.tidy import dates, inputs, published, tidy
from cipherstats import Results
from cipherstats.core.keys import CASE
from cipherstats.io.csv_file import for_spreadsheets, save_csv

FOLDER = Path("results/dataset")
DESCRIPTION = "dataset.json"
TABLES = Path("results/tables")
PUBLISHED = Path("data/published")
IMPORTED_COLUMNS = [*CASE, "launch", "time_ns"]
"""All that a dataset keeps of an imported file."""
_BESIDE_THE_ZIP = ("CITATION.cff", "citation.bib", "zenodo.json", "METHODS.md")


def write(study: Path, about: About) -> Path:
    listed = listing.read(study / listing.FOLDER)
    if not about.authors:
        warn("the dataset has no authors yet; name them under dataset.authors in params.yaml")
    about = about.model_copy(
        update={"title": about.title or f"cipherclock campaign {listed.campaign}"}
    )
    description = Description(
        format=FORMAT, software_version=metadata.version("cipherclock"), about=about
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with unchanged(study / "params.yaml"):
            _copy_raw(study / listing.FOLDER, listed, folder / listing.FOLDER)
            derive(folder, description)
        (study / FOLDER).mkdir(parents=True, exist_ok=True)
        for name in _BESIDE_THE_ZIP:
            shutil.copyfile(folder / name, study / FOLDER / name)
        archive.pack(folder, study / FOLDER / "dataset.zip")
    return study / FOLDER / "dataset.zip"


def derive(folder: Path, description: Description) -> None:
    """Adds all that follows from the raw runs, the published figures and the description."""
    (folder / PUBLISHED).mkdir(parents=True)
    for name in published.NAMES:
        shutil.copyfile(resources.PUBLISHED / name, folder / PUBLISHED / name)
    tables = _derive_tables(folder)
    raw = [path for path in inputs.listed_in(folder / listing.FOLDER) if lines.is_raw(path)]
    citation = Citation(
        description.about, methods.abstract(tables), "".join(dates.span(tables["cases"])[1:])
    )
    texts = {
        DESCRIPTION: description.model_dump_json(indent=2) + "\n",
        "CITATION.cff": citation.cff(),
        "citation.bib": citation.bibtex(),
        "zenodo.json": citation.zenodo(),
        "METHODS.md": methods.render(description, tables, raw),
        package.NAME: package.write(folder, citation),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    archive.write_sums(folder)


def _derive_tables(folder: Path) -> dict[str, pd.DataFrame]:
    tidy.write(folder)
    tables = {path.stem: pd.read_parquet(path) for path in (folder / tidy.FOLDER).glob("*.parquet")}
    for name, table in tables.items():
        save_csv(table, folder / tidy.FOLDER / f"{name}.csv")
    results = Results.of(tables["samples"])
    result_tables.write(results, folder / TABLES)
    tables["summary"] = results.summary
    return tables


def _copy_raw(source: Path, listed: Listing, out: Path) -> None:
    # Other tools write host names and paths into their files, so only the samples go in. A copy
    # lacks their settings, and so must have in its variant those that tell unlike runs apart.
    foreign = [name for name in listed.sha256 if not lines.is_raw(source / name)]
    read = [tidy.read_import(source / name, inputs.mapping_in(source)) for name in foreign]
    samples = dict(zip(foreign, importers.apart(read), strict=True))
    copied = {}
    for name, copy in _names_of_copies(source, listed).items():
        if name in samples:
            safe = for_spreadsheets(samples[name][IMPORTED_COLUMNS])
            content = safe.to_csv(index=False, lineterminator="\n").encode()
        else:
            content = (source / name).read_bytes()
            _refuse_home_path(source / name, content)
        files.write_atomically(out / copy, content)
        copied[copy] = files.sha256(out / copy)
    Listing(listed.campaign, copied).write(out)


def _names_of_copies(source: Path, listed: Listing) -> dict[str, str]:
    """Names that SHA256SUMS can list, and that differ even where letter case does not count."""
    copies: dict[str, str] = {}
    taken: set[str] = set()
    for name in listed.sha256:
        is_named = lines.is_raw(source / name) or name.endswith(".csv")
        first = PurePosixPath(re.sub(r"[\\\x00-\x1f]", "_", name if is_named else f"{name}.csv"))
        numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        choices = map(str, itertools.chain([first], numbered))
        copies[name] = next(each for each in choices if each.casefold() not in taken)
        taken.add(copies[name].casefold())
    return copies


def _refuse_home_path(path: Path, content: bytes) -> None:
    """A suite's folder for files, or an exception's message, could have brought one in."""
    home = os.fsencode(Path.home()).rstrip(b"/")
    if home and (at := content.find(home + b"/")) >= 0:
        line = content.count(b"\n", 0, at) + 1
        raise CipherclockError(
            f"{path}:{line}",
            "it names your home folder, which a dataset must not",
            "Measure again with folders outside it, under a new campaign name.",
        )
