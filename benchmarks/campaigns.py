"""Where the time of a real campaign goes: per case, outside the payloads, and in `dvc repro`."""

import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from benchmarks import commands
from benchmarks.rows import Row, Target, alternate, median_row
from cipherclock.build import payload
from cipherclock.commands import init
from cipherclock.common import resources
from cipherclock.common.abi import host_abi
from cipherclock.device import support
from cipherclock.plan import plan, suite_file
from cipherclock.plan.planned import Planned
from cipherclock.raw import lines, listing
from cipherclock.raw.schema import Exit
from cipherclock.tidy import runs
from cipherstats.core.keys import CASE

# A tenth of `openssl speed`'s default, and a fiftieth of JMH's.
_NATIVE_CASE_S, _JAVA_CASE_S = 0.3, 10
# All of `full` takes most of a day.
_SAMPLED_NATIVE_SERIES, _SAMPLED_JAVA_SERIES = 100, 10


class _Stage(NamedTuple):
    case_s: float
    outside_percent: float


def stage_rows(_: int) -> Iterator[Row]:
    """One run each: a share is taken within its run, and a case's time is set by the protocol."""
    with commands.scratch() as folder:
        for name, chosen, most_s in (
            ("the native part of quick", _native_quick(), _NATIVE_CASE_S),
            ("a native sample of full", _sample(False, _SAMPLED_NATIVE_SERIES), _NATIVE_CASE_S),
            ("a Java sample of full", _sample(True, _SAMPLED_JAVA_SERIES), _JAVA_CASE_S),
        ):
            stage = _measure(folder / name, chosen, "host")
            yield _single("wall time per case, s", name, stage.case_s, most_s)
            yield _single("outside the payloads on the host, %", name, stage.outside_percent, 5)


def adb_rows(_: int) -> Iterator[Row]:
    """The test phone is the real adbd in a sandbox on this machine. It has no Java."""
    sys.path.append(str(resources.ROOT / "tests"))
    from phones import lab

    try:
        lab.require()
    except pytest.skip.Exception as reason:
        print(f"adb: skipped, as {reason}", file=sys.stderr)
        return
    with commands.scratch() as folder, lab.Lab(folder / "lab") as network:
        network.add_phone()
        stage = _measure(folder / "study", _native_quick(), "adb", network.inside, network.env)
    yield _single(
        "outside the payloads over adb, %", "the native part of quick", stage.outside_percent, 10
    )


def repro_rows(pairs: int) -> Iterator[Row]:
    with commands.scratch() as parent:
        folder = parent / "study"
        init.create(folder)

        def repro_s() -> float:
            return commands.run(["dvc", "repro"], folder).wall_s

        def edited_s() -> float:
            with (folder / "notebooks/mine.py").open("a") as notebook:
                notebook.write("\n# %% [markdown]\n# An edit.\n")
            return repro_s()

        repro_s()
        edits_s, idles_s = zip(*alternate(edited_s, repro_s, pairs), strict=True)
    yield median_row("dvc repro, one notebook edited, s", "quick", edits_s, Target(most=30))
    yield median_row("dvc repro, nothing changed, s", "quick", idles_s, Target(most=5))


def _single(case: str, against: str, value: float, most: float) -> Row:
    return Row(case, against, value, None, 1, Target(most=most))


def _measure(
    folder: Path,
    chosen: object,
    target: str,
    prefix: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
) -> _Stage:
    folder.mkdir()
    campaign = {"name": "benchmark", "suite": "suite.yaml", "targets": [target]}
    params = {"campaign": campaign, "payload": {"abis": [host_abi()] * (target != "host")}}
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    (folder / "suite.yaml").write_text(yaml.safe_dump(chosen))
    commands.run(["cipherclock", "stage", "build"], folder)
    wall_s = commands.run([*prefix, "cipherclock", "stage", "measure"], folder, env).wall_s
    [path] = (folder / listing.FOLDER).glob("*.jsonl")
    records = [line.record for line in lines.read(path)]
    inside_s = sum(each.elapsed_ns for each in records if isinstance(each, Exit)) / 1e9
    cases = len(runs.read([path]).samples.drop_duplicates(CASE))
    return _Stage(wall_s / cases, 100 * (1 - inside_s / wall_s))


def _native_quick() -> object:
    # This loader leaves `off` a word.
    chosen = yaml.load(suite_file.locate("quick").read_text(), yaml.BaseLoader)
    chosen["cases"] = [
        group
        for group in chosen["cases"]
        if "experiment" not in group and "platform" not in group["libraries"]
    ]
    return chosen


def _sample(is_java: bool, count: int) -> object:
    """So many of the series of `full` that this machine supports, always the same."""
    planned = [
        each for each in plan.for_device(suite_file.load("full"), None) if each.is_java == is_java
    ]
    drawn = support.on_host(random.Random(0).sample(planned, 5 * count), payload.Payload())
    return {"cases": [_group(each) for each in drawn if not each.unsupported][:count]}


def _group(planned: Planned) -> dict[str, object]:
    series = planned.series
    return {
        "libraries": series.library,
        "algorithms": series.algorithm,
        "operations": series.operation,
        "scopes": series.scope,
        "hardware": series.hardware,
    }
