"""Pérez de Algaba Sierra (2018): five libraries on four phones, JNI, heat and the time of day."""

import pandas as pd

from cipherstats import audit, labels
from cipherstats.experiments import jni, preheat, time_of_day
from cipherstats.keys import CASE, DEVICE, KEY, TASK, as_text
from cipherstats.names import with_traits
from cipherstats.studies import shared
from cipherstats.studies.claims import (
    CONTRADICTS,
    SUPPORTS,
    UNDECIDED,
    Verdict,
    judge,
    ranks_first,
)
from cipherstats.summary import first_reports

_LIBRARIES = {
    "boringssl": "BoringSSL",
    "bouncycastle": "Bouncy Castle",
    "mbedtls": "mbedTLS",
    "openssl": "OpenSSL",
    "wolfcrypt": "wolfCrypt",
}
# Each algorithm, and the library that the thesis names as its fastest.
_WINNERS = {
    "aes-128-cbc": "openssl",
    "aes-128-ofb": "openssl",
    "md5": "openssl",
    "rsa-2048-oaep-sha1": "openssl",
    "dh-2048": "openssl",
    "aes-128-ctr": "mbedtls",
    "aes-128-gcm": "mbedtls",
    "ecdh-p256": "bouncycastle",
}
_SIZES_BYTES = (0, 128, 256, 512, 1024)
_RATES = {
    "worst": "worst_time_ns",
    "mean": "time_ns",
    "best": "best_time_ns",
    "lower_quartile": "slow_time_ns",
    "upper_quartile": "fast_time_ns",
}


def select(table: pd.DataFrame) -> pd.DataFrame:
    return table[
        table["library"].isin(_LIBRARIES)
        & table["algorithm"].isin(_WINNERS)
        & table["size_bytes"].isin(_SIZES_BYTES)
        & (table["scope"] == "message")
        & (table["hardware"] == "auto")
    ]


def spread(samples: pd.DataFrame) -> pd.DataFrame:
    """The audited summary of the thesis's cases, with the extremes and quartiles of the samples."""
    own = select(first_reports(samples))
    times = as_text(own[[*CASE, "time_ns"]]).groupby(CASE)["time_ns"]
    shares = {"best_time_ns": 0, "fast_time_ns": 0.25, "slow_time_ns": 0.75, "worst_time_ns": 1}
    quantiles = pd.DataFrame({name: times.quantile(share) for name, share in shares.items()})
    return select(audit.summary(samples)).join(quantiles, on=CASE)


def rates(summary: pd.DataFrame) -> pd.DataFrame:
    """Worst, mean and best: in MB/s, or in operations per second for public keys."""
    public_key = with_traits(summary)["public_key"]
    work = (summary["size_bytes"] * 1e3).mask(public_key, 1e9)
    return summary[[*CASE]].assign(
        **{name: work / summary[column] for name, column in _RATES.items()},
        unit=public_key.map({True: "per second", False: "MB/s"}),
        table=summary["table"],
        audit=summary["audit"],
    )


def with_messages(rates: pd.DataFrame) -> pd.DataFrame:
    rows = rates[rates["unit"] == "MB/s"]
    return rows.assign(name=shared.named(rows, lambda row: f"{row['library']} {labels.task(row)}"))


def support(printed: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Cases for `plots.support`. The thesis's phones all had the same libraries."""
    theirs = select(printed).drop_duplicates(["library", "algorithm", "operation"])
    rivals = theirs[["library", "route"]].drop_duplicates()
    grid = theirs.drop_duplicates(["algorithm", "operation"])[TASK].merge(rivals, how="cross")
    had = pd.MultiIndex.from_frame(theirs[["library", "algorithm"]])
    lacking = grid[~pd.MultiIndex.from_frame(grid[["library", "algorithm"]]).isin(had)]
    theirs = pd.concat([theirs.assign(status="measured"), lacking.assign(status="unsupported")])
    theirs["device"] = "the thesis's phones"
    return pd.concat([theirs[[*KEY, "status"]], as_text(select(cases)[[*KEY, "status"]])])


def round_trips(printed: pd.DataFrame, experiments: pd.DataFrame) -> pd.DataFrame:
    """The time to pass a `String` to C and back."""
    rungs = jni.overheads(jni.launches(experiments))
    ours = rungs[(rungs["rung"] == "string") & rungs["size_bytes"].between(128, 1024)]
    columns = [*DEVICE, "core", "route", "size_bytes", "time_ns", "time_ns_low", "time_ns_high"]
    both = pd.concat([printed.loc[printed["route"] == "jni", columns], ours[columns]])
    return both.assign(audit="", name="a round trip").sort_values(
        [*DEVICE, "size_bytes"], ignore_index=True
    )


def trip_bars(trips: pd.DataFrame) -> pd.DataFrame:
    return shared.in_unit(trips, 1e3).assign(
        panel="", row=trips["device"], group=trips["size_bytes"].map(labels.size)
    )


def claims(summary: pd.DataFrame, trips: pd.DataFrame, experiments: pd.DataFrame) -> pd.DataFrame:
    entries = summary.assign(
        claimed=summary["library"] == summary["algorithm"].map(_WINNERS),
        name=summary["library"].map(_LIBRARIES),
    )
    fastest = [
        judge(
            f"{_LIBRARIES[library]} is fastest at {algorithm}",
            entries[entries["algorithm"] == algorithm],
            lambda rows: ranks_first(rows, [*TASK, "size_bytes"]),
            "The algorithm was not measured.",
        )
        for algorithm, library in _WINNERS.items()
    ]
    return pd.concat(
        [
            *fastest,
            judge(
                f"JNI costs at most {jni.CLAIMED_PERCENT}%",
                _trips_beside_work(trips, summary),
                _jni_share,
                "No round trip was timed beside a native cipher.",
            ),
            judge(
                "Temperature does not affect speed",
                preheat.effect(experiments),
                _temperature,
                "The thesis only plots it, and this campaign has no preheated and cooled runs.",
            ),
            judge(
                "Time of day sometimes affects speed",
                time_of_day.effects(time_of_day.cells(experiments)),
                _time_of_day,
                "The thesis only plots it, and this campaign has no time slots.",
            ),
        ],
        ignore_index=True,
    )


def _trips_beside_work(trips: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """Each round trip beside the fastest and slowest native encryption of as many bytes."""
    native = summary[(summary["route"] == "native") & (summary["audit"] != "excluded")]
    work = native[(native["operation"] == "encrypt") & native["algorithm"].str.startswith("aes")]
    same = [*DEVICE, "size_bytes"]
    ranges = work.groupby(same)["time_ns"].agg(fastest_ns="min", slowest_ns="max")
    return trips.merge(ranges.reset_index(), on=same)


def _jni_share(rows: pd.DataFrame) -> Verdict:
    row = rows.sort_values("size_bytes").iloc[-1].to_dict()
    least, most = (100 * row["time_ns"] / row[name] for name in ("slowest_ns", "fastest_ns"))
    span = " to ".join(dict.fromkeys(f"{labels.number(each)}%" for each in (least, most)))
    evidence = (
        f"A round trip of {labels.size(row['size_bytes'])} takes "
        f"{labels.quantity(row, 'time_ns')}: {span} of "
        "the time that the native libraries take to encrypt as much with AES."
    )
    if least > jni.CLAIMED_PERCENT:
        return Verdict(CONTRADICTS, evidence)
    return Verdict(SUPPORTS if most <= jni.CLAIMED_PERCENT else UNDECIDED, evidence)


def _temperature(rows: pd.DataFrame) -> Verdict:
    # Without a device that was shown to be warmer, equal speeds are no evidence.
    warmer = rows[rows["warmer_c_low"] > 0]
    moved = warmer["verdict"].isin(["slower", "faster"]).sum()
    unmoved = (warmer["verdict"] == "equivalent").sum()
    evidence = (
        f"Preheating warmed the device in {len(warmer)} of {labels.count(len(rows), 'case')}. "
        f"Speed changed in {moved} of those, and stayed within 5% in {unmoved}."
    )
    return Verdict(
        CONTRADICTS if moved else SUPPORTS if unmoved == len(rows) else UNDECIDED, evidence
    )


def _time_of_day(rows: pd.DataFrame) -> Verdict:
    cases = rows.drop_duplicates(CASE)
    depends = (cases["verdict"] == "depends on the slot").sum()
    evidence = (
        f"Over {labels.count(int(cases['days'].max()), 'day')}, speed depends on the slot in "
        f"{depends} of {labels.count(len(cases), 'case')}. "
        f"A test takes {time_of_day.LEAST_DAYS} days."
    )
    return Verdict(SUPPORTS if depends else UNDECIDED, evidence)
