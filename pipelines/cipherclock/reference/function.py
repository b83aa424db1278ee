"""A user's Python function as a source of answers. It runs apart, so that it can be stopped."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from cipherclock.common.errors import InputError

# Enough for plain Python that works bit by bit.
_LIMIT_S, _LIMIT_S_PER_BYTE = 30.0, 200e-6
_CALLER = Path(__file__).with_name("caller.py")


def limit_s(size_bytes: int) -> float:
    """How long any source may take for one answer."""
    return _LIMIT_S + _LIMIT_S_PER_BYTE * size_bytes


@dataclass(frozen=True)
class Function:
    check: ClassVar[str] = "reference"

    path: Path
    name: str
    sha256: str
    """Of the file, so that no answer from before an edit is kept."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.name}"

    def __call__(self, *arguments: bytes) -> list[bytes]:
        most_s = limit_s(sum(map(len, arguments)))
        done = subprocess.run(
            [sys.executable, "-BP", _CALLER, self.path.resolve(), self.name, str(most_s)],
            input=json.dumps([each.hex() for each in arguments]),
            cwd=self.path.parent,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.stdout:
            return [bytes.fromhex(each) for each in json.loads(done.stdout)]
        said, own = done.stderr.strip(), re.escape(str(self.path.resolve()))
        # faulthandler lists the innermost call first, and a traceback last.
        dumped = re.search(r"^(Timeout \(|Fatal Python error: .*)", said, re.M)
        lines = re.findall(rf'File "{own}", line (\d+)', said)
        place = f"{self.path}:{lines[0 if dumped else -1]}" if lines else self.place
        if dumped and dumped[1].startswith("Timeout"):
            cause = f"{self.name} gave no answer in {most_s:.0f} s"
            raise InputError(place, cause, "Mend it, or measure smaller sizes.")
        last = dumped[1] if dumped else said.rpartition("\n")[2] or "it ended its process"
        remedy = "Mend it; docs/own-code.md lists its arguments and results."
        raise InputError(place, f"the reference {self.name} failed: {last:.300}", remedy)
