"""The claims of Salkanovic and others, over the rows of `salkanovic2021.select`."""

import pandas as pd

from cipherstats.core.keys import DEVICE, ENDS
from cipherstats.core.names import BLOCK_MODES
from cipherstats.studies import ranking, shared
from cipherstats.studies.claims import Claim, Hearing
from cipherstats.studies.ranking import Ranking

_SUITE = "salkanovic2021"
_BLOCK = {"des": "DES", "3des": "3DES", "aes": "AES", "blowfish": "Blowfish"}
_CIPHERS = {**_BLOCK, "rc4": "RC4", "chacha20": "ChaCha20"}
_MODES = [mode.upper() for mode in BLOCK_MODES]
_PLACE = ["core", "route", "size_bytes"]
_OF_MODES = [*_PLACE, "library", "apart_from_mode", "variant"]
_PLOTTED = "The study measured ChaCha20, and only plots it."


def _claim(text: str, tables: str, favoured: list[str], field: list[str]) -> Claim:
    rivals = tuple(each for each in field if each not in favoured)
    unprinted = _PLOTTED * ("ChaCha20" in favoured)
    return Claim(text, tables, _SUITE, tuple(favoured), rivals, unprinted)


_BLOCKS = list(_BLOCK.values())
_OURS = "our question, of its tables"
OF_CIPHERS = [
    Ranking(
        _claim("RC4 is faster than every block cipher", "tables 1 to 14", ["RC4"], _BLOCKS), _PLACE
    ),
    Ranking(
        _claim(
            "ChaCha20 is faster than every block cipher",
            "its figure of ChaCha20",
            ["ChaCha20"],
            _BLOCKS,
        ),
        _PLACE,
    ),
    Ranking(_claim("AES is the fastest block cipher", "tables 1 to 12", ["AES"], _BLOCKS), _PLACE),
    Ranking(
        _claim("3DES is the slowest cipher", "tables 1 to 14", ["3DES"], [*_BLOCKS, "RC4"]),
        _PLACE,
        highest=True,
    ),
    Ranking(
        _claim("Blowfish is faster than DES", f"{_OURS} 1, 2 and 9 to 12", ["Blowfish"], ["DES"]),
        _PLACE,
    ),
]
OF_MODES = [
    Ranking(
        _claim("CFB is the slowest mode", "tables 1 to 12", ["CFB"], _MODES),
        _OF_MODES,
        highest=True,
    ),
    Ranking(
        _claim("CBC and ECB are the fastest modes", "tables 1 to 12", ["CBC", "ECB"], _MODES),
        _OF_MODES,
        every=True,
    ),
]
OF_KEYS = Ranking(
    _claim("AES is faster with the shorter key", f"{_OURS} 5 to 8", ["AES-128"], ["AES-256"]),
    [*_PLACE, "library", "mode", "padding"],
)
OF_PASSWORDS = Ranking(
    _claim(
        "Password-based schemes are faster with fewer iterations",
        f"{_OURS} 15 and 16",
        ["1000 iterations"],
        ["10000 iterations"],
    ),
    [*_PLACE, "library", "algorithm"],
)


def hearings(summary: pd.DataFrame) -> list[Hearing]:
    """Ciphers and modes meet at the largest size, and passwords at the smallest."""
    rows = _with_noise(summary)
    sizes = rows.groupby(DEVICE)["size_bytes"]
    large = rows[(rows["size_bytes"] == sizes.transform("max")) & (rows["primitive"] != "pbe")]
    small = rows[(rows["size_bytes"] == sizes.transform("min")) & (rows["primitive"] == "pbe")]
    aes = large[large["primitive"] == "aes"]
    modes = large[large["mode"].isin(BLOCK_MODES)].assign(
        contender=lambda own: own["mode"].str.upper()
    )
    return [
        *(each.hearing(_best_of_each(large)) for each in OF_CIPHERS),
        *(each.hearing(_with_most_modes(modes))._replace(measured=modes) for each in OF_MODES),
        OF_KEYS.hearing(aes.assign(contender="AES-" + aes["key_bits"].astype("str"))),
        OF_PASSWORDS.hearing(
            small.assign(contender=small["variant"], name=small["name"] + ", " + small["variant"])
        ),
    ]


def winners(summary: pd.DataFrame) -> pd.DataFrame:
    """Per device and size, the cipher with the least time, and those that it ties with."""
    best = _best_of_each(_with_noise(summary[summary["audit"] != "excluded"]))
    found = []
    for _, own in best[best["contender"].isin(_CIPHERS.values())].groupby([*DEVICE, *_PLACE]):
        ranked = ranking.bounded(own)
        leader, rest = ranked.iloc[0], ranked.iloc[1:]
        about = {
            "cipher": leader["contender"],
            "tied_with": ", ".join(rest.loc[rest["low"] <= leader["high"], "contender"]),
            "lacking": ", ".join(sorted(set(_CIPHERS.values()) - set(own["contender"]))),
        }
        found.append(leader.to_dict() | about)
    times = [f"time_ns{end}" for end in ENDS]
    names = [*DEVICE, "size_bytes", "cipher", "library", "algorithm"]
    return pd.DataFrame(found, columns=[*names, *times, "tied_with", "lacking"])


def _with_noise(summary: pd.DataFrame) -> pd.DataFrame:
    """In these ciphers, every length of key does the same work for each byte."""
    alike = summary[summary["primitive"].isin(["rc4", "blowfish", "3des"])]
    within = [*DEVICE, "size_bytes"]
    return summary.join(ranking.noise(alike, ["primitive", "mode", "padding"], within), on=within)


def _with_most_modes(rows: pd.DataFrame) -> pd.DataFrame:
    """Modes meet within one library, and desktop Java's own lacks two of them."""
    return shared.preferred(rows, -rows.groupby([*DEVICE, "library"])["mode"].transform("nunique"))


def _best_of_each(rows: pd.DataFrame) -> pd.DataFrame:
    """Each cipher's fastest transformation: the platform's, on a device where it has any."""
    rows = rows[rows["primitive"].isin(_CIPHERS)]
    is_platform = rows["library"] == "platform"
    rows = rows[
        is_platform | ~is_platform.groupby([rows[name] for name in DEVICE]).transform("any")
    ]
    # With a tag it does more than the cipher that the claim is about.
    is_tagged = rows["mode"] == "poly1305"
    rows = rows.assign(
        contender=rows["primitive"].map(_CIPHERS).mask(is_tagged, "ChaCha20-Poly1305")
    )
    ranked = rows.assign(is_out=rows["audit"] == "excluded").sort_values(
        ["is_out", "time_ns"], kind="stable"
    )
    return ranked.drop_duplicates([*DEVICE, *_PLACE, "contender"])
