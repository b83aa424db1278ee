"""The stages after `measure`, against those of another installed version."""

import itertools
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import commands, report
from benchmarks.commands import Cost
from benchmarks.rows import Row, Target, alternate, median_row
from cipherclock.common.console import say

_ONE_ALGORITHM = {"cases": {"libraries": ["openssl", "mbedtls"], "algorithms": "aes-128-gcm"}}
_OURS = Path(sys.executable).parent


def first_rows(theirs: Path, pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        runs = {each: _Study(parent, each).measure("quick", "quick") for each in (_OURS, theirs)}
        costs = _alternate(lambda each: _Study(parent, each).repro(runs[each]), theirs, pairs)
    yield from _rows(
        "quick, in a new study", "wall s", [(a.wall_s, b.wall_s) for a, b in costs], 0.5
    )


def second_rows(theirs: Path, pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        (suite := parent / "one.yaml").write_text(json.dumps(_ONE_ALGORITHM))
        sides = {}
        for each in (_OURS, theirs):
            campaigns = [_Study(parent, each).measure(name, str(suite)) for name in ("a", "b")]
            sides[each] = _Study(parent, each), itertools.cycle(campaigns)

        def next_campaign(programs: Path) -> Cost:
            study, runs = sides[programs]
            return study.repro(next(runs))

        _alternate(next_campaign, theirs, 1)
        costs = _alternate(next_campaign, theirs, pairs)
    times_s = [(a.wall_s, b.wall_s) for a, b in costs]
    yield from _rows("a later campaign of one algorithm", "wall s", times_s, 0.25)


def large_rows(theirs: Path, pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        report.write_samples(samples := parent / "samples.csv")
        costs = _alternate(
            lambda programs: _Study(parent, programs).repro(samples, True), theirs, pairs
        )
    yield from _rows(report.CASE, "CPU s", [(a.cpu_s, b.cpu_s) for a, b in costs], 0.5)
    peaks_mb = [ours.peak_bytes / 1e6 for ours, _ in costs]
    yield median_row(report.CASE, "peak MB of all processes", peaks_mb, Target(most=1000))


class _Study:
    def __init__(self, parent: Path, programs: Path) -> None:
        self._folder = parent / f"study-{len(list(parent.iterdir()))}"
        self._programs = programs
        self._env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
        commands.run([programs / "cipherclock", "init", self._folder], parent, self._env)

    def measure(self, name: str, suite: str) -> Path:
        """The raw runs of a real campaign. A version cannot read those of a later one."""
        params = {"campaign": {"name": name, "suite": suite}}
        (self._folder / "params.yaml").write_text(json.dumps(params))
        commands.run(["dvc", "repro", "build"], self._folder, self._env)
        cost = commands.run(["cipherclock", "stage", "measure"], self._folder, self._env)
        say(f"{self._programs} measured {Path(suite).name} in {cost.wall_s:.0f} s.")
        return shutil.copytree(self._folder / "data/raw", self._folder / name)

    def repro(self, runs: Path, watches_memory: bool = False) -> Cost:
        """The runs are imported, so that nothing is measured."""
        params = {"campaign": {"name": runs.stem, "targets": []}, "imports": [str(runs)]}
        (self._folder / "params.yaml").write_text(json.dumps(params))
        commands.run(["dvc", "repro", "measure"], self._folder, self._env)
        # These two always run, and are not what is timed.
        commands.run(["dvc", "freeze", "build", "measure"], self._folder, self._env)
        cost = commands.run(
            ["dvc", "repro"], self._folder, self._env, watches_memory=watches_memory
        )
        commands.run(["dvc", "unfreeze", "build", "measure"], self._folder, self._env)
        return cost


def _alternate(side: Callable[[Path], Cost], theirs: Path, pairs: int) -> list[tuple[Cost, Cost]]:
    return alternate(lambda: side(_OURS), lambda: side(theirs), pairs)


def _rows(case: str, unit: str, pairs: list[tuple[float, float]], most: float) -> Iterator[Row]:
    for side, values in zip(("ours", "theirs"), zip(*pairs, strict=True), strict=True):
        yield median_row(case, f"{side}, {unit}", values, Target())
    yield median_row(case, "ours over theirs", [a / b for a, b in pairs], Target(most=most))
