"""Chooses the readers for another tool's file by its content."""

import re
from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.csv import blocks
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.tools import (
    bssl_speed,
    google_benchmark,
    jetpack,
    jmh,
    json_tree,
    log,
    mbedtls,
    openssl_speed,
    wolfcrypt,
)
from cipherclock.importers.tools.json_tree import Node

# Each has the name TOOL, the pattern SIGN that fits a line of its output, and `read`.
_LOG_READERS = (openssl_speed, bssl_speed, wolfcrypt, mbedtls)
_CSV = "a CSV of samples (device, library, algorithm, operation, size_bytes, launch, time_ns)"
_SUPPORTED = (
    f"Give {_CSV}, the output of `openssl speed`, `bssl speed` or the benchmark of wolfCrypt or "
    "mbedTLS, or JSON from Jetpack Microbenchmark, Google Benchmark or JMH."
)
_ONCE_IN_A_ROW = r" seconds,| ops took | operations in |\btype \d| verify/s| kib/s, |(?<=\d) sign/s"
_SIDE_BY_SIDE = re.compile(rf"(?i)({_ONCE_IN_A_ROW}).+\1")

Found = tuple[str, list[Benchmark]]


def benchmarks(path: Path, content: str, left_out: LeftOut) -> Found:
    """The name of the file's format, and its results."""
    if not content.strip():
        raise InputError(path, "nothing to import: the file is empty", _SUPPORTED)
    head = content[: blocks.HEAD_CHARS]
    start = json_tree.start(head)
    found = _of_log(path, content, left_out) if start != 0 else None
    if found and found[1]:
        if tool := _unsupported_tool(head):
            warn(f"{path}: {tool} is not supported, and is left out. {_way_from(tool)}")
        return found
    if start is not None:
        try:
            found = _of_json(path, content, start, left_out) or found
        except InputError:
            # A brace in another tool's log is no damaged JSON.
            if start == 0 or not _unsupported_tool(head):
                raise
    if found:
        return found
    if tool := _unsupported_tool(head):
        raise InputError(path, f"nothing to import: {tool} is not supported", _way_from(tool))
    if start is None and content.count("\n") > log.MAX_LINES:
        raise _too_long(path)
    if start is None:
        raise InputError(path, "nothing to import: this is no format that is known", _SUPPORTED)
    raise InputError(path, "nothing to import: this JSON holds no benchmark results", _SUPPORTED)


def _of_log(path: Path, content: str, left_out: LeftOut) -> Found | None:
    """One log may hold the output of several tools."""
    is_too_long = content.count("\n") > log.MAX_LINES
    # Its start is enough to tell a log that is too long from a file that is no log.
    lines = log.bare_lines(content[: blocks.HEAD_CHARS] if is_too_long else content)
    bare = "\n".join(lines)
    results = {}
    for reader in _LOG_READERS:
        if not reader.SIGN.search(bare):
            continue
        if is_too_long:
            raise _too_long(path)
        results[reader.TOOL] = reader.read(path, lines, left_out)
    if not results:
        return None
    if line := next((n for n, text in enumerate(lines, 1) if _SIDE_BY_SIDE.search(text)), 0):
        cause = "this line holds the output of two runs side by side"
        raise InputError(f"{path}:{line}", cause, "Save each run in a file of its own.")
    form = " and ".join(tool for tool, found in results.items() if found)
    return form, [each for found in results.values() for each in found]


def _of_json(path: Path, content: str, start: int, left_out: LeftOut) -> Found | None:
    root = json_tree.parse(path, content, start)
    listed = root if isinstance(root, list) else root.raw("benchmarks")
    rows = [each for each in listed if isinstance(each, Node)] if isinstance(listed, list) else []
    keys = {key.strip().lower() for row in rows for key, _ in row.pairs}
    context = Node(path, 1, []) if isinstance(root, list) else root.within("context")
    if "primarymetric" in keys:
        return "JMH", jmh.read(rows, left_out)
    if "numcalls" in keys:
        return bssl_speed.TOOL, bssl_speed.read_json(rows, left_out)
    if keys & {"metrics", "classname"}:
        return "Jetpack Microbenchmark", jetpack.read(context, rows, left_out)
    if keys & {"real_time", "cpu_time", "time_unit", "run_type", "error_occurred", "skipped"}:
        return "Google Benchmark", google_benchmark.read(context, rows, left_out)
    return None


def _too_long(path: Path) -> InputError:
    cause = f"the file is past the limit of {log.MAX_LINES:,} lines for a log"
    return InputError(path, cause, "Split it, or keep only the benchmarks' output.")


# Well-known outputs that are not read, each with a pattern that fits one of its lines.
_UNSUPPORTED = {
    "JMH's text": r"^benchmark .{0,300}\bmode\b.{1,40}\bunits$|^# jmh version",
    "JMH's CSV": r'^"?benchmark"?[,; ]"?mode"?[,; ]"?threads',
    "Google Benchmark's console output": r"^benchmark time cpu iterations",
    "Google Benchmark's CSV": r'^"?name"?[,; ]"?iterations"?[,; ]"?real_time',
    "Jetpack's console output": r"^[\d,.]+ ns [\d,.]+ allocs |timens\[median |display\.benchmark",
    "hyperfine": r'^time \(mean \S+ \S+\):|^command,mean,stddev|"results": ?\[\s*\{\s*"command"',
    "pytest-benchmark": r'"machine_info"|^name \(time in \S+\) min ',
    "`botan speed`": r"buffer size \d+ bytes: \S+ mib/sec|/sec;? \S+ ms/op",
    "`cryptsetup benchmark`": r"algorithm \| key \| encryption|iterations per second for \d+-bit",
    "liboqs's speed_kem or speed_sig": r"iterations \|? ?total time \(s\) \|? ?time \(us\)",
    "`go test -bench`": r"^benchmark\S+ \d+ \S+ ns/op",
    "Criterion": r"time: \[\S+ \S+ \S+ \S+ \S+ \S+\]",
    "`cargo bench`": r"bench: \S+ ns/iter",
    "Crypto++'s `cryptest b`": r"<th>mib/second|crypto\+\+ \S+ benchmarks",
    "libgcrypt's bench-slope": r"nanosecs/byte mebibytes/sec",
}
_WAYS = {
    "JMH": "Run JMH with `-rf json -rff results.json`, and give that file.",
    "Google": "Run it with `--benchmark_out=FILE --benchmark_out_format=json`, and give that file.",
    "Jetpack": "Give the benchmarkData.json from the module's build/outputs folder.",
    "": f"Write its results as {_CSV}. time_ns is one call's mean or median time; from a rate in "
    "MiB/s, it is 953.67 times the size over the rate.",
}


def _unsupported_tool(head: str) -> str | None:
    text = "\n".join(" ".join(line.split()) for line in head.lower().split("\n"))
    return next((tool for tool, sign in _UNSUPPORTED.items() if re.search(sign, text, re.M)), None)


def _way_from(tool: str) -> str:
    return next(way for start, way in _WAYS.items() if tool.startswith(start))
