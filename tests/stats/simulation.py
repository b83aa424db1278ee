"""Simulated timings with a known truth. Their kind is `simulated`, so none can pass as real."""

import numpy as np
import pandas as pd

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
    "variant": "",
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
