"""The JSON of JMH (`-rf json`). A fork is a launch and an iteration is a sample."""

from collections import defaultdict
from typing import TypeGuard

from cipherclock.importers.benchmark import Benchmark, Parameter, Sample
from cipherclock.importers.columns import quoted, tidy
from cipherclock.importers.tools.json_tree import Node


def recognises(root: list[object]) -> TypeGuard[list[Node]]:
    objects = [entry for entry in root if isinstance(entry, Node)]
    return len(objects) == len(root) and any("primaryMetric" in entry for entry in objects)


def read(entries: list[Node]) -> list[Benchmark]:
    found = [_benchmark(entry) for entry in entries]
    modes = [entry.text("mode", "").lower() for entry in entries]
    modes_of = defaultdict(set)
    for each, mode in zip(found, modes, strict=True):
        modes_of[each.name].add(mode)
    for each, mode in zip(found, modes, strict=True):
        # A single shot is cold, so it is never the same series as a steady loop.
        if mode == "ss" or len(modes_of[each.name]) > 1:
            each.conditions.append(f"mode={mode}")
    return found


def _benchmark(entry: Node) -> Benchmark:
    name = entry.text("benchmark")
    pairs = entry.get("params", Node).pairs if "params" in entry else []
    parameters = sorted(Parameter(tidy(key), _value(entry, value)) for key, value in pairs)
    counts = {"threads": entry.count("threads"), "batch": entry.count("measurementBatchSize")}
    times_ns = _times_ns(entry.get("primaryMetric", Node), counts["batch"])
    return Benchmark(
        name=f"{name}[{','.join(map(str, parameters))}]" if parameters else name,
        stem=".".join(name.split(".")[-2:]),
        samples=[Sample(fork, time_ns, entry.line) for fork, time_ns in times_ns],
        parameters=parameters,
        conditions=[f"{key}={count}" for key, count in counts.items() if count > 1],
        stated={"route": "jvm"},
    )


def _value(entry: Node, value: object) -> str:
    if not isinstance(value, str | float | bool):
        raise entry.error('a value in "params" is not text', "params")
    return tidy(f"{value:.15g}" if isinstance(value, float) else str(value))


def _times_ns(metric: Node, calls_per_op: int) -> list[tuple[int, float]]:
    """Each iteration's fork and time per call. JMH counts a whole batch as one operation."""
    unit = metric.text("scoreUnit")
    above, _, below = unit.lower().replace(" ", "").partition("/")
    is_rate = above == "ops"
    if not is_rate and below != "op":
        raise metric.error(f"{quoted(unit)} is neither a time nor a rate", "scoreUnit")
    unit_ns = metric.unit_ns("scoreUnit", below if is_rate else above) / calls_per_op
    key = "rawDataHistogram" if "rawDataHistogram" in metric else "rawData"
    if not metric.raw(key):
        return [(1, metric.time_ns("score", 0, metric.raw("score"), unit_ns, is_rate=is_rate))]
    times_ns, index = [], 0
    for fork, iterations in enumerate(metric.get(key, list), start=1):
        if not isinstance(iterations, list) or not iterations:
            raise metric.error(f'fork {fork} in "{key}" has no list of iterations', key)
        for iteration in iterations:
            value, numbers = (iteration, 1) if key == "rawData" else _mean(metric, iteration)
            times_ns.append((fork, metric.time_ns(key, index, value, unit_ns, is_rate=is_rate)))
            index += numbers
    return times_ns


def _mean(metric: Node, histogram: object) -> tuple[float | None, int]:
    """The mean of an iteration in mode `sample`, and how many numbers it is written with."""
    total = calls = 0.0
    bars = histogram if isinstance(histogram, list) else [None]
    for bar in bars:
        match bar:
            case [float(time), float(count)] if time >= 0 and count > 0:
                total += time * count
                calls += count
            case _:
                cause = '"rawDataHistogram" holds something other than times with their counts'
                raise metric.error(cause, "rawDataHistogram")
    return (total / calls if calls else None), 2 * len(bars)
