"""What the sensors saw during a campaign: throttled measurements, and waits to cool."""

import pandas as pd

from cipherstats.core.keys import CASE, DEVICE, as_text

THERMAL = ["CPU temperature", "thermal status", "CPU frequency", "battery temperature"]
ELECTRIC = ["battery level", "battery voltage", "battery current", "battery charge"]


def sensors(found: pd.DataFrame, quantities: list[str]) -> pd.DataFrame:
    return as_text(found[found["quantity"].isin(quantities)])


def throttling(cases: pd.DataFrame, waits: pd.DataFrame) -> pd.DataFrame:
    """Per device. A measurement is `watched` if a sensor could have shown it to be throttled."""
    measured = as_text(cases[cases["status"] == "measured"])
    marks = measured["throttled"].astype("boolean")
    counts = measured.assign(watched=marks.notna(), throttled=marks.fillna(False).astype(bool))
    table = counts.groupby(DEVICE, as_index=False).agg(
        measurements=("watched", "size"), watched=("watched", "sum"), throttled=("throttled", "sum")
    )
    gates = as_text(waits[waits["purpose"] == "cool"])
    waited = (
        gates.assign(gave_up=gates["outcome"] == "limit", blind=gates["outcome"] == "unavailable")
        .groupby(DEVICE, as_index=False)
        .agg(
            gates=("gave_up", "size"),
            gates_at_limit=("gave_up", "sum"),
            gates_without_sensor=("blind", "sum"),
            waited_s=("waited_s", "sum"),
        )
    )
    numbers = dict.fromkeys(["gates", "gates_at_limit", "gates_without_sensor"], "int64")
    table = table.merge(waited, how="left").fillna(0).astype(numbers)
    return table.assign(throttled=table["throttled"].astype("Int64").mask(table["watched"] == 0))


def throttled_cases(cases: pd.DataFrame) -> pd.DataFrame:
    marked = cases["throttled"].astype("boolean").fillna(False).astype(bool)
    return as_text(cases.loc[marked, [*CASE, "launch", "cpu_c"]])
