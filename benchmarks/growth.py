"""How time grows with a series' sizes, and what it costs to refuse input past each stated limit."""

import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import commands, launches
from benchmarks.rows import Row, Target, alternate, median_row
from cipherclock.common.console import say
from cipherclock.plan.timing import Timing

_SIZES = 60
_HEADER = "device,library,algorithm,operation,size_bytes,launch,time_ns\n"
_SPEED_ROW = "Did 1000 SHA-256 (16 bytes) operations in 1000us (1000000.0 ops/sec): 16.0 MB/s\n"


def rows(pairs: int) -> Iterator[Row]:
    with commands.scratch() as folder:
        ways: dict[str, Callable[[int], float]] = {
            "a launch": _launch_s,
            "`run`": partial(_run_s, folder),
        }
        for name, timed in ways.items():
            timed(1)
            times_s = alternate(partial(timed, 10 * _SIZES), partial(timed, _SIZES), pairs)
            ratios = [many_s / few_s for many_s, few_s in times_s]
            case = f"{name} with {10 * _SIZES} sizes"
            yield median_row(case, f"{_SIZES} sizes", ratios, Target(most=11))


def _sizes_bytes(count: int) -> tuple[int, ...]:
    """They span one range, so that more sizes are not also larger ones."""
    return tuple(16 + 6000 * at // count for at in range(count))


def _launch_s(count: int) -> float:
    series = launches.planned("openssl", "sha-256", "hash", 16)
    timing = Timing(samples=10, batch_ms=0.5, warmup_ms=1, limit_ms=15)
    start_s = time.monotonic()
    launches.launch(replace(series, sizes_bytes=_sizes_bytes(count), timing=timing))
    return time.monotonic() - start_s


def _run_s(folder: Path, count: int) -> float:
    cases = {"libraries": "openssl", "algorithms": "sha-256", "sizes": _sizes_bytes(count)}
    (folder / "suite.yaml").write_text(json.dumps({"rounds": 5, "cases": cases}))
    out = f"--out=run{len(list(folder.iterdir()))}"
    return commands.run(["cipherclock", "run", "--suite=suite.yaml", out], folder).wall_s


def _samples(libraries: int = 1, sizes: int = 1, launches: int = 1) -> Iterator[str]:
    yield _HEADER
    for library, size, launch in itertools.product(*map(range, (libraries, sizes, launches))):
        yield f"pixel,lib{library},sha-256,hash,{size + 1},{launch},100\n"


def _google_rows(count: int) -> list[dict[str, object]]:
    row = {"iterations": 1, "real_time": 100, "time_unit": "ns"}
    return [{"name": f"sha256/{size}", **row} for size in range(count)]


def _text(parts: Callable[[], Iterable[str]]) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(parts())

    return write


def _json(value: Callable[[], object]) -> Callable[[Path], None]:
    return _text(lambda: [json.dumps(value())])


def _huge_csv(path: Path) -> None:
    _text(partial(_samples, launches=100_000))(path)
    with path.open("r+b") as file:
        file.truncate(5 << 30)


_ANALYZE, _PLAN = ("analyze", "input", "--out=out"), ("plan", "--suite=./input")
_MAPPED = ("analyze", "speed.txt", "--mapping=input", "--out=out")
_ONE_HASH = {"libraries": "openssl", "algorithms": "sha-256"}
_PAST_A_LIMIT = {
    "a CSV's size": (_ANALYZE, _huge_csv),
    "a CSV's line": (_ANALYZE, _text(lambda: [_HEADER, "x" * (300 << 20)])),
    "a CSV's libraries": (_ANALYZE, _text(partial(_samples, 600, 100, 10))),
    "a CSV's labels": (_ANALYZE, _text(partial(_samples, launches=1_100_000))),
    "cases": (_ANALYZE, _text(partial(_samples, 2, 550_000))),
    "libraries in a task": (_ANALYZE, _text(partial(_samples, 101, 100, 10))),
    "pairs of libraries": (_ANALYZE, _text(partial(_samples, 100, 700))),
    "pairs of launches": (_ANALYZE, _text(partial(_samples, 100, 100, 50))),
    "JSON's size": (_ANALYZE, _json(lambda: {"benchmarks": ["x" * 1000] * 70_000})),
    "JSON's levels": (_ANALYZE, _text(lambda: ['{"benchmarks": ', "[" * (60 << 20)])),
    "JSON's objects": (_ANALYZE, _json(lambda: {"benchmarks": [{}] * 15_000_000})),
    "JSON's benchmarks": (
        _ANALYZE,
        _json(lambda: {"context": {"num_cpus": 1}, "benchmarks": _google_rows(240_000)}),
    ),
    "a log's size": (_ANALYZE, _text(lambda: [_SPEED_ROW] * 1_000_000)),
    "a log's lines": (_ANALYZE, _text(lambda: [_SPEED_ROW, "ok\n" * 20_000_000])),
    "a log's results": (_ANALYZE, _text(lambda: [_SPEED_ROW] * 199_000)),
    "a mapping's size": (_MAPPED, _text(lambda: ["- {match: a, device: b}\n"] * 100_000)),
    "a suite's size": (_PLAN, _text(lambda: ["# " + "x" * (100 << 20)])),
    "a suite's values": (_PLAN, _json(lambda: {"sizes": [1] * 300_000})),
    "a suite's levels": (_PLAN, _text(lambda: ["cases: ", "[" * 1_000_000])),
    "a suite's groups": (_PLAN, _json(lambda: {"cases": [_ONE_HASH] * 6000})),
    "a suite's cases": (_PLAN, _json(lambda: {"extends": "full", "sizes": [*range(1, 9000)]})),
    "a suite's results": (_PLAN, _json(lambda: {"extends": "full", "rounds": 999})),
}


def limit_rows(_: int) -> Iterator[Row]:
    for name, (words, write) in _PAST_A_LIMIT.items():
        with commands.scratch() as folder:
            (folder / "speed.txt").write_text(_SPEED_ROW)
            write(folder / "input")
            cost = commands.run(["cipherclock", *words], folder, statuses=(2,), watches_memory=True)
        # So that the reader sees that the limit was the cause.
        say(cost.printed.splitlines()[-1])
        yield Row(name, "refused in, s", cost.wall_s, None, 1, Target(most=5))
        yield Row(name, "peak MB", cost.peak_bytes / 1e6, None, 1, Target(most=500))
