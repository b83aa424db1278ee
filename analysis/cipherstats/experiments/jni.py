"""What a call through JNI costs, from rungs that each ran in turns with their baseline."""

import numpy as np
import pandas as pd

from cipherstats import crossovers, gamma, launch_medians
from cipherstats.experiments import groups
from cipherstats.keys import CASE, DEVICE, KEY, as_text, group_ids, group_names

RUNGS = ["empty", "direct", "critical", "region", "string", "cipher"]
CLAIMED_PERCENT = 0.01
# Larger messages leave the fastest cache, and then no one line fits.
LINE_UP_TO_BYTES = 16384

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
    # Neighbours in time share the machine's mood, so the difference comes before the median.
    turns["overhead_ns"] = turns["time_ns"] - turns["baseline_ns"]
    times = ["time_ns", "baseline_ns", "overhead_ns"]
    return turns.groupby(turn[:-1])[times].median().reset_index()


def overheads(paired: pd.DataFrame) -> pd.DataFrame:
    by = [*_RUNG, "size_bytes"]
    return _in_order(groups.intervals(paired, by, ["overhead_ns"], ["time_ns", "baseline_ns"]))


def costs(paired: pd.DataFrame) -> pd.DataFrame:
    """Each launch's line less its baseline's, then t across launches.

    The cipher has no cost per byte of its own: it crosses as `critical` does, and the noise in
    its work is larger than that. So it, like the empty call, gives its overhead at its least size.
    """
    small = paired[paired["size_bytes"] <= LINE_UP_TO_BYTES].sort_values("size_bytes")
    line = group_ids(small, [*_RUNG, "launch"])
    lines = group_names(small, [*_RUNG, "launch", "overhead_ns"], line)
    lines = lines.rename(columns={"overhead_ns": "fixed_ns"}).assign(per_byte_ns=np.nan)
    fitted = (np.bincount(line, minlength=len(lines)) > 1) & (lines["rung"] != "cipher").to_numpy()
    rows, renumbered = small[fitted[line]], (np.cumsum(fitted) - 1)[line[fitted[line]]]
    sizes = rows["size_bytes"].to_numpy(dtype=np.float64)
    crossing, without = (
        gamma.fit(gamma.Points(sizes, rows[name].to_numpy(), renumbered, int(fitted.sum())))
        for name in ("time_ns", "baseline_ns")
    )
    lines.loc[fitted, ["fixed_ns", "per_byte_ns"]] = (crossing - without).T
    return _in_order(groups.intervals(lines, _RUNG, ["fixed_ns", "per_byte_ns"]))


def cipher_shares(paired: pd.DataFrame) -> pd.DataFrame:
    """The crossing's share of the time of the ladder's own cipher, called from Java."""
    cipher = paired[paired["rung"] == "cipher"]
    cipher = cipher.assign(share_percent=100 * cipher["overhead_ns"] / cipher["time_ns"])
    return _judged(groups.intervals(cipher, [*_PLACE, "size_bytes"], ["share_percent"]))


def real_shares(paired: pd.DataFrame, ordinary: pd.DataFrame) -> pd.DataFrame:
    """The share that passing critical arrays would have in the campaign's native operations."""
    crossing = paired.loc[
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


def thesis(published: pd.DataFrame) -> pd.DataFrame:
    """The thesis's round trip (table 7.1) beside its encryption of as many bytes (table 7.4)."""
    rows = as_text(published[published["study"] == "perez2018"])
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
