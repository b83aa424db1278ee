"""The JSON of Google Benchmark. All of a file's repetitions share one process."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cipherclock.importers.benchmark import Benchmark, Parameter, Sample, check_count
from cipherclock.importers.columns import MAX_SIZE_BYTES, quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.identity import fingerprint
from cipherclock.importers.naming import names
from cipherclock.importers.tools.json_tree import Node

# Parts of a name that say how the library ran it. `threads` is read from the row as well.
_SETTING = re.compile(
    r"(min_time|min_warmup_time|iterations|repeats|threads):.*|(real|manual|process)_time"
)
_ARGUMENT = re.compile(r"(?:([^:]+):)?(-?\d+[kMG]?)")
# Before 2019, only the name marked an aggregate.
_OLD_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|BigO|RMS)")
# A median's rate and a median's time may come from different repetitions.
_BYTES_TOLERANCE = 0.01
# Benchmarks often count the tag or the digest with the message.
_OUTPUT_BYTES = (16, 20, 28, 32, 48, 64)
# An argument this far below the counter is a number of blocks or KiB, or an exponent.
_LEAST_FACTOR = 8
# All else in the context describes the run, as what a benchmark adds to it does.
_NO_SETTINGS = ("date", "load_avg", "json_schema_version", "library_version")
_PLAIN = re.compile(r"[0-9]+|True|False|debug|release")
_SETTING_NAMES = {"host_name": "host", "num_cpus": "cpu_count", "mhz_per_cpu": "mhz"}


@dataclass
class _Run:
    benchmark: Benchmark
    processed_bytes: float | None

    @property
    def arguments(self) -> list[float]:
        values = [each.value for each in self.benchmark.parameters]
        return [float(value) if value.isdecimal() else math.nan for value in values]

    def processed(self, size_bytes: float) -> bool:
        return math.isclose(self.processed_bytes or -1, size_bytes, rel_tol=_BYTES_TOLERANCE)


def read(context: Node, entries: list[Node], left_out: LeftOut) -> list[Benchmark]:
    rows_of: dict[str, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for row in entries:
        with left_out.on_error():
            name, aggregate = _identity(row)
            if row.raw("error_occurred") is True or row.raw("skipped") is True:
                reason = quoted(row.shown("error_message") or row.shown("skip_message"))
                raise row.error(f"{quoted(name)} did not run ({reason})", "")
            if aggregate in ("", "median", "mean"):
                _time_ns(row)
            rows_of[name][aggregate].append(row)
        check_count(context.path, len(rows_of))
    settings, families = _settings(context), defaultdict(list)
    program = re.split(r"[/\\]", context.shown("executable"))[-1]
    library = "boringssl" if program.startswith("bssl_bench") else names.library_in(program)
    for name, rows in rows_of.items():
        with left_out.on_error():
            # Aggregates restate the repetitions, so one is used only where those were not kept.
            if measured := rows[""] or rows["median"] or rows["mean"]:
                run = _run(name, measured, context.shown("library_version"))
                run.benchmark.assumed = {"library": library} if library else {}
                run.benchmark.settings = settings
                families[run.benchmark.stem, len(run.benchmark.parameters)].append(run)
            elif not rows["bigo"] and not rows["rms"]:
                row = next(row for each in rows.values() for row in each)
                raise row.error(f"{quoted(name)} has no time, median or mean", "")
    for family in families.values():
        _find_sizes(family)
    return [run.benchmark for family in families.values() for run in family]


def _identity(row: Node) -> tuple[str, str]:
    """The benchmark's name, and which aggregate the row is, if any."""
    name = row.text("name")
    if row.text("run_type", "").lower() == "aggregate":
        stem, _, suffix = name.rpartition("_")
        return row.text("run_name", stem), row.text("aggregate_name", suffix).lower() or "unnamed"
    if "run_type" not in row and (old := _OLD_AGGREGATE.fullmatch(name)):
        return old[1], old[2].lower()
    return name, ""


def _settings(context: Node) -> dict[str, str]:
    said = {re.sub(r"\W", "_", key.lower()): text for key, text in context.texts()}
    settings = {_SETTING_NAMES.get(k, k): v for k, v in said.items() if k not in _NO_SETTINGS}
    # Every Android device has that name, and any text may be private.
    settings["host"] = settings.get("host", "").removeprefix("localhost")
    return {k: v if _PLAIN.fullmatch(v) else fingerprint(v) for k, v in settings.items()}


def _run(name: str, rows: list[Node], version: str) -> _Run:
    function, *rest = name.split("/")
    stem, parameters = [function], []
    threads = rows[0].count("threads")
    for part in rest:
        if argument := _ARGUMENT.fullmatch(part):
            if argument[1] == "threads" and argument[2].isdecimal() and len(argument[2]) < 9:
                threads = int(argument[2])
            elif not _SETTING.fullmatch(part):
                parameters.append(Parameter(argument[1] or "", argument[2]))
        elif not _SETTING.fullmatch(part):
            stem.append(part)
    # Before 1.9 it divided a time among the threads itself. Before 1.8.4 it gave no version.
    is_of_one = [*map(int, re.findall(r"\d{1,4}", version)[:2])] >= [1, 9]
    samples = [Sample(1, _time_ns(row) / max(threads * is_of_one, 1), row.line) for row in rows]
    conditions = [f"threads={threads}"] if threads > 1 else []
    benchmark = Benchmark(name, "/".join(stem), samples, parameters, conditions)
    # The library divides the bytes by the clock that the benchmark asked for.
    clock = "real_time" if {"real_time", "manual_time"} & set(rest) else "cpu_time"
    rate, time = rows[0].raw("bytes_per_second"), rows[0].raw(clock)
    if threads == 1 and isinstance(rate, float) and isinstance(time, float):
        return _Run(benchmark, rate * time * _unit_ns(rows[0]) / 1e9)
    return _Run(benchmark, None)


def _unit_ns(row: Node) -> float:
    return row.unit_ns(row.text("time_unit", "ns"))


def _time_ns(row: Node) -> float:
    return row.time_ns("real_time", row.raw("real_time"), _unit_ns(row))


def _find_sizes(family: list[_Run]) -> None:
    """An unnamed argument is the size where the bytes that the benchmark counted bear it out."""
    if any(names.states_size(run.benchmark.stem, run.benchmark.parameters) for run in family):
        return
    if not (counted := [run for run in family if run.processed_bytes]):
        return
    position = _size_position(counted)
    is_in_doubt = _argument_could_be_size(counted)
    for run in family:
        if position is not None and 0 <= run.arguments[position] <= MAX_SIZE_BYTES:
            run.benchmark.size_bytes = round(run.arguments[position])
            del run.benchmark.parameters[position]
        elif is_in_doubt:
            run.benchmark.size_bytes = 0
        elif 1 <= (size := run.processed_bytes or 0) <= MAX_SIZE_BYTES:
            run.benchmark.size_bytes = round(size) if abs(size - round(size)) < 1e-3 else None


def _argument_could_be_size(family: list[_Run]) -> bool:
    """Whether an unnamed argument is as likely a size as the counter, which may count twice."""
    if len(family) > 1 and all(run.processed(family[0].processed_bytes or 0) for run in family):
        return False
    unnamed = [at for at, each in enumerate(family[0].benchmark.parameters) if not each.key]
    return any(
        all(_LEAST_FACTOR * run.arguments[at] > (run.processed_bytes or 0) for run in family)
        for at in unnamed
    )


def _size_position(family: list[_Run]) -> int | None:
    columns = list(zip(*(run.arguments for run in family), strict=True))
    sums = [sum(run.arguments) for run in family]
    # Associated data or output counts too; the message is what the benchmark sweeps.
    variety = [len(set(column)) for column in columns]
    swept = [at for at, count in enumerate(variety) if count == max(variety)]
    for is_exact in (True, False):
        fitting = [at for at, column in enumerate(columns) if _fits(family, column, is_exact)]
        if fitting := fitting or (swept if _fits(family, sums, is_exact) else []):
            return fitting[0] if len(fitting) == 1 else None
    return None


def _fits(family: list[_Run], sizes: Sequence[float], is_exact: bool) -> bool:
    """Whether the counters are these sizes, or else these sizes and the same few bytes more."""
    extras: list[float] = [0] if is_exact else [*_OUTPUT_BYTES]
    counts = [run.processed_bytes or 0 for run in family]
    # Only counters that differ by far more than the tolerance can show an unusual extra.
    if not is_exact and max(counts) > 1.5 * min(counts) and min(counts) > min(sizes):
        extras.append(min(counts) - min(sizes))
    pairs = list(zip(family, sizes, strict=True))
    return any(all(run.processed(size + extra) for run, size in pairs) for extra in extras)
