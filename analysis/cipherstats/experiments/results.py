"""The experiments' main tables and figures as files, without notebooks."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cipherstats.experiments import (
    app_costs,
    app_plots,
    energy,
    jni,
    plots,
    preheat,
    soak,
    time_of_day,
)
from cipherstats.page import output


def write(tidy: Mapping[str, pd.DataFrame], out: Path) -> None:
    """From the tidy tables by name. An experiment that was not run leaves no file."""
    samples = tidy["experiment_samples"]
    paired, windows = jni.launches(samples), soak.windows(samples)
    pairs, slots = preheat.effect(samples), time_of_day.effects(time_of_day.cells(samples))
    joules = energy.estimates(tidy["energy_windows"])
    costs = tidy["app_costs"]
    first, single = app_costs.first_calls(costs), app_costs.single_calls(costs)
    peaks, rates, code = (
        app_costs.memory(costs),
        app_costs.threads(costs),
        app_costs.code_sizes(costs),
    )
    results = {
        "first_call": (first, app_plots.first_calls(first)),
        "single_calls": (single, app_plots.single_calls(single)),
        "memory": (peaks, app_plots.memory(peaks)),
        "threads": (rates, app_plots.threads(rates)),
        "code_size": (code, app_plots.code_sizes(code)),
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
