"""Well-known outputs that are not read, each with the way to a form that is."""

import re
from typing import NamedTuple

_CSV = (
    "as a CSV of samples (device, library, algorithm, operation, size_bytes, launch, time_ns), "
    "with time_ns as"
)
_JMH = "Run JMH with `-rf json -rff results.json`, and give that file."
_GOOGLE = (
    "Run it with `--benchmark_out=results.json --benchmark_out_format=json`, and give that file."
)


class Tool(NamedTuple):
    name: str
    sign: str
    remedy: str


def _by_hand(name: str, sign: str, time_ns: str) -> Tool:
    return Tool(name, sign, f"Write its results {_CSV} {time_ns}.")


_TOOLS = (
    Tool("JMH's text", r"^benchmark .{0,300}\bmode\b.{1,40}\bunits$|^# jmh version", _JMH),
    Tool("JMH's CSV", r'^"?benchmark"?[,; ]"?mode"?[,; ]"?threads', _JMH),
    Tool("Google Benchmark's console output", r"^benchmark time cpu iterations", _GOOGLE),
    Tool("Google Benchmark's CSV", r'^"?name"?[,; ]"?iterations"?[,; ]"?real_time', _GOOGLE),
    Tool(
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


def find(head: str) -> Tool | None:
    text = "\n".join(line.strip() for line in _SPACES.sub(" ", head.lower()).split("\n"))
    return next((tool for tool in _TOOLS if re.search(tool.sign, text, re.MULTILINE)), None)
