"""Where a library from a registry, or another version of a built-in one, comes from."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cipherclock.build import sources
from cipherclock.build.own.library import OwnLibrary
from cipherclock.build.sources import Source
from cipherclock.common import files, tar
from cipherclock.common.errors import InputError


def in_registry(name: str, library: OwnLibrary) -> Source:
    version = library.maven.split(":")[2] if library.maven else library.crate.partition("@")[2]
    source = Source(
        library.base or name,
        version,
        library.sha256,
        crate=library.crate,
        maven=library.maven,
        folder=sources.pinned(library.base).folder if library.base else "",
        pinned_by=f"own_libraries.{name}",
    )
    source.require_own_hash()
    return source


@dataclass(frozen=True)
class Local:
    """A folder or a tarball, which a recipe builds as it would a pinned source."""

    library: OwnLibrary

    @property
    def sha256(self) -> str:
        return self.library.content_sha256

    @property
    def version(self) -> str:
        return f"from {self.library.folder or self.library.archive}"

    def unpack(self, into: Path) -> Path:
        tree = into / "tree"
        if self.library.archive:
            _extract(self.library.archive, self.library.sha256, tree)
            if len(tops := list(tree.iterdir())) == 1:
                [tree] = tops
        else:
            copy(self.library.tree, tree)
        # A crate has the library in a folder of its own.
        inner = tree / sources.pinned(self.library.base).folder
        return inner if inner.is_dir() else tree


def copy(named: Mapping[str, Path], into: Path) -> None:
    into.mkdir(exist_ok=True)
    for name, path in named.items():
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, into / name)


def _extract(archive: Path, sha256: str, into: Path) -> None:
    if sha256 and (found := files.sha256(archive)) != sha256:
        cause = f"its SHA-256 is {found}, but the suite gives {sha256}"
        raise InputError(archive, cause, "Get the file again, or correct the suite.")
    into.mkdir()
    try:
        tar.unpack(archive, into)
    except tar.DAMAGED:
        remedy = "Unpack it yourself, and name the result with `folder`."
        raise InputError(archive, "not a whole tar archive", remedy) from None
