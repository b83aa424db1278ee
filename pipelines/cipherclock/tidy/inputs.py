"""Finds the files that a user's paths stand for."""

import contextlib
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from cipherclock import importers
from cipherclock.build.cache import cached
from cipherclock.common import files
from cipherclock.common.console import console, say
from cipherclock.common.errors import InputError
from cipherclock.raw import archive, listing

_RESULT_SUFFIXES = (".csv", ".json", ".tsv", ".txt")
# Results may be in these too, but so are notes and build logs, which would stop the import.
_LOG_SUFFIXES = (".log", ".md", ".out")
# What macOS, Office and Emacs put beside a file, under its name and suffix.
_SIDECAR_PREFIXES = ("._", "~$", ".#")
_OUR_LISTS = (listing.NAME, "origins.json")
_MOST_NAMED = 5


def expand(paths: Sequence[Path]) -> list[Path]:
    """Each file once, however often it is named."""
    found = [file for path in paths for file in (_within(path) if path.is_dir() else [path])]
    found = [file for path in found for file in _unzipped(path)]
    for path in found:
        if not path.exists():
            raise InputError(path, "there is no such file", "Check the path.")
    return list({path.resolve(): path for path in found}.values())


def listed_in(raw: Path) -> list[Path]:
    names = listing.read(raw).sha256
    for name in names:
        if not (raw / name).resolve().is_relative_to(raw.resolve()):
            raise InputError(raw / listing.NAME, f"{name!r} leaves its folder", "Get a sound copy.")
    return [raw / name for name in names]


def _unzipped(path: Path) -> list[Path]:
    """The file, or a dataset's raw runs once its hashes are checked. `verify` checks its tables."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return [path]

    def make(out: Path, scratch: Path) -> None:
        raw = archive.unpack(path, scratch) / listing.FOLDER
        if not (raw / listing.NAME).exists():
            raise InputError(path, "it holds no raw runs", "Name the zip in results/dataset.")
        shutil.copytree(raw, out, dirs_exist_ok=True)

    return _within(cached("dataset", [files.sha256(path)], make))


def _within(folder: Path) -> list[Path]:
    beside = _files(folder.iterdir(), _RESULT_SUFFIXES)
    if (folder / listing.FOLDER / listing.NAME).exists():
        # What a study imports is for its params.yaml to say.
        found = listed_in(folder / listing.FOLDER)
        listed = {path.name for path in found}
        _pass_over([path for path in beside if path.name not in listed and _has_results(path)])
        return found
    is_listed = (folder / listing.NAME).exists()
    runs = listed_in(folder) if is_listed else _files(folder.rglob("*.jsonl"), [".jsonl"])
    # Beside raw runs lie notes and tables of results too, which would stop the import.
    others = [path for path in beside if not runs or _has_results(path)]
    unread = [path for path in beside if path not in others and path.name not in _OUR_LISTS]
    _pass_over([*unread, *_files(folder.iterdir(), _LOG_SUFFIXES)])
    if not (runs or others or is_listed):
        raise InputError(
            folder, "the folder holds no results", "Name raw runs (*.jsonl), CSV or JSON files."
        )
    return [*runs, *others]


def _has_results(path: Path) -> bool:
    """Whether an importer gets samples from the file."""
    with console.capture(), contextlib.suppress(InputError):
        return not importers.read(path).empty
    return False


def _pass_over(paths: list[Path]) -> None:
    if paths:
        names = ", ".join(path.name for path in paths[:_MOST_NAMED])
        more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
        say(f"{paths[0].parent}: passed over {names}{more}. To read one, name the file itself.")


def _files(paths: Iterable[Path], suffixes: Sequence[str]) -> list[Path]:
    named = (path for path in paths if path.suffix.lower() in suffixes)
    return sorted(p for p in named if not p.name.startswith(_SIDECAR_PREFIXES) and not p.is_dir())
