"""The benchmarkData.json of Jetpack Microbenchmark. All of a file's runs share one process."""

import re

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers.benchmark import Benchmark, Parameter, Sample
from cipherclock.importers.columns import quoted, tidy
from cipherclock.importers.tools.json_tree import Node

# The library puts these before each name when it was told to run despite them.
_SUPPRESSED = re.compile(
    r"(ACTIVITY-MISSING|CODE-COVERAGE|DEBUGGABLE|EMULATOR|ENG-BUILD|LOW-BATTERY|NOT-AOT-COMPILED"
    r"|SIMPLEPERF|UNLOCKED|UNSUSTAINED-ACTIVITY-MISSING)_"
)
# A comma before three digits groups thousands, as in [bufferSize_1,024].
_BETWEEN_PARAMETERS = re.compile(r"(?<!\d),|,(?!\d{3}\b)|\]\[|^\d+: ")


def recognises(root: Node) -> bool:
    entries = root.raw("benchmarks")
    return isinstance(entries, list) and any(
        isinstance(entry, Node) and ("metrics" in entry or "className" in entry)
        for entry in entries
    )


def read(root: Node) -> list[Benchmark]:
    entries = root.objects("benchmarks")
    if not any(map(_is_timed, entries)):
        cause = "nothing to import: no benchmark has the metric timeNs, as in a macrobenchmark"
        remedy = "Give the benchmarkData.json of a Microbenchmark module."
        raise InputError(root.path, cause, remedy)
    stated = {"route": "art"} | _device(root)
    found = []
    for entry in entries:
        if _is_timed(entry):
            found.append(_benchmark(entry, stated))
        else:
            warn(f"{entry.place()}: {quoted(entry.text('name'))} has no timeNs and is left out.")
    _mark_indices(found)
    return found


def _is_timed(entry: Node) -> bool:
    metrics = entry.raw("metrics")
    return isinstance(metrics, Node) and "timeNs" in metrics


def _device(root: Node) -> dict[str, str]:
    context = root.raw("context")
    build = context.raw("build") if isinstance(context, Node) else None
    model = build.text("model", "") if isinstance(build, Node) else ""
    return {"device": model} if model else {}


def _benchmark(entry: Node, stated: dict[str, str]) -> Benchmark:
    metric = entry.get("metrics", Node).get("timeNs", Node)
    runs = metric.get("runs", list)
    if not runs:
        raise metric.error('"runs" holds no times', "runs")
    samples = [
        Sample(1, metric.time_ns("runs", index, run, 1.0), entry.line)
        for index, run in enumerate(runs)
    ]
    name, class_name = entry.text("name"), entry.text("className", "")
    method, _, bracketed = name.partition("[")
    conditions = []
    while flag := _SUPPRESSED.match(method):
        conditions.append(flag[1].lower())
        method = method[flag.end() :]
    written = _BETWEEN_PARAMETERS.split(bracketed.removesuffix("]"))
    parameters = [_parameter(part.strip()) for part in written if part.strip()]
    if "params" in entry and not parameters:
        pairs = entry.get("params", Node).pairs
        parameters = [Parameter(tidy(k), tidy(v)) for k, v in pairs if isinstance(v, str)]
        name += f"[{','.join(map(str, parameters))}]" if parameters else ""
    return Benchmark(
        name=f"{class_name}.{name}" if class_name else name,
        stem=f"{class_name.rpartition('.')[2]}.{method}" if class_name else method,
        samples=samples,
        parameters=parameters,
        conditions=conditions,
        stated=stated,
    )


def _parameter(text: str) -> Parameter:
    if called := re.fullmatch(r"(\w+)\((.*)\)", text):
        return Parameter(called[1], called[2].strip())
    pair = re.fullmatch(r"([^=]+)=(.*)|(?i:(\w*(?:size|length|len|bytes)))[_ ](\d.*)", text)
    if not pair:
        return Parameter("", text)
    return Parameter((pair[1] or pair[3]).strip(), (pair[2] or pair[4] or "").strip())


def _mark_indices(found: list[Benchmark]) -> None:
    """JUnit numbers unnamed parameter sets from 0, and those numbers are not sizes."""
    numbered = {each.stem for each in found if each.parameters == [Parameter("", "0")]}
    for each in found:
        if each.stem in numbered and len(each.parameters) == 1 and not each.parameters[0].key:
            each.parameters = [Parameter("index", each.parameters[0].value)]
