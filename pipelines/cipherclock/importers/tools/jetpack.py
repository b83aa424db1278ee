"""The benchmarkData.json of Jetpack Microbenchmark. All of a file's runs share one process."""

import re

from cipherclock.common.errors import InputError
from cipherclock.importers.benchmark import Benchmark, Parameter, Sample, check_count
from cipherclock.importers.columns import quoted
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.identity import fingerprint
from cipherclock.importers.tools.json_tree import Node

# The library puts these before each name when it was told to run despite them.
_SUPPRESSED = re.compile(
    r"(ACTIVITY-MISSING|CODE-COVERAGE|DEBUGGABLE|EMULATOR|ENG-BUILD|LOW-BATTERY|NOT-AOT-COMPILED"
    r"|SIMPLEPERF|UNLOCKED|UNSUSTAINED-ACTIVITY-MISSING)_"
)
# A comma before three digits groups thousands, as in [bufferSize_1,024].
_BETWEEN_PARAMETERS = re.compile(r"(?<!\d),|,(?!\d{3}\b)|\]\[|^\d+: ")


def read(context: Node, entries: list[Node], left_out: LeftOut) -> list[Benchmark]:
    if not any("timeNs" in entry.within("metrics") for entry in entries):
        cause = "nothing to import: no benchmark has the metric timeNs, as in a macrobenchmark"
        remedy = "Give the benchmarkData.json of a Microbenchmark module."
        raise InputError(context.path, cause, remedy)
    check_count(context.path, len(entries))
    model, found = context.within("build").shown("model"), []
    stated, settings = {"route": "art"} | ({"device": model} if model else {}), _settings(context)
    for entry in entries:
        with left_out.on_error():
            found.append(_benchmark(entry, stated, settings))
    _mark_indices(found)
    return found


def _settings(context: Node) -> dict[str, str]:
    build, ram_bytes = context.within("build"), context.raw("memTotalBytes")
    chip = " ".join([*map(build.shown, ("brand", "device")), context.shown("cpuMaxFreqHz")])
    return {
        "android": build.within("version").shown("sdk"),
        "cpu_count": context.shown("cpuCoreCount"),
        # What the kernel leaves of the memory changes a little from boot to boot.
        "ram": f"{ram_bytes / 2**30:.0f}GiB" if isinstance(ram_bytes, float) else "",
        "system": fingerprint(chip + build.shown("fingerprint")),
        "art": context.shown("artMainlineVersion"),
        "compilation": context.shown("compilationMode"),
        "locked": context.shown("cpuLocked").lower(),
        "sustained": context.shown("sustainedPerformanceModeEnabled").lower(),
    }


def _benchmark(entry: Node, stated: dict[str, str], settings: dict[str, str]) -> Benchmark:
    if "timeNs" not in entry.within("metrics"):
        raise entry.error(f"{quoted(entry.text('name'))} has no timeNs", "")
    metric = entry.within("metrics").get("timeNs", Node)
    runs = metric.get("runs", list)
    if not runs:
        raise metric.error('"runs" holds no times')
    samples = [Sample(1, metric.time_ns("runs", run, 1.0), entry.line) for run in runs]
    name, class_name = entry.text("name"), entry.text("className", "")
    method, _, bracketed = name.partition("[")
    conditions = []
    while flag := _SUPPRESSED.match(method):
        conditions.append(flag[1].lower())
        method = method[flag.end() :]
    written = _BETWEEN_PARAMETERS.split(bracketed.removesuffix("]"))
    parameters = [_parameter(part.strip()) for part in written if part.strip()]
    if not parameters:
        parameters = [Parameter(*pair) for pair in entry.within("params").texts()]
        name += f"[{','.join(map(str, parameters))}]" if parameters else ""
    return Benchmark(
        name=f"{class_name}.{name}" if class_name else name,
        stem=f"{class_name.rpartition('.')[2]}.{method}" if class_name else method,
        samples=samples,
        parameters=parameters,
        conditions=conditions,
        stated=stated,
        settings=settings,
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
