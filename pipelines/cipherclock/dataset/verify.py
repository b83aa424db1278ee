"""Checks a dataset against its raw runs: in full if this version made it, and else its samples."""

import json
import shutil
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.dataset import about, cells, contents, earlier, package
from cipherclock.dataset.about import Description
from cipherclock.raw import archive, lines, listing
from cipherclock.results import tables
from cipherclock.tidy import imported, inputs, published, tidy
from cipherstats import KEY, Results
from cipherstats.core import labels

_TABLE_FOLDERS = (f"{tidy.FOLDER}/", f"{tables.PUBLISHED}/")
_MOST_SHOWN, _LINE_CHARS = 10, 100


def verify(path: Path) -> str:
    """Says what was checked in a zip or folder, or raises an error that names what differs."""
    with tempfile.TemporaryDirectory() as scratch:
        stated, litter = archive.extract(path, Path(scratch, "stated"))
        derived = Path(scratch, "derived")
        description = about.read(path, stated, earlier.RELEASES)
        made_by = description.software_version
        release = earlier.RELEASES.get(made_by)
        try:
            if release:
                differences = list(earlier.differences(stated, release, derived))
            else:
                _derive(stated, derived, description)
                differences = list(_differences(stated, derived))
        except (CipherclockError, OSError) as error:
            detail = str(error).replace(f"{derived}/", "").replace(f"{stated}/", "")
            cause = detail.removesuffix(getattr(error, "remedy", "")).strip()
            raise CipherclockError(
                path, cause, "The dataset was changed after it was made."
            ) from None
        if differences:
            cause = "it does not follow from its raw runs"
            remedy = f"Do not rely on it:{_listed(differences)}"
            raise CipherclockError(path, cause, remedy)
        said = f"{path}: {_partly_checked(stated, made_by) if release else _fully_checked(stated)}"
    if description.code:
        said += f"\nIt holds code, which was neither run nor checked:{_listed(description.code)}"
    if litter:
        said += f"\nThese files of macOS are no part of it:{_listed(litter)}"
    return said


def _fully_checked(folder: Path) -> str:
    names = archive.names_in(folder)
    count = sum(name.startswith(_TABLE_FOLDERS) for name in names)
    return f"{len(names) - 1} hashes match, and {count} tables follow from the raw runs."


def _partly_checked(folder: Path, made_by: str) -> str:
    """Anyone can write an earlier version into dataset.json, so nothing here may read as a pass."""
    names = [name for name in archive.names_in(folder) if name != archive.SUMS]
    by_folder: dict[str, list[str]] = {}
    for name in names:
        if name not in earlier.CHECKED and not name.startswith(f"{listing.FOLDER}/"):
            parent, _, file = name.rpartition("/")
            by_folder.setdefault(f"in {parent}" if parent else "at the top", []).append(file)
    by_folder["in the tables of samples, the columns"] = earlier.unchecked_columns(folder)
    unchecked = (
        textwrap.fill(
            labels.printable(f"{place}: {', '.join(own)}"),
            _LINE_CHARS,
            initial_indent="  ",
            subsequent_indent="    ",
            break_on_hyphens=False,
        )
        for place, own in by_folder.items()
        if own
    )
    return "\n".join(
        [
            f"ONLY PARTLY CHECKED, because it says that cipherclock {made_by} made it.",
            f"{len(names)} hashes match, and every sample is as the raw runs and imports give it, "
            "in the tables samples, warmup and experiment_samples.",
            "NOT CHECKED, so these could hold anything:",
            *unchecked,
            f"Only cipherclock {made_by} can check them: run its `verify` before you rely on them.",
            "`cipherclock analyze` on the dataset gives today's results from its raw runs.",
        ]
    )


def _listed(items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_SHOWN} more"] if len(items) > _MOST_SHOWN else []
    return "".join(f"\n  {labels.printable(each)}" for each in (*items[:_MOST_SHOWN], *more))


def _derive(stated: Path, derived: Path, description: Description) -> None:
    """Run the stages from tidy to dataset again, on a copy of the raw files."""
    raw = stated / listing.FOLDER
    for path in inputs.listed_in(raw):
        if not path.is_file():
            raise InputError(path, "missing", "")
        # The importers would pass over a title, or a further column, that no table accounts for.
        if not lines.is_raw(path) and path != raw / imported.NAME:
            raise InputError(path, "neither a raw run nor the samples of the imports", "")
        copy = derived / path.relative_to(stated)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    listing.read(raw).write(derived / listing.FOLDER)
    for name, sha256 in description.study.items():
        path = stated / about.STUDY / name
        if not path.is_file() or files.sha256(path) != sha256:
            raise InputError(path, f"missing, or not the file that {about.NAME} lists", "")
        files.write_atomically(derived / about.STUDY / name, path.read_bytes())
    tidy.write(derived, published.read() if description.uses_published else None)
    tables.write(Results.of_tidy(derived / tidy.FOLDER), derived / tables.PUBLISHED)
    contents.complete(derived, description)


def _differences(stated: Path, derived: Path) -> Iterator[str]:
    has, should_have = set(archive.names_in(stated)), set(archive.names_in(derived))
    yield from (f"{name}: no dataset has such a file" for name in sorted(has - should_have))
    yield from (f"{name}: missing" for name in sorted(should_have - has))
    for name in sorted(
        has & should_have - {archive.SUMS},
        key=lambda name: (not name.startswith(_TABLE_FOLDERS), name),
    ):
        if name.startswith(_TABLE_FOLDERS):
            yield from _table_differences(name, stated, derived)
        elif name == package.NAME:
            yield from _text_differences(name, stated, _package_for(stated, derived))
        elif files.sha256(stated / name) != files.sha256(derived / name):
            yield from _text_differences(name, stated, (derived / name).read_bytes())


def _text_differences(name: str, stated: Path, ours: bytes) -> Iterator[str]:
    with (stated / name).open("rb") as file:
        theirs = file.read(len(ours) + 1)
    if theirs != ours:
        pairs = zip([*theirs.split(b"\n"), None], [*ours.split(b"\n"), None], strict=False)
        number = next(number for number, (one, other) in enumerate(pairs, 1) if one != other)
        yield f"{name}:{number}: not what the rest of the dataset gives"


def _package_for(stated: Path, derived: Path) -> bytes:
    """Its hashes are of the files as stated, which may differ from ours within the tolerance."""
    expected = json.loads((derived / package.NAME).read_bytes())
    for resource in expected["resources"]:
        if (path := stated / resource["path"]).is_file():
            resource |= {"bytes": path.stat().st_size, "hash": f"sha256:{files.sha256(path)}"}
    return package.encode(expected).encode()


def _table_differences(name: str, stated: Path, derived: Path) -> Iterator[str]:
    theirs, ours = stated / name, derived / name
    if files.sha256(theirs) == files.sha256(ours):
        return
    tolerance = cells.OF_RESULTS if name.startswith(f"{tables.PUBLISHED}/") else cells.OF_TIDY
    inexact = package.fractional_columns(derived, Path(name).with_suffix(".csv").as_posix())
    for words, row in cells.differences(theirs, ours, tolerance, inexact):
        yield f"{name}: {words}{_whose(row or {}, derived)}"


def _whose(row: dict[str, Any], derived: Path) -> str:
    """Names the row's case, and for a sample the raw line behind it."""
    telling = ("device", "library", "algorithm", "operation", "size_bytes")
    shown = " ".join(str(row[name]) for name in telling if name in row)
    names = [*KEY, "size_bytes", "launch"]
    if set(names) <= set(row):
        cases = pd.read_parquet(derived / tidy.FOLDER / "cases.parquet")
        same = cases[(cases[names].astype("str") == [str(row[name]) for name in names]).all(axis=1)]
        shown += "".join(f", from {case.file}:{case.line}" for case in same.head(1).itertuples())
    return f" ({shown})" if shown else ""
