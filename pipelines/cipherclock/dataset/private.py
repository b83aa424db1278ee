"""Finds what may be private in the user's own text, which no list of words can cover."""

import getpass
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PUBLIC = "# public"
"""Ends a line that its author has checked."""
_PATHS = (
    r"(?<![\w)\]}/.<])(?<!https:)(?<!http:)(?:/[\w.-]+/|~[\w.-]*/|\.\./)",
    r"(?<![\w\\{])[A-Z]:[\\/]|(?<![\w\\])\\{2}(?:\\{2})?[\w.-]+\\{1,2}\w+\$?\\",
    r"file:/",
)
_ADDRESSES = (
    r"\w@[\w-]+(?:\.[a-z]{2,}|:)",
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)|(?:[0-9a-fA-F]{2,4}::?){3,}[0-9a-fA-F]",
    # A link with a user, a port, or a host that only its own network knows.
    r"://(?:[^\s/]*[@:\[]|[\w-]+(?![\w.-]))",
    r"\w\.(?:corp|home|internal|intranet|lan|local)\b(?!\()",
)
_PATTERNS = {"a path": "|".join(_PATHS), "an address": "|".join(_ADDRESSES)}
# These tell of nobody, and are words that a notebook may well use.
_USUAL = frozenset(
    {"adb", "admin", "debian", "home", "host", "localhost", "root", "runner", "termux", "test"}
    | {"ubuntu", "user"}
)
_FEWEST_LETTERS = 3


class Private:
    """Paths and addresses, this computer's and its user's names, and the `known` words."""

    def __init__(self, study: Path, known: Iterable[str], public: Iterable[str] = ()) -> None:
        words = {*known, socket.gethostname().partition(".")[0], str(study.resolve())}
        # A container may have a user without a name.
        with suppress(KeyError, OSError, RuntimeError):
            words |= {getpass.getuser(), Path.home().name}
        allowed = _USUAL | {word.casefold() for each in public for word in re.findall(r"\w+", each)}
        kept = (w for w in words if len(w) >= _FEWEST_LETTERS and w.casefold() not in allowed)
        self._patterns = dict(_PATTERNS)
        for word in sorted(kept):
            self._patterns[f'"{word}"'] = rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])"

    def found_in(self, line: str) -> str:
        """What the line seems to hold. Empty if nothing."""
        if line.rstrip().endswith(PUBLIC):
            return ""
        return next((what for what, each in self._patterns.items() if re.search(each, line)), "")
