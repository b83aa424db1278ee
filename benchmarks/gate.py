"""How often `cipherclock gate` stops a slowdown and passes a copy, and how long it takes."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks import commands
from benchmarks.rows import Row, Target, median_row
from cipherclock.commands import skeleton

_CALL = "sha256(input->data, input->size, output);"
# Every library has this code, so that only the planted work differs.
_PLANTED = """
  static volatile long period = {period}, extra = {extra}, launches = {launches};
  static volatile long first_ms = {first_ms};
  static long calls, usual;
  if (!usual) {{
    const uint64_t start_ns = clock_ns();
    usual = launches && (start_ns * 0x9e3779b97f4a7c15 >> 32) % launches == 0 ? 1 + extra : 1;
    while (clock_ns() - start_ns < first_ms * 1000000) continue;
  }}
  const long times = period && ++calls % period == 0 ? 1 + extra : usual;
  for (volatile long at = 0; at < times; at++)
"""
_INCLUDE = "#include <string.h>"
_CLOCK = """
#include <time.h>
static uint64_t clock_ns(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
"""
_LIMIT_S = 60


class _Candidate(NamedTuple):
    """It hashes `extra` more times in one call of `period`, or throughout one of `launches`."""

    size: str
    period: int = 0
    launches: int = 0
    extra: int = 0
    first_ms: int = 0


_CANDIDATES = {
    "call-50": _Candidate("16KiB", period=50, extra=25),
    "call-5000": _Candidate("16KiB", period=5000, extra=2500),
    "launch-12": _Candidate("16KiB", launches=12, extra=6),
    "steady": _Candidate("256", period=25, extra=1),
    "copy": _Candidate("16KiB"),
    "first-call": _Candidate("256", first_ms=3),
}


def rows(trials: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        _write_suite(folder)
        yield _run_row(folder, trials)
        for name in _CANDIDATES:
            yield from _gate_rows(folder, name, trials)


def _write_suite(folder: Path) -> None:
    libraries = {"before": _Candidate(""), **_CANDIDATES}
    for name, planted in libraries.items():
        adapter, _ = skeleton.write(name, "c", folder)
        text = adapter.read_text().replace(_INCLUDE, _INCLUDE + _CLOCK)
        adapter.write_text(text.replace(_CALL, _PLANTED.format(**planted._asdict()) + _CALL))
    own = {name: {"sources": f"libs/{name}"} for name in libraries}
    suite = {"own_libraries": own, "libraries": list(own), "cases": {"algorithms": "sha-256"}}
    (folder / "suite.yaml").write_text(json.dumps(suite))


def _run_row(folder: Path, trials: int) -> Row:
    ratios = []
    for each in range(trials):
        out = folder / f"run{each}"
        chosen = ["--library=before", "--library=call-50", "--size=16KiB", f"--out={out}"]
        commands.run(["cipherclock", "run", "--suite=suite.yaml", *chosen], folder)
        [pair] = pd.read_csv(out / "tables/comparison.csv").to_dict("records")
        ratios.append(pair["ratio"] if pair["library_b"] == "before" else 1 / pair["ratio"])
    return median_row("ratio in `run`", "call-50", ratios, Target(1.4, 1.6))


def _gate_rows(folder: Path, name: str, trials: int) -> Iterator[Row]:
    found = [_trial(folder, name, folder / f"{name}{each}") for each in range(trials)]
    times_s = [time_s for _, time_s in found]

    def share(case: str, holds: list[bool], target: Target) -> Row:
        return Row(f"{case}, %", name, 100 * statistics.fmean(holds), None, trials, target)

    if _CANDIDATES[name].extra:
        in_time = [verdict != "passed" and time_s <= _LIMIT_S for verdict, time_s in found]
        yield share(f"stopped within {_LIMIT_S} s", in_time, Target(90))
    for counted in ("passed", "slower", "undecided"):
        is_wanted = counted == "passed" and not _CANDIDATES[name].extra
        holds = [verdict == counted for verdict, _ in found]
        yield share(counted, holds, Target(90) if is_wanted else Target())
    yield Row("wall time, median, s", name, statistics.median(times_s), None, trials, Target())
    yield Row("wall time, longest, s", name, max(times_s), None, trials, Target())


def _trial(folder: Path, candidate: str, out: Path) -> tuple[str, float]:
    sides = ["--baseline=before", f"--candidate={candidate}", "--within=2%"]
    size = f"--size={_CANDIDATES[candidate].size}"
    command = ["cipherclock", "gate", "--suite=suite.yaml", *sides, size, f"--out={out}"]
    wall_s = commands.run(command, folder, statuses=(0, 1)).wall_s
    [case] = json.loads((out / "gate.json").read_text())["cases"]
    return case["verdict"], wall_s
