"""Chooses the readers for another tool's file by its content."""

import re
from pathlib import Path
from typing import NamedTuple

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.csv import blocks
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

# Each has the name TOOL, the pattern SIGN that fits a line of its output, and `read`.
_LOG_READERS = (openssl_speed, bssl_speed, wolfcrypt, mbedtls)
_SUPPORTED = (
    "Give a CSV of samples (device, library, algorithm, operation, size_bytes, launch, time_ns), "
    "the output of `openssl speed`, `bssl speed` or the benchmark of wolfCrypt or mbedTLS, "
    "or JSON from Jetpack Microbenchmark, Google Benchmark or JMH."
)

Found = tuple[str, list[Benchmark]]

_CSV = (
    "as a CSV of samples (device, library, algorithm, operation, size_bytes, launch, time_ns), "
    "with time_ns as"
)
_JMH = "Run JMH with `-rf json -rff results.json`, and give that file."
_GOOGLE = (
    "Run it with `--benchmark_out=results.json --benchmark_out_format=json`, and give that file."
)


def benchmarks(path: Path, content: str) -> Found:
    """The name of the file's format, and its results."""
    if not content.strip():
        raise InputError(path, "nothing to import: the file is empty", _SUPPORTED)
    head = content[: blocks.HEAD_CHARS]
    start = json_tree.start(head)
    found = _of_log(path, content) if start != 0 else None
    if found and found[1]:
        if tool := _unsupported_tool(head):
            warn(f"{path}: {tool.name} is not supported, and is left out. {tool.remedy}")
        return found
    if start is not None:
        try:
            found = _of_json(path, content, start) or found
        except InputError:
            # A brace in another tool's log is no damaged JSON.
            if start == 0 or not _unsupported_tool(head):
                raise
    if found:
        return found
    if tool := _unsupported_tool(head):
        raise InputError(path, f"nothing to import: {tool.name} is not supported", tool.remedy)
    if start is None and content.count("\n") > log.MAX_LINES:
        raise _too_long(path)
    if start is None:
        raise InputError(path, "nothing to import: this is no format that is known", _SUPPORTED)
    raise InputError(path, "nothing to import: this JSON holds no benchmark results", _SUPPORTED)


def _of_log(path: Path, content: str) -> Found | None:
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
        results[reader.TOOL] = reader.read(path, lines)
    if not results:
        return None
    form = " and ".join(tool for tool, found in results.items() if found)
    return form, [each for found in results.values() for each in found]


def _of_json(path: Path, content: str, start: int) -> Found | None:
    root = json_tree.parse(path, content, start)
    if isinstance(root, list):
        if jmh.recognises(root):
            return "JMH", jmh.read(root)
        if bssl_speed.recognises_json(root):
            return bssl_speed.TOOL, bssl_speed.read_json(root)
    elif jetpack.recognises(root):
        return "Jetpack Microbenchmark", jetpack.read(root)
    elif google_benchmark.recognises(root):
        return "Google Benchmark", google_benchmark.read(root)
    return None


def _too_long(path: Path) -> InputError:
    cause = f"the file is past the limit of {log.MAX_LINES:,} lines for a log"
    return InputError(path, cause, "Split it, or keep only the benchmarks' output.")


class _Tool(NamedTuple):
    """A well-known output that is not read, with the way to a form that is."""

    name: str
    sign: str
    remedy: str


def _by_hand(name: str, sign: str, time_ns: str) -> _Tool:
    return _Tool(name, sign, f"Write its results {_CSV} {time_ns}.")


_UNSUPPORTED = (
    _Tool("JMH's text", r"^benchmark .{0,300}\bmode\b.{1,40}\bunits$|^# jmh version", _JMH),
    _Tool("JMH's CSV", r'^"?benchmark"?[,; ]"?mode"?[,; ]"?threads', _JMH),
    _Tool("Google Benchmark's console output", r"^benchmark time cpu iterations", _GOOGLE),
    _Tool("Google Benchmark's CSV", r'^"?name"?[,; ]"?iterations"?[,; ]"?real_time', _GOOGLE),
    _Tool(
        "Jetpack Microbenchmark's console output",
        r"^[\d,.]+ ns [\d,.]+ allocs |timens\[median |android\.studio\.display\.benchmark",
        "Give the benchmarkData.json from the module's build/outputs folder.",
    ),
    _by_hand(
        "hyperfine",
        r'^time \(mean \S{1,3} \S+\):|^command,mean,stddev|"results": ?\[\s*\{\s*"command"',
        'each of the "times" from `--export-json`, times 1e9',
    ),
    _by_hand(
        "pytest-benchmark",
        r'"machine_info"|^name \(time in \S+\) min ',
        'each benchmark\'s "median" from `--benchmark-json`, times 1e9',
    ),
    _by_hand(
        "`botan speed`",
        r"buffer size \d+ bytes: \S+ mib/sec|/sec;? \S+ ms/op",
        "953.67 times the buffer size over MiB/sec, or 1e6 times ms/op",
    ),
    _by_hand(
        "`cryptsetup benchmark`",
        r"algorithm \| key \| encryption \| decryption|iterations per second for \d+-bit key",
        "953.67 times the size over MiB/s",
    ),
    _by_hand(
        "liboqs's speed_kem or speed_sig",
        r"iterations \|? ?total time \(s\) \|? ?time \(us\)",
        "1000 times the mean in us",
    ),
    _by_hand("`go test -bench`", r"^benchmark\S+ \d+ \S+ ns/op", "its ns/op"),
    _by_hand("Criterion", r"time: \[\S+ \S+ \S+ \S+ \S+ \S+\]", "the middle time, in ns"),
    _by_hand("`cargo bench`", r"bench: \S+ ns/iter", "its ns/iter"),
    _by_hand(
        "Crypto++'s `cryptest b`",
        r"<th>mib/second|crypto\+\+ \S+ benchmarks",
        "953.67 times the size over MiB/second, or 1e6 times the milliseconds per operation",
    ),
    _by_hand("libgcrypt's bench-slope", r"nanosecs/byte mebibytes/sec", "the size times ns/B"),
)
_SPACES = re.compile(r"[^\S\n]+")


def _unsupported_tool(head: str) -> _Tool | None:
    text = "\n".join(line.strip() for line in _SPACES.sub(" ", head.lower()).split("\n"))
    return next((tool for tool in _UNSUPPORTED if re.search(tool.sign, text, re.MULTILINE)), None)
