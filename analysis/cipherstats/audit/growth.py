"""The rules that more bytes take more time, but no more than in proportion."""

import numpy as np
import pandas as pd

from cipherstats.audit.evidence import EXCLUDED, WARNING, finding, time
from cipherstats.audit.spread import in_order
from cipherstats.core import labels
from cipherstats.core.keys import DEVICE, KEY, group_ids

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
