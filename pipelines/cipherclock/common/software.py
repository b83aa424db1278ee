"""The installed cipherclock and the packages that it runs on, and a study's pins of them.

A pin is a name and a public version. Where a package came from, and what else is installed, may be
private.
"""

import functools
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from cipherclock.common import git, resources, text
from cipherclock.common.console import warn

FILE = "requirements.txt"
Pins = Mapping[str, str]
"""Each package's version, by its name."""
_OURS = ("cipherclock", "cipherstats")
_HEADING = "# The packages that go with"
_PIN = re.compile(r"^([A-Za-z0-9][\w.-]*)==([\w.!]+)", re.MULTILINE | re.ASCII)
_MOST_NAMED = 5


@functools.cache
def commit() -> str:
    """The one that was installed, or that the checkout is at. Empty if nothing says."""
    built = resources.ROOT / "commit.txt"
    return built.read_text("utf-8") if built.is_file() else git.commit_of(resources.ROOT)


def named(version: str = "", at: str | None = None) -> str:
    """Such as `cipherclock 0.3.0, commit 3a7e…`. Without arguments, the installed one."""
    at = commit() if at is None else at
    return f"cipherclock {version or metadata.version('cipherclock')}" + f", commit {at}" * bool(at)


def installed(modules: Iterable[str] = ()) -> Pins:
    """All that cipherclock requires, and that the packages with these modules do."""
    pins = _required_by("cipherclock")
    if others := set(modules) - {*sys.stdlib_module_names, *_OURS, *pins}:
        owners = metadata.packages_distributions()
        for name in sorted({canonicalize_name(n) for m in others for n in owners.get(m, [])}):
            pins = {**pins, **_required_by(name)}
    return dict(sorted(pins.items()))


@functools.cache
def _required_by(root: str) -> Pins:
    pins, seen, waiting = {}, set[tuple[str, str]](), [(root, "")]
    while waiting:
        if (each := waiting.pop()) in seen:
            continue
        seen.add(each)
        name, extra = each
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        # An index may have a stranger's package under the name of one that came from elsewhere.
        if root == "cipherclock" or not found.read_text("direct_url.json"):
            pins[name] = Version(found.version).public
        for line in found.requires or []:
            # Most lines are for extras that nobody asked for, and parsing them is slow.
            if extra or "extra ==" not in line:
                needed = Requirement(line)
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    waiting += [(canonicalize_name(needed.name), x) for x in ("", *needed.extras)]
    return {name: version for name, version in pins.items() if name not in _OURS}


def requirements(pins: Pins) -> str:
    """The text of requirements.txt. An index may have another project called cipherclock."""
    python = ".".join(platform.python_version_tuple()[:2])
    heading = f"{_HEADING} {named()}, on Python {python}.\n"
    return heading + "".join(f"{name}=={version}\n" for name, version in pins.items())


def pins_in(content: str) -> list[tuple[str, str]]:
    """A file for several systems may pin one name twice."""
    return [(canonicalize_name(name), version) for name, version in _PIN.findall(content)]


def has_only_pins(content: str) -> bool:
    lines = content.splitlines()
    return content.isascii() and all(
        _PIN.fullmatch(line) or re.fullmatch(rf"{_HEADING}[\w ,.-]*", line) for line in lines
    )


def pinned_anew(path: Path) -> str | None:
    """The file with the installed versions and the user's own lines; None if it is not ours."""
    content = text.read(path) if path.exists() else _HEADING
    if not content.startswith(_HEADING):
        return None
    pins = installed()
    own = (line for line in content.splitlines()[1:] if not dict(pins_in(line)).keys() & pins)
    return requirements(pins) + "".join(f"{line}\n" for line in own)


def warn_of_other_versions(study: Path) -> None:
    """Other versions may give other figures, and other last digits."""
    path = study / FILE
    pinned = pins_in(text.read(path)) if path.is_file() else []
    pins, versions = installed(), dict(pinned)
    other = [
        f"{name} {pins[name]} in place of {versions[name]}"
        for name in pins
        if name in versions and (name, pins[name]) not in pinned
    ]
    if other:
        more = f", and {len(other) - _MOST_NAMED} more" * (len(other) > _MOST_NAMED)
        warn(
            f"{path}: this environment has {', '.join(other[:_MOST_NAMED])}{more}, so results may "
            f"differ. Run `pip install -r {FILE}`, or `cipherclock upgrade` to pin what you have."
        )
