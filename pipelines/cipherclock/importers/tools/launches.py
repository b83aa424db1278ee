"""Numbers the launches of the results in a log, each of which has one sample."""

from collections import defaultdict
from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.columns import quoted

# A judgement: repeats on a busy device stay within this, and big and little cores seldom do.
_MOST_SPREAD = 1.5
# At the largest size, the repeats that sbc-bench makes on one core agree within about 1%.
_MOST_SPREAD_OF_ROWS = 1.1


def number(path: Path, found: list[Benchmark]) -> list[Benchmark]:
    """A sample comes with any number for its run, and leaves with its case's count of runs."""
    versions = {tuple(_version(each)) for each in found}
    cases: dict[tuple[object, ...], list[Benchmark]] = defaultdict(list)
    for each in found:
        if len(versions) > 1:
            each.conditions += _version(each)
        cases[(each.size_bytes, *series(each), each.settings)].append(each)
    for repeats in cases.values():
        runs: dict[int, int] = {}
        for each in repeats:
            (sample,) = each.samples
            each.samples = [sample._replace(launch=runs.setdefault(sample.launch, len(runs) + 1))]
    _doubt_pooling(path, list(cases.values()))
    return found


def part_unlike_rows(path: Path, found: list[Benchmark]) -> None:
    """For rows under one header, which a script may have gathered from runs on different cores."""
    tables: dict[tuple[object, ...], dict[int, list[Benchmark]]] = defaultdict(dict)
    for each in found:
        run, _, line = each.samples[0]
        tables[(run, *series(each))].setdefault(line, []).append(each)
    parted = []
    for rows in tables.values():
        times_ns = [row[-1].samples[0].time_ns for row in rows.values()]
        if max(times_ns) > _MOST_SPREAD_OF_ROWS * min(times_ns):
            parted.append(list(rows))
            for position, row in enumerate(rows.values(), start=1):
                for each in row:
                    each.conditions.append(f"row={position}")
    if parted:
        warn(
            f"{path}:{parted[0][0]}: this algorithm has several rows under one header, at rates "
            "too unlike for repeats, so each is a variant: row=1, row=2 and so on. They may be "
            "from different cores. To pool them, put the header above each."
        )


def series(benchmark: Benchmark) -> tuple[str, ...]:
    return (*benchmark.stated.values(), *benchmark.conditions)


def _version(benchmark: Benchmark) -> list[str]:
    return [each for each in benchmark.settings or () if each.startswith("version=")]


def _doubt_pooling(path: Path, cases: list[list[Benchmark]]) -> None:
    def spread(repeats: list[Benchmark]) -> float:
        times_ns = [each.samples[0].time_ns for each in repeats]
        return max(times_ns) / min(times_ns)

    worst = max(cases, key=spread, default=[])
    if worst and spread(worst) > _MOST_SPREAD:
        fastest, *_, slowest = sorted((each.samples[0] for each in worst), key=lambda s: s.time_ns)
        warn(
            f"{path}:{slowest.line}: {quoted(worst[0].name)} takes {spread(worst):.1f} times as "
            f"long as on line {fastest.line}, but the file shows no setting that differs, so "
            "they are pooled. If they ran on other cores or builds, put them in separate files."
        )
