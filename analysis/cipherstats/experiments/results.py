"""The experiments' main tables and figures as files, without notebooks."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cipherstats import output
from cipherstats.experiments import energy, jni, plots, preheat, soak, time_of_day


def write(tidy: Mapping[str, pd.DataFrame], out: Path) -> None:
    """From the tidy tables by name. An experiment that was not run leaves no file."""
    samples = tidy["experiment_samples"]
    paired, windows = jni.launches(samples), soak.windows(samples)
    pairs, slots = preheat.effect(samples), time_of_day.effects(time_of_day.cells(samples))
    joules = energy.estimates(tidy["energy_windows"])
    results = {
        "sensors": (tidy["sensors"], iter(())),
        "jni": (jni.costs(paired), plots.jni_overhead(jni.overheads(paired))),
        "soak": (soak.summary(soak.launches(windows)), plots.soaks(windows)),
        "temperature_effect": (soak.temperature_effect(samples), plots.temperature_curves(windows)),
        "preheat": (pairs, plots.preheat(pairs)),
        "time_of_day": (slots, plots.slots(slots)),
        "energy": (joules, plots.energies(joules)),
    }
    for name, (table, charts) in results.items():
        # A result of an earlier run would pass for a new one.
        for stale in [*out.glob(f"tables/{name}.csv"), *out.glob(f"figures/{name}-*")]:
            stale.unlink()
        if len(table):
            output.save_csv(table, out / "tables" / f"{name}.csv")
            list(output.save_charts(charts, out / "figures" / name))
