"""The JNI ladder's answers in words. Every number is computed."""

import math

import pandas as pd

from cipherstats.core import labels
from cipherstats.core.labels import count, number, quantity
from cipherstats.experiments import jni
from cipherstats.present.answers import sentences
from cipherstats.present.wording import absent, listed, with_unit


def _place(row: labels.Row, rows: pd.DataFrame) -> str:
    differing = [row[name] for name in ("core", "route") if rows[name].nunique() > 1]
    return f" on {', '.join(differing)}" if differing else ""


def costs(costs: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        parts = [
            f"{row['rung']}{_place(row, rows)} {quantity(row, 'fixed_ns')}"
            + (
                ""
                if math.isnan(row["per_byte_ns"])
                else f" and {quantity(row, 'per_byte_ns')} a byte"
            )
            for row in rows.to_dict("records")
        ]
        return f"a call adds: {'; '.join(parts)}."

    return sentences(costs, sentence, absent("JNI ladder", "jni"))


def claim(shares: pd.DataFrame, real: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        least = rows.sort_values("size_bytes").iloc[0].to_dict()
        verdicts = [
            f"{verb} at {', '.join(map(labels.size, sizes))}"
            for claim, verb in (
                ("refuted", "is refuted"),
                ("holds", "holds"),
                ("undecided", "is undecided"),
            )
            if (sizes := sorted(set(rows.loc[rows["claim"] == claim, "size_bytes"])))
        ]
        return (
            f"crossing takes {with_unit(least, 'share_percent', '%')} of the time to encrypt "
            f"{labels.size(least['size_bytes'])}{_place(least, rows)}. The claim of at most "
            f"{jni.CLAIMED_PERCENT}% {'; it '.join(verdicts)}."
        ) + elsewhere(real[(real["device"] == least["device"]) & (real["kind"] == least["kind"])])

    def elsewhere(rows: pd.DataFrame) -> str:
        claims = rows["claim"].value_counts()
        return (
            f" Of the campaign's {count(len(rows), 'native case')} at these sizes, it is refuted "
            f"for {claims.get('refuted', 0)} and holds for {claims.get('holds', 0)}."
        ) * (len(rows) > 0)

    return sentences(shares, sentence, absent("JNI ladder", "jni"))


def thesis(table: pd.DataFrame) -> str:
    if table.empty:
        return "data/published lacks the thesis's tables 7.1 and 7.4."
    shares = table["round_trip_percent"]
    return (
        f"By the thesis's own tables (published), a round trip takes {number(shares.min())}% to "
        f"{number(shares.max())}% of the time to encrypt as many bytes, against the "
        f"{jni.CLAIMED_PERCENT}% that it claims. It printed one value per case, so there is "
        "no interval. Values that the audit excludes are left out."
    )


def break_even(
    ratios: pd.DataFrame, crossings: pd.DataFrame, faster: pd.DataFrame | None = None
) -> list[str]:
    """`faster` is from `jni.faster_native`."""

    def against(rows: pd.DataFrame) -> str:
        first = rows.iloc[0].to_dict()
        wins = [
            f"{side} is faster at {', '.join(map(labels.size, sizes))}"
            for name, side in (("native", "mbedTLS through JNI"), ("provider", "the provider"))
            if (sizes := list(rows.loc[rows["faster"] == name, "size_bytes"]))
        ]
        text = f"against {labels.contender(first)}, {' and '.join(wins) or 'no size has a winner'}"
        if wins and not (rows["faster"] == "native").any():
            text += ", and mbedTLS is not shown to be faster at any size"
        own = crossings[
            (
                crossings[["device", "kind", "core", "route_a"]]
                == [first[n] for n in ("device", "kind", "core", "route")]
            ).all(axis=1)
            & (crossings[["library_a", "library_b"]] == first["library"]).any(axis=1)
        ]
        for row in own[own["outcome"] == "crosses"].to_dict("records"):
            side = "mbedTLS through JNI" if row["faster_above"] == "jni" else "the provider"
            text += (
                f", and by the fitted lines {side} leads above {quantity(row, 'crossover_bytes')}"
            )
        return text

    def sentence(rows: pd.DataFrame) -> str:
        text = listed([against(own) for _, own in rows.groupby(["library", "core", "route"])])
        ahead = rows[:0] if faster is None else faster[faster["device"] == rows["device"].iloc[0]]
        for row in ahead.to_dict("records"):
            text += (
                f" That is no verdict on native code: {row['library']} is {number(row['lead'])} "
                f"times as fast as mbedTLS at {labels.size(row['size_bytes'])}."
            )
        return text

    return sentences(ratios, sentence, absent("Java provider beside a JNI ladder", "jni"))
