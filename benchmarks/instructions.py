"""Instructions per operation, by callgrind, which no drift of the machine can change."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks import commands, launches
from benchmarks.upstream.comparison import Comparison, first_match
from cipherclock.plan.planned import Planned
from cipherclock.plan.timing import Timing


def ratio(series: Planned, comparison: Comparison) -> float | None:
    """Theirs over ours, so that it reads like a ratio of rates."""
    if not comparison.counted or not shutil.which("valgrind"):
        return None
    with commands.scratch() as folder:
        return _theirs(comparison, folder / "theirs") / per_call(series, folder / "ours")


def _callgrind(out: Path, *options: str) -> list[str]:
    files = (f"--callgrind-out-file={out}", "--compress-strings=no")
    return ["valgrind", "--quiet", "--tool=callgrind", "--trace-children=yes", *files, *options]


def _total(profile: str) -> int:
    return int(re.findall(r"^totals: (\d+)", profile, re.M)[0])


def per_call(series: Planned, out: Path) -> float:
    """The payload has no symbols, so its start is cancelled by a launch of another length."""

    def total(calls: int) -> int:
        # A batch this short ends the warm-up after one call.
        timed = replace(series, timing=Timing(samples=1, calls=calls, batch_ms=1e-6, warmup_ms=0))
        launches.launch(timed, [*_callgrind(out), *launches.command(series)])
        return _total(out.read_text())

    calls = 2000 if series.algorithm.is_bulk else 64
    return (total(2 * calls) - total(calls)) / calls


def _theirs(comparison: Comparison, out: Path) -> float:
    assert comparison.counted
    loop, once = comparison.counted
    first_match(comparison.command, comparison.pattern, _callgrind(out, f"--toggle-collect={loop}"))
    profile = out.read_text()
    calls = re.findall(rf"^cfn={once}\ncalls=(\d+)", profile, re.M)
    return _total(profile) / sum(map(int, calls))
