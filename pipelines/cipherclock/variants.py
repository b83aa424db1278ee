"""What tells apart series of one algorithm and operation: iterations, storage, kind of file."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cipherclock import files, sizes
from cipherclock.catalogue import Algorithm
from cipherclock.errors import InputError
from cipherclock.payload import File
from cipherclock.suite import Group


@dataclass(frozen=True)
class OwnFile:
    size_bytes: int
    file: File


@dataclass(frozen=True)
class Variant:
    iterations: int = 0
    associated_bytes: int = 0
    rc4_mode: str = "none"
    new_key: bool = False
    storage: str = "internal"
    folder: str = "."
    content: str = "random"
    buffer_bytes: int = 0
    files: tuple[OwnFile, ...] = ()

    @property
    def label(self) -> str:
        """Names whatever is unusual, and no path, since runs are published."""
        parts = {
            f"{self.iterations} iterations": self.iterations,
            f"{sizes.show(self.associated_bytes)} associated": self.associated_bytes,
            self.rc4_mode: self.rc4_mode != "none",
            "new key": self.new_key,
            self.storage: self.storage != "internal",
            self.content: self.content != "random",
            f"{sizes.show(self.buffer_bytes)} buffer": self.buffer_bytes,
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    @property
    def identity(self) -> tuple[str, ...]:
        """What could change a result although the label stays."""
        return (self.folder, *(each.file.sha256 for each in self.files))

    def own_file(self, size_bytes: int) -> File | None:
        return next((each.file for each in self.files if each.size_bytes == size_bytes), None)


def of(group: Group, algorithm: Algorithm, scope: str) -> Iterator[Variant]:
    counts = (group.iterations or [algorithm.iterations]) if algorithm.iterations else [0]
    is_rc4 = (algorithm.family, algorithm.primitive) == ("cipher", "rc4")
    associated_bytes = group.associated_bytes if algorithm.family == "aead" else 0
    for count, rc4_mode in itertools.product(counts, group.rc4_modes if is_rc4 else ["none"]):
        variant = Variant(count, associated_bytes, rc4_mode, group.new_key and scope != "message")
        yield from _on_files(variant, group) if scope == "file" else [variant]


def _on_files(variant: Variant, group: Group) -> Iterator[Variant]:
    contents = _by_type(tuple(group.files)) or dict.fromkeys(group.content, ())
    for (storage, folder), (content, own), buffer_bytes in itertools.product(
        group.storage.items(), contents.items(), group.buffers
    ):
        yield replace(
            variant,
            storage=storage,
            folder=folder,
            content=content,
            buffer_bytes=buffer_bytes,
            files=own,
        )


@cache
def _by_type(paths: tuple[Path, ...]) -> dict[str, tuple[OwnFile, ...]]:
    """Files with one extension are the sizes of one series."""
    by_type: defaultdict[str, dict[int, OwnFile]] = defaultdict(dict)
    for path in paths:
        size_bytes = path.stat().st_size if path.is_file() else 0
        if not 1 <= size_bytes <= sizes.MAX_BYTES:
            raise InputError(path, "not a file of 1 byte to 64 MiB", "Mend `files` in the suite.")
        extension = re.sub(r"[^a-z0-9]", "", path.suffix.lower()) or "untyped"
        own = OwnFile(size_bytes, File("content", path, files.sha256(path)))
        if by_type[f"{extension} file"].setdefault(size_bytes, own).file.sha256 != own.file.sha256:
            raise InputError(path, "another file has the same type and size", "Leave one out.")
    return {content: tuple(each.values()) for content, each in by_type.items()}
