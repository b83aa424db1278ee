"""Third-party code, fetched by its registry's own client so that a user's mirror applies."""

import os
import shutil
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from cipherclock.build import tools
from cipherclock.build.cache import cached
from cipherclock.common import files, resources, tar
from cipherclock.common.console import say
from cipherclock.common.errors import CipherclockError, InputError

_PINS = resources.PAYLOAD_SOURCES / "sources.toml"
_HOW_TO_PIN = (
    "A pin is a section with the library's name that has `version`, `sha256`, and `crate`, "
    "`maven`, or `debian` and `url`."
)
_MAVEN_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    sha256: str
    crate: str = ""
    folder: str = ""
    maven: str = ""
    debian: str = ""
    url: str = ""
    pinned_by: str = field(default="", repr=False)
    """The place that gives its hash, if that is not our own list."""
    licences: tuple[str, ...] = ()
    """Paths within its tree or jar. One may lead into an inner .tar.gz."""

    def fetch(self) -> Path:
        """The checked archive."""
        self.require_own_hash()
        path = cached(f"source-{self.name}", [self.sha256], self._download) / self._file_name
        if files.sha256(path) != self.sha256:
            cause = f"its SHA-256 is not the one that {self.pinned_by or _PINS.name} pins"
            raise CipherclockError(path, cause, "Delete its folder, and run again.")
        if not self._note.exists():
            files.write_atomically(self._note, self._identity.encode())
        return path

    def require_own_hash(self) -> None:
        """The cache knows a source by its hash alone, and would give the old one for a new pin."""
        if self._note.exists() and (known := self._note.read_text("utf-8")) != self._identity:
            raise InputError(
                self.pinned_by or f"{_PINS}: [{self.name}]",
                f"it names {self._identity}, but its sha256 is that of {known}",
                f"Give the new archive's sha256. If it is the same archive, delete {self._note}.",
            )

    @property
    def _identity(self) -> str:
        package = self.crate or self.maven
        return f"{self.version} ({package})" if package else self.version

    @property
    def _note(self) -> Path:
        return resources.cache() / "pins" / f"{self.name}-{self.sha256[:16]}"

    def unpack(self, into: Path) -> Path:
        """The library's own tree, out of its archive."""
        tar.unpack(self.fetch(), into)
        return into / self.crate.replace("@", "-") / self.folder

    def _download(self, out: Path, scratch: Path) -> None:
        say(f"Fetching {self.name} {self.version}")
        download = self._from_registry(scratch)
        found = files.sha256(download)
        if found != self.sha256:
            raise CipherclockError(
                download,
                f"its SHA-256 is {found}, but {self.pinned_by or _PINS.name} pins {self.sha256}",
                "Delete it from the client's cache and run again. If you changed the version, "
                "change the pin too.",
            )
        shutil.copyfile(download, out / self._file_name)

    def _from_registry(self, scratch: Path) -> Path:
        if self.crate:
            return _fetch_crate(self.crate, scratch)
        if self.maven:
            return _fetch_jar(self.maven, scratch)
        # Debian replaces versions, and not every user has apt, so the makers' copy is the fallback.
        with suppress(CipherclockError):
            for found in _fetch_debian(self.debian, scratch):
                if files.sha256(found) == self.sha256:
                    return found
        tools.run(
            ["curl", "--fail", "--silent", "--show-error", "--location", "-o", "archive", self.url],
            scratch,
            remedy="Check the network. Neither apt nor the makers' site gave this source.",
        )
        return scratch / "archive"

    @property
    def _file_name(self) -> str:
        return "library.jar" if self.maven else "archive"


@cache
def _pins() -> dict[str, Source]:
    try:
        pins = tomllib.loads(_PINS.read_text("utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_PINS, f"not valid TOML ({error})", "Correct that line.") from None
    return {name: _source(name, pin) for name, pin in pins.items()}


def _source(name: str, pin: object) -> Source:
    place = f"{_PINS}: [{name}]"
    try:
        source = msgspec.convert({"name": name, **pin} if isinstance(pin, dict) else pin, Source)
    except msgspec.ValidationError as error:
        raise InputError(place, f"not a pin ({error})", _HOW_TO_PIN) from None
    if not (source.crate or source.maven or (source.debian.count("/") == 1 and source.url)):
        raise InputError(place, "it does not say where the source is", _HOW_TO_PIN)
    return source


def pinned(name: str) -> Source:
    if not is_pinned(name):
        raise InputError(_PINS, f"{name} has no pin, so it cannot be built", _HOW_TO_PIN)
    # A built library is found without fetching its source.
    _pins()[name].require_own_hash()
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
    wanted = [f"-Dartifact={coordinates}", f"-DoutputDirectory={scratch}"]
    remedy = "Check the network and Maven's settings."
    tools.run(["mvn", "-q", "-B", _MAVEN_COPY, *wanted], scratch, remedy=remedy)
    return next(scratch.glob("*.[aj]ar"))


def _fetch_debian(package: str, scratch: Path) -> list[Path]:
    """The upstream archives of `release/name`, from this machine's Debian mirror if it has one."""
    release, name = package.split("/")
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = [each for each in tools.run(query, scratch).split() if each.endswith("/debian/")]
    if not mirrors:
        return []
    # The pinned SHA-256 vouches for the archive, so the release's signing key is not needed.
    (scratch / "sources.list").write_text(
        f"deb-src [trusted=yes] {mirrors[0]} {release} main\n", encoding="utf-8"
    )
    for folder in ("lists/partial", "cache/archives/partial", "parts"):
        (scratch / folder).mkdir(parents=True)
    # A configuration of its own needs no root and leaves the machine's lists alone.
    private = {
        "Dir::Etc::SourceList": scratch / "sources.list",
        "Dir::Etc::SourceParts": scratch / "parts",
        "Dir::State::Lists": scratch / "lists",
        "Dir::Cache": scratch / "cache",
        "Debug::NoLocking": 1,
    }
    apt = ["apt-get", *(f"-o{option}={value}" for option, value in private.items())]
    tools.run([*apt, "update"], scratch)
    tools.run([*apt, "source", "--download-only", "--tar-only", name], scratch)
    return sorted(scratch.glob("*.orig.tar.*"))
