"""What an Android archive holds: jars, and native libraries for each ABI."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cipherclock.build.cache import cached
from cipherclock.common.errors import InputError

_CLASSES = "classes.jar"
_NATIVE = re.compile(r"jni/(?P<abi>[\w-]+)/(?P<name>[^/]+\.so)")


@dataclass(frozen=True)
class Contents:
    jars: list[Path] = field(default_factory=list)
    natives: dict[str, dict[str, Path]] = field(default_factory=dict)
    """For each ABI, the shared libraries under the names by which they are loaded."""


def has_natives(path: Path) -> bool:
    return any(map(_NATIVE.fullmatch, _parts(path)))


def contents(paths: Sequence[Path]) -> Contents:
    """Of these jars and aars together, as an app would get them."""
    found = Contents()
    for path in paths:
        if not (parts := _parts(path)):
            found.jars.append(path)
            continue
        folder = _unpacked(path, parts)
        for number, part in enumerate(parts):
            if not (native := _NATIVE.fullmatch(part)):
                found.jars.append(folder / f"{number}.jar")
                continue
            own, name = folder / f"{number}.so", native["name"]
            known = found.natives.setdefault(native["abi"], {}).setdefault(name, own)
            if known.read_bytes() != own.read_bytes():
                cause = f"an aar before it has another {name}, and an app can hold only one"
                raise InputError(path, cause, "Give each aar an entry of its own.")
    return found


def _parts(path: Path) -> list[str]:
    """The entries that are measured. A plain jar has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(archive.namelist())
    except zipfile.BadZipFile:
        raise _damaged(path) from None
    if _CLASSES not in names:
        return []
    jars = (name for name in names if name.startswith("libs/") and name.endswith(".jar"))
    return [_CLASSES, *jars, *filter(_NATIVE.fullmatch, names)]


def _unpacked(path: Path, parts: Sequence[str]) -> Path:
    def make(out: Path, _: Path) -> None:
        try:
            with zipfile.ZipFile(path) as archive:
                for number, part in enumerate(parts):
                    (out / f"{number}.{part.rpartition('.')[2]}").write_bytes(archive.read(part))
        except (zipfile.BadZipFile, zlib.error, RuntimeError):
            raise _damaged(path) from None

    return cached("aar", [path, parts], make)


def _damaged(path: Path) -> InputError:
    return InputError(path, "not a whole jar or aar", "Build or download it again.")
