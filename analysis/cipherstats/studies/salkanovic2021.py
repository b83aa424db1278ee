"""Salkanovic and others (2021): files through Android's default providers, in every mode."""

import pandas as pd

from cipherstats import audit
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, as_text, by_device
from cipherstats.core.names import BLOCK_MODES, with_traits
from cipherstats.present.answers import sentences
from cipherstats.studies import effects, salkanovic2021_claims, shared
from cipherstats.studies.claims import judge

_BLOCK_CIPHERS = ["des", "3des", "aes", "blowfish"]
_CIPHERS = [*_BLOCK_CIPHERS, "rc4", "chacha20"]
_SAME = ["library", "core", "route"]


def by_cpu_time(samples: pd.DataFrame) -> pd.DataFrame:
    """The summary by the study's clock, thread CPU time, where samples have it."""
    return audit.summary(_on_its_clock(samples))


def launches_by_cpu_time(samples: pd.DataFrame) -> pd.DataFrame:
    return effects.launches(_on_its_clock(samples))


def _on_its_clock(samples: pd.DataFrame) -> pd.DataFrame:
    cpu_ns = samples.get("cpu_ns", samples["time_ns"])
    return samples.assign(time_ns=cpu_ns.where(cpu_ns > 0, samples["time_ns"]))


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
    rows = summary[summary["primitive"].isin(_BLOCK_CIPHERS) & summary["mode"].isin(BLOCK_MODES)]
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
        f"PKCS5, in {rows.nlargest(1, 'ratio')['algorithm'].item()}; the table has "
        f"{labels.count(len(rows), 'such gap')}."
        + (" Gaps are not tested, and may be noise." if rows["kind"].iloc[0] != "published" else "")
        for title, rows in by_device(gaps)
    ] or ["No transformation's time depends that much on its padding."]


def claims(summary: pd.DataFrame) -> pd.DataFrame:
    return judge(salkanovic2021_claims.hearings(summary))


def winners(summary: pd.DataFrame) -> pd.DataFrame:
    return salkanovic2021_claims.winners(summary)


def winner_answer(table: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        parts = [
            f"at {labels.size(row['size_bytes'])}, "
            + (
                f"{row['cipher']} ties with {row['tied_with']}"
                if row["tied_with"]
                else f"{row['cipher']} leads"
            )
            for row in rows.to_dict("records")
        ]
        lacking = ", ".join(sorted({*", ".join(rows["lacking"]).split(", ")} - {""}))
        return "; ".join(parts) + "." + f" There is no figure for {lacking}." * bool(lacking)

    return sentences(table, sentence, shared.lacking("salkanovic2021"))
