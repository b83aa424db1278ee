"""The JSON of JMH (`-rf json`). A fork is a launch and an iteration is a sample."""

import re

from cipherclock.common.console import warn
from cipherclock.importers.benchmark import Benchmark, Parameter, Sample, check_count
from cipherclock.importers.columns import quoted, size_bytes
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.identity import fingerprint
from cipherclock.importers.naming import names
from cipherclock.importers.tools.json_tree import Node

_Times = list[tuple[int, float]]


def read(entries: list[Node], left_out: LeftOut) -> list[Benchmark]:
    check_count(entries[0].path, len(entries))
    found = []
    for entry in entries:
        with left_out.on_error():
            found.append(_benchmark(entry))
    return found


def _benchmark(entry: Node) -> Benchmark:
    name, mode = entry.text("benchmark"), entry.shown("mode").lower()
    parameters = sorted(Parameter(*pair) for pair in entry.within("params").texts())
    counts = {"threads": entry.count("threads"), "batch": entry.count("measurementBatchSize")}
    times_ns = _times_ns(entry.get("primaryMetric", Node), counts["batch"])
    conditions = [f"{key}={count}" for key, count in counts.items() if count > 1]
    jvm = " ".join(map(entry.shown, ("jvm", "vmName", "vmVersion", "jvmArgs"))).strip()
    return Benchmark(
        name=f"{name}[{','.join(map(str, parameters))}]" if parameters else name,
        stem=".".join(name.split(".")[-2:]),
        samples=[Sample(*each, entry.line) for each in _of_messages(entry, parameters, times_ns)],
        parameters=parameters,
        # A single shot is cold, so it is never the same series as a steady loop.
        conditions=conditions + ["mode=ss"] * (mode == "ss"),
        stated={"route": "jvm"},
        settings={"jdk": entry.shown("jdkVersion"), "jvm": fingerprint(jvm), "mode": mode},
    )


def _of_messages(entry: Node, parameters: list[Parameter], times_ns: _Times) -> _Times:
    """One operation may loop over many messages, and count their bytes in a counter of its own."""
    counters, at = entry.within("secondaryMetrics"), names.size_parameter(parameters)
    # A profiler's metrics have a dot in their names, and a group's methods no such word.
    for name in (name for name, _ in counters.pairs if re.fullmatch(r"(?i)\w*bytes\w*", name)):
        if at is None or "/" not in counters.within(name).shown("scoreUnit"):
            warn(f"{entry.path}:{entry.line}: {quoted(name)} lacks a size or rate, and is unused.")
            continue
        size = size_bytes(parameters[at].value)
        counted = [(fork, size * ns) for fork, ns in _times_ns(counters.within(name), 1)]
        if size and 2 * counted[0][1] <= times_ns[0][1]:
            return counted
    return times_ns


def _times_ns(metric: Node, calls_per_op: int) -> _Times:
    """Each iteration's fork and time per call. JMH counts a whole batch as one operation."""
    unit = metric.text("scoreUnit")
    above, _, below = unit.lower().replace(" ", "").partition("/")
    is_rate = above == "ops"
    if not is_rate and below != "op":
        raise metric.error(f"{quoted(unit)} is neither a time nor a rate")
    unit_ns = metric.unit_ns(below if is_rate else above) / calls_per_op
    key = "rawDataHistogram" if "rawDataHistogram" in metric else "rawData"
    if not metric.raw(key):
        return [(1, metric.time_ns("score", metric.raw("score"), unit_ns, is_rate=is_rate))]
    times_ns = []
    for fork, iterations in enumerate(metric.get(key, list), start=1):
        if not isinstance(iterations, list) or not iterations:
            raise metric.error(f'fork {fork} in "{key}" has no list of iterations')
        for iteration in iterations:
            value = iteration if key == "rawData" else _mean(metric, iteration)
            times_ns.append((fork, metric.time_ns(key, value, unit_ns, is_rate=is_rate)))
    return times_ns


def _mean(metric: Node, histogram: object) -> float | None:
    """The mean of an iteration in mode `sample`."""
    total = calls = 0.0
    for bar in histogram if isinstance(histogram, list) else [None]:
        match bar:
            case [float(time), float(count)] if time >= 0 and count > 0:
                total += time * count
                calls += count
            case _:
                raise metric.error('"rawDataHistogram" holds more than times with their counts')
    return total / calls if calls else None
