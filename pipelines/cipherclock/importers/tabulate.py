"""Turns other tools' benchmarks into samples, each benchmark in a case of its own."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cipherclock.common.console import warn
from cipherclock.common.errors import InputError
from cipherclock.importers import columns, identity
from cipherclock.importers.benchmark import Benchmark, Parameter, check_count
from cipherclock.importers.feedback import LeftOut
from cipherclock.importers.naming import names
from cipherclock.importers.naming.mapping import Rule
from cipherclock.importers.naming.names import UNKNOWN
from cipherstats.core.keys import KEY

# These can change on one machine, so a mapping that names the device overrules them.
_NAMES_MACHINE = ("host", "mhz")


@dataclass
class _Case:
    benchmark: Benchmark
    labels: dict[str, str]
    size_bytes: int
    settings: str
    names_machine: bool

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.size_bytes, *(self.labels[column].casefold() for column in KEY))


def samples(
    path: Path, benchmarks: list[Benchmark], rules: list[Rule], left_out: LeftOut
) -> pd.DataFrame:
    check_count(path, len(benchmarks))
    rules = [rule for rule in rules if rule.file.fullmatch(path.name)]
    cases = []
    for benchmark in benchmarks:
        try:
            cases.append(_case(path, benchmark, rules))
        except ValueError as error:
            place = f"{path}:{benchmark.samples[0].line}"
            left_out.add(InputError(place, str(error), "Correct the file, or give a mapping."))
    left_out.report(bool(cases))
    if not cases:
        cause = "nothing to import: no benchmark in it has a result"
        raise InputError(path, cause, "Run the tool to its end and save all of its output.")
    for rule in rules:
        if not any(rule.benchmark.fullmatch(each.name) for each in benchmarks):
            example = columns.quoted(benchmarks[0].name)
            warn(f"{rule.place}: the rule fits nothing in {path}, whose names are like {example}.")
    _keep_apart(cases)
    return _table(path, cases)


def _case(path: Path, benchmark: Benchmark, rules: list[Rule]) -> _Case:
    if len(benchmark.name) > columns.MAX_NAME_CHARS:
        raise ValueError(f"a name is longer than the limit of {columns.MAX_NAME_CHARS} characters")
    stem, parameters, size_bytes = benchmark.stem, benchmark.parameters, benchmark.size_bytes
    mapped: dict[str, str] = {}
    for rule in rules:
        if match := rule.benchmark.fullmatch(benchmark.name):
            mapped |= rule.labels
            # A log that says there is no message is right.
            if rule.size_bytes is not None and (stem or benchmark.size_bytes != 0):
                size_bytes = rule.size_bytes
            elif match.re.groups:
                size_bytes = columns.size_bytes(match["size"])
                stem, parameters = _without_size(benchmark, match)
    if benchmark.is_rate and not size_bytes:
        raise ValueError(f"nothing gives the size_bytes of {columns.quoted(benchmark.name)}")
    if benchmark.is_rate and size_bytes:
        scale = size_bytes / (benchmark.size_bytes or 1)
        scaled = [each._replace(time_ns=each.time_ns * scale) for each in benchmark.samples]
        benchmark = replace(benchmark, samples=scaled)
    reading = names.read(stem, parameters, size_bytes)
    read = {"algorithm": reading.algorithm or stem, "operation": reading.operation}
    read |= {"library": reading.library} if reading.library else {}
    fallback = columns.DEFAULTS | {"device": path.stem.strip() or UNKNOWN, "library": UNKNOWN}
    labels = fallback | benchmark.assumed | read | benchmark.stated | mapped
    variant = [mapped["variant"]] if "variant" in mapped else reading.rest
    labels["variant"] = " ".join([*variant, *benchmark.conditions])
    spelt = {column: columns.spell(column, label) for column, label in labels.items()}
    if stem and not reading.algorithm and "algorithm" not in mapped:
        # The name was found to be no algorithm of ours, so no alias may make it one.
        spelt["algorithm"] = stem
    said = benchmark.settings | dict.fromkeys(_NAMES_MACHINE if "device" in mapped else (), "")
    is_named = bool(said.get("host")) or "device" in benchmark.stated | mapped
    return _Case(benchmark, spelt, reading.size_bytes, identity.words(said), is_named)


def _without_size(benchmark: Benchmark, match: re.Match[str]) -> tuple[str, list[Parameter]]:
    """The stem and parameters less the matched size, which would make each size a series."""
    before, size = benchmark.name[: match.start("size")], match["size"]
    position = len(benchmark.name)
    for index, parameter in reversed(list(enumerate(benchmark.parameters))):
        position = benchmark.name.rfind(parameter.value, 0, position)
        if position == len(before) and parameter.value == size:
            return benchmark.stem, benchmark.parameters[:index] + benchmark.parameters[index + 1 :]
    offset = len(before) - benchmark.name.find(benchmark.stem)
    if benchmark.stem in benchmark.name and 0 <= offset < len(benchmark.stem):
        stem = benchmark.stem[:offset].rstrip("_- ") + benchmark.stem[offset + len(size) :]
        return stem or benchmark.stem, benchmark.parameters
    return benchmark.stem, benchmark.parameters


def _keep_apart(cases: list[_Case]) -> None:
    """Pooling two benchmarks would give a time that neither had, so their names part them."""
    for mark in (_name_without_parameters, lambda benchmark: benchmark.name):
        sharing = defaultdict(list)
        for case in cases:
            # A tool that states the algorithm has no names to tell apart, only spellings.
            if "algorithm" not in case.benchmark.stated:
                sharing[case.identity].append(case)
        marks_of = ({mark(case.benchmark) for case in group} for group in sharing.values())
        clashing = {name for marks in marks_of if len(marks) > 1 for name in marks}
        for case in cases:
            if mark(case.benchmark) in clashing:
                case.labels["variant"] = f"{case.labels['variant']} {mark(case.benchmark)}".strip()


def _name_without_parameters(benchmark: Benchmark) -> str:
    return benchmark.name.partition(benchmark.stem or " ")[0] + benchmark.stem


def _table(path: Path, cases: list[_Case]) -> pd.DataFrame:
    rows = [sample for case in cases for sample in case.benchmark.samples]
    case_of_row = np.repeat(np.arange(len(cases)), [len(case.benchmark.samples) for case in cases])
    time_ns = pd.Series([row.time_ns for row in rows])
    # Named after the times: two runs are two launches, and a copy of a file adds none.
    run = identity.source_of(time_ns)
    sources = ["" if case.names_machine else f"source={run[:6]}" for case in cases]
    launches, launch_of_row = np.unique([row.launch for row in rows], return_inverse=True)
    labels = {
        column: columns.categorical([case.labels[column] for case in cases], case_of_row)
        for column in KEY
    }
    return pd.DataFrame(
        {
            **labels,
            "size_bytes": np.array([case.size_bytes for case in cases], np.int64)[case_of_row],
            "launch": columns.categorical([f"{run}-{each}" for each in launches], launch_of_row),
            "time_ns": time_ns,
            "file": columns.constant(columns.tidy(path.name), len(rows)),
            "line": np.array([row.line for row in rows], np.int32),
            "benchmark": pd.Categorical([case.benchmark.name for case in cases]).take(case_of_row),
            identity.SETTINGS: columns.categorical([case.settings for case in cases], case_of_row),
            identity.SOURCE: columns.categorical(sources, case_of_row),
        }
    )
