"""What a call through JNI costs, from rungs that each ran in turns with their baseline."""

import numpy as np
import pandas as pd

from cipherstats import crossovers, launch_medians, summarize
from cipherstats.core import thresholds
from cipherstats.core.keys import CASE, DEVICE, KEY, as_text, group_ids
from cipherstats.experiments import groups
from cipherstats.size_model.lines import across_launches

RUNGS = ["empty", "direct", "critical", "region", "string", "cipher"]
CLAIMED_PERCENT = 0.01

_PLACE = [*DEVICE, "core", "route"]
_RUNG = [*_PLACE, "rung"]


def launches(samples: pd.DataFrame) -> pd.DataFrame:
    """Per rung, size and launch: the median times, and the overhead, which may be negative."""
    rows = groups.of(samples, "jni").rename(columns={"arm": "rung"})
    turn = [*CASE, "rung", "launch", "sample"]
    baseline = rows.loc[rows["part"] == "baseline", [*turn, "time_ns"]]
    turns = rows[rows["part"] == "sample"].merge(
        baseline.rename(columns={"time_ns": "baseline_ns"}), on=turn
    )
    # Neighbours in time share the machine's mood, so the ratio comes before the median.
    turns["share"] = turns["baseline_ns"] / turns["time_ns"]
    table = turns.groupby(turn[:-1])[["time_ns", "share"]].median().reset_index()
    baseline_ns = table["time_ns"] * table.pop("share")
    return table.assign(baseline_ns=baseline_ns, overhead_ns=table["time_ns"] - baseline_ns)


def overheads(paired: pd.DataFrame) -> pd.DataFrame:
    by = [*_RUNG, "size_bytes"]
    rows = paired.assign(overhead_ns=_overheads_ns(paired))
    return _in_order(groups.intervals(rows, by, ["overhead_ns"], ["time_ns", "baseline_ns"]))


def _overheads_ns(paired: pd.DataFrame) -> pd.Series:
    """Values whose mean is the geometric mean of the times less that of their baselines."""

    def about_geometric_mean(name: str) -> pd.Series:
        logs = pd.Series(np.log(paired[name].to_numpy(dtype=np.float64)), paired.index)
        centre = logs.groupby(group_ids(paired, [*_RUNG, "size_bytes"])).transform("mean")
        return (1 + logs - centre) * np.exp(centre.to_numpy())

    return about_geometric_mean("time_ns") - about_geometric_mean("baseline_ns")


def costs(paired: pd.DataFrame) -> pd.DataFrame:
    """A rung's line less its baseline's, each fitted as in the size model.

    The cipher has no cost per byte of its own: it crosses as `critical` does, and the noise in
    its work is larger than that. So it, like the empty call, gives its overhead at its least size.
    """
    small = paired.assign(fixed_ns=_overheads_ns(paired), per_byte_ns=np.nan)
    small = small[small["size_bytes"] <= thresholds.now().jni_line_up_to_bytes]
    sizes = small.groupby([*_RUNG, "launch"])["size_bytes"].transform("size")
    is_fitted = (sizes > 1) & (small["rung"] != "cipher")
    by_rung = small.assign(is_fitted=is_fitted).groupby(_RUNG)
    is_least = small["size_bytes"] == by_rung["size_bytes"].transform("min")
    lone = small[is_least & ~by_rung["is_fitted"].transform("any")]

    points = small[is_fitted].assign(segment=group_ids(small[is_fitted], _RUNG))
    crossing, without = (
        across_launches(points.assign(time_ns=points[name]))[1].set_index(["segment", "launch"])
        for name in ("time_ns", "baseline_ns")
    )
    names = points[[*_RUNG, "segment"]].drop_duplicates()
    lines = pd.concat([lone, (crossing - without).reset_index().merge(names)])
    return _in_order(groups.intervals(lines, _RUNG, ["fixed_ns", "per_byte_ns"]))


def cipher_shares(paired: pd.DataFrame) -> pd.DataFrame:
    """The crossing's share of the time of the ladder's own cipher, called from Java."""
    cipher = paired[paired["rung"] == "cipher"]
    cipher = cipher.assign(share_percent=100 * cipher["overhead_ns"] / cipher["time_ns"])
    return _judged(groups.intervals(cipher, [*_PLACE, "size_bytes"], ["share_percent"]))


def real_shares(paired: pd.DataFrame, ordinary: pd.DataFrame) -> pd.DataFrame:
    """The share that passing critical arrays would have in the campaign's native operations."""
    crossing = paired.assign(overhead_ns=_overheads_ns(paired)).loc[
        paired["rung"] == "critical", [*_PLACE, "size_bytes", "launch", "overhead_ns"]
    ]
    native = as_text(ordinary[(ordinary["route"] == "native") & (ordinary["scope"] == "message")])
    rounds = (
        native.drop(columns="route")
        .astype({"launch": "str"})
        .merge(crossing.astype({"launch": "str"}), on=[*DEVICE, "core", "size_bytes", "launch"])
    )
    total_ns = rounds["time_ns"] + rounds["overhead_ns"].clip(lower=0)
    rounds["share_percent"] = 100 * rounds["overhead_ns"] / total_ns
    return _judged(groups.intervals(rounds, CASE, ["share_percent"]))


def contest(samples: pd.DataFrame) -> pd.DataFrame:
    """The launches of the native cipher called from Java, and of the Java providers."""
    rows = groups.of(samples, "jni")
    rows = rows[rows["arm"].isin(["cipher", "provider"]) & (rows["part"] == "sample")]
    return as_text(launch_medians(rows.assign(variant="")))


def break_even(rivals: pd.DataFrame) -> pd.DataFrame:
    """Where the lines of the native cipher and of each provider cross."""
    table = crossovers(rivals)
    ours = (table["library_a"] == "jni") != (table["library_b"] == "jni")
    return table[ours & (table["route_a"] == table["route_b"])].reset_index(drop=True)


def against_providers(rivals: pd.DataFrame) -> pd.DataFrame:
    """At each size, the native cipher's time over a provider's, round by round."""
    same = [name for name in [*CASE, "launch"] if name != "library"]
    native = rivals["library"] == "jni"
    rounds = rivals[~native].merge(
        rivals[native].drop(columns="library"), on=same, suffixes=("", "_native")
    )
    rounds["ratio"] = rounds["time_ns_native"] / rounds["time_ns"]
    table = groups.intervals(rounds, [*KEY, "size_bytes"], logs=["ratio"])
    winner = np.select(
        [table["ratio_high"] < 1, table["ratio_low"] > 1], ["native", "provider"], "undecided"
    )
    return table.assign(faster=pd.array(winner, dtype="str"))


def faster_native(ordinary: pd.DataFrame) -> pd.DataFrame:
    """Per device, how far the fastest native AES-CTR leads the ladder's, at the largest size."""
    is_ctr = (ordinary["algorithm"] == "aes-128-ctr") & (ordinary["operation"] == "encrypt")
    is_usual = (ordinary["route"] == "native") & (ordinary["hardware"] == "auto")
    times = summarize(ordinary[is_ctr & is_usual])
    same = [name for name in CASE if name != "library"]
    both = times.merge(times[times["library"] == "mbedtls"], on=same, suffixes=("", "_ladder"))
    both["lead"] = both["time_ns_ladder"] / both["time_ns"]
    best = both.sort_values(["size_bytes", "lead"]).drop_duplicates(DEVICE, keep="last")
    return best.loc[best["time_ns_high"] < best["time_ns_low_ladder"], [*CASE, "lead"]]


def thesis(published: pd.DataFrame) -> pd.DataFrame:
    """The thesis's round trip (table 7.1) beside its encryption of as many bytes (table 7.4)."""
    rows = as_text(published[(published["study"] == "perez2018") & published["sound"]])
    same = [*DEVICE, "size_bytes"]
    trips = rows.loc[rows["table"] == "7.1", [*same, "time_ns"]]
    work = rows.loc[rows["table"] == "7.4", [*same, "library", "algorithm", "time_ns"]]
    table = work.rename(columns={"time_ns": "encrypt_ns"}).merge(
        trips.rename(columns={"time_ns": "round_trip_ns"}), on=same
    )
    table["round_trip_percent"] = 100 * table["round_trip_ns"] / table["encrypt_ns"]
    return table.sort_values(same, ignore_index=True)


def _judged(shares: pd.DataFrame) -> pd.DataFrame:
    """An interval far below zero shows a bias in the baseline, not a crossing that is free."""
    claim = np.select(
        [
            shares["share_percent_low"] > CLAIMED_PERCENT,
            shares[["share_percent_low", "share_percent_high"]].abs().max(axis=1)
            <= CLAIMED_PERCENT,
        ],
        ["refuted", "holds"],
        "undecided",
    )
    return shares.assign(claim=pd.array(claim, dtype="str"))


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    def rank(column: pd.Series) -> pd.Series:
        return column.map(RUNGS.index) if column.name == "rung" else column

    by = [name for name in [*_RUNG, "size_bytes"] if name in table]
    return table.sort_values(by, key=rank, ignore_index=True)
