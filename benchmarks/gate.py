"""How often `cipherclock gate` stops a slowdown and passes a copy, and how long it measures."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import commands
from benchmarks.rows import Row, Target
from cipherclock.commands import skeleton
from cipherclock.raw import lines
from cipherclock.raw.schema import Launch

_CALL = "sha256(input->data, input->size, output);"
# All three have the same code, so that only the planted work differs.
_SOMETIMES_TWICE = (
    "static volatile long period = %d; static long calls;"
    f"if (++calls == period) {{ calls = 0; {_CALL} }} {_CALL}"
)
_PERIODS = {"before": -1, "copy": -1, "slower": 25}
_COUNTED = ("passed", "undecided")
_QUICK = Target(most=10)


def rows(trials: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        for name, period in _PERIODS.items():
            adapter, _ = skeleton.write(name, False, folder)
            adapter.write_text(adapter.read_text().replace(_CALL, _SOMETIMES_TWICE % period))
        own = {name: {"sources": f"libs/{name}"} for name in _PERIODS}
        suite = {"own_libraries": own, "cases": {"algorithms": "sha-256", "sizes": 256}}
        (folder / "suite.yaml").write_text(json.dumps(suite))
        for name, target in (("slower", Target(most=0)), ("copy", Target(90))):
            found = [_trial(folder, name, folder / f"{name}{each}") for each in range(trials)]
            verdicts = np.array([verdict for verdict, _ in found])
            passed, undecided = (100 * float(np.mean(verdicts == each)) for each in _COUNTED)
            times_s = [time_s for _, time_s in found]
            yield Row("passed, %", name, passed, None, trials, target)
            yield Row("undecided, %", name, undecided, None, trials, Target(most=10))
            yield Row("measuring, median, s", name, float(np.median(times_s)), None, trials, _QUICK)
            yield Row("measuring, longest, s", name, max(times_s), None, trials, _QUICK)


def _trial(folder: Path, candidate: str, out: Path) -> tuple[str, float]:
    sides = ["--baseline=before", f"--candidate={candidate}", "--within=2%"]
    command = ["cipherclock", "gate", "--suite=suite.yaml", *sides, f"--out={out}"]
    commands.run(command, folder, statuses=(0, 1))
    [case] = json.loads((out / "gate.json").read_text())["cases"]
    records = (line.record for line in lines.read(next(out.glob("raw/*/*.jsonl"))))
    starts_ns = [each.start_ns for each in records if isinstance(each, Launch)]
    return case["verdict"], (max(starts_ns) - min(starts_ns)) / 1e9
