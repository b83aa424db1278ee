"""What a user's crate is made of, as its manifests say. This needs no cargo."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cipherclock.common import text
from cipherclock.common.errors import InputError

MANIFEST, LOCK = "Cargo.toml", "Cargo.lock"


def manifest(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text.read(folder / MANIFEST))
    except tomllib.TOMLDecodeError as error:
        raise InputError(folder / MANIFEST, f"not valid TOML: {error}", "Mend it.") from None


def workspace(folder: Path) -> Path:
    """The folder whose lock file, profiles and patches hold for the crate."""
    above = (each for each in (folder, *folder.resolve().parents) if (each / MANIFEST).is_file())
    return next((each for each in above if "workspace" in manifest(each)), folder)


def folders(folder: Path) -> list[Path]:
    """Its own, and those of the crates that it names by a path."""
    root = workspace(folder)
    shared = manifest(root).get("workspace", {}).get("dependencies", {})
    found = [folder.resolve()]
    found += (root / path for path in _paths(manifest(root).get("patch", {})))
    for each in found:
        own = manifest(each)
        tables = (own, *own.get("target", {}).values())
        named = {
            name: entry
            for table in tables
            for kind in ("dependencies", "build-dependencies")
            for name, entry in table.get(kind, {}).items()
        }
        paths = [each / path for path in _paths(named)]
        paths += (root / path for path in _paths({name: shared.get(name) for name in named}))
        found += (path for path in dict.fromkeys(map(Path.resolve, paths)) if path not in found)
    return found


def _paths(entry: object) -> Iterator[str]:
    if isinstance(entry, dict):
        if isinstance(path := entry.get("path"), str):
            yield path
        for inner in entry.values():
            yield from _paths(inner)
