"""The energy of an operation: the power under load less that when idle, over the rate."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cipherstats.core import labels
from cipherstats.core.keys import CASE, DEVICE, ENDS, Floats, as_text
from cipherstats.core.labels import number
from cipherstats.core.thresholds import USUAL, Thresholds
from cipherstats.plots.charts import Chart, plot
from cipherstats.plots.dots import estimates_about
from cipherstats.present.styles import Style
from cipherstats.present.wording import absent, listed, sentences, series_name, tried, with_unit
from cipherstats.timing import groups

RAILS = "power rails (the CPU alone)"
MEASURED = ["charge counter", "current", RAILS]
ESTIMATED = [
    "batterystats (the system's estimate)",
    "batterystats, shell only (the system's estimate)",
]

COULOMBS_PER_MAH = 3.6
_BELOW = "below resolution"


class Result(NamedTuple):
    outcome: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def per_operation(
    extra_w: Floats, ops_per_s: Floats, step_w: float, thresholds: Thresholds
) -> Result:
    """Joules from each pair's extra power. `step_w` is what one step of a counter stands for."""
    if not extra_w.mean() > thresholds.least_counter_steps * step_w:
        return Result(_BELOW)
    if len(extra_w) < 2:
        return Result("one pair gives no interval")
    estimate = groups.mean(extra_w / ops_per_s)
    # A coarse counter can round every pair alike. Each of a pair's four readings is rounded.
    rounding = step_w / ops_per_s.mean() * math.sqrt(4 / 12 / len(extra_w))
    low, high = estimate._replace(
        standard_error=np.maximum(estimate.standard_error, rounding)
    ).bounds()
    resolved = Result("resolved", estimate.point_estimate[0], low[0], high[0])
    return resolved if low[0] > 0 else Result(_BELOW)


def estimates(windows: pd.DataFrame, *, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """Per case and method; or one row per case that says why there is no figure."""
    rows = []
    for key, case in groups.each(as_text(windows), CASE):
        load, idle = (
            case[case["phase"] == phase].set_index("launch") for phase in ("load", "idle")
        )
        clean = load.index[load["obstacle"] == ""].intersection(idle.index[idle["obstacle"] == ""])
        found = list(_by_method(load, idle, clean, thresholds))
        if not found:
            found = [("", 0, math.nan, Result(_why_none(case, len(clean))))]
        per_mib = 2**20 / key["size_bytes"] if key["size_bytes"] else math.nan
        for method, pairs, extra_w, (outcome, *joules) in found:
            row = {
                "method": method,
                "pairs": pairs,
                "pairs_left_out": len(load) - pairs,
                "outcome": outcome,
                "extra_power_w": extra_w,
            }
            for end, each in zip(ENDS, joules, strict=True):
                row |= {f"joules_per_operation{end}": each, f"joules_per_mib{end}": per_mib * each}
            rows.append({**key, **row})
    figures = [f"joules_per_{unit}{end}" for unit in ("operation", "mib") for end in ENDS]
    names = ["method", "pairs", "pairs_left_out", "outcome", "extra_power_w"]
    return pd.DataFrame(rows, columns=[*CASE, *names, *figures])


def against_time(estimates: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    """Each resolved case's energy beside its time under the same load, by one method a device."""
    resolved = estimates[estimates["outcome"] == "resolved"]
    rows = pd.concat([resolved[:0], *(by_one_method(own) for _, own in resolved.groupby(DEVICE))])
    rates = as_text(windows[windows["phase"] == "load"]).groupby(CASE)["ops_per_s"].mean()
    time_ns = 1e9 / rows.join(rates, on=CASE)["ops_per_s"]
    powers = {f"power_w{end}": 1e9 * rows[f"joules_per_operation{end}"] / time_ns for end in ENDS}
    joules = [f"joules_per_operation{end}" for end in ENDS]
    return rows[[*CASE, "method", *joules]].assign(time_ns=time_ns, **powers)


def by_one_method(resolved: pd.DataFrame) -> pd.DataFrame:
    """Methods see different parts of a device, so cases are ranked by one of them alone.

    That is the one that resolved most cases, and a measurement before an estimate.
    """
    counts = resolved["method"].value_counts().to_dict()
    best = max([*MEASURED, *ESTIMATED], key=lambda method: counts.get(method, 0))
    return resolved[resolved["method"] == best]


def _by_method(
    every_load: pd.DataFrame, every_idle: pd.DataFrame, clean: pd.Index, thresholds: Thresholds
) -> Iterator[tuple[str, int, float, Result]]:
    load, idle = every_load.loc[clean], every_idle.loc[clean]
    for method, load_w, idle_w in zip(
        [*MEASURED, *ESTIMATED], _powers_w(every_load), _powers_w(every_idle), strict=True
    ):
        extra_w = (load_w - idle_w).dropna()
        if method != RAILS:
            extra_w = extra_w[extra_w.index.isin(clean)]
        if extra_w.empty:
            continue
        step_w = 0.0
        if method == "charge counter":
            shorter_s = np.minimum(load["counter_s"], idle["counter_s"])
            # NaN if the counter never moved, and then nothing is resolved.
            step_w = (
                COULOMBS_PER_MAH * load["counter_step_mah"] * load["voltage_v"] / shorter_s
            ).mean()
        rates = every_load["ops_per_s"].loc[extra_w.index].to_numpy()
        result = per_operation(extra_w.to_numpy(), rates, step_w, thresholds)
        mean_w = extra_w.mean() if result.outcome == "resolved" else math.nan
        yield method, len(extra_w), mean_w, result


def _powers_w(phase: pd.DataFrame) -> list[pd.Series]:
    joules_per_mah = COULOMBS_PER_MAH * phase["voltage_v"]
    return [
        joules_per_mah * phase["counter_mah"] / phase["counter_s"],
        phase["voltage_v"] * phase["current_a"],
        phase["rails_j"] / phase["rails_s"],
        joules_per_mah * phase["stats_mah"] / phase["stats_s"],
        joules_per_mah * phase["stats_shell_mah"] / phase["stats_s"],
    ]


def _why_none(case: pd.DataFrame, clean_pairs: int) -> str:
    if clean_pairs:
        return "the battery gives no voltage, or neither charge nor current"
    obstacles = case.loc[case["obstacle"] != "", "obstacle"]
    return str(obstacles.mode().iloc[0]) if len(obstacles) else "no pair was completed"


def answer(estimates: pd.DataFrame, cases: pd.DataFrame) -> list[str]:
    def part(row: labels.Row) -> str:
        if not row["method"]:
            return f"{tried(row)} has no figure, because {row['outcome']}"
        figure = row["outcome"]
        if figure == "resolved":
            unit = "MiB" if row["size_bytes"] else "operation"
            figure = with_unit(row, f"joules_per_{unit.lower()}", f" J per {unit}")
        return f"{tried(row)}, by {row['method']}: {figure}"

    def sentence(rows: pd.DataFrame) -> str:
        # A case speaks by its best method: a measurement before an estimate.
        resolved = (rows["outcome"] == "resolved") & rows["method"].isin(MEASURED)
        best = rows.iloc[(~resolved).argsort(kind="stable")].drop_duplicates(CASE).sort_index()
        return listed([*map(part, best.to_dict("records"))])

    skipped = cases[(cases["experiment"] == "energy") & (cases["status"] == "unsupported")]
    advice = "Run the suite energy on a phone, and unplug it when asked."
    reasons = sentences(skipped, lambda rows: f"{rows['reason'].iloc[0]}. {advice}", "")
    found = sentences(estimates, sentence, "")
    return [text for text in found + reasons if text] or [
        f"This campaign measured no energy. {advice}"
    ]


def against_time_answer(table: pd.DataFrame) -> list[str]:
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


@plot
def plot_estimates(style: Style, estimates: pd.DataFrame) -> Iterator[Chart]:
    def name(row: labels.Row) -> str:
        return f"{series_name(row)}, by {row['method']}".replace("the system's ", "")

    sized = estimates["size_bytes"] > 0
    for rows, unit in ((estimates[sized], "MiB"), (estimates[~sized], "operation")):
        for chart in estimates_about(
            style, rows, f"joules_per_{unit.lower()}", f"joules per {unit}", name, 0
        ):
            yield chart._replace(name=f"{unit.lower()}-{chart.name}")
