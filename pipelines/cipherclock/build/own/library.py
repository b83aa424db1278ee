"""One entry of `own_libraries`, and the hash of the files that it names."""

import hashlib
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cipherclock import catalogue
from cipherclock.build import sources
from cipherclock.build.own import aar, crate
from cipherclock.common import files
from cipherclock.common.abi import abi_of, require_abi
from cipherclock.common.errors import InputError
from cipherclock.common.yaml_file import NamedFile, NamedFolder, Settings, Several

_UNIT_SUFFIXES = (".c", ".S", ".cc", ".cpp", ".cxx")
# Several times OpenSSL's whole tree.
_MOST_FILES, _MOST_BYTES = 30_000, 1 << 30
_ALL = "*"
_JAVA_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# The settings that go together. The first of each says which kind an entry is.
_NATIVE_VERSIONS = (("crate", "sha256"), ("folder",), ("archive",), ("archive", "sha256"))
_JAVA_VERSIONS = (("maven", "sha256"), ("jar",))
_KINDS = (
    *(("sources",), ("sources", "archives"), ("cargo",)),
    *(("jar", "provider"), ("jar", "adapter"), ("adapter",)),
    *(("maven", "sha256", "provider"), ("maven", "sha256", "adapter")),
)


def _adapter(path: Path) -> Path:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*Adapter\.java", path.name):
        raise ValueError(f'"{path.name}" cannot be an adapter. Name it like CorpAdapter.java.')
    return path


def _has_manifest(folder: Path) -> Path:
    if not (folder / crate.MANIFEST).is_file():
        raise ValueError(f'"{folder}" has no {crate.MANIFEST}. Name the folder of a crate.')
    return folder


def _shaped(pattern: str, noun: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f'"{text:.80}" is not {noun}. Write {example}.')
        return text

    return AfterValidator(check)


def _built_in(text: str) -> str:
    name = catalogue.libraries.require(text)
    if not sources.is_pinned(name):
        raise ValueError(f"{name} is part of the system, and has no other version. Remove it.")
    return name


_Class = Annotated[
    str, _shaped(rf"{_JAVA_NAME}(\.{_JAVA_NAME})+", "a class's full name", "one like com.acme.Jca")
]
_Crate = Annotated[str, _shaped(r"\w[\w-]*@[\w.+-]+", "a crate", "NAME@VERSION")]
_Maven = Annotated[
    str,
    _shaped(
        r"[\w.-]+(:[\w.+-]+){2}(:aar|:jar)?",
        "a Maven artifact",
        "GROUP:NAME:VERSION, and then :aar for an aar",
    ),
]
_Licence = Annotated[
    str, _shaped(r"[A-Za-z0-9][\w .+()-]{0,79}", "a licence's name", "one like MIT OR Apache-2.0")
]
_Sha256 = Annotated[
    str, AfterValidator(str.lower), _shaped("[0-9a-f]{64}", "a SHA-256", "its 64 hex digits")
]


def _flag(text: str) -> str:
    if not text.startswith("-") or text.endswith("=native"):
        raise ValueError(
            f'"{text:.80}" is no flag for any device. Write one word each, like -mavx2.'
        )
    return text


def _for_all(value: object) -> object:
    return value if isinstance(value, dict) else {_ALL: value}


def _abi_or_all(text: str) -> str:
    return text if text == _ALL else require_abi(text)


_Flags = dict[str, Several[Annotated[str, AfterValidator(_flag)]]]
_Patterns = dict[Annotated[str, AfterValidator(_abi_or_all)], Several[str]]


class OwnLibrary(Settings):
    sources: NamedFolder | None = None
    cflags: Annotated[_Flags, BeforeValidator(_for_all)] = {}
    """For each ABI or pattern of files."""
    exclude: Annotated[_Patterns, BeforeValidator(_for_all)] = {}
    """For each ABI."""
    archives: dict[Annotated[str, AfterValidator(require_abi)], Several[NamedFile]] = {}
    cargo: Annotated[NamedFolder, AfterValidator(_has_manifest)] | None = None
    rustflags: Several[str] = []
    jar: Several[NamedFile] = []
    provider: _Class = ""
    adapter: Annotated[NamedFile, AfterValidator(_adapter)] | None = None
    base: Annotated[str, AfterValidator(_built_in)] = Field(default="", alias="from")
    crate: _Crate = ""
    maven: _Maven = ""
    folder: NamedFolder | None = None
    archive: NamedFile | None = None
    sha256: _Sha256 = ""
    licence: _Licence = ""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds: tuple[tuple[str, ...], ...] = _KINDS
        if self.base:
            kinds = _JAVA_VERSIONS if self.is_java else _NATIVE_VERSIONS
        given = {name for name, value in self if value} - {"base", "licence"}
        # Maven's artifact comes without those that it depends on, which are given as files.
        further = {"jar"} if self.maven and not self.base else set()
        further |= {"cflags", "exclude"} if self.sources else set()
        further |= {"rustflags"} if self.cargo else set()
        if given - further not in map(set, kinds):
            choices = "; or ".join(" and ".join(kind) for kind in kinds)
            subject = f"another version of {self.base}" if self.base else "a library"
            raise ValueError(
                f"{subject} cannot be built from {' and '.join(sorted(given)) or 'nothing'}. "
                f"Give {choices}{'' if self.base else '; or from'}."
            )
        return self

    @model_validator(mode="after")
    def _has_no_idle_pattern(self) -> Self:
        of_flags = (each for each in self.cflags if each != _ALL and not abi_of(each))
        for pattern in (*of_flags, *(each for own in self.exclude.values() for each in own)):
            if not any(_matches(name, pattern) for name in self.tree):
                raise ValueError(
                    f'"{pattern:.80}" in cflags or exclude is no ABI, and matches no file. '
                    'Write a name or a pattern, like "*_avx2.c".'
                )
        return self

    @property
    def is_java(self) -> bool:
        return (
            catalogue.LIBRARIES[self.base].is_java
            if self.base
            else not (self.sources or self.cargo)
        )

    @property
    def traits(self) -> catalogue.Library:
        """What the plan asks of any library."""
        if self.base:
            return catalogue.LIBRARIES[self.base]
        return catalogue.Library("", "java" if self.is_java else "c", licence="")

    @property
    def adapter_name(self) -> str:
        """The launch line's `library`, by which the Java harness finds the adapter's class."""
        return self.base or (self.adapter.stem.removesuffix("Adapter") if self.adapter else "own")

    @cached_property
    def is_per_abi(self) -> bool:
        """Whether its Java may bring native libraries, which is known without fetching it."""
        return self.maven.endswith(":aar") or any(map(aar.has_natives, self.jar))

    @cached_property
    def tree(self) -> dict[str, Path]:
        """The files of its folder, by their paths within it."""
        if self.cargo:
            return _files_of_crate(self.cargo)
        folder = self.sources or self.folder
        return dict(sorted(_files_in(folder))) if folder else {}

    def units(self, abi: str) -> dict[str, list[str]]:
        """The files that are compiled, each with the flags that the suite adds for it."""
        left_out = [*self.exclude.get(_ALL, []), *self.exclude.get(abi, [])]
        return {
            name: [
                flag
                for key, flags in self.cflags.items()
                if abi_of(key) == abi or _matches(name, key)
                for flag in flags
            ]
            for name in self.tree
            if name.endswith(_UNIT_SUFFIXES) and not any(_matches(name, each) for each in left_out)
        }

    @cached_property
    def content_sha256(self) -> str:
        """Of all that it is built from, wherever that lies."""
        archives = (path for _, paths in sorted(self.archives.items()) for path in paths)
        loose = filter(None, (*archives, *self.jar, self.adapter, self.archive))
        parts: list[object] = [
            [self.base, self.provider, self.sha256, sorted(self.archives)],
            [(name, files.sha256(path)) for name, path in self.tree.items()],
            [files.sha256(path) for path in loose],
        ]
        parts += filter(None, [self.cflags, self.exclude, self.rustflags])
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    @property
    def description(self) -> str:
        """As runs record it, so with no path."""
        kind = f"another {self.base}" if self.base else "own library"
        origin = f"{kind} {self.crate or self.maven}".strip()
        licence = f", licence {self.licence}" * bool(self.licence)
        return f"{origin}{licence}, content {self.content_sha256[:16]}"


def _files_of_crate(folder: Path) -> dict[str, Path]:
    root = crate.workspace(folder)
    shared = {name: root / name for name in (crate.MANIFEST, crate.LOCK) if (root / name).is_file()}
    return shared | {
        f"{number}/{name}": path
        for number, each in enumerate(crate.folders(folder))
        for name, path in sorted(_files_in(each))
    }


def _matches(name: str, pattern: str) -> bool:
    """By its path within the folder, or by its name alone."""
    return any(fnmatchcase(each, pattern) for each in (name, name.rpartition("/")[2]))


def _files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    count = size_bytes = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        # Cargo and other tools mark the folders of their products so.
        kept = (each for each in folders if not Path(parent, each, "CACHEDIR.TAG").exists())
        folders[:] = [each for each in kept if not each.startswith(".")]
        paths = (Path(parent, each) for each in names if not each.startswith("."))
        for path in filter(Path.is_file, paths):
            count, size_bytes = count + 1, size_bytes + path.stat().st_size
            if count > _MOST_FILES or size_bytes > _MOST_BYTES:
                cause = f"it holds more than the limit of {_MOST_FILES:,} files or 1 GiB"
                raise InputError(folder, cause, "Name a folder with the library's sources alone.")
            yield path.relative_to(folder).as_posix(), path
