"""Running the programs that a build needs."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from cipherclock.common.errors import CipherclockError, InputError

JOBS = os.cpu_count() or 1
_LINES_SHOWN = 25
_MEND = "Mend what it reports, then run again."
# These would make the product depend on the shell that it was built from.
_IGNORED_VARIABLES = {
    *("AR", "CC", "CXX", "RANLIB", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"),
    *("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "CROSS_COMPILE", "MAKEFLAGS", "CLASSPATH"),
    *("CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "JDK_JAVAC_OPTIONS"),
}


class Missing(CipherclockError):
    """A tool is not installed."""


class Failed(CipherclockError):
    """A tool ran, and ended with an error."""

    def __init__(self, place: Path, cause: str, remedy: str, printed: str) -> None:
        self._tail = "\n".join(printed.splitlines()[-_LINES_SHOWN:])
        super().__init__(place, cause, f"{remedy}\n{self._tail}")

    def blaming(self, place: object, cause: str, copied_to: str = "") -> InputError:
        """For a user's own files at `place`, which the tool knew as `copied_to`."""
        said = self._tail.replace(copied_to, str(place)) if copied_to else self._tail
        return InputError(place, cause, f"{_MEND}\n{said}")


def run(
    command: Sequence[str | Path],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    remedy: str = _MEND,
) -> str:
    """Run a tool to its end and return what it printed."""
    words = [str(word) for word in command]
    inherited = {
        name: value for name, value in os.environ.items() if name not in _IGNORED_VARIABLES
    }
    environment = {**inherited, "SOURCE_DATE_EPOCH": "0", **(env or {})}
    if shutil.which(words[0], path=environment.get("PATH")) is None:
        raise Missing(
            words[0],
            "the build needs this program, which is not on PATH",
            "Install it, or use ./reproduce, which gets the tools in environment.yml. With all "
            "wheels of a release, the built-in libraries need no build: see docs/releases.md.",
        )
    done = subprocess.run(
        words,
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        cause = f"`{shlex.join(words)[:300]}` ended with status {done.returncode}"
        raise Failed(cwd, cause, remedy, done.stdout)
    return done.stdout


def prerequisites(rule_file: Path) -> list[Path]:
    """The files that a compiler read, from the rule for make that it wrote."""
    rule = os.fsdecode(rule_file.read_bytes()).partition(": ")[2]
    words = re.findall(r"(?:\\.|[^\s\\])+", rule)
    return [Path(re.sub(r"\\(.)", r"\1", word).replace("$$", "$")) for word in words]
