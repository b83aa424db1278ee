"""Simulated timings with a known truth. Their kind is `simulated`, so none can pass as real."""

from pathlib import Path

import numpy as np
import pandas as pd

from cipherstats.experiments import simulated
from cipherstats.timing import calibration

# Real batches of a shared x86-64 host, whose core has two speeds. `time` is relative to the case's
# undisturbed time, and `rival` is the same for another library interleaved with it.
HOST_NOISE = Path(__file__).with_name("host-noise.csv")
TOP_MHZ = 3000.0
SIZES = (16, 256, 4096, 65536, 1048576)
SERIES = {
    "device": "model",
    "kind": "simulated",
    "library": "openssl",
    "algorithm": "aes-128-gcm",
    "operation": "encrypt",
    "scope": "message",
    "hardware": "auto",
    "core": "fastest",
    "route": "native",
    "variant": "default",
}


def simulate(
    seed,
    *,
    fixed_ns=200.0,
    per_byte_ns=1.0,
    sizes=SIZES,
    launches=5,
    samples=10,
    replicates=1,
    launch_noise=0.03,
    sample_noise=0.05,
    **names,
):
    """One series; each replicate is an independent campaign under a device name of its own."""
    random = np.random.default_rng(seed)
    shape = (replicates, launches, len(sizes), samples)
    replicate, launch, size, sample = np.indices(shape).reshape(4, -1)
    size_bytes = np.array(sizes)[size]
    luck = random.normal(0, launch_noise, (replicates, launches, 1, 1))
    noise = np.exp(luck + random.normal(0, sample_noise, shape)).ravel()
    key = {
        column: pd.Categorical.from_codes(np.zeros(len(noise), dtype=np.int8), [name])
        for column, name in (SERIES | names).items()
    }
    if replicates > 1:
        key["device"] = pd.Categorical.from_codes(
            replicate, [f"model-{n}" for n in range(shape[0])]
        )
    return pd.DataFrame(key).assign(
        size_bytes=size_bytes,
        launch=launch,
        sample=sample,
        time_ns=(fixed_ns + per_byte_ns * size_bytes) * noise,
    )


def join(*tables):
    return pd.concat(tables, ignore_index=True)


def scaled(samples, where, factor):
    return samples.assign(time_ns=samples["time_ns"] * np.where(where, factor, 1))


def coverage(table, column, truth):
    return ((table[f"{column}_low"] <= truth) & (truth <= table[f"{column}_high"])).mean()


def with_host_noise(seed, *, replicates, launches=15, factors=(1,)):
    """Libraries whose true times are 1 µs times `factors`, in launches drawn from the recording."""
    recorded = pd.read_csv(HOST_NOISE)
    drawn = pd.DataFrame(
        np.indices((replicates, launches)).reshape(2, -1).T, columns=["device", "launch"]
    )
    drawn["recording"] = np.random.default_rng(seed).choice(
        recorded["recording"].unique(), len(drawn)
    )
    batches = drawn.merge(recorded)
    libraries = [
        batches[["launch", "sample"]].assign(
            **SERIES
            | {"library": f"library-{at}", "device": "model-" + batches["device"].astype("str")},
            size_bytes=1024,
            time_ns=1000 * factor * batches[("time", "rival")[at]],
            yardstick=batches[("yardstick", "rival_yardstick")[at]],
        )
        for at, factor in enumerate(factors)
    ]
    return judged(join(*libraries))


def judged(samples, **given):
    """With the other columns of a raw run's samples, where nothing was amiss unless given."""
    usual = {"cpu_ns": samples["time_ns"], "calls": 100, "cycles": np.nan, "pinned": True}
    usual |= dict.fromkeys(["clock_mhz", "top_mhz"], TOP_MHZ)
    usual |= dict.fromkeys(["waited", "moved", "slept", "throttled", "added"], False)
    samples = samples.assign(**usual | given)
    return samples.assign(undisturbed=calibration.undisturbed(samples))


def preheats(seed, ratio):
    random, launch = np.random.default_rng(seed), np.arange(10)
    drift = np.exp(0.05 * launch)
    return simulated.join(
        simulated.rows(
            "preheat", arm, launch=launch, cpu_c=cpu_c, time_ns=1e4 * drift * own * noise
        )
        for arm, cpu_c, own in (("preheated", 55.0, ratio), ("cooled", 35.0, 1))
        for noise in [random.lognormal(0, 0.01, 10)]
    )
