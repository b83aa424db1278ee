"""Salkanovic and others (2021): files through Android's default providers, in every mode."""

import pandas as pd

from cipherstats import Results
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS, as_text, by_device
from cipherstats.core.names import BLOCK_MODES, with_traits, written
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.present.wording import joined, sentences
from cipherstats.studies import shared
from cipherstats.studies.claims import Claim, Ranking, bounded, judge, printed_noise

_SAME = ["library", "core", "route"]
_SUITE = "salkanovic2021"
_BLOCK = {"des": "DES", "3des": "3DES", "aes": "AES", "blowfish": "Blowfish"}
_CIPHERS = {**_BLOCK, "rc4": "RC4", "chacha20": "ChaCha20"}
_MODES = [mode.upper() for mode in BLOCK_MODES]
_PLACE = ["core", "route", "size_bytes"]
_OF_MODES = [*_PLACE, "library", "apart_from_mode", "variant"]
_PLOTTED = "The study measured ChaCha20, and only plots it."


def by_cpu_time(results: Results) -> Results:
    """The results by the study's clock, thread CPU time, where samples have it."""

    def samples() -> pd.DataFrame:
        every = results.samples()
        cpu_ns = every.get("cpu_ns", every["time_ns"])
        return every.assign(time_ns=cpu_ns.where(cpu_ns > 0, every["time_ns"]))

    has_cases = (results.summary["operation"] == "round-trip").any()
    return Results(samples, results.thresholds) if has_cases else results


def select(table: pd.DataFrame) -> pd.DataFrame:
    """Round trips of a file, in any library."""
    own = table[(table["operation"] == "round-trip") & (table["scope"] == "file")]
    own = with_traits(as_text(own))
    padding = own["algorithm"].str.extract(r"-(pkcs5|iso10126)$")[0].fillna("")
    return own.assign(padding=padding, name=shared.with_library(own["algorithm"], own, "platform"))[
        own["primitive"].isin([*_CIPHERS, "pbe"])
    ]


def times(summary: pd.DataFrame, *, password_based: bool = False) -> pd.DataFrame:
    """A row per key, mode and padding, or per scheme and iteration count; a column per size."""
    rows = summary[(summary["primitive"] == "pbe") == password_based]
    parts = [] if password_based else ["key_bits", "mode", "padding"]
    ordered = rows.sort_values([*DEVICE, "primitive", *parts[::-1], "algorithm", "variant"])
    ordered["key_bits"] = ordered["key_bits"].astype("str").replace("0", "")
    return shared.by_size(
        ordered, ["library", "algorithm", *parts, "core", "route", "variant"], "time_ns"
    )


def best_of_each(summary: pd.DataFrame) -> pd.DataFrame:
    """Each cipher's fastest transformation at the largest size, the platform's if there are any."""
    rows = summary[summary["primitive"].isin(_CIPHERS) & (summary["audit"] != "excluded")]
    rows = shared.preferred(rows, rows["library"] != "platform")
    largest = rows[rows["size_bytes"] == rows.groupby(DEVICE)["size_bytes"].transform("max")]
    ranked = largest.sort_values([*DEVICE, "time_ns"], kind="stable")
    best = ranked.drop_duplicates([*DEVICE, *_SAME, "primitive"])
    return best.assign(name=best["name"] + " (that cipher's fastest setting)")


def mode_bars(summary: pd.DataFrame) -> pd.DataFrame:
    """The block ciphers at their longest key and the largest size."""
    rows = summary[summary["primitive"].isin(_BLOCK) & summary["mode"].isin(BLOCK_MODES)]
    for column, by in (("size_bytes", DEVICE), ("key_bits", [*DEVICE, "primitive"])):
        rows = rows[rows[column] == rows.groupby(by)[column].transform("max")]
    rows = rows.sort_values(
        ["primitive", "mode", "library", "padding"], ascending=[True, True, True, False]
    )
    cipher = rows["primitive"] + rows["key_bits"].map(lambda bits: f"-{bits}" * bool(bits)).astype(
        "str"
    )
    return shared.in_unit(rows, 1e6).assign(
        panel=cipher + ", " + rows["size_bytes"].map(labels.size).astype("str"),
        row=shared.with_library(rows["mode"].str.upper(), rows, "platform"),
        group=rows["padding"].replace(
            {"": "no padding", "pkcs5": "PKCS5", "iso10126": "ISO 10126"}
        ),
    )


def chacha_bars(summary: pd.DataFrame) -> pd.DataFrame:
    rows = summary[summary["primitive"] == "chacha20"].sort_values(["size_bytes", "algorithm"])
    return shared.in_unit(rows, 1e6).assign(
        panel=rows["size_bytes"].map(labels.size), row=rows["name"], group=rows["device"]
    )


def padding_gaps(summary: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Where ISO 10126 takes over 1.5 times as long as PKCS5, and the provider behind each.

    A padding touches one block, so at the largest size only other code can explain such a gap.
    """
    providers = as_text(cases.loc[cases["status"] == "measured", [*CASE, "provider"]])
    rows = summary.merge(providers.drop_duplicates(CASE), how="left")
    rows = rows[rows["size_bytes"] == rows.groupby(DEVICE)["size_bytes"].transform("max")]
    rows = rows.assign(
        algorithm=rows["algorithm"].str.replace(r"-(pkcs5|iso10126)$", "", regex=True)
    )
    sides = (
        rows.loc[rows["padding"] == padding, [*CASE, "time_ns", "provider"]].rename(
            columns={"time_ns": f"{padding}_ns", "provider": f"{padding}_provider"}
        )
        for padding in ("pkcs5", "iso10126")
    )
    pairs = next(sides).merge(next(sides), on=CASE)
    pairs["ratio"] = pairs["iso10126_ns"] / pairs["pkcs5_ns"]
    return pairs[pairs["ratio"] > 1.5].drop(columns=["operation", "scope", "route"])


def padding_answer(gaps: pd.DataFrame) -> list[str]:
    return [
        f"{title}: ISO 10126 takes up to {labels.number(rows['ratio'].max())} times as long as "
        f"PKCS5, in {written(rows.nlargest(1, 'ratio')['algorithm'].item())}. The table has "
        f"{labels.count(len(rows), 'such gap')}."
        + (" Gaps are not tested, and may be noise." if rows["kind"].iloc[0] != "published" else "")
        for title, rows in by_device(gaps)
    ] or ["No transformation's time depends that much on its padding."]


def winner_answer(table: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        parts = []
        for row in rows.to_dict("records"):
            tied = joined(row["tied_with"].split(", "))
            outcome = f"ties with {tied}" if tied else "leads"
            parts.append(f"at {labels.size(row['size_bytes'])}, {row['cipher']} {outcome}")
        lacking = ", ".join(sorted({*", ".join(rows["lacking"]).split(", ")} - {""}))
        return "; ".join(parts) + "." + f" There is no figure for {lacking}." * bool(lacking)

    return sentences(table, sentence, shared.lacking("salkanovic2021"))


def _claim(text: str, tables: str, favoured: list[str], field: list[str]) -> Claim:
    others = tuple(each for each in field if each not in favoured)
    unprinted = _PLOTTED * ("ChaCha20" in favoured)
    return Claim(text, tables, _SUITE, tuple(favoured), others, unprinted)


_BLOCKS = list(_BLOCK.values())
_OURS = "our question, of its tables"
_FASTER = "is faster than every block cipher"
OF_CIPHERS = [
    Ranking(_claim(f"RC4 {_FASTER}", "tables 1 to 14", ["RC4"], _BLOCKS), _PLACE),
    Ranking(_claim(f"ChaCha20 {_FASTER}", "its figure of ChaCha20", ["ChaCha20"], _BLOCKS), _PLACE),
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


def claims(summary: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Ciphers and modes meet at the largest size, and passwords at the smallest."""
    rows = _with_noise(summary)
    sizes = rows.groupby(DEVICE)["size_bytes"]
    large = rows[(rows["size_bytes"] == sizes.transform("max")) & (rows["primitive"] != "pbe")]
    small = rows[(rows["size_bytes"] == sizes.transform("min")) & (rows["primitive"] == "pbe")]
    aes = large[large["primitive"] == "aes"]
    modes = large[large["mode"].isin(BLOCK_MODES)].assign(
        candidate=lambda own: own["mode"].str.upper()
    )
    best, most_modes = _fastest_transformations(large), _with_most_modes(modes)
    aes = aes.assign(candidate="AES-" + aes["key_bits"].astype("str"))
    small = small.assign(candidate=small["variant"], name=small["name"] + ", " + small["variant"])
    found = [each.hearing(best, thresholds) for each in OF_CIPHERS]
    found += [each.hearing(most_modes, thresholds)._replace(measured=modes) for each in OF_MODES]
    found += [OF_KEYS.hearing(aes, thresholds), OF_PASSWORDS.hearing(small, thresholds)]
    return judge(found)


def winners(summary: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per device and size, the cipher with the least time, and those that it ties with."""
    best = _fastest_transformations(_with_noise(summary[summary["audit"] != "excluded"]))
    found = []
    for _, own in best[best["candidate"].isin(_CIPHERS.values())].groupby([*DEVICE, *_PLACE]):
        ranked = bounded(own, thresholds)
        leader, rest = ranked.iloc[0], ranked.iloc[1:]
        about = {
            "cipher": leader["candidate"],
            "tied_with": ", ".join(rest.loc[rest["low"] <= leader["high"], "candidate"]),
            "lacking": ", ".join(sorted(set(_CIPHERS.values()) - set(own["candidate"]))),
        }
        found.append(leader.to_dict() | about)
    times = [f"time_ns{end}" for end in ENDS]
    names = [*DEVICE, "size_bytes", "cipher", "library", "algorithm"]
    return pd.DataFrame(found, columns=[*names, *times, "tied_with", "lacking"])


def _with_noise(summary: pd.DataFrame) -> pd.DataFrame:
    """In these ciphers, every length of key does the same work for each byte."""
    alike = summary[summary["primitive"].isin(["rc4", "blowfish", "3des"])]
    within = [*DEVICE, "size_bytes"]
    return summary.join(printed_noise(alike, ["primitive", "mode", "padding"], within), on=within)


def _with_most_modes(rows: pd.DataFrame) -> pd.DataFrame:
    """Modes meet within one library, and desktop Java's own lacks two of them."""
    return shared.preferred(rows, -rows.groupby([*DEVICE, "library"])["mode"].transform("nunique"))


def _fastest_transformations(rows: pd.DataFrame) -> pd.DataFrame:
    """Each cipher's fastest transformation: the platform's, on a device where it has any."""
    rows = rows[rows["primitive"].isin(_CIPHERS)]
    is_platform = rows["library"] == "platform"
    rows = rows[
        is_platform | ~is_platform.groupby([rows[name] for name in DEVICE]).transform("any")
    ]
    # With a tag it does more than the cipher that the claim is about.
    is_tagged = rows["mode"] == "poly1305"
    rows = rows.assign(
        candidate=rows["primitive"].map(_CIPHERS).mask(is_tagged, "ChaCha20-Poly1305")
    )
    ranked = rows.assign(is_out=rows["audit"] == "excluded").sort_values(
        ["is_out", "time_ns"], kind="stable"
    )
    return ranked.drop_duplicates([*DEVICE, *_PLACE, "candidate"])
