"""Checks a dataset by deriving its files again from its raw runs."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import pydantic

from cipherclock.common import files, text
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.dataset import cells, contents, package
from cipherclock.dataset.about import FORMAT, Description
from cipherclock.dataset.contents import IMPORTED_COLUMNS, TABLES
from cipherclock.raw import archive, lines, listing
from cipherclock.tidy import inputs, tidy
from cipherstats import KEY
from cipherstats.core import labels

# Relative, and above what CPUs differ by. Tidy tables are plain arithmetic; results are fitted.
_TOLERANCES = {tidy.FOLDER.name: 2e-9, TABLES.name: 1e-6}
_TABLE_FOLDERS = (f"{tidy.FOLDER}/", f"{TABLES}/")
_MOST_SHOWN = 10


def verify(path: Path) -> str:
    """Says what was checked in a zip or folder, or raises an error that names what differs."""
    with tempfile.TemporaryDirectory() as scratch:
        stated, litter = archive.extract(path, Path(scratch, "stated"))
        derived = Path(scratch, "derived")
        description = _description(path, stated)
        try:
            _copy_sources(stated, derived)
            contents.derive(derived, description)
        except (CipherclockError, OSError) as error:
            detail = str(error).replace(f"{derived}/", "").replace(f"{stated}/", "")
            cause = detail.removesuffix(getattr(error, "remedy", "")).strip()
            raise CipherclockError(
                path, cause, "The dataset was changed after it was made."
            ) from None
        if differences := list(_differences(stated, derived)):
            raise CipherclockError(
                path,
                "it does not follow from its raw runs",
                f"Do not rely on it:{_listed(differences)}",
            )
        names = archive.names_in(stated)
        tables = sum(name.startswith(_TABLE_FOLDERS) for name in names)
        said = [
            f"{path}: {len(names) - 1} hashes match, and {tables} tables follow from the raw runs."
        ]
        if litter:
            said.append(f"These files of macOS are no part of it:{_listed(litter)}")
    return "\n".join(said)


def _listed(items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_SHOWN} more"] if len(items) > _MOST_SHOWN else []
    return "".join(f"\n  {labels.printable(each)}" for each in (*items[:_MOST_SHOWN], *more))


def _description(path: Path, folder: Path) -> Description:
    try:
        if (folder / contents.DESCRIPTION).stat().st_size > text.MIB:
            raise ValueError
        fields = json.loads((folder / contents.DESCRIPTION).read_bytes())
        if fields["format"] > FORMAT:
            cause = f"its format is {fields['format']}, and this version reads up to {FORMAT}"
            raise InputError(path, cause, "Upgrade cipherclock.")
        # Before the rest, to which a later version may have added.
        _require_known(path, fields["software_version"])
        return Description.model_validate(fields | {"format": FORMAT})
    except (OSError, ValueError, KeyError, TypeError, RecursionError, pydantic.ValidationError):
        raise CipherclockError(
            f"{path}: {contents.DESCRIPTION}", "missing or damaged", "Download the dataset again."
        ) from None


def _require_known(path: Path, made_by: str) -> None:
    known = [metadata.version("cipherclock")]
    if made_by not in known:
        raise InputError(
            path,
            f"it says that cipherclock {made_by!r:.40} made it, and this version can check only "
            f"datasets of {' and '.join(known)}",
            "Upgrade cipherclock. If there is no such version, do not rely on the dataset.",
        )


def _copy_sources(stated: Path, derived: Path) -> None:
    raw = stated / listing.FOLDER
    sources = inputs.listed_in(raw)
    for path in sources:
        _require_run_or_samples(path)
    for path in sources:
        if not path.is_file():
            raise InputError(path, "missing", "")
        copy = derived / path.relative_to(stated)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    listing.read(raw).write(derived / listing.FOLDER)


def _require_run_or_samples(path: Path) -> None:
    """The importers would pass over a title, or a further column, that no table accounts for."""
    if path.is_file() and not lines.is_raw(path):
        header = f"{','.join(IMPORTED_COLUMNS)}\n".encode()
        with path.open("rb") as file:
            if file.read(len(header)) != header:
                raise InputError(path, "neither a raw run nor the samples of an import", "")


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
    inexact = package.fractional_columns(derived, Path(name).with_suffix(".csv").as_posix())
    for words, row in cells.differences(theirs, ours, _TOLERANCES[ours.parent.name], inexact):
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
