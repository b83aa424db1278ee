"""Times whole commands, in folders that leave the user's measurements alone."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cipherclock.common.errors import CipherclockError


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_bytes: int
    """At least what this process held when it started the command."""


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cipherclock-benchmark-") as name:
        yield Path(name)


def run(
    command: Sequence[str | Path],
    folder: Path,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Cost:
    own = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_DATA_HOME": f"{folder}-data",
        "CIPHERCLOCK_STORE": f"{folder}-store",
    }
    with tempfile.TemporaryFile("w+") as log:
        start_s = time.monotonic()
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **own, **(env or {})}, stdout=log, stderr=log
        )
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        wall_s = time.monotonic() - start_s
        if process.returncode not in statuses:
            log.seek(0)
            raise CipherclockError(" ".join(map(str, command)), "it failed", log.read()[-2000:])
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)
