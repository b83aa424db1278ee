"""Raw runs as tables: devices, cases, samples, warm-up batches, sensors and experiments."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from cipherclock.raw import facts, lines
from cipherclock.raw.facts import Device
from cipherclock.raw.results import Context, Joiner, Result
from cipherclock.raw.schema import Batch, Launch, Run, Status
from cipherclock.tidy import apart, conditions, experiments, rows
from cipherclock.tidy.conditions import DeviceName
from cipherclock.tidy.rows import CaseRow, Place, table
from cipherclock.tidy.sensors import Readings
from cipherstats.core.keys import KEY, group_ids
from cipherstats.timing.conditions import relative, undisturbed

# More than the rounds of any campaign.
LAUNCHES_PER_REPEAT = 1000


@dataclass(frozen=True)
class Tables:
    devices: pd.DataFrame
    cases: pd.DataFrame
    samples: pd.DataFrame
    warmup: pd.DataFrame
    experiments: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Those of sensors, waits and experiments, by name."""


def read(paths: Sequence[Path], *, pool_campaigns: bool = True) -> Tables:
    """The tables of these raw runs. Without `pool_campaigns`, a device's campaigns stay apart."""
    devices: dict[str, Device] = {}
    found: list[tuple[CaseRow, Place]] = []
    samples, warmup, joiner = _Batches(), _Batches(), Joiner()
    in_experiments, baselines = _Batches(), _Batches()
    costs: list[tuple[int, experiments.Cost]] = []
    for path in paths:
        for result in joiner.add(lines.read(path)):
            if not (device := devices.get(result.run.run)):
                device = devices[result.run.run] = _describe(result.run, devices)
            if case := result.case:
                samples.add(len(found), case.samples, result)
                warmup.add(len(found), case.warmup, result)
                if isinstance(result.launch, Launch) and result.launch.experiment:
                    in_experiments.add(len(found), case.samples, result)
                    baselines.add(len(found), case.baseline, result)
                    costs += ((len(found), cost) for cost in experiments.costs_of(result))
                elif rows.is_rested_load(result):
                    in_experiments.add(len(found), case.samples, result)
            found.append((rows.of_case(result, device, path), rows.place(result, device)))
    cases = table(found, CaseRow, Place)
    described = apart.keep_apart(cases, devices, pool_campaigns)
    is_retried = _are_retried(cases)
    _number_launches(cases, is_retried)
    _fail_what_failed_once(cases, is_retried)
    parts = {"sample": in_experiments, "baseline": baselines}
    batches = pd.concat(each.table(cases).assign(part=part) for part, each in parts.items())
    # Experiments study the disturbance, or pair their own batches, and so keep them all.
    batches = batches.drop(columns="yardstick")
    located = cases.assign(cpu=cases["cpu"].fillna(-1).astype("int64"))
    marks, of_experiments = _join_sensors(located, batches, joiner.contexts)
    cases = cases.join(marks[["cpu_c", "throttled"]])
    timed = samples.table(cases, "pinned", "throttled", "added", "campaign")
    return Tables(
        described,
        cases[~is_retried].drop(columns=list(Place._fields)).reset_index(drop=True),
        timed.assign(undisturbed=undisturbed(timed)),
        warmup.table(cases).drop(columns="cycles"),
        of_experiments | {"app_costs": experiments.app_costs(costs, cases)},
    )


def _join_sensors(
    cases: pd.DataFrame, batches: pd.DataFrame, contexts: Mapping[str, Context]
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    runs: dict[DeviceName, list[Context]] = {}
    for device, kind, run in cases[["device", "kind", "run"]].drop_duplicates().to_numpy():
        runs.setdefault(DeviceName(device, kind), []).append(contexts[run])
    readings = {device: Readings(own) for device, own in runs.items()}
    measured = cases[cases["status"] == Status.MEASURED]
    experiment = measured["experiment"].mask(measured["arm"] == "soak", "soak")
    special = measured.assign(experiment=experiment)[experiment != ""]
    return conditions.marks(measured, readings), {
        **conditions.describe(readings, runs),
        "experiment_samples": experiments.samples(special, batches, readings, contexts),
        "energy_windows": experiments.energy_windows(special, readings, contexts),
    }


def _describe(run: Run, earlier: Mapping[str, Device]) -> Device:
    """A device's first description stands for its later runs, in which cores may be offline."""
    new = facts.describe(run.device)
    alike = (each for each in earlier.values() if (each.id, each.setting) == (new.id, new.setting))
    return next(alike, new)


def _are_retried(cases: pd.DataFrame) -> pd.Series:
    """A transient fault counts only until the case has a result, and then only once."""
    same = [*KEY, "campaign", "program_sha256", "protocol", "size_bytes", "launch"]
    settled_first = cases.sort_values("is_transient", kind="stable")
    return cases["is_transient"] & settled_first.duplicated(same).reindex(cases.index)


def _number_launches(cases: pd.DataFrame, is_retried: pd.Series) -> None:
    """A launch is its round. Another campaign, or a bundle run twice, gets numbers of its own."""
    repeat = cases.groupby([*KEY, "campaign", "size_bytes", "launch", is_retried]).cumcount()
    sitting = cases.groupby([cases["campaign"], repeat]).ngroup()
    cases["launch"] += LAUNCHES_PER_REPEAT * sitting


def _fail_what_failed_once(cases: pd.DataFrame, is_retried: pd.Series) -> None:
    """Code that is wrong on one challenge may be wrong in calls that no check saw."""
    wrong = cases["reported"] & (cases["status"] == Status.FAILED) & ~is_retried
    same_code = [cases[name] for name in (*KEY, "size_bytes", "program_sha256")]
    tainted = wrong.groupby(same_code).transform("any") & (cases["status"] == Status.MEASURED)
    cases.loc[tainted, "status"] = Status.FAILED
    cases.loc[tainted, "reason"] = "it failed in another launch"


class _Batches:
    """The batches of many cases. Flat arrays, as an object per sample would not fit in memory."""

    _FIELDS = (
        "case",
        "sample",
        "calls",
        "start_ns",
        "wall_ns",
        "cpu_ns",
        "moved",
        "slept",
        "before_ns",
        "after_ns",
        "counted",
    )

    def __init__(self) -> None:
        self._values = array("q")

    def add(self, case: int, batches: Sequence[Batch], result: Result) -> None:
        origin_ns = result.launch.start_ns if isinstance(result.launch, Launch) else 0
        for sample, each in enumerate(batches):
            self._values.extend(
                (
                    case,
                    sample,
                    each.calls,
                    each.start_ns - origin_ns,
                    each.wall_ns,
                    each.cpu_ns,
                    each.moved,
                    each.slept,
                    each.before_ns,
                    each.after_ns,
                    each.counted,
                )
            )

    def table(self, cases: pd.DataFrame, *also: str) -> pd.DataFrame:
        """`also` names further columns of `cases` that each batch is to have."""
        values = np.frombuffer(self._values, dtype=np.int64).reshape(-1, len(self._FIELDS))
        measured = (cases["status"] == Status.MEASURED).to_numpy()[values[:, 0]]
        field = dict(
            zip(self._FIELDS, (values if measured.all() else values[measured]).T, strict=True)
        )
        pool = group_ids(cases, ["device", "campaign", "cluster", "route"])
        counted = cases["counts_cycles"].to_numpy()[field["case"]] & (field["counted"] > 0)
        labels = cases[[*KEY, "size_bytes", "launch", *also]]
        labels = labels.astype({name: "category" for name in (*KEY, "campaign") if name in labels})
        return (
            labels.take(field["case"])
            .reset_index(drop=True)
            .assign(
                sample=field["sample"],
                time_ns=field["wall_ns"] / field["calls"],
                cpu_ns=field["cpu_ns"] / field["calls"],
                calls=field["calls"],
                moved=field["moved"].astype(bool),
                slept=field["slept"].astype(bool),
                start_ns=field["start_ns"],
                yardstick=relative(field["before_ns"], field["after_ns"], pool[field["case"]]),
                cycles=np.where(counted, field["counted"] / field["calls"], np.nan),
            )
        )
