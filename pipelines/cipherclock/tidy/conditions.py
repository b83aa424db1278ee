"""The tidy tables of sensors and waits, and the marks that readings put on cases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherclock.raw.results import Context
from cipherclock.raw.sensors import SENSORS
from cipherclock.tidy.rows import table, typed
from cipherclock.tidy.sensors import Availability, Readings, Verdict

_READINGS = {
    **dict.fromkeys(["device", "kind", "run"], "str"),
    **dict.fromkeys(["elapsed_s", "runner_cpu_s"], "float64"),
    "step": "int64",
    **dict.fromkeys([*(each.column for each in SENSORS), "plugged"], "float64"),
}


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
