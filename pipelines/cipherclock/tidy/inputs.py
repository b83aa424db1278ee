"""Finds the files that a user's paths stand for."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from cipherclock.build.cache import cached
from cipherclock.common import files
from cipherclock.common.console import say
from cipherclock.common.errors import InputError
from cipherclock.raw import archive, listing

_RESULT_SUFFIXES = (".csv", ".json", ".tsv", ".txt")
# Results may be in these too, but so are notes and build logs, which would stop the import.
_LOG_SUFFIXES = (".log", ".md", ".out")
# What macOS, Office and Emacs put beside a file, under its name and suffix.
_SIDECAR_PREFIXES = ("._", "~$", ".#")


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
    for raw in (folder, folder / listing.FOLDER):
        if (raw / listing.NAME).exists():
            return listed_in(raw)
    # Where there are raw runs, the tables beside them are results and not more input.
    if found := _files(folder.rglob("*.jsonl"), [".jsonl"]):
        return found
    if logs := _files(folder.iterdir(), _LOG_SUFFIXES):
        more = f" and {len(logs) - 1} more like it" if len(logs) > 1 else ""
        say(f"{folder}: passed over {logs[0].name}{more}. To read a log, name the file itself.")
    if not (found := _files(folder.iterdir(), _RESULT_SUFFIXES)):
        raise InputError(
            folder, "the folder holds no results", "Name raw runs (*.jsonl), CSV or JSON files."
        )
    return found


def _files(paths: Iterable[Path], suffixes: Sequence[str]) -> list[Path]:
    named = (path for path in paths if path.suffix.lower() in suffixes)
    return sorted(p for p in named if not p.name.startswith(_SIDECAR_PREFIXES) and not p.is_dir())
