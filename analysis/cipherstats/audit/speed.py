"""Rules about speed: faster than the work allows, or a time that does not grow with size."""

import math

import numpy as np
import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, WARNING, finding, pace, time
from cipherstats.audit.repeats import in_order
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, KEY, TASK, group_ids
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
_LEAST_RANGE = 8
# Vector code handles this much in one pass, so smaller messages can truly take the same time.
_LEAST_BYTES = 512
# As shares of the time: growth that counts as none, and missing growth that counts as evidence.
_FLAT = 0.15
_LEAST_SHORTFALL = 0.1
_GROWING = 2
# The cost with cipher instructions, which a lone slow library says nothing against.
_HARDWARE_NS_PER_BYTE = 0.25
# Leaving a cache raised the cost per byte by up to 1.3 times in the published tables.
_STEEP = 1.5
_PEERS = [*DEVICE, "algorithm", "scope", "hardware", "core", "route"]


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
    ranked = cases.assign(comparison=comparison)[cases["not_excluded"]]
    ranked = ranked.sort_values("time_ns", kind="stable").drop_duplicates(["comparison", "library"])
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


def flat_time(cases: pd.DataFrame) -> pd.DataFrame:
    """Time that stays flat up to the largest size, though the extra bytes should have shown.

    A fixed cost explains flat time if those bytes would add little to it at the lowest cost per
    byte of the other libraries.
    """
    sized = cases[(cases["size_bytes"] > 0) & ~cases["public_key"]]
    sized = sized.assign(series=group_ids(sized, KEY))
    sizes = sized.groupby("series")["size_bytes"]
    wide = sizes.transform("max") >= _LEAST_RANGE * sizes.transform("min")
    spans = _spans(sized[wide & in_order(sized)])
    extra_bytes = spans["size_bytes"] - spans["from_bytes"]
    growth_ns = spans["time_ns"] - spans["from_ns"]
    expected_ns = extra_bytes * _lowest_cost(spans, growth_ns / extra_bytes)
    noise_ns = np.hypot(spans["time_ns"] - spans["time_ns_low"], spans["from_noise_ns"])
    margin_ns = np.fmax(_LEAST_SHORTFALL * spans["from_ns"], noise_ns)
    flat = spans.assign(expected_ns=expected_ns)[
        (spans["size_bytes"] >= _LEAST_BYTES)
        & (growth_ns <= np.minimum(_FLAT * spans["from_ns"], expected_ns / 3))
        & (expected_ns - growth_ns.clip(lower=0) >= margin_ns)
    ].drop_duplicates("series")
    messages = dict(zip(flat["series"], map(_message, flat.to_dict("records")), strict=True))
    rows = sized[sized["series"].isin(messages)]
    return finding(rows, "flat-time", EXCLUDED, lambda row: messages[row["series"]])


def steep_growth(cases: pd.DataFrame) -> pd.DataFrame:
    """A cost per byte far above the size before. Only a warning: a library can be that bad."""
    sized = cases[cases["not_excluded"] & (cases["size_bytes"] > 0) & ~cases["public_key"]]
    least_ns = sized["time_ns_low"].fillna(sized["time_ns"] / (1 + sized["rounding"]))
    most_ns = sized["time_ns_high"].fillna(sized["time_ns"] * (1 + sized["rounding"]))
    before = (
        sized.assign(most_ns=most_ns).groupby(KEY)[["size_bytes", "time_ns", "most_ns"]].shift()
    )
    more = sized["size_bytes"] / before["size_bytes"]
    rows = sized.assign(more=more, longer=sized["time_ns"] / before["time_ns"])
    return finding(
        rows[least_ns > _STEEP * more * before["most_ns"]],
        "steep-growth",
        WARNING,
        lambda row: (
            f"It takes {labels.number(row['longer'])} times as long as for the size before, with "
            f"{row['more']:.3g} times the data. Other code may run at this size, or the data may "
            "be copied again and again; do not scale this time to other sizes."
        ),
    )


def _spans(sized: pd.DataFrame) -> pd.DataFrame:
    """Each series' largest size, beside each of two smaller ones that it is checked against.

    One is an eighth of it or less. The other has the median time of those up to half of it, so
    that a single outlier cannot hide a flat series.
    """
    share = sized["size_bytes"] / sized.groupby("series")["size_bytes"].transform("max")
    eighth = sized[share <= 1 / _LEAST_RANGE].drop_duplicates("series", keep="last")
    halves = sized[share <= 1 / 2].sort_values("time_ns", kind="stable")
    ranks = halves.groupby("series")["time_ns"]
    middle = halves[ranks.cumcount() == (ranks.transform("size") - 1) // 2]
    smaller = pd.concat([eighth, middle])
    smaller = smaller[["series"]].assign(
        from_bytes=smaller["size_bytes"].to_numpy(),
        from_ns=smaller["time_ns"].to_numpy(),
        from_noise_ns=(smaller["time_ns"] - smaller["time_ns_low"]).to_numpy(),
    )
    return sized[share == 1].merge(smaller, on="series")


def _lowest_cost(spans: pd.DataFrame, ns_per_byte: pd.Series) -> pd.Series:
    growing = spans["not_excluded"] & (spans["time_ns"] >= _GROWING * spans["from_ns"])
    peers = group_ids(spans, _PEERS)
    lowest = ns_per_byte.where(growing).groupby(peers).transform("min")
    libraries = spans["library"].where(growing).groupby(peers).transform("nunique")
    return lowest.where(libraries >= 2, np.fmin(lowest, _HARDWARE_NS_PER_BYTE))


def _message(span: labels.Row) -> str:
    return (
        f"It takes {time(span['from_ns'])} at {labels.size(span['from_bytes'])} and "
        f"{time(span['time_ns'])} at {labels.size(span['size_bytes'])}, though the extra bytes "
        f"should add about {time(span['expected_ns'])} or more. The same amount of data may be "
        "processed at every size."
    )
