"""What a study's factors cost, from `ratios`, gathered over the cases that show each."""

from collections.abc import Sequence

import pandas as pd

from cipherstats.comparisons.factors import factor_ratios
from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, as_text
from cipherstats.core.names import with_traits, written
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.present.wording import in_turn, joined, noun, sentences

CAPTION = "Ratio is the time at level a over that at level b, and the verdict describes a."
_EFFECT = ["factor", "primitive", "operation", "a", "b"]
_VERDICTS = ["slower", "faster", "equivalent", "undecided"]
_MOST_NAMED = 3
_LEVELS = {"key size": "a key of {} bits", "iterations": "a count of {} iterations"}
_HARDWARE = {"off": "software", "auto": "code that may use the AES instructions"}


def of(
    summary: pd.DataFrame,
    measured: pd.DataFrame,
    factors: Sequence[str],
    *,
    thresholds: Thresholds = USUAL,
) -> pd.DataFrame:
    """The ratios among a study's cases: from `measured` launches, or else from printed values."""
    rows = summary[summary["audit"] != "excluded"].dropna(subset="time_ns")
    own = measured[measured["algorithm"].isin(rows["algorithm"].unique())]
    own = as_text(own).merge(rows[CASE].drop_duplicates()).astype({"launch": "str"})
    is_measured = pd.MultiIndex.from_frame(rows[CASE]).isin(pd.MultiIndex.from_frame(own[CASE]))
    printed = rows.loc[~is_measured, [*CASE, "time_ns"]].assign(launch="0")
    return factor_ratios(pd.concat([own, printed], ignore_index=True), factors, thresholds)


def gathered(found: pd.DataFrame) -> pd.DataFrame:
    """A row per device and step of a factor, with the range of its ratios and their verdicts."""
    rows = with_traits(found)
    rows = rows.assign(
        primitive=rows["primitive"].mask(
            rows["primitive"] == "", rows["algorithm"].str.extract(r"^(\w*)")[0]
        ),
        tested=rows["ratio_low"].notna(),
        **{verdict: rows["verdict"] == verdict for verdict in _VERDICTS},
    )
    return rows.groupby([*DEVICE, *_EFFECT], as_index=False).agg(
        pairs=("ratio", "size"),
        least=("ratio", "min"),
        median=("ratio", "median"),
        most=("ratio", "max"),
        **{name: (name, "sum") for name in ("tested", *_VERDICTS)},
    )


def answer(found: pd.DataFrame, suite: str, by: Sequence[str] = ("factor",)) -> list[str]:
    """Per device and value of `by`, the steps that change the time most."""

    def step(row: labels.Row) -> str:
        span = " to ".join(dict.fromkeys(labels.number(row[end]) for end in ("least", "most")))
        tally = joined([f"{each} in {row[each]}" for each in _VERDICTS if row[each]])
        tally += f" of {labels.count(row['pairs'], 'pair')}"
        if not row["tested"]:
            tally = f"{labels.count(row['pairs'], 'pair')} of single values, untested"
        name = written(row["primitive"]) * (row["factor"] != "cipher")
        what = f"{name} {noun(row['operation']) * (row['factor'] != 'direction')}".strip()
        a, b = (_level(row["factor"], row[side]) for side in "ab")
        return f"for {what}, {a} takes {span} times as long as {b} ({tally})."

    def sentence(rows: pd.DataFrame) -> str:
        widest = rows.sort_values("median", key=lambda ratio: -ratio.combine(1 / ratio, max))
        text = in_turn(map(step, widest.head(_MOST_NAMED).to_dict("records")))
        if len(rows) > _MOST_NAMED:
            text += f" The table has {labels.count(len(rows) - _MOST_NAMED, 'other step')}."
        return text

    steps = gathered(found)
    groups = steps.groupby([steps["kind"] == "published", *by])
    return [text for _, rows in groups for text in sentences(rows, sentence, "")] or [
        f"No two cases here differ in just one of these factors; the suite {suite} has some."
    ]


def _level(factor: str, level: str) -> str:
    if level == "none":
        return f"no {factor}"
    if factor in ("mode", "padding", "digest"):
        return level.upper()
    said = {"cipher": written(level), "direction": noun(level), "hardware": _HARDWARE.get(level)}
    return said.get(factor) or _LEVELS.get(factor, f"the {factor} “{{}}”").format(level)
