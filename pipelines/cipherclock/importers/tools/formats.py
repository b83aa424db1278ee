"""Chooses the readers for another tool's file by its content."""

from pathlib import Path

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers import json_tree
from cipherclock.importers.benchmark import Benchmark
from cipherclock.importers.csv import csv_rows
from cipherclock.importers.tools import (
    bssl_speed,
    google_benchmark,
    jetpack,
    jmh,
    log_lines,
    mbedtls,
    openssl_speed,
    other_tools,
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


def benchmarks(path: Path, content: str) -> Found:
    """The name of the file's format, and its results."""
    if not content.strip():
        raise InputError(path, "nothing to import: the file is empty", _SUPPORTED)
    head = content[: csv_rows.HEAD_CHARS]
    start = json_tree.start(head)
    found = _of_log(path, content) if start != 0 else None
    if found and found[1]:
        if tool := other_tools.find(head):
            warn(f"{path}: {tool.name} is not supported, and is left out. {tool.remedy}")
        return found
    if start is not None:
        try:
            found = _of_json(path, content, start) or found
        except InputError:
            # A brace in another tool's log is no damaged JSON.
            if start == 0 or not other_tools.find(head):
                raise
    if found:
        return found
    if tool := other_tools.find(head):
        raise InputError(path, f"nothing to import: {tool.name} is not supported", tool.remedy)
    if start is None and content.count("\n") > log_lines.MAX_LINES:
        raise _too_long(path)
    if start is None:
        raise InputError(path, "nothing to import: this is no format that is known", _SUPPORTED)
    raise InputError(path, "nothing to import: this JSON holds no benchmark results", _SUPPORTED)


def _of_log(path: Path, content: str) -> Found | None:
    """One log may hold the output of several tools."""
    is_too_long = content.count("\n") > log_lines.MAX_LINES
    # Its start is enough to tell a log that is too long from a file that is no log.
    lines = log_lines.split(content[: csv_rows.HEAD_CHARS] if is_too_long else content)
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
    cause = f"the file is past the limit of {log_lines.MAX_LINES:,} lines for a log"
    return InputError(path, cause, "Split it, or keep only the benchmarks' output.")
