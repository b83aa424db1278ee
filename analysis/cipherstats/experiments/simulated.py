"""Simulated tidy tables of experiments, with a known truth. Their kind says what they are.

The notebooks show them where a campaign has no such data. They never reach a dataset.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from cipherstats.core.keys import Floats
from cipherstats.timing.heat import Trace

SERIES: dict[str, Any] = {
    **{"device": "model", "kind": "simulated", "library": "openssl", "algorithm": "aes-128-gcm"},
    **{"operation": "encrypt", "scope": "message", "hardware": "auto", "core": "fastest"},
    **{"route": "native", "size_bytes": 16384},
}
SHAPES = ("smooth", "steps", "thermostat", "none")
LOSS, WINDOW_S = 0.2, 60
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


def throttling(seed: int, shape: str, slow_start: bool = False, launches: int = 3) -> list[Trace]:
    """Soaks of half an hour, on a phone that loses `LOSS` of its rate in one of the `SHAPES`.

    Each seed is another phone, which begins to throttle after 45 s to 10 minutes. A slow start
    costs 10% to 40% for up to a window, and is the clock's on half of the phones.
    """
    random, at_s = np.random.default_rng([seed, SHAPES.index(shape)]), np.arange(1800.0)
    usual_onset_s, pace = np.exp(random.uniform(np.log(45), np.log(600))), random.uniform(1, 6)
    steps, low, trip_c = random.integers(1, 5), random.uniform(0.5, 0.7), random.uniform(55, 80)
    start_s, start_share, is_clocked = random.uniform([5, 0.6, 0], [WINDOW_S, 0.9, 1])
    traces = []
    for _ in range(launches):
        onset_s = usual_onset_s * random.lognormal(0, 0.15)
        since_s = np.maximum(at_s - onset_s, 0)
        cpu_c = 32 + (trip_c - 32) * np.expm1(-2 * np.minimum(at_s / onset_s, 1)) / np.expm1(-2)
        settled = -np.expm1(-since_s / (30 * pace))
        if shape == "thermostat":
            phase, duty = since_s / (15 * pace) % 1, LOSS / (1 - low)
            clock = np.where((since_s > 0) & (phase < duty), low, 1)
            cpu_c -= 4 * np.minimum(phase / duty, (1 - phase) / (1 - duty))
        else:
            taken = np.minimum(np.ceil(since_s / (20 * pace)), steps) / steps
            clock = 1 - LOSS * {"smooth": settled, "steps": taken, "none": 0 * at_s}[shape]
            cpu_c += 5 * settled
        starting = np.where(slow_start & (at_s < min(start_s, onset_s / 2)), start_share, 1)
        clock = clock * np.exp(autoregressive(random, len(at_s), 0.99, 0.005))
        # Between soaks and between batches as in other simulations, and two kinds of drift.
        noise = random.normal(0, 0.03) + random.normal(0, 0.025, len(at_s))
        for memory, spread in ((0.9, 0.015), (0.995, 0.005)):
            noise += autoregressive(random, len(at_s), memory, spread)
        clock_mhz = 2400 * clock * (starting if is_clocked < 0.5 else 1)
        cpu_c = np.round(cpu_c + autoregressive(random, len(at_s), 0.9, 0.7), 1)
        rate = 1e5 * clock * starting * np.exp(noise)
        traces.append(Trace(at_s, np.ones(len(at_s)), rate, clock_mhz, cpu_c))
    return traces


def as_soaks(traces: Iterable[Trace], **names: Any) -> pd.DataFrame:
    return join(
        rows(
            "soak",
            "soak",
            start_ns=1e9 * each.start_s,
            time_ns=1e9 / each.ops_per_s,
            calls=each.wall_s * each.ops_per_s,
            clock_mhz=each.clock_mhz,
            **{"cpu_c": each.cpu_c, "launch": launch, "window_s": WINDOW_S, **names},
        )
        for launch, each in enumerate(traces, 1)
    )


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
    # Imported late, as it takes a while and most notebooks simulate nothing.
    from scipy import signal

    shocks = random.normal(0, spread * np.sqrt(1 - memory**2), count)
    shocks[0] /= np.sqrt(1 - memory**2)
    return np.asarray(signal.lfilter([1], [1, -memory], shocks))
