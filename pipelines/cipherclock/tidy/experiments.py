"""The tidy tables of sensors, waits and experiments, and the marks that readings put on cases."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherclock.raw import dumpsys
from cipherclock.raw.results import Context, Result
from cipherclock.raw.schema import Launch, Status, Waited
from cipherclock.raw.sensors import SENSORS
from cipherclock.tidy.rows import table, typed
from cipherclock.tidy.sensors import CACHED, Availability, Readings, Verdict
from cipherstats.core.keys import CASE, KEY, Floats

_READINGS = {
    **dict.fromkeys(["device", "kind", "run"], "str"),
    **dict.fromkeys(["elapsed_s", "runner_cpu_s"], "float64"),
    "step": "int64",
    **dict.fromkeys([*(each.column for each in SENSORS), "plugged"], "float64"),
}
_LAUNCH = [*CASE, "launch"]
# A suspend lasts far longer than this.
_SLEEP_NS = 200_000_000
# With fewer calls, under five lie above the 99th percentile.
_CALLS_FOR_P99 = 500


class DeviceName(NamedTuple):
    device: str
    kind: str


class _WaitRow(NamedTuple):
    purpose: str
    round: int
    outcome: str
    waited_s: float
    excess_c: float


def describe(
    readings: Mapping[DeviceName, Readings], contexts: Mapping[DeviceName, Sequence[Context]]
) -> dict[str, pd.DataFrame]:
    sensors = [(device, row) for device, own in readings.items() for row in own.availability]
    zones = [(device, row) for device, own in readings.items() for row in own.verdicts]
    runs = [(device, context) for device, own in contexts.items() for context in own]
    waits = [
        (device, _WaitRow(w.purpose, w.round, w.outcome, w.elapsed_ns / 1e9, w.excess_c))
        for device, context in runs
        for w in context.waits
    ]
    taken = [_readings(device, readings[device], each) for device, each in runs if each.readings]
    return {
        "sensors": table(sensors, DeviceName, Availability),
        "zones": table(zones, DeviceName, Verdict),
        "waits": table(waits, DeviceName, _WaitRow),
        "readings": pd.concat(taken, ignore_index=True) if taken else typed([], _READINGS),
    }


def marks(spans: pd.DataFrame, readings: Mapping[DeviceName, Readings]) -> pd.DataFrame:
    """What the sensors said during each span: a row with device, run, cpu, start and end."""
    found = np.full((len(spans), 3), np.nan)
    groups = spans.groupby(["device", "kind", "run", "cpu"], observed=True).indices
    for key, rows in groups.items():
        assert isinstance(key, tuple)
        device, kind, run, cpu = key
        own = readings[DeviceName(device, kind)]
        start_ns, end_ns = spans[["from_ns", "to_ns"]].iloc[rows].to_numpy(dtype=np.float64).T
        middle_ns = (start_ns + end_ns) / 2
        found[rows, 0] = own.nearest("cpu_c", run, middle_ns)
        found[rows, 1] = own.nearest("cpu_mhz", run, middle_ns, cpu)
        found[rows, 2] = own.throttled(run, start_ns, end_ns, cpu)
    frame = pd.DataFrame(found, spans.index, ["cpu_c", "cpu_mhz", "throttled"])
    return frame.astype({"throttled": "boolean"})


def _readings(device: DeviceName, own: Readings, context: Context) -> pd.DataFrame:
    rows = own.rows[context.run.run]
    frame = pd.DataFrame(
        {
            **device._asdict(),
            "run": context.run.run,
            "elapsed_s": (own.at_ns[rows] - own.at_ns[rows.start]) / 1e9,
            "runner_cpu_s": [each.runner_cpu_ns / 1e9 for each in context.readings],
            "step": [each.step for each in context.readings],
            **{column: values[rows] for column, values in own.values.items()},
            "plugged": own.plugged[rows],
        }
    )
    return frame.astype(_READINGS)


class _Window(NamedTuple):
    phase: str
    obstacle: str
    duration_s: float
    ops_per_s: float
    voltage_v: float
    current_a: float
    counter_mah: float
    counter_s: float
    counter_step_mah: float
    stats_mah: float = math.nan
    stats_shell_mah: float = math.nan
    stats_s: float = math.nan
    rails_j: float = math.nan
    rails_s: float = math.nan


def samples(
    cases: pd.DataFrame,
    batches: pd.DataFrame,
    readings: Mapping[DeviceName, Readings],
    contexts: Mapping[str, Context],
) -> pd.DataFrame:
    """The table `experiment_samples`: the samples and baselines of `cases` beside the sensors."""
    slots = {
        (wait.run, wait.step + wait.launch_in): wait
        for context in contexts.values()
        for wait in context.waits
        if wait.slot
    }
    own = [slots.get(key) for key in zip(cases["run"], cases["step"], strict=True)]
    periods_ns = [
        readings[DeviceName(*device)].period_ns.get("cpu_c", math.nan)
        for device in zip(cases["device"], cases["kind"], strict=True)
    ]
    launches = cases[[*_LAUNCH, "experiment", "arm", "window_s", "run", "cpu", "origin_ns"]].assign(
        slot=pd.array([each.slot if each else "" for each in own], dtype="str"),
        day=pd.array([_day(each) if each else "" for each in own], dtype="str"),
        cpu_c_period_s=np.array(periods_ns, dtype=np.float64) / 1e9,
    )
    joined = batches.astype(dict.fromkeys(KEY, "str")).merge(launches, on=_LAUNCH)
    from_ns = joined["origin_ns"] + joined["start_ns"]
    spans = joined.assign(from_ns=from_ns, to_ns=from_ns + joined["time_ns"] * joined["calls"])
    return joined.drop(columns=["run", "cpu", "origin_ns"]).join(marks(spans, readings))


def energy_windows(
    cases: pd.DataFrame, readings: Mapping[DeviceName, Readings], contexts: Mapping[str, Context]
) -> pd.DataFrame:
    """An idle and a load row for each measured case, unless a stop came between the two."""
    steps_mah = {device: _counter_step_mah(own) for device, own in readings.items()}
    loaded = cases[cases["experiment"] == "energy"].reset_index(drop=True)
    found = [
        (at, window)
        for at, case in enumerate(loaded.to_dict("records"))
        for device in [DeviceName(case["device"], case["kind"])]
        for window in _windows(case, readings[device], contexts[case["run"]], steps_mah[device])
    ]
    names = loaded[_LAUNCH].take([at for at, _ in found]).reset_index(drop=True)
    return names.join(table(((window,) for _, window in found), _Window))


def _day(wait: Waited) -> str:
    """A slot that runs past midnight belongs to the day on which it opened."""
    return datetime.fromtimestamp(wait.slot_opened_local_s, UTC).date().isoformat()


def _windows(
    case: Mapping[Any, Any], own: Readings, context: Context, step_mah: float
) -> Iterator[_Window]:
    waits = {w.purpose: w for w in context.waits if w.step + w.launch_in == case["step"]}
    spans = {"load": (case["from_ns"], case["to_ns"])}
    if idle := waits.get("idle"):
        spans["idle"] = idle.start_ns, idle.start_ns + idle.elapsed_ns
    for phase, (start_ns, end_ns) in spans.items():
        rows = own.between(case["run"], start_ns, end_ns)
        duration_s = (end_ns - start_ns) / 1e9
        charge_mah = own.values["charge_mah"][rows]
        known = np.flatnonzero(~np.isnan(charge_mah))
        current_a = own.values["current_a"][rows]
        if context.run.traits.skips_stale_battery_values:
            counted_by, current_by = (own.sources.get(each) for each in ("charge_mah", "current_a"))
            # Android passes on a value that may be minutes old, and so belong to the window before.
            if counted_by and not counted_by.is_file and len(updated := _updates(charge_mah)) > 1:
                known = updated
            if current_by and current_by.name == CACHED:
                current_a = current_a[min(_updates(current_a), default=len(current_a)) :]
        ends = known[[0, -1]] if len(known) > 1 else None
        yield _Window(
            phase=phase,
            obstacle=_obstacle(own, rows),
            duration_s=duration_s,
            ops_per_s=case["calls"] / duration_s if phase == "load" else 0,
            voltage_v=_mean(own.values["voltage_v"][rows]),
            current_a=_mean(current_a),
            counter_step_mah=step_mah,
            counter_mah=math.nan if ends is None else -np.diff(charge_mah[ends])[0],
            counter_s=math.nan if ends is None else np.diff(own.at_ns[rows][ends])[0] / 1e9,
            **_rails(own, rows),
            **_estimate(waits.get(f"{phase} reset"), waits.get(f"{phase} batterystats")),
        )


def _updates(values: Floats) -> NDArray[np.intp]:
    """Where a value differs from the one before it, and so is known to be fresh."""
    known = np.flatnonzero(~np.isnan(values))
    return np.asarray(known[1:][np.diff(values[known]) != 0])


def _rails(own: Readings, rows: slice) -> dict[str, float]:
    """A charger does not disturb the rails. A meter that fell was restarted, or lost a rail."""
    known = ~np.isnan(own.rails_j[rows])
    energy_j, at_ns = own.rails_j[rows][known], own.at_ns[rows][known]
    if len(energy_j) < 2 or (np.diff(energy_j) < 0).any() or _slept(own, rows):
        return {}
    return {"rails_j": energy_j[-1] - energy_j[0], "rails_s": (at_ns[-1] - at_ns[0]) / 1e9}


def _slept(own: Readings, rows: slice) -> bool:
    return bool(np.ptp(own.asleep_ns[rows]) > _SLEEP_NS)


def _obstacle(own: Readings, rows: slice) -> str:
    if (own.plugged[rows] == 1).any():
        return "a charger was connected"
    if not (own.plugged[rows] == 0).any():
        return "no reading shows that it ran on its battery"
    return "the device slept" if _slept(own, rows) else ""


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def _counter_step_mah(own: Readings) -> float:
    """How far the counter moves when it moves, whether it steps by charge or by time."""
    counts = [own.values["charge_mah"][rows] for rows in own.rows.values()]
    drops = -np.concatenate([np.diff(each[~np.isnan(each)]) for each in counts])
    return float(np.median(drops[drops > 0])) if (drops > 0).any() else math.nan


def _estimate(reset: Waited | None, answer: Waited | None) -> dict[str, float]:
    # Without a reset, the figures would cover all the time since the last charge.
    if not reset or not answer or reset.outcome != "done":
        return {}
    stats = dumpsys.batterystats(answer.output)
    # The shell has no line until it has used something.
    unlisted = math.isnan(stats.shell_drain_mah) and not math.isnan(stats.drain_mah)
    return {
        "stats_mah": stats.drain_mah,
        "stats_shell_mah": 0 if unlisted else stats.shell_drain_mah,
        "stats_s": (answer.start_ns - reset.start_ns - reset.elapsed_ns) / 1e9,
    }


class Cost(NamedTuple):
    """Each experiment fills its own fields."""

    first_ns: float = math.nan
    setup_ns: float = math.nan
    memory_bytes: float = math.nan
    single_calls: float = math.nan
    median_ns: float = math.nan
    p99_ns: float = math.nan
    clock_ns: float = math.nan
    threads: int = 1
    ops_per_s: float = math.nan
    code_bytes: float = math.nan
    code_basis: str = ""


def costs_of(result: Result) -> Iterator[Cost]:
    """What one launch of the experiments on an app's costs found."""
    launch, probe = result.launch, result.case.probe if result.case else None
    if isinstance(launch, Launch) and launch.code_bytes is not None:
        yield Cost(code_bytes=launch.code_bytes, code_basis=launch.code_basis)
    if not probe:
        return
    # Reading the memory disturbs the first call, so such a launch gives no time.
    if probe.resident_bytes:
        yield Cost(memory_bytes=probe.peak_bytes - probe.resident_bytes)
    elif probe.first_ns and isinstance(launch, Launch) and launch.experiment == "first-call":
        yield Cost(first_ns=probe.first_ns, setup_ns=probe.setup_ns)
    if calls_ns := probe.calls_ns:
        is_enough = len(calls_ns) >= _CALLS_FOR_P99
        yield Cost(
            single_calls=len(calls_ns),
            median_ns=statistics.median(calls_ns),
            p99_ns=float(np.quantile(calls_ns, 0.99)) if is_enough else math.nan,
            clock_ns=probe.clock_ns,
        )
    for window in probe.windows:
        yield Cost(threads=window.threads, ops_per_s=1e9 * window.calls / window.wall_ns)


def app_costs(costs: Sequence[tuple[int, Cost]], cases: pd.DataFrame) -> pd.DataFrame:
    """The table `app_costs`, from each cost with its row of `cases`. Only measured cases count."""
    names = cases.take([at for at, _ in costs]).reset_index(drop=True)
    found = names[[*CASE, "launch", "experiment"]].join(table(((each,) for _, each in costs), Cost))
    return found[names["status"] == Status.MEASURED].reset_index(drop=True)
