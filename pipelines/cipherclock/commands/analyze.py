"""From a table of samples to result tables and figures, without notebooks."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError
from cipherclock.results import tables
from cipherstats import Results, plots, size_model
from cipherstats.core.keys import CASE, ENDS, KEY
from cipherstats.experiments import app_costs, energy, jni, preheat, soak, time_of_day
from cipherstats.io.csv_file import save_csv
from cipherstats.page import saving
from cipherstats.present import views
from cipherstats.present.styles import SCREEN, Style

_FOR_A_PAPER = ("by_library.tex", "summary.tex", "size_model.tex", "methods.txt")


def write_results(samples: pd.DataFrame, out: Path, style: Style = SCREEN) -> pd.DataFrame:
    """Write `out/tables/*.csv` and `out/figures/`, and return the summary."""
    results = Results.of(samples)
    summary, segments = results.summary, results.segments
    try:
        tables.write(results, out / "tables")
        for name in _FOR_A_PAPER:
            (out / "tables" / name).unlink(missing_ok=True)
        if style.is_paper:
            _write_for_a_paper(summary, segments, out / "tables", style)
        charts = {
            "throughput": plots.throughput(summary),
            "time_per_operation": plots.time_per_operation(summary),
            "time_against_size": plots.time_against_size(summary, segments),
        }
        for name, figures in charts.items():
            # A figure of an earlier run, perhaps of another device, would pass for a new one.
            for suffix in ("svg", "pdf"):
                for stale in (out / "figures").glob(f"{name}-*.{suffix}"):
                    stale.unlink()
            saving.save_charts(figures, out / "figures" / name, style)
    except OSError as error:
        remedy = "Choose a folder that you can write to, on a disk with room."
        raise CipherclockError(error.filename or out, str(error.strerror), remedy) from None
    marked = (summary["audit"] != "").sum()
    if marked:
        excluded = (summary["audit"] == "excluded").sum()
        warn(
            f"{out / 'tables' / 'findings.csv'}: the audit doubts {marked:,} of {len(summary):,} "
            f"cases, and leaves {excluded:,} of them out of the comparisons."
        )
    return summary


def write_experiments(tidy: Mapping[str, pd.DataFrame], out: Path, style: Style = SCREEN) -> None:
    """From the tidy tables by name. An experiment that was not run leaves no file."""
    samples, costs = tidy["experiment_samples"], tidy["app_costs"]
    paired, windows = jni.launches(samples), soak.windows(samples)
    pairs, slots = preheat.effect(samples), time_of_day.effects(time_of_day.cells(samples))
    joules = energy.estimates(tidy["energy_windows"])
    first, single = app_costs.first_calls(costs), app_costs.single_calls(costs)
    peaks, rates = app_costs.memory(costs), app_costs.threads(costs)
    code = app_costs.code_sizes(costs)
    results = {
        "first_call": (first, app_costs.plot_first_calls(first)),
        "single_calls": (single, app_costs.plot_single_calls(single)),
        "memory": (peaks, app_costs.plot_memory(peaks)),
        "threads": (rates, app_costs.plot_threads(rates)),
        "code_size": (code, app_costs.plot_code_sizes(code)),
        "sensors": (tidy["sensors"], None),
        "jni": (jni.costs(paired), jni.plot_overhead(jni.overheads(paired))),
        "soak": (soak.summary(soak.launches(windows)), soak.plot_rates(windows)),
        "temperature_effect": (soak.temperature_effect(samples), soak.plot_temperatures(windows)),
        "preheat": (pairs, preheat.plot_effect(pairs)),
        "time_of_day": (slots, time_of_day.plot_slots(slots)),
        "energy": (joules, energy.plot_estimates(joules)),
    }
    for name, (table, charts) in results.items():
        # A result of an earlier run would pass for a new one.
        for stale in [*out.glob(f"tables/{name}.csv"), *out.glob(f"figures/{name}-*")]:
            stale.unlink()
        if len(table):
            save_csv(table, out / "tables" / f"{name}.csv")
        if len(table) and charts:
            saving.save_charts(charts, out / "figures" / name, style)


def _write_for_a_paper(
    summary: pd.DataFrame, segments: pd.DataFrame, folder: Path, style: Style
) -> None:
    compact = {
        "by_library": (views.by_library(summary), views.BY_LIBRARY),
        "summary": (
            summary.filter([*CASE, *(f"time_ns{end}" for end in ENDS), "launches", "audit"]),
            "Time per operation, with its 95% interval.",
        ),
        "size_model": (
            size_model.main_lines(segments).filter(
                regex=f"^({'|'.join(KEY)}|(fixed|per_byte)_ns.*|size_m.*)$"
            ),
            "Time as a fixed cost and a cost per byte, with 95% intervals.",
        ),
    }
    for name, (table, caption) in compact.items():
        saving.save_latex(table, folder / f"{name}.tex", caption, style)
