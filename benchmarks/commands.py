"""Times whole commands, in folders that leave the user's measurements alone."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from cipherclock.common.errors import CipherclockError


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_bytes: int
    """Of all its processes together, read every 50 ms. 0 unless `watches_memory`."""
    printed: str


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cipherclock-benchmark-") as name:
        # A level down, so that the stores which `run` puts beside it are removed too.
        (folder := Path(name, "work")).mkdir()
        yield folder


def run(
    command: Sequence[str | Path],
    folder: Path,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
    watches_memory: bool = False,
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
        peak_bytes = _peak_together_bytes(process.pid) if watches_memory else 0
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        wall_s = time.monotonic() - start_s
        log.seek(0)
        printed = log.read()
    if process.returncode not in statuses:
        raise CipherclockError(" ".join(map(str, command)), "it failed", printed[-2000:])
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes, printed)


def _peak_together_bytes(pid: int) -> int:
    """The most that a process and all below it hold at once, with shared pages counted once."""
    top, peak_bytes = psutil.Process(pid), 0
    while top.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.Error):
            held = (each.memory_full_info().pss for each in (top, *top.children(recursive=True)))
            peak_bytes = max(peak_bytes, sum(held))
        time.sleep(0.05)
    return peak_bytes
