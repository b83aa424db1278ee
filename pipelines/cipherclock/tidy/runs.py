"""Raw runs as tables: devices, cases, samples, warm-up batches, sensors and experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from cipherclock.raw import facts, lines
from cipherclock.raw.facts import Device
from cipherclock.raw.results import Context, Joiner
from cipherclock.raw.schema import Launch, Run, Status
from cipherclock.tidy import apart, app_costs, case_rows, conditions, experiments
from cipherclock.tidy.batches import Batches
from cipherclock.tidy.case_rows import CaseRow, Place
from cipherclock.tidy.conditions import DeviceName
from cipherclock.tidy.rows import table
from cipherclock.tidy.sensors.readings import Readings
from cipherstats.core.keys import KEY
from cipherstats.timing import calibration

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
    devices: dict[str, Device] = {}
    rows: list[tuple[CaseRow, Place]] = []
    samples, warmup, joiner = Batches(), Batches(), Joiner()
    in_experiments, baselines = Batches(), Batches()
    costs: list[tuple[int, app_costs.Cost]] = []
    for path in paths:
        for result in joiner.add(lines.read(path)):
            if not (device := devices.get(result.run.run)):
                device = devices[result.run.run] = _describe(result.run, devices)
            if case := result.case:
                samples.add(len(rows), case.samples, result)
                warmup.add(len(rows), case.warmup, result)
                if isinstance(result.launch, Launch) and result.launch.experiment:
                    in_experiments.add(len(rows), case.samples, result)
                    baselines.add(len(rows), case.baseline, result)
                    costs += ((len(rows), cost) for cost in app_costs.of(result))
                elif case_rows.is_rested_load(result):
                    in_experiments.add(len(rows), case.samples, result)
            rows.append((case_rows.of_case(result, device, path), case_rows.place(result, device)))
    cases = table(rows, CaseRow, Place)
    described = apart.keep_apart(cases, devices, pool_campaigns)
    is_retried = _are_retried(cases)
    _number_launches(cases, is_retried)
    _distrust_what_failed_once(cases, is_retried)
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
        timed.assign(undisturbed=calibration.undisturbed(timed)),
        warmup.table(cases).drop(columns="cycles"),
        of_experiments | {"app_costs": app_costs.joined(costs, cases)},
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


def _distrust_what_failed_once(cases: pd.DataFrame, is_retried: pd.Series) -> None:
    """Code that is wrong on one challenge may be wrong in calls that no check saw."""
    wrong = cases["reported"] & (cases["status"] == Status.FAILED) & ~is_retried
    same_code = [cases[name] for name in (*KEY, "size_bytes", "program_sha256")]
    tainted = wrong.groupby(same_code).transform("any") & (cases["status"] == Status.MEASURED)
    cases.loc[tainted, "status"] = Status.FAILED
    cases.loc[tainted, "reason"] = "it failed in another launch"
