"""Rules about cases that are faster than the work allows. Being slow is no fault."""

import math

import numpy as np
import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, finding, pace, time
from cipherstats.core import labels
from cipherstats.core.keys import CASE, TASK, group_ids
from cipherstats.core.names import STREAM_CIPHERS, traits
from cipherstats.core.thresholds import Thresholds

# Limits for one core, set well above what desktop processors with wide vector units reach, so
# that a true measurement never meets them. One byte per nanosecond is 1 GB/s.
_ANY_GB_PER_S = 100
_PHONE_GB_PER_S = 20
# Each block waits for the one before, so latency sets the pace.
_SERIAL_GB_PER_S = 5
_GB_PER_S = {
    **dict.fromkeys(["des", "3des", "blowfish", "rc2", "rc4", "md5"], 3),
    "sha": 10,
    **dict.fromkeys(["gcm", "poly1305"], 50),
}
_LEAST_NS = {"ecdh": 5e3, "ecdsa": 2e3, "ecies": 5e3, "post-quantum": 1e3}
# At 2048 bits, for an operation with a private exponent and for one without.
_LEAST_MODULAR_NS = (20e3, 1e3)
# Several workers together are not bound by one core's limits.
_SEVERAL_CORES = r"\b(?:threads|workers)="

# Some libraries hold a whole message back until its tag is checked, at a real cost.
_AUTHENTICATED_GAP = 100


def too_fast(cases: pd.DataFrame) -> pd.DataFrame:
    columns = (cases[name] for name in ("kind", "algorithm", "operation", "size_bytes"))
    least_ns = np.array([_least_ns(*each) for each in zip(*columns, strict=True)])
    cases = cases.assign(least_ns=least_ns)
    alone = ~cases["variant"].str.contains(_SEVERAL_CORES)
    return finding(
        cases[alone & (cases["time_ns"] * (1 + cases["rounding"]) < least_ns)],
        "too-fast",
        EXCLUDED,
        lambda row: (
            f"{pace(row)} is above the limit of {pace(row, 'least_ns')} that is plausible for "
            "this kind of algorithm on one core. The timed code may not do all of the work."
        ),
    )


def far_ahead(cases: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """It takes two other libraries to tell a fast one from a slow one."""
    comparison = pd.Series(group_ids(cases, [*TASK, "size_bytes"]), index=cases.index)
    ranked = (
        cases[cases["not_excluded"]]
        .assign(comparison=comparison)
        .sort_values("time_ns", kind="stable")
    )
    ranked = ranked.drop_duplicates(["comparison", "library"])
    is_leader = ~ranked.duplicated("comparison")
    rest = ranked[~is_leader].assign(native=lambda rows: rows["route"] == "native")
    others = rest.groupby("comparison").agg(
        second=("library", "first"),
        second_ns=("time_ns", "first"),
        others=("library", "size"),
        any_native=("native", "any"),
    )
    leaders = ranked[is_leader].join(others, on="comparison", how="inner")
    # An interpreter can be this far behind machine code with nothing wrong in either.
    comparable = leaders["any_native"] | (leaders["route"] != "native")
    ahead = leaders["second_ns"] >= thresholds.far_ahead_factor * leaders["time_ns"]
    return finding(
        leaders[ahead & comparable & (leaders["others"] >= 2)],
        "far-ahead",
        EXCLUDED,
        lambda row: (
            f"{time(row['time_ns'])} is {labels.number(row['second_ns'] / row['time_ns'])} times "
            f"as fast as {row['second']}, the fastest of {row['others']} other libraries on this "
            "device. The timed code may not do all of the work."
        ),
    )


def direction_gap(cases: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The faster direction is the one in doubt."""
    authenticated = cases["mode"].isin(["gcm", "poly1305"])
    stream = cases["mode"].isin(["ctr", "ofb"]) | cases["primitive"].isin(STREAM_CIPHERS)
    limit = np.where(authenticated, _AUTHENTICATED_GAP, thresholds.stream_gap_factor)
    both = cases.assign(limit=limit)[
        (stream | authenticated) & cases["operation"].isin(["encrypt", "decrypt"])
    ]
    other = both[both["not_excluded"]]
    other = other[CASE].assign(
        operation=other["operation"].replace({"encrypt": "decrypt", "decrypt": "encrypt"}),
        other_ns=other["time_ns"],
        other_rounding=other["rounding"],
    )
    pairs = both.join(other.set_index(CASE), on=CASE, how="inner")
    slack = (1 + pairs["rounding"]) * (1 + pairs["other_rounding"])
    return finding(
        pairs[pairs["other_ns"] >= pairs["limit"] * slack * pairs["time_ns"]],
        "direction-gap",
        EXCLUDED,
        lambda row: (
            f"{pace(row)} is {labels.number(row['other_ns'] / row['time_ns'])} times the other "
            f"direction's {pace(row, 'other_ns')}, though a stream mode does the same work in both."
        ),
    )


def _least_ns(kind: str, algorithm: str, operation: str, size_bytes: int) -> float:
    primitive, key_bits, mode, public_key, _ = traits(algorithm)
    if primitive in ("rsa", "dh", "dsa"):
        public = primitive == "rsa" and operation in ("encrypt", "verify", "encapsulate")
        known = public or operation in ("decrypt", "sign", "verify", "agree", "keygen")
        # The cost grows at least with the square of the key's length.
        return _LEAST_MODULAR_NS[public] * (min(key_bits or 1024, 4096) / 2048) ** 2 * known
    if public_key:
        return _LEAST_NS[primitive] * (operation not in ("unknown", "import", "export"))
    if not primitive and operation not in ("encrypt", "decrypt", "hash", "mac"):
        # This may be no cryptography at all, and its size no count of bytes.
        return 0
    serial = mode == "ofb" or (mode in ("cbc", "cts", "cfb") and operation == "encrypt")
    return size_bytes / min(
        _PHONE_GB_PER_S if kind in ("phone", "published") else _ANY_GB_PER_S,
        _SERIAL_GB_PER_S if serial else math.inf,
        *(_GB_PER_S.get(name, math.inf) for name in (primitive, mode)),
    )
