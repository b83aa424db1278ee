"""File operations that leave either the old state or the new one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cipherclock.common.errors import CipherclockError


@dataclass(frozen=True)
class File:
    """A file that goes to devices."""

    name: str
    path: Path
    sha256: str

    @property
    def on_device(self) -> str:
        """Named by content, so that a changed file never replaces one that a job is using."""
        return f"payload/{self.sha256[:16]}-{Path(self.name).name}"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file, unless it already holds `content`: an untouched file needs no rehash."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """A new file's name survives a power cut only once its folder is synced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def unchanged(*paths: Path) -> Iterator[None]:
    """Fail if one of a stage's inputs is edited while the stage runs.

    DVC hashes the inputs after the stage ends, and would take the edit for done.
    """
    before = [_content(path) for path in paths]
    yield
    for path, content in zip(paths, before, strict=True):
        if _content(path) != content:
            cause = "it was edited while its stage ran, so the result would lack the edit"
            raise CipherclockError(path, cause, "Run `dvc repro` again.")


def _content(path: Path) -> str | None:
    return sha256(path) if path.is_file() else None
