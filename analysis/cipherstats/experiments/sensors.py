"""What the sensors saw during a campaign: throttled measurements, and waits to cool."""

import pandas as pd

from cipherstats.core.keys import CASE, DEVICE, as_text
from cipherstats.core.labels import count
from cipherstats.present.wording import amount, in_turn, joined, sentences

THERMAL = ["CPU temperature", "thermal status", "CPU frequency", "battery temperature"]
ELECTRIC = ["battery level", "battery voltage", "battery current", "battery charge"]
_ON_A_PHONE = "A phone attached by adb shows more of these than Termux or a virtual machine does."


def sources(found: pd.DataFrame, quantities: list[str]) -> pd.DataFrame:
    return as_text(found[found["quantity"].isin(quantities)])


def throttling(cases: pd.DataFrame, waits: pd.DataFrame) -> pd.DataFrame:
    """Per device. A measurement is `watched` if a sensor could have shown it to be throttled."""
    measured = as_text(cases[cases["status"] == "measured"])
    marks = measured["throttled"].astype("boolean")
    counts = measured.assign(watched=marks.notna(), throttled=marks.fillna(False).astype(bool))
    table = counts.groupby(DEVICE, as_index=False).agg(
        measurements=("watched", "size"), watched=("watched", "sum"), throttled=("throttled", "sum")
    )
    cool_downs = as_text(waits[waits["purpose"] == "cool"])
    ends = cool_downs.assign(
        gates=1,
        gates_at_limit=cool_downs["outcome"] == "limit",
        gates_without_sensor=cool_downs["outcome"] == "unavailable",
    )
    numbers = dict.fromkeys(["gates", "gates_at_limit", "gates_without_sensor"], "int64")
    waited = ends.groupby(DEVICE, as_index=False)[[*numbers, "waited_s"]].sum()
    table = table.merge(waited, how="left").fillna(0).astype(numbers)
    return table.assign(throttled=table["throttled"].astype("Int64").mask(table["watched"] == 0))


def throttled_cases(cases: pd.DataFrame) -> pd.DataFrame:
    marked = cases["throttled"].astype("boolean").fillna(False).astype(bool)
    return as_text(cases.loc[marked, [*CASE, "launch", "cpu_c"]])


def sources_answer(found: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        read = [
            f"the {row['quantity']} is read from {row['source']}"
            + (f" ({row['missing']:,} readings are missing)" if row["missing"] else "")
            for row in rows[rows["status"] == "available"].to_dict("records")
        ]
        lacking = rows[rows["status"] != "available"]
        missing = [
            f"there is no {joined([*own['quantity']], 'or')}: {reason}."
            for reason, own in lacking.groupby("reason", sort=False)
        ]
        parts = [f"{joined(read)}."] * bool(read) + missing
        return in_turn([*parts, _ON_A_PHONE] if missing else parts)

    return sentences(found, sentence, "No device was measured, so no sensor was read.")


def throttling_answer(counts: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        row = rows.iloc[0]
        marks = "throttling is unknown, as neither thermal status nor a frequency cap can be read."
        if row["watched"]:
            watched = count(row["watched"], "measurement")
            marks = f"{amount(row['throttled'])} of {watched} ran throttled."
            if unwatched := row["measurements"] - row["watched"]:
                marks += f" No sensor watched the other {unwatched:,}."
        if not row["gates"]:
            return f"{marks} Without a temperature, no round waited for it to cool."
        unread = row["gates_without_sensor"]
        return (
            f"{marks} It waited {row['waited_s']:,.0f} s in all to cool, and was still warm after "
            f"{amount(row['gates_at_limit'])} of {count(row['gates'], 'wait')}."
        ) + f" Of those waits, {unread} ended for want of a reading." * bool(unread)

    return sentences(counts, sentence, "No device was measured.")
