"""A password hash is meant to be slow, so its costs are chosen before its library."""

import re

import pandas as pd

from cipherclock import catalogue
from cipherclock.catalogue.argon2 import Costs
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ORDINARY
from cipherstats.core.thresholds import USUAL
from cipherstats.timing.summary import case_times

PURPOSE = "hash-password"
USUAL_WITHIN_NS = 1e9
"""OWASP's rule of thumb."""
_UNIT_NS = {"ms": 1e6, "s": 1e9}


def parse_time_ns(text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(m?s)", text.strip().lower())
    if not found:
        raise ValueError(f'"{text}" is not a time. Write it like 500ms or 1.5s.')
    return float(found[1]) * _UNIT_NS[found[2]]


def _costs(row: labels.Row) -> Costs | None:
    if row["variant"] != ORDINARY or row["kind"] in ("imported", "published"):
        return Costs.named_in(row["variant"])
    usual = catalogue.ALGORITHMS[row["algorithm"]]
    return Costs(usual.memory_kib, usual.passes, usual.lanes)


def strong_enough(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the password hashes whose costs are unknown, or below the published minimum."""
    own = rows[rows["purpose"] == PURPOSE]
    weak = [
        not (costs and costs.meets_the_minimum) for costs in map(_costs, own.to_dict("records"))
    ]
    return rows.drop(own.index[weak])


def at_strongest_costs(launches: pd.DataFrame, within_ns: float = USUAL_WITHIN_NS) -> pd.DataFrame:
    """Of the password hashes of each kind of device, only those at the costs to advise.

    These are the strongest that every device finishes in time, or else the quickest that meet the
    minimum. `fits` says which, and `costs` says so in words.
    """
    parts = [launches[launches["purpose"] != PURPOSE]]
    for _, own in launches[launches["purpose"] == PURPOSE].groupby("kind"):
        times = case_times(own, USUAL).astype(dict.fromkeys(CASE[:-1], "str"))
        times["most_ns"] = times["time_ns_high"].fillna(times["time_ns"])
        variants = _on_the_slowest_device(times)
        if (enough := variants[variants["is_enough"]]).empty:
            continue
        fitting = enough[(enough["most_ns"] <= within_ns) & enough["is_on_all"]]
        chosen = (fitting.tail(1) if len(fitting) else enough.nsmallest(1, "most_ns"))["variant"]
        cases = times[
            times["variant"].isin(chosen) & (times["most_ns"].le(within_ns) | fitting.empty)
        ]
        said = _in_words(variants, within_ns, fits=not fitting.empty)
        parts.append(own.merge(cases[CASE]).assign(fits=not fitting.empty, costs=said))
    return pd.concat(parts, ignore_index=True)


def _on_the_slowest_device(times: pd.DataFrame) -> pd.DataFrame:
    """For each variant, weakest first, the slowest of the devices' fastest libraries."""
    fastest = times.sort_values("most_ns").drop_duplicates(["device", "variant"])
    devices = fastest.groupby("variant")["device"].transform("size")
    slowest = fastest.assign(is_on_all=devices == times["device"].nunique())
    slowest = slowest.drop_duplicates("variant", keep="last")
    costs = [_costs(row) for row in slowest.to_dict("records")]
    return slowest.assign(
        name=[each.label if each else "unknown costs" for each in costs],
        strength=pd.Series([each.strength if each else (0, 0) for each in costs], slowest.index),
        is_enough=[bool(each and each.meets_the_minimum) for each in costs],
    ).sort_values("strength")


def _in_words(variants: pd.DataFrame, within_ns: float, fits: bool) -> str:
    each = ", ".join(
        f"{row['name']} takes {labels.quantity({'time_ns': row['time_ns']}, 'time_ns')}"
        + " (not shown to meet OWASP's minimum)" * (not row["is_enough"])
        + " (not measured on every device)" * (not row["is_on_all"])
        for row in variants.to_dict("records")
    )
    limit = labels.duration(within_ns)
    choice = f"the strongest costs within {limit}" if fits else f"no safe costs fit into {limit}"
    return f"{choice}; on the slowest device {each}"
