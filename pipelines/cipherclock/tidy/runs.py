"""Raw runs as tables: devices, cases, samples, warm-up batches, sensors and experiments."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from cipherclock.raw import facts
from cipherclock.raw.facts import Device
from cipherclock.raw.results import Context, Joiner
from cipherclock.raw.schema import Batch, Launch, Run, Status
from cipherclock.tidy import experiments, rows
from cipherclock.tidy.campaigns import Campaigns, keep_apart
from cipherclock.tidy.experiments import DeviceName
from cipherclock.tidy.rows import CaseRow, Place, table
from cipherclock.tidy.sensors import Readings
from cipherstats.core.keys import KEY, group_ids, with_default_variant
from cipherstats.timing import calibration

# More than the rounds of any campaign but the gate's, which takes a multiple.
LAUNCHES_PER_REPEAT = 1000
_OCCASION = ("campaign", "condition")


@dataclass(frozen=True)
class Tables:
    devices: pd.DataFrame
    cases: pd.DataFrame
    samples: pd.DataFrame
    warmup: pd.DataFrame
    experiments: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Those of campaigns, sensors, waits and experiments, by name."""


def read(paths: Sequence[Path]) -> Tables:
    """The tables of these raw runs. The first one's campaign leads."""
    devices: dict[str, Device] = {}
    found: list[tuple[CaseRow, Place]] = []
    samples, warmup, joiner = _Batches(), _Batches(), Joiner()
    in_experiments, baselines = _Batches(), _Batches()
    costs: list[tuple[int, experiments.Cost]] = []
    campaigns = Campaigns()
    for path in paths:
        for result in joiner.add(campaigns.read(path)):
            if not (device := devices.get(result.run.run)):
                device = devices[result.run.run] = _describe(result.run, devices)
            if case := result.case:
                samples.add(len(found), case.samples)
                warmup.add(len(found), case.warmup)
                if isinstance(result.launch, Launch) and result.launch.experiment:
                    in_experiments.add(len(found), case.samples)
                    baselines.add(len(found), case.baseline)
                    costs += ((len(found), cost) for cost in experiments.costs_of(result))
                elif rows.is_rested_load(result):
                    in_experiments.add(len(found), case.samples)
            found.append((rows.of_case(result, device, path), rows.place(result, device)))
    cases = table(found, CaseRow, Place)
    cases["campaign"] = cases["run"].map(campaigns.names()).astype("str")
    described = _name_devices(cases, devices)
    held = keep_apart(cases, devices)
    cases = with_default_variant(cases)
    is_retried = _are_retried(cases)
    _number_launches(cases, is_retried)
    _fail_what_failed_once(cases)
    parts = {"sample": in_experiments, "baseline": baselines}
    usual = samples.readings(cases)
    batches = pd.concat(each.table(cases, usual).assign(part=name) for name, each in parts.items())
    located = cases.assign(cpu=cases["cpu"].fillna(-1).astype("int64"))
    marks, of_experiments = _join_sensors(located, batches, joiner.contexts)
    cases = cases.join(marks[["cpu_c", "throttled"]])
    return Tables(
        described,
        cases[~is_retried].drop(columns=[*Place._fields, "system"]).reset_index(drop=True),
        samples.table(cases, usual, "pinned", "throttled", "added", *_OCCASION),
        warmup.table(cases, usual).drop(columns=["cycles", "undisturbed"]),
        of_experiments | {"app_costs": experiments.app_costs(costs, cases), "campaigns": held},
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
    return experiments.marks(measured, readings), {
        **experiments.describe(readings, runs),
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
    times = 1 + max(cases["launch"], default=0) // LAUNCHES_PER_REPEAT
    cases["launch"] += times * LAUNCHES_PER_REPEAT * sitting


def _fail_what_failed_once(cases: pd.DataFrame) -> None:
    """Code that is wrong or crashes in one launch may be wrong in calls that no check saw."""
    wrong = (cases["status"] == Status.FAILED) & ~cases["is_transient"]
    same_code = [cases[name] for name in (*KEY, "size_bytes", "program_sha256")]
    tainted = wrong.groupby(same_code).transform("any") & (cases["status"] == Status.MEASURED)
    cases.loc[tainted, "status"] = Status.FAILED
    cases.loc[tainted, "reason"] = "it failed in another launch"


class _Batches:
    """The batches of many cases. Flat arrays, as an object per sample would not fit in memory."""

    _FIELDS = ("case", "sample", *Batch.__struct_fields__)

    def __init__(self) -> None:
        self._values = array("q")

    def add(self, case: int, batches: Sequence[Batch]) -> None:
        for sample, each in enumerate(batches):
            self._values.extend((case, sample, *msgspec.structs.astuple(each)))

    def _fields(self, cases: pd.DataFrame) -> dict[str, np.ndarray]:
        values = np.frombuffer(self._values, dtype=np.int64).reshape(-1, len(self._FIELDS))
        measured = (cases["status"] == Status.MEASURED).to_numpy()[values[:, 0]]
        return dict(
            zip(self._FIELDS, (values if measured.all() else values[measured]).T, strict=True)
        )

    def readings(self, cases: pd.DataFrame) -> calibration.Readings:
        field = self._fields(cases)
        loop_ns, clock_khz = (
            np.stack([field[f"before_{unit}"], field[f"after_{unit}"]]) for unit in ("ns", "khz")
        )
        # An emulator runs the chain at a pace of its own.
        is_real = (cases["kind"] != "emulated").to_numpy()[field["case"]]
        # A condition may cap the clock. Times at another condition's top clock would hide that.
        core = ["device", "cluster", "condition", "system"]
        return calibration.Readings(
            np.where(loop_ns > 0, loop_ns, np.nan),
            np.where((clock_khz > 0) & is_real, clock_khz / 1000, np.nan),
            group_ids(cases, core)[field["case"]],
            group_ids(cases, [*core, "campaign", "route"])[field["case"]],
        )

    def table(self, cases: pd.DataFrame, usual: calibration.Readings, *also: str) -> pd.DataFrame:
        """`also` names further columns of `cases` that each batch is to have."""
        field = self._fields(cases)
        counted = cases["counts_cycles"].to_numpy()[field["case"]] & (field["counted"] > 0)
        labels = cases[[*KEY, "size_bytes", "launch", *also]]
        labels = labels.astype({name: "category" for name in (*KEY, *_OCCASION) if name in labels})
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
                start_ns=field["start_ns"] - cases["origin_ns"].to_numpy()[field["case"]],
                waited=pd.arrays.BooleanArray(field["waits"] > 0, field["waits"] < 0),
                queued_ns=field["queued_ns"] / field["calls"],
                **self.readings(cases).columns(usual),
                cycles=np.where(counted, field["counted"] / field["calls"], np.nan),
                undisturbed=calibration.undisturbed,
            )
        )


def _name_devices(cases: pd.DataFrame, device_of_run: Mapping[str, Device]) -> pd.DataFrame:
    """Give each device one name in all its runs. Returns the devices, as each first was."""
    named = facts.told_apart(device_of_run.values())
    by_run = {
        run: each.name.removesuffix(each.id[:6]) + each.id[: named[each.id].id_digits]
        for run, each in device_of_run.items()
    }
    cases["device"] = cases["run"].map(by_run).astype("str")
    firsts = cases.drop_duplicates("device")[["device", "run"]].to_numpy()
    return rows.devices({name: device_of_run[run] for name, run in firsts})
