"""What a call through JNI costs, and so what native code costs an app that calls it from Java.

Each way of passing data is interleaved with its baseline, which is the same work with no crossing.
The column `rung` names the way.
"""

import numpy as np
import pandas as pd
from scipy import special

from cipherstats.comparisons.comparison import judged
from cipherstats.core import occasions
from cipherstats.core.keys import (
    CASE,
    DEVICE,
    ENDS,
    KEY,
    as_text,
    group_ids,
)
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.stats.intervals import ALPHA, means
from cipherstats.stats.pairs import Pairs
from cipherstats.timing import groups, uncertainty
from cipherstats.timing.summary import case_times, launch_medians

WAYS = ["empty", "direct", "critical", "region", "string", "cipher"]
PLACE = [*DEVICE, "core", "route"]

_WAY = [*KEY, "rung"]
# Whose code is behind the way `cipher`, by the cipher's mode.
_REALLY_CROSSED = {"ctr": "mbedtls", "gcm": "libsodium"}
# Between sizes that are further apart, a message may outgrow a cache, and the line bend anywhere.
_WIDEST_STRAIGHT_GAP = 16


def paired_batches(samples: pd.DataFrame) -> pd.DataFrame:
    """The batches of JNI calls and their baselines. Neighbours are kept or left out together."""
    rows = groups.of(samples, "jni")
    pair = rows.groupby([*CASE, "launch", "sample"])
    if "yardstick" in rows:
        rows["undisturbed"] = pair["undisturbed"].transform("min")
        rows["yardstick"] = pair["yardstick"].transform("max")
    return rows[pair["part"].transform("size") == 2]


def launches(samples: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per way, size and launch: the mean times, and the overhead, which may be negative."""
    rows = paired_batches(samples)
    calls, baselines = (
        as_text(launch_medians(rows[rows["part"] == part])) for part in ("sample", "baseline")
    )
    case = group_ids(calls, CASE)
    table = calls[[*CASE, "launch", "time_ns"]].assign(
        campaign_sd=uncertainty.campaign_sd(calls, case, thresholds)[case],
        work_sd=uncertainty.work_sd(calls, case, thresholds)[case],
    )
    table = table.merge(baselines[[*CASE, "launch"]].assign(baseline_ns=baselines["time_ns"]))
    table = table.merge(rows[KEY].assign(rung=rows["arm"]).drop_duplicates())
    return table.assign(overhead_ns=table["time_ns"] - table["baseline_ns"])


def overheads(paired: pd.DataFrame) -> pd.DataFrame:
    by = [*_WAY, "size_bytes"]
    table, case = differences(paired, by, overhead_ns="time_ns"), group_ids(paired, by)
    sd = paired["campaign_sd"].groupby(case).max().to_numpy()
    for name in ("time_ns", "baseline_ns"):
        logs = uncertainty.plain_log_means(paired, case, name).widened(sd)
        table = table.assign(**logs.exp_columns(name))
    return _in_order(table)


def differences(rows: pd.DataFrame, by: list[str], **wholes: str) -> pd.DataFrame:
    """The mean of each column of differences, which is part of the column that `wholes` names."""
    group = group_ids(rows, by)
    table, centre = groups.intervals(rows, by), rows.groupby(group).mean(numeric_only=True)
    for name, whole in wholes.items():
        found = means(rows[name].to_numpy(dtype=np.float64), group, len(table))
        of_sides = (centre["work_sd"] * centre[whole].abs()).to_numpy()
        sd = np.hypot(
            centre["campaign_sd"].to_numpy() * found.point_estimate,
            uncertainty.difference_sd(found.point_estimate, of_sides),
        )
        table = table.assign(**found.widened(sd).columns(name))
    return table


def costs(paired: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """The table `jni`: for each way, the line `overhead = fixed_ns + per_byte_ns × size`.

    A cipher has no cost per byte of its own: it crosses as `critical` does, and the noise in its
    work is larger than that. So it, like the empty call, gives its overhead at its least size.
    """
    small = paired[paired["size_bytes"] <= thresholds.jni_line_up_to_bytes]
    numbers = ["fixed_ns", "per_byte_ns", "fixed_whole", "per_byte_whole", "campaign_sd", "work_sd"]
    lines = pd.DataFrame(
        [key | each for key, rows in groups.each(small, _WAY) for each in _lines(rows)],
        columns=[*_WAY, *numbers],
    ).astype(dict.fromkeys(numbers, "float64"))
    return _in_order(differences(lines, _WAY, fixed_ns="fixed_whole", per_byte_ns="per_byte_whole"))


def _lines(way: pd.DataFrame) -> list[dict[str, float]]:
    """Each launch's line. They average to the line through the sizes' mean overheads."""
    if way["rung"].iloc[0] == "cipher" or way["size_bytes"].nunique() == 1:
        way = way[way["size_bytes"] == way["size_bytes"].min()]
    by_size = way.pivot(index="launch", columns="size_bytes", values="overhead_ns")
    time_ns = way.groupby("size_bytes")["time_ns"].mean()
    # A launch that lacks a size leaves it at its mean, and the others then weigh more there.
    departures = ((by_size - by_size.mean()) * len(by_size) / by_size.count()).fillna(0)
    # Noise is proportional to the time, so least squares is weighted by that.
    design = np.vander(time_ns.index.to_numpy(np.float64), min(2, len(time_ns)), increasing=True)
    solve = np.linalg.pinv(design / time_ns.to_numpy()[:, None]) / time_ns.to_numpy()
    shared = {name: way[name].max() for name in ("campaign_sd", "work_sd")}
    shared |= zip(("fixed_whole", "per_byte_whole"), solve @ time_ns.to_numpy(), strict=False)
    return [
        shared | dict(zip(("fixed_ns", "per_byte_ns"), each, strict=False))
        for each in (by_size.mean() + departures).to_numpy() @ solve.T
    ]


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    def rank(column: pd.Series) -> pd.Series:
        return column.map(WAYS.index) if column.name == "rung" else column

    by = [name for name in [*PLACE, "rung", "algorithm", "size_bytes"] if name in table]
    return table.sort_values(by, key=rank, ignore_index=True)


def usual(costs: pd.DataFrame) -> pd.DataFrame:
    """From the table `jni`, the crossing that is added to native code in each place.

    It is the fixed cost of pinning two arrays. Pinning copies nothing, so bytes add nothing to it.
    """
    rows, by = costs[costs["rung"] == "critical"], [*PLACE, "occasion"]
    rows = rows.assign(occasion=occasions.only(rows["variant"])).drop_duplicates(by)
    ends = {f"crossing_ns{end}": rows[f"fixed_ns{end}"] for end in ENDS}
    return rows[by].assign(**ends).reset_index(drop=True)


def added(native: pd.DataFrame, crossings: pd.DataFrame) -> pd.DataFrame:
    """Native launches with each of the `usual` crossings of their core, and under its route."""
    rows = as_text(native).assign(occasion=occasions.only(native["variant"]))
    rows = rows.drop(columns="route").merge(as_text(crossings)).drop(columns="occasion")
    crossing_ns, low, high = (rows.pop(f"crossing_ns{end}") for end in ENDS)
    rows["crossing_ns"] = crossing_ns.clip(lower=0)
    rows["time_ns"] += rows["crossing_ns"]
    sd_ns = (high - low) / 2 / special.ndtri(1 - ALPHA / 2)
    mean_ns = rows["time_ns"].groupby(group_ids(rows, CASE)).transform("mean")
    return rows.assign(crossing_sd=sd_ns / mean_ns)


def from_java(ordinary: pd.DataFrame, costs: pd.DataFrame) -> pd.DataFrame:
    """The launches of all native cases that work on memory, as if they were called from Java."""
    is_wanted = (ordinary["route"] == "native") & (ordinary["scope"] != "file")
    return added(ordinary[is_wanted], usual(costs))


def times(called: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per case of `from_java`: its time, and the crossing's share of that time."""
    table = case_times(called, thresholds)
    crossing_ns = called["crossing_ns"].groupby(group_ids(called, CASE)).first()
    return table.assign(crossing_percent=100 * crossing_ns / table["time_ns"])


def in_java(samples: pd.DataFrame, ordinary: pd.DataFrame) -> pd.DataFrame:
    """The launches of Java's libraries, and under the library `jni` those of the real crossings."""
    rows = groups.of(samples, "jni")
    rows = rows[rows["arm"].isin(["cipher", "provider"]) & (rows["part"] == "sample")]
    own = as_text(launch_medians(rows.assign(variant=occasions.only(rows["variant"]))))
    java = as_text(ordinary[ordinary["route"] != "native"])
    is_twice = pd.MultiIndex.from_frame(own[KEY]).isin(pd.MultiIndex.from_frame(java[KEY]))
    return pd.concat([java, own[~is_twice]], ignore_index=True)


def against_providers(
    called: pd.DataFrame, java: pd.DataFrame, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """At each size, a case's time from Java over that of each Java library, its `provider`."""
    return _ratios(called, java[java["library"] != "jni"], thresholds)


def _ratios(called: pd.DataFrame, java: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    both = pd.concat([called, java], ignore_index=True).astype({"launch": "str"})
    case = group_ids(both, CASE)
    cases = case_times(both, thresholds).drop(columns=["launches", "time_ns_low", "time_ns_high"])
    is_ours = np.isin(cases.index, case[: len(called)])
    names = {"library": "provider", "time_ns": "provider_ns"}
    table = (
        cases[is_ours]
        .reset_index(names="a")
        .merge(cases[~is_ours].reset_index(names="b").rename(columns=names))
    )
    pairs = Pairs(table.pop("a").to_numpy(), table.pop("b").to_numpy())
    logs = uncertainty.log_ratios(both, case, pairs, thresholds)[0]
    family = group_ids(table, [*(name for name in CASE if name != "library"), "provider"])
    return table.assign(**judged(logs, family, thresholds)).drop(columns="p_holm")


def break_even(ratios: pd.DataFrame) -> pd.DataFrame:
    """From `against_providers`, per series: the longest run of sizes at which it is `faster`.

    Where the provider leads below that run, `break_even_bytes` is where the two meet, on the
    straight line between measured sizes. If those are far apart, its interval reaches both.
    """
    rows = []
    for key, own in groups.each(ratios.sort_values("size_bytes"), [*KEY, "provider"]):
        sizes, wins = own["size_bytes"].to_numpy(), (own["verdict"] == "faster").to_numpy()
        found = {"size_min_bytes": sizes[0], "size_max_bytes": sizes[-1]}
        if wins.any():
            run = np.cumsum(~wins)
            at = np.flatnonzero(wins & (run == np.bincount(run[wins]).argmax()))
            found |= {"faster_from_bytes": sizes[at[0]], "faster_to_bytes": sizes[at[-1]]}
            found |= _meeting(own.iloc[: at[0] + 1])
        counts = {each: (own["verdict"] == each).sum() for each in ("faster", "slower")}
        rows.append(key | found | {"sizes": len(own), **counts})
    whole = ["size_min_bytes", "size_max_bytes", "faster_from_bytes", "faster_to_bytes"]
    ends = [f"break_even_bytes{end}" for end in ENDS]
    table = pd.DataFrame(
        rows, columns=[*KEY, "provider", *whole, *ends, "sizes", "faster", "slower"]
    )
    return table.astype(dict.fromkeys(whole, "Int64") | dict.fromkeys(ends, "float64"))


def _meeting(rising: pd.DataFrame) -> dict[str, float]:
    found: dict[str, float] = {}
    for end in ENDS:
        behind_ns = ((rising[f"ratio{end}"] - 1) * rising["provider_ns"]).to_numpy()
        if not (behind_ns > 0).any():
            return {}
        last = np.flatnonzero(behind_ns > 0)[-1]
        sizes = rising["size_bytes"].to_numpy()[last : last + 2]
        met_bytes = np.interp(0, -behind_ns[last : last + 2], sizes)
        if end and sizes[-1] > _WIDEST_STRAIGHT_GAP * sizes[0]:
            met_bytes = sizes[0] if end == "_low" else sizes[-1]
        found[f"break_even_bytes{end}"] = met_bytes
    return found


def sums(
    called: pd.DataFrame, java: pd.DataFrame, *, thresholds: Thresholds = USUAL
) -> pd.DataFrame:
    """How far the native time plus the crossing misses the same code, really called from Java."""
    is_crossed = called["algorithm"].str[-3:].map(_REALLY_CROSSED) == called["library"]
    table = _ratios(called[is_crossed], java[java["library"] == "jni"], thresholds)
    misses = {f"miss_percent{end}": 100 * (table[f"ratio{end}"] - 1) for end in ENDS}
    return table[CASE].assign(sum_ns=table["time_ns"], real_ns=table["provider_ns"], **misses)
