"""The fastest of several libraries and algorithms for one job, and which it is not sure to beat."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherstats.comparisons.comparison import judged
from cipherstats.core.keys import CASE, ENDS, KEY, group_ids
from cipherstats.core.labels import Row
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import ALPHA
from cipherstats.stats.pairs import Pairs
from cipherstats.timing import uncertainty
from cipherstats.timing.summary import case_times

CHOICE = ["library", "route", "algorithm"]


def at_size(launches: pd.DataFrame, size_bytes: int) -> pd.DataFrame:
    """Each launch's time at a size: as measured, or on the line between its two neighbours.

    Nothing is extrapolated. `below_bytes` and `above_bytes` are the sizes behind a time.
    """
    launch = [*KEY, "launch"]
    sizes, series = launches["size_bytes"], group_ids(launches, KEY)
    # A launch that lacks one of its series' two neighbours gives no time from further off.
    below = launches[sizes == sizes.where(sizes <= size_bytes).groupby(series).transform("max")]
    above = launches[sizes == sizes.where(sizes >= size_bytes).groupby(series).transform("min")]
    both = below.merge(above, on=launch, suffixes=("", "_above"))
    share = (size_bytes - both["size_bytes"]) / (both["size_bytes_above"] - both["size_bytes"])
    kept = [name for name in (*uncertainty.COLUMNS, "marks", "crossing_ns") if name in launches]
    return both[[*launch, *kept]].assign(
        size_bytes=size_bytes,
        time_ns=both["time_ns"] + share.fillna(0) * (both["time_ns_above"] - both["time_ns"]),
        below_bytes=both["size_bytes"],
        above_bytes=both["size_bytes_above"],
    )


def together(launches: pd.DataFrame) -> pd.DataFrame:
    """Launches of a pretended operation that does each of a choice's operations once.

    Their mean is the sum of the operations' times. A round need not have every operation.
    """
    of_operation = launches.groupby([*CHOICE, "operation"], observed=True)["time_ns"]
    mean_ns, rounds = of_operation.transform("mean"), of_operation.transform("size")
    rows = launches.assign(part_ns=mean_ns / rounds, rounds=rounds)
    of_choice = rows.groupby(CHOICE, observed=True)
    total_ns = of_choice["part_ns"].transform("sum")
    weight = rows["part_ns"] * of_choice["launch"].transform("nunique") / total_ns
    # An operation with one launch has no spread, and so the sum can have no interval.
    has_spread = of_choice["rounds"].transform("min") > 1
    rows = rows.assign(
        operation="",
        hardware=of_choice["hardware"].transform("first"),
        launch=rows["launch"].astype("str").where(has_spread, ""),
        departure=weight * (rows["time_ns"] / mean_ns - 1),
        total_ns=total_ns,
    )
    kept = {name: "max" for name in uncertainty.COLUMNS if name in rows}
    kept |= {"campaign": "first"} if "campaign" in rows else {}
    table = rows.groupby([*CASE, "launch"], observed=True, as_index=False).agg(
        {"departure": "sum", "total_ns": "first", **kept}
    )
    return table.assign(time_ns=table.pop("total_ns") * (1 + table.pop("departure")))


def rank(
    launches: pd.DataFrame, against: Row | None = None, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """From launches of one job on one device, a row per series, the fastest first.

    `ratio` is a row's time over the leader's, or over that of the choice `against`. Another row is
    `tied` unless it is shown to be slower, with Holm's correction over them all. Where one launch
    allows no test, it is tied if it is within 5%.
    """
    times = case_times(launches, thresholds)
    own = times if against is None else times[is_choice(times, against)]
    base = own["time_ns"].idxmin()
    others = times.index.drop([base]).to_numpy()
    pairs = Pairs(others, np.full(len(others), base))
    logs = uncertainty.log_ratios(launches, group_ids(launches, CASE), pairs, thresholds)[0]
    duels = pd.DataFrame(
        judged(logs, np.zeros(len(others), dtype=np.intp), thresholds), index=others
    )
    slower = (duels["ratio"] > 1) & (duels["p_holm"] < ALPHA) & (duels["verdict"] != "equivalent")
    slower = slower.where(duels["p_holm"].notna(), duels["ratio"] > thresholds.equivalent_ratio)
    ranked = times.join(duels[[f"ratio{end}" for end in ENDS]]).fillna({"ratio": 1.0})
    ranked["tied"] = ~slower.reindex(ranked.index, fill_value=True)
    return ranked.sort_values("time_ns", kind="stable", ignore_index=True)


def is_choice(table: pd.DataFrame, choice: Row) -> NDArray[np.bool_]:
    return np.asarray(np.all([table[name].to_numpy() == choice[name] for name in CHOICE], axis=0))
