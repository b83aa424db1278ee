"""Simulated tidy tables of experiments, with a known truth. Their kind says what they are.

The notebooks show them where a campaign has no such data. They never reach a dataset.
"""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from cipherstats.core.keys import Floats

SERIES: dict[str, Any] = {
    **{"device": "model", "kind": "simulated", "library": "openssl", "algorithm": "aes-128-gcm"},
    **{"operation": "encrypt", "scope": "message", "hardware": "auto", "core": "fastest"},
    **{"route": "native", "size_bytes": 16384},
}
_USUAL = {
    **{"part": "sample", "sample": 0, "calls": 1, "start_ns": 0, "window_s": 0.0},
    **{"slot": "", "day": "", "throttled": pd.NA},
    **dict.fromkeys(["cpu_c", "cpu_mhz", "cpu_c_period_s"], np.nan),
}


def rows(experiment: str, arm: str, **columns: Any) -> pd.DataFrame:
    named = {**SERIES, **_USUAL, "experiment": experiment, "arm": arm, "variant": arm, **columns}
    return pd.DataFrame(named).astype({"throttled": "boolean"})


def join(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def soaks(
    seed: int, percent_per_c: float = 0, throttle_s: float = np.inf, **names: Any
) -> pd.DataFrame:
    """Three of five minutes. Throttling costs 30% of the rate."""
    random, at_s = np.random.default_rng(seed), np.arange(1200) / 4
    throttled, tables = at_s >= throttle_s, []
    for launch in (1, 2, 3):
        cpu_c = np.repeat(
            60 - 25 * np.exp(-at_s[::4] / 60) + autoregressive(random, 300, 0.9, 1), 4
        )
        log_rate = percent_per_c / 100 * cpu_c + np.repeat(
            autoregressive(random, 300, 0.8, 0.01), 4
        )
        time_ns = 1e4 * np.exp(-log_rate) / np.where(throttled, 0.7, 1)
        sensors = {"cpu_c": cpu_c, "cpu_mhz": np.where(throttled, 1680, 2400), "cpu_c_period_s": 1}
        timing = {"start_ns": at_s * 1e9, "time_ns": time_ns, "calls": 0.25e9 / time_ns}
        own = {"launch": launch, "window_s": 10, "throttled": throttled, **names}
        tables.append(rows("soak", "soak", **(timing | sensors | own)))
    return join(tables)


def days(seed: int, count: int, night_ratio: float, **names: Any) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    day, slot = np.divmod(np.arange(3 * count), 3)
    log_time = random.normal(0, 0.2, count)[day] + random.normal(0, 0.01, 3 * count)
    return rows(
        "time-of-day",
        "time of day",
        launch=np.arange(3 * count),
        day=[f"day {each}" for each in day],
        slot=np.array(["morning", "afternoon", "night"])[slot],
        time_ns=1e4 * np.exp(log_time) * np.where(slot == 2, night_ratio, 1),
        **names,
    )


def jni_calls(
    seed: int,
    arm: str,
    fixed_ns: float,
    per_byte_ns: float,
    work_per_byte_ns: float = 0.05,
    **names: Any,
) -> pd.DataFrame:
    """Call and baseline share a drift that is far larger than the noise between them."""
    random = np.random.default_rng(seed)
    launch, size, sample = (
        each.ravel() for each in np.meshgrid(range(5), [16, 256, 1024, 4096, 16384], range(9))
    )
    drift = random.lognormal(0, 0.05, 5)[launch]
    work_ns = 20 + work_per_byte_ns * size
    where = {"library": "jni", "route": "jvm", "launch": launch, "size_bytes": size, **names}
    return join(
        rows("jni", arm, part=part, sample=sample, time_ns=time_ns * drift * noise, **where)
        for part, time_ns in (
            ("sample", work_ns + fixed_ns + per_byte_ns * size),
            ("baseline", work_ns),
        )
        for noise in [random.lognormal(0, 0.01, len(size))]
    )


def windows(seed: int, duration_s: float, load_w: float = 1.5, obstacle: str = "") -> pd.DataFrame:
    """Five pairs at 4 V and 1,000 operations a second, on a counter that steps by 1 mAh."""
    random = np.random.default_rng(seed)
    power_w = 0.5 + np.tile([load_w, 0], 5) + random.normal(0, 0.02, 10)
    used_mah = power_w * duration_s / 4 / 3.6
    return pd.DataFrame(
        {
            **{**SERIES, "variant": "energy", "obstacle": obstacle, "voltage_v": 4.0},
            **{"launch": np.repeat(range(5), 2), "phase": ["load", "idle"] * 5},
            **{"ops_per_s": [1000, 0] * 5, "current_a": power_w / 4},
            **{"counter_mah": np.floor(used_mah + random.random(10)), "counter_step_mah": 1.0},
            **{"stats_mah": used_mah / 2, "stats_shell_mah": np.nan},
            **dict.fromkeys(["rails_j", "rails_s"], np.nan),
            **dict.fromkeys(["duration_s", "counter_s", "stats_s"], duration_s),
        }
    )


def autoregressive(random: Generator, count: int, memory: float, spread: float) -> Floats:
    """Stationary AR(1) noise with this standard deviation."""
    shocks = random.normal(0, spread * np.sqrt(1 - memory**2), count)
    shocks[0] /= np.sqrt(1 - memory**2)
    return np.array([*itertools.accumulate(shocks.tolist(), lambda past, new: memory * past + new)])
