"""Finds the files that a user's paths stand for."""

from collections.abc import Sequence
from pathlib import Path

from cipherclock import export
from cipherclock.errors import InputError

_RESULT_SUFFIXES = (".csv", ".json", ".tsv", ".txt")


def expand(paths: Sequence[Path]) -> list[Path]:
    """Each file once, however often it is named."""
    found = [file for path in paths for file in (_within(path) if path.is_dir() else [path])]
    for path in found:
        if not path.exists():
            raise InputError(path, "there is no such file", "Check the path.")
    return list({path.resolve(): path for path in found}.values())


def _within(folder: Path) -> list[Path]:
    if (folder / export.LISTING).exists():
        return [folder / name for name in export.listed(folder).sha256]
    # Where there are raw runs, the tables beside them are results and not more input.
    found = sorted(path for path in folder.rglob("*.jsonl") if path.is_file()) or sorted(
        path for path in folder.iterdir() if path.suffix.lower() in _RESULT_SUFFIXES
    )
    if not found:
        raise InputError(
            folder, "the folder holds no results", "Name raw runs (*.jsonl), CSV or JSON files."
        )
    return found
