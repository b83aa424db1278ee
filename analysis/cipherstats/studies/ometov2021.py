"""Ometov and others (2021): the Android Keystore's primitives, on many devices."""

import numpy as np
import pandas as pd

from cipherstats.comparisons.factors import FACTORS
from cipherstats.core import labels
from cipherstats.core.keys import KEY, as_text
from cipherstats.core.names import with_traits
from cipherstats.studies import predictors, shared
from cipherstats.studies.claims import (
    Claim,
    judge,
)
from cipherstats.studies.ranking import Ranking

OPERATIONS = {
    "keygen": "key generation",
    "encrypt": "encryption",
    "decrypt": "decryption",
    "sign": "signing",
    "verify": "verification",
}
COLUMNS = [*KEY, "size_bytes", "time_ns", "time_ns_low", "time_ns_high", "audit"]

# The study's text gives only these: the milliseconds to generate an RSA-512 key.
_PRINTED_MS = {"HTC One M9": 72, "Huawei P9 Lite": 30, "Asus Zenfone 3 Max": 228}
_ADVICE = "its recommendations; the test of their speed is ours"
# Each claim's contenders, the advised one first, by the names of their algorithms.
_RECOMMENDED = {
    "AES-256-GCM": {
        "aes-256-gcm": "AES-256-GCM",
        **{f"aes-256-{mode}.*": f"AES-256-{mode.upper()}" for mode in ("cbc", "ctr", "ecb")},
    },
    "RSA-2048 PSS with SHA-512": {
        "rsa-2048-pss-sha512": "PSS with SHA-512",
        "rsa-2048-pss-.*": "PSS with another digest",
        "rsa-2048-pkcs1-.*": "PKCS #1",
    },
    "RSA-3072 OAEP with SHA-512": {
        "rsa-3072-oaep-sha512.*": "OAEP with SHA-512",
        "rsa-3072-oaep-.*": "OAEP with another digest",
        "rsa-3072-pkcs1": "PKCS #1",
        "rsa-3072-raw": "no padding",
    },
}


def printed() -> pd.DataFrame:
    times_ns = np.array(list(_PRINTED_MS.values())) * 1e6
    return pd.DataFrame({"device": list(_PRINTED_MS), "time_ns": times_ns}).assign(
        kind="published",
        library="keystore",
        algorithm="rsa-512",
        operation="keygen",
        scope="message",
        hardware="auto",
        core="",
        route="android",
        variant="",
        size_bytes=0,
        audit="",
    )


def select(summary: pd.DataFrame) -> pd.DataFrame:
    """The study's primitives, each at its smallest size.

    They are the Keystore's; failing that OpenSSL's, the default provider's or imported ones.
    """
    table = with_traits(as_text(summary))
    own = table[
        table["operation"].isin(OPERATIONS)
        & (
            table["primitive"].isin(["rsa", "ecdsa", "dsa", "aes"])
            | (table["operation"] == "keygen")
        )
        & (table["scope"] == "message")
        & (table["hardware"] == "auto")
    ]
    rank = own["library"].map({"keystore": 0, "openssl": 1, "platform": 2})
    own = shared.preferred(own, rank.mask(rank.isna() & (own["route"] == "art"), 3))
    own = own.sort_values(["primitive", "key_bits", "algorithm", "size_bytes"], kind="stable")
    own = own.drop_duplicates(KEY, ignore_index=True)
    return own.assign(name=shared.named(own, labels.task))


def cells(summary: pd.DataFrame, operation: str) -> pd.DataFrame:
    """For `plots.heat_map`."""
    rows = summary[summary["operation"] == operation]
    return rows.assign(
        row=shared.named(rows, lambda row: labels.case({**row, "operation": ""})),
        column=shared.named(rows, lambda row: f"{row['device']}\n{labels.contender(row)}"),
    )


def key_bars(summary: pd.DataFrame) -> pd.DataFrame:
    rows = summary[(summary["operation"] == "keygen") & (summary["primitive"] == "aes")]
    return shared.in_unit(rows, 1e3).assign(
        panel="", row=rows["device"] + ", " + rows["library"], group=rows["algorithm"]
    )


def by_key_size(summary: pd.DataFrame) -> pd.DataFrame:
    """For `plots.key_sizes`: the series that were measured with several sizes of key."""
    parts = [FACTORS["key size"].split(name) for name in summary["algorithm"]]
    rows = summary.assign(
        key_bits=[int(bits or 0) for bits, _ in parts], algorithm=[rest for _, rest in parts]
    )
    rows = rows[rows["key_bits"] > 0]
    return rows[rows.groupby(KEY)["key_bits"].transform("nunique") > 1].sort_values("key_bits")


def claims(summary: pd.DataFrame, devices: pd.DataFrame) -> pd.DataFrame:
    """The advice is judged on speed alone, against the same cipher, key size and operation."""
    hearings = []
    for title, contenders in _RECOMMENDED.items():
        advised, *others = contenders.values()
        text = f"{title} is as fast as any alternative with its key"
        claim = Claim(text, _ADVICE, "ometov2021", (advised,), tuple(others))
        names = pd.Series("", summary.index)
        for pattern, name in reversed(contenders.items()):
            names[summary["algorithm"].str.fullmatch(pattern)] = name
        ranking = Ranking(claim, ["operation", "variant", "size_bytes"], or_ties=True)
        hearings.append(ranking.hearing(summary.assign(contender=names)))
    return pd.concat([judge(hearings), predictors.claims(summary, devices)], ignore_index=True)
