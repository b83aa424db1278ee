"""The payloads that a release's wheels install. scripts/release.py makes those wheels."""

import hashlib
from functools import cache
from importlib import util
from pathlib import Path

from cipherclock import catalogue
from cipherclock.common import files, resources
from cipherclock.common.console import warn

PERMISSIVE, GPL = "cipherclock-payloads", "cipherclock-payloads-gpl"
STAMP = "sources.sha256"
"""In each wheel's folder: the hash of the sources that it was built from."""


def package_of(wheel: str) -> str:
    return wheel.replace("-", "_")


def source_files() -> dict[str, Path]:
    """Our files that decide a payload's bytes, by their paths in the checkout."""
    folders = {
        "device_payloads": resources.PAYLOAD_SOURCES,
        "pipelines/cipherclock/build": Path(__file__).parent,
    }
    return {
        f"{name}/{within.as_posix()}": path
        for name, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        for within in [path.relative_to(folder)]
        if path.is_file() and not any(part.startswith((".", "__pycache")) for part in within.parts)
    }


@cache
def sources_sha256() -> str:
    hashes = [(name, files.sha256(path)) for name, path in source_files().items()]
    return hashlib.sha256(ascii([hashes, catalogue.LIBRARIES]).encode()).hexdigest()


@cache
def installed() -> list[Path]:
    """The payload in each installed wheel that was built from the sources that we have."""
    folders = []
    for wheel in (PERMISSIVE, GPL):
        package = util.find_spec(package_of(wheel))
        if not package or not package.origin:
            continue
        stamp = Path(package.origin).with_name(STAMP)
        if stamp.is_file() and stamp.read_bytes().strip() == sources_sha256().encode():
            folders.append(stamp.parent)
        else:
            warn(
                f"{wheel} was built from other sources than this cipherclock has, so its programs "
                "are built here instead. Install the wheels of one release, or uninstall it."
            )
    return folders
