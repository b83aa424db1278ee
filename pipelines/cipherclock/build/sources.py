"""Third-party code, fetched by its registry's own client so that a user's mirror applies."""

import os
import shutil
import tarfile
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cipherclock import files, resources
from cipherclock.build import tools
from cipherclock.build.cache import cached
from cipherclock.console import say
from cipherclock.errors import CipherclockError

_PINS = resources.PAYLOAD_SOURCES / "sources.toml"
_MAVEN_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    sha256: str
    crate: str = ""
    folder: str = ""
    maven: str = ""

    def fetch(self) -> Path:
        """The checked archive."""
        return cached(f"source-{self.name}", [self.sha256], self._download) / self._file_name

    def unpack(self, into: Path) -> Path:
        """The library's own tree, out of its crate."""
        with tarfile.open(self.fetch()) as archive:
            archive.extractall(into, filter="data")
        return into / self.crate.replace("@", "-") / self.folder

    def _download(self, out: Path, scratch: Path) -> None:
        say(f"Fetching {self.name} {self.version}")
        download = (
            _fetch_crate(self.crate, scratch) if self.crate else _fetch_jar(self.maven, scratch)
        )
        found = files.sha256(download)
        if found != self.sha256:
            raise CipherclockError(
                download,
                f"its SHA-256 is {found}, but {_PINS.name} pins {self.sha256}",
                "Delete it from the client's cache and run again. If you changed the version, "
                "change the pin too.",
            )
        shutil.copyfile(download, out / self._file_name)

    @property
    def _file_name(self) -> str:
        return "archive" if self.crate else "library.jar"


@cache
def _pins() -> dict[str, Source]:
    return {name: Source(name, **pin) for name, pin in tomllib.loads(_PINS.read_text()).items()}


def pinned(name: str) -> Source:
    return _pins()[name]


def is_pinned(name: str) -> bool:
    return name in _pins()


def _fetch_crate(crate: str, scratch: Path) -> Path:
    # Unlike `cargo fetch`, this downloads the one crate and none of its dependencies.
    tools.run(
        ["cargo", "info", crate],
        scratch,
        remedy="Check the network, and that cargo is version 1.82 or newer.",
    )
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    name = f"{crate.replace('@', '-')}.crate"
    for found in sorted(home.glob(f"registry/cache/*/{name}")):
        return found
    raise CipherclockError(home, f"cargo left no {name} here", "Set CARGO_HOME to cargo's folder.")


def _fetch_jar(coordinates: str, scratch: Path) -> Path:
    tools.run(
        [
            "mvn",
            "-q",
            "-B",
            _MAVEN_COPY,
            f"-Dartifact={coordinates}",
            f"-DoutputDirectory={scratch}",
        ],
        scratch,
        remedy="Check the network and Maven's settings.",
    )
    return next(scratch.glob("*.jar"))
