"""The experiments' answers in words, one sentence group per device. Every number is computed."""

import math
from collections.abc import Callable

import pandas as pd

from cipherstats.core import labels, thresholds
from cipherstats.core.keys import CASE
from cipherstats.core.labels import count, number
from cipherstats.experiments import energy
from cipherstats.present.answers import sentences
from cipherstats.present.wording import absent, listed, series_name, with_unit

_ON_A_PHONE = "A phone attached by adb shows more of these than Termux or a virtual machine does."


def sensors(found: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        parts = [
            f"{row['quantity']} is read from {row['source']}"
            + (f" ({row['missing']:,} readings are missing)" if row["missing"] else "")
            for row in rows[rows["status"] == "available"].to_dict("records")
        ]
        lacking = rows[rows["status"] != "available"]
        parts += [
            f"no {' or '.join(own['quantity'])}: {reason}"
            for reason, own in lacking.groupby("reason", sort=False)
        ]
        return f"{'; '.join(parts)}. {_ON_A_PHONE if len(lacking) else ''}".strip()

    return sentences(found, sentence, "No device was measured, so no sensor was read.")


def throttling(counts: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        row = rows.iloc[0]
        marks = (
            f"{row['throttled']:,} of the {count(row['watched'], 'measurement')} that a sensor "
            f"watched, of {row['measurements']:,} in all, ran throttled."
            if row["watched"]
            else "throttling is unknown, as neither thermal status nor a frequency cap can be read."
        )
        if not row["gates"]:
            return f"{marks} Without a temperature, no round waited for it to cool."
        return (
            f"{marks} It waited {number(row['waited_s'])} s in all to cool; "
            f"{row['gates_at_limit']} of {count(row['gates'], 'wait')} ended at the limit and "
            f"{row['gates_without_sensor']} for want of a reading."
        )

    return sentences(counts, sentence, "No device was measured.")


def soak(summary: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        text = (
            f"{series_name(row)} sustained {with_unit(row, 'sustained_over_peak', '%', 100)} of "
            "its first window's rate"
        )
        of_all = f"of {count(row['launches'], 'soak')}"
        if row["throttled"]:
            after = with_unit(row, "throttled_after_s", " s")
            return f"{text}, and was throttled in {row['throttled']} {of_all}, after {after}"
        cause = "no sensor showed throttling" if row["watched"] else "no sensor could show why"
        return f"{text}; it slowed in {row['slowed']} {of_all}" + f", and {cause}" * bool(
            row["slowed"] or row["watched"]
        )

    return _row_by_row(
        summary,
        part,
        absent("soak", "soak"),
    )


def temperature_effect(effects: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        if math.isnan(row["rate_percent_per_c"]):
            return f"{series_name(row)}: {row['verdict']}"
        change = with_unit(row, "rate_percent_per_c", "% per °C")
        return f"{series_name(row)}: {row['verdict']}, the rate changing by {change}"

    return _row_by_row(
        effects,
        part,
        "No soak has CPU temperatures, so there is no answer. Run the suite soak on a phone, or on "
        "a Linux machine that has zones in /sys/class/thermal.",
    )


def preheat(effects: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        warmer = (
            "no sensor shows that it was warmer"
            if math.isnan(row["warmer_c"])
            else f"it was {with_unit(row, 'warmer_c', ' °C')} warmer"
        )
        return (
            f"preheated, {series_name(row)} takes {with_unit(row, 'ratio', ' times')} as long "
            f"({row['verdict']}, {count(row['pairs'], 'pair')}), and {warmer}"
        )

    return _row_by_row(
        effects,
        part,
        absent("pair of preheated and cooled runs", "soak"),
    )


def slots(effects: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        cases, judged = rows.drop_duplicates(CASE), rows.dropna(subset="p_holm")
        if judged.empty:
            return (
                f"too few days to conclude: {cases['days'].max()} with two slots or more, and "
                f"{thresholds.now().least_days} are needed. "
                "Raise `rounds` in the suite and run again."
            )
        dependent = judged[judged["verdict"] == "depends on the slot"]
        shown = dependent if len(dependent) else judged
        widest = shown.iloc[(shown["ratio"] - 1).abs().argmax()].to_dict()
        return (
            f"the slot is shown to matter in {len(dependent.drop_duplicates(CASE))} of "
            f"{count(len(judged.drop_duplicates(CASE)), 'case')}. "
            f"The widest gap: in the slot {widest['slot']}, "
            f"{series_name(widest)} takes {with_unit(widest, 'ratio', ' times')} its average, "
            f"over {widest['days']} days."
        )

    return sentences(effects, sentence, absent("rounds in time slots", "time-of-day"))


def energies(estimates: pd.DataFrame, cases: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        if not row["method"]:
            return f"{series_name(row)} has no figure, because {row['outcome']}"
        figure = row["outcome"]
        if figure == "resolved":
            unit = "MiB" if row["size_bytes"] else "operation"
            figure = with_unit(row, f"joules_per_{unit.lower()}", f" J per {unit}")
        return f"{series_name(row)}, by {row['method']}: {figure}"

    def sentence(rows: pd.DataFrame) -> str:
        # A case speaks by its best method: a measurement before an estimate.
        resolved = (rows["outcome"] == "resolved") & rows["method"].isin(energy.MEASURED)
        best = rows.iloc[(~resolved).argsort(kind="stable")].drop_duplicates(CASE).sort_index()
        return listed([*map(part, best.to_dict("records"))])

    skipped = cases[(cases["experiment"] == "energy") & (cases["status"] == "unsupported")]
    advice = "Run the suite energy on a phone, and unplug it when asked."
    reasons = sentences(skipped, lambda rows: f"{rows['reason'].iloc[0]}. {advice}", "")
    found = sentences(estimates, sentence, "")
    return [text for text in found + reasons if text] or [
        f"This campaign measured no energy. {advice}"
    ]


def energy_against_time(table: pd.DataFrame) -> list[str]:
    def sentence(rows: pd.DataFrame) -> str:
        if len(rows) < 2:
            return "the energy of one case is resolved, which says nothing of others."
        least, most = rows.sort_values("power_w").iloc[[0, -1]].to_dict("records")
        times = rows["time_ns"].max() / rows["time_ns"].min()
        lowest, highest = (with_unit(row, "power_w", " W") for row in (least, most))
        text = (
            f"over {len(rows)} cases whose times span a factor of {number(times)}, the power "
            f"beyond idle runs from {lowest} to {highest}."
        )
        if least["power_w_high"] >= most["power_w_low"]:
            return f"{text} These are not shown to differ."
        factor = number(most["power_w"] / least["power_w"])
        return f"{text} So time alone can misjudge energy by a factor of {factor}."

    return sentences(table, sentence, absent("resolved energy", "ometov2021-energy"))


def hottest(summary: pd.DataFrame) -> list[str]:
    """From `soak.summary`."""

    def sentence(rows: pd.DataFrame) -> str:
        first, *rest = rows.sort_values("rise_c", ascending=False).to_dict("records")
        text = f"{series_name(first)} warmed the CPU by {with_unit(first, 'rise_c', ' °C')}"
        tied = [series_name(row) for row in rest if not row["rise_c_high"] < first["rise_c_low"]]
        if not rest:
            return f"{text}. No other case was soaked."
        if tied:
            return f"{text}, in a tie with {len(tied)} of the {len(rest)} others: {listed(tied)}"
        return f"{text}, clearly the most of {len(rows)} cases."

    lacking = "No soak has CPU temperatures. Run the suite soak or perez2018-original on a phone."
    return sentences(summary.dropna(subset="rise_c"), sentence, lacking)


def validation(rates: pd.DataFrame) -> str:
    ours, tempting = rates[rates["used"]], rates[~rates["used"]]
    worst = ours.iloc[ours["false_percent"].argmax()].to_dict()
    return (
        f"In simulation, the methods used here report an effect that is not there in at most "
        f"{with_unit(worst, 'false_percent', '%')} of trials, and find a planted one in at least "
        f"{number(ours['found_percent'].min())}%. The tempting ones report a false effect in "
        f"{number(tempting['false_percent'].min())}% to {number(tempting['false_percent'].max())}%."
    )


def _row_by_row(table: pd.DataFrame, part: Callable[[labels.Row], str], if_empty: str) -> list[str]:
    return sentences(table, lambda rows: listed([*map(part, rows.to_dict("records"))]), if_empty)
