"""Continuous load: how the rate holds up, and how it moves with temperature."""

import math

import numpy as np
import pandas as pd

from cipherstats.core import thresholds
from cipherstats.core.keys import CASE, ENDS
from cipherstats.experiments import groups
from cipherstats.stats import ardl
from cipherstats.stats.intervals import ALPHA

# A launch has slowed once this many windows in a row, and most later ones, are slow.
_SLOWED_WINDOWS = 3

_LAUNCH = [*CASE, "launch"]


def windows(samples: pd.DataFrame) -> pd.DataFrame:
    """Per launch and window: the rate, and the mean of what the sensors said."""
    rows = groups.of(samples, "soak")
    return _binned(rows, rows["window_s"])


def launches(rates: pd.DataFrame) -> pd.DataFrame:
    """The peak is the first window: the best of many noisy ones would make any device sag."""
    rows = []
    for key, trace in groups.each(rates, _LAUNCH):
        share = (trace["ops_per_s"] / trace["ops_per_s"].iloc[0]).to_numpy()
        marked_s = trace["first_throttled_s"].min()
        rows.append(
            {
                **key,
                "peak_ops_per_s": trace["ops_per_s"].iloc[0],
                "sustained_over_peak": np.median(share[-max(1, len(share) // 3) :]),
                "throttled_after_s": marked_s,
                "slowed_after_s": _slowed_after_s(trace["start_s"].to_numpy(), share),
                "watched": trace["throttled"].notna().any(),
                "rise_c": trace["cpu_c"].max() - trace["cpu_c"].iloc[0],
            }
        )
    measures = ["peak_ops_per_s", "sustained_over_peak", "throttled_after_s", "slowed_after_s"]
    return pd.DataFrame(rows, columns=[*_LAUNCH, *measures, "watched", "rise_c"])


def summary(per_launch: pd.DataFrame) -> pd.DataFrame:
    """Times to throttle and to slow are over the launches that did."""
    logs = ["peak_ops_per_s", "sustained_over_peak", "throttled_after_s", "slowed_after_s"]
    counts = per_launch.groupby(CASE, as_index=False).agg(
        watched=("watched", "sum"),
        throttled=("throttled_after_s", "count"),
        slowed=("slowed_after_s", "count"),
    )
    table = groups.intervals(per_launch, CASE, ["rise_c"], logs)
    return table.assign(**{name: counts[name] for name in ("watched", "throttled", "slowed")})


def traces(samples: pd.DataFrame) -> pd.DataFrame:
    """As `windows`, at the pace of the temperature's readings. A soak with none is left out."""
    rows = groups.of(samples, "soak").dropna(subset="cpu_c_period_s")
    batch_s = (rows["time_ns"] * rows["calls"] / 1e9).groupby([rows[name] for name in CASE])
    # A step shorter than a few batches would have gaps, which cost the model every row near them.
    step_s = np.maximum(rows["cpu_c_period_s"], 2 * batch_s.transform("median"))
    return _binned(rows, pd.Series(step_s))


def temperature_effect(samples: pd.DataFrame) -> pd.DataFrame:
    """Per case, the change in rate per degree."""
    found = []
    for key, case in groups.each(traces(samples), CASE):
        runs = [
            trace.set_index("window").reindex(range(trace["window"].max() + 1))
            for _, trace in case.groupby("launch")
        ]
        effect = ardl.fit(
            [(np.log(each["ops_per_s"].to_numpy()), each["cpu_c"].to_numpy()) for each in runs]
        )
        value = math.nan if math.isnan(effect.low) else effect.value
        percents = 100 * np.expm1([value, effect.low, effect.high])
        found.append((*key.values(), effect.points, *percents, effect.p_value, _verdict(effect)))
    ends = [f"rate_percent_per_c{end}" for end in ENDS]
    return pd.DataFrame(found, columns=[*CASE, "points", *ends, "p_value", "verdict"])


def _verdict(effect: ardl.Effect) -> str:
    if math.isnan(effect.p_value):
        return "too few readings, or none that differ"
    if math.isnan(effect.low):
        return "undecided, as the rate shifts or drifts too lastingly for this model"
    if effect.p_value >= ALPHA:
        return "no effect shown"
    return "slower when warmer" if effect.value < 0 else "faster when warmer"


def _binned(rows: pd.DataFrame, width_s: pd.Series) -> pd.DataFrame:
    first_ns = rows.groupby(_LAUNCH)["start_ns"].transform("min")
    wall_s = rows["time_ns"] * rows["calls"] / 1e9
    middle_s = (rows["start_ns"] - first_ns) / 1e9 + wall_s / 2
    marked = rows["throttled"].astype("boolean")
    table = (
        rows.assign(
            window=(middle_s // width_s).astype("int64"),
            wall_s=wall_s,
            width_s=width_s,
            throttled=marked,
            first_throttled_s=middle_s.where(marked.fillna(False).astype(bool)),
        )
        .groupby([*_LAUNCH, "window"], as_index=False)
        .agg(
            **{name: (name, "sum") for name in ("calls", "wall_s")},
            **{name: (name, "mean") for name in ("width_s", "cpu_c", "cpu_mhz")},
            throttled=("throttled", "max"),
            first_throttled_s=("first_throttled_s", "min"),
        )
    )
    # The batch that ends a soak can begin a window of its own.
    last = table["window"] == table.groupby(_LAUNCH)["window"].transform("max")
    table = table[~last | (table["wall_s"] > 0.75 * table["width_s"]) | (table["window"] == 0)]
    return (
        table.assign(
            start_s=table["window"] * table["width_s"], ops_per_s=table["calls"] / table["wall_s"]
        )
        .drop(columns=["calls", "wall_s"])
        .reset_index(drop=True)
    )


def _slowed_after_s(starts_s: np.ndarray, share: np.ndarray) -> float:
    slow = share < thresholds.now().slowed_share
    for at in range(len(slow) - _SLOWED_WINDOWS + 1):
        if slow[at : at + _SLOWED_WINDOWS].all() and slow[at:].mean() > 0.5:
            return float(starts_s[at])
    return math.nan
