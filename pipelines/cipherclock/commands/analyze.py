"""Tables, figures and a summary as `run` and `analyze` give them, without notebooks."""

import itertools
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from cipherclock.common import sizes
from cipherclock.common.console import say, show_table, warn
from cipherclock.common.outputs import Output
from cipherclock.raw.schema import Status
from cipherclock.results import tables
from cipherclock.tidy.runs import Tables
from cipherstats import Results, plots, size_model
from cipherstats.comparisons import crossing
from cipherstats.core import labels
from cipherstats.core.keys import CASE, ENDS, KEY, by_device
from cipherstats.experiments import app_costs, energy, jni, preheat, soak, time_of_day
from cipherstats.io.csv_file import save_csv
from cipherstats.page import saving
from cipherstats.present import answers, methods_text, views
from cipherstats.present.styles import SCREEN, Style
from cipherstats.present.tables import readable
from cipherstats.timing import heat

_MOST_ROWS_SHOWN, _MOST_WARNINGS = 200, 10
_TRAITS = [name for name in CASE if name not in ("kind", "library", "algorithm")]


def write_results(
    samples: pd.DataFrame,
    out: Path,
    style: Style = SCREEN,
    tidy: Mapping[str, pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """Write `out/tables/*.csv` and `out/figures/`, and return the summary.

    `tidy` has the experiments' tidy tables, by name.
    """
    results = Results.of(samples, experiments=tidy["experiment_samples"] if tidy else None)
    shown = labels.of_imported(results.summary)
    summary, segments = (labels.labelled(t, shown) for t in (results.summary, results.segments))
    tables.write(results, out / "tables")
    if style.is_paper:
        _write_for_a_paper(summary, segments, out / "tables", style)
    charts = {
        "throughput": plots.throughput(summary),
        "time_per_operation": plots.time_per_operation(summary),
        "time_against_size": plots.time_against_size(summary, segments),
        **_across(results, shown),
    }
    for name, figures in charts.items():
        saving.save_charts(figures, out / "figures" / name, style)
    if tidy:
        _write_experiments(results, tidy, out, style)
    marked = (summary["audit"] != "").sum()
    if marked:
        excluded = (summary["audit"] == "excluded").sum()
        warn(
            f"tables/findings.csv: the audit doubts {marked:,} of {len(summary):,} "
            f"cases, and leaves {excluded:,} of them out of the comparisons."
        )
    return results.summary


def _write_experiments(
    found: Results, tidy: Mapping[str, pd.DataFrame], out: Path, style: Style
) -> None:
    """Beside `heat` and `jni`, what was not run leaves no file."""
    samples, costs = tidy["experiment_samples"], tidy["app_costs"]
    called = crossing.from_java(found.not_excluded, found.jni)
    java = crossing.in_java(samples, found.not_excluded)
    ratios, steps = crossing.against_providers(called, java), soak.steps(samples)
    points = soak.warmed_up(soak.telling(steps, found.heat), heat.launches(samples))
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
        "jni_from_java": (crossing.times(called), None),
        "jni_break_even": (crossing.break_even(ratios), jni.plot_against_platform(ratios)),
        "jni_sums": (crossing.sums(called, java), None),
        "preheat": (pairs, preheat.plot_effect(pairs)),
        "time_of_day": (slots, time_of_day.plot_slots(slots)),
        "energy": (joules, energy.plot_estimates(joules)),
    }
    for name, (table, charts) in results.items():
        if len(table):
            save_csv(table, out / "tables" / f"{name}.csv")
        if len(table) and charts:
            saving.save_charts(charts, out / "figures" / name, style)
    of_result_tables = {
        "jni": jni.plot_overhead(crossing.overheads(crossing.launches(samples))),
        "soak": soak.plot_rates(steps, found.heat),
        "temperature": soak.plot_temperatures(steps),
        "temperature_effect": soak.plot_against_temperature(points, found.heat),
    }
    for name, charts in of_result_tables.items():
        saving.save_charts(charts, out / "figures" / name, style)


def _across(results: Results, shown: Mapping[str, str]) -> dict[str, plots.Charts]:
    """The figures of several devices, conditions or campaigns. One of each gives none."""
    named = (results.summary, results.comparison, results.ratios)
    summary, comparison, ratios = (labels.labelled(each, shown) for each in named)
    return {
        "devices": plots.side_by_side(summary),
        "fleet": plots.fleet(results.fleet, comparison),
        "conditions": plots.ratios(ratios[ratios["factor"] == "condition"]),
        "campaigns": plots.ratios(ratios[ratios["factor"] == "campaign"]),
    }


def _write_for_a_paper(
    summary: pd.DataFrame, segments: pd.DataFrame, folder: Path, style: Style
) -> None:
    times = summary.filter([*CASE, *(f"time_ns{end}" for end in ENDS), "launches", "audit"])
    costs = size_model.main_lines(segments).filter(
        regex=f"^({'|'.join(KEY)}|(fixed|per_byte)_ns.*|size_m.*|break_bytes)$"
    )
    compact = {
        "by_library": (views.by_library(summary), views.BY_LIBRARY),
        "summary": (times, "Time per operation, with its 95% interval."),
        "size_model": (costs, "Time as a fixed cost and a cost per byte, with 95% intervals."),
    }
    for name, (table, caption) in compact.items():
        saving.save_latex(table, folder / f"{name}.tex", caption, style)


def present(loaded: Tables, out: Output, as_json: bool, style: Style = SCREEN) -> None:
    """Replace the tables and figures in `out`, and print the summary."""
    with out.replacing() as new:
        rows = write_results(loaded.samples, new, style, loaded.experiments)
        # Other tools' files do not say what each result ran on, or which check it had.
        if len(loaded.cases):
            save_csv(loaded.cases, new / "tables/cases.csv")
            save_csv(loaded.devices, new / "tables/devices.csv")
        if style.is_paper and len(loaded.cases):
            version = metadata.version("cipherclock")
            methods = methods_text.paragraph(loaded.devices, loaded.cases, rows, version)
            (new / "tables/methods.txt").write_text(f"{methods}\n", encoding="utf-8")
    failed = loaded.cases[loaded.cases["status"] == Status.FAILED]
    failed = failed.drop_duplicates(["device", "library", "algorithm", "operation"])
    for row in failed.head(_MOST_WARNINGS).itertuples():
        warn(f"{row.device}: {row.library} {row.algorithm} {row.operation} failed: {row.reason}")
    if as_json:
        print(rows.to_json(orient="records", indent=1))
    else:
        _show(labels.labelled(rows, labels.of_imported(rows)))
        _show_app_costs(loaded.experiments["app_costs"])
    say(f"Tables and figures are in {out.folder}")


def warn_of_unsupported(cases: pd.DataFrame) -> None:
    """Where only some cases of an algorithm are, it says which."""
    is_unsupported = cases["status"] == Status.UNSUPPORTED
    groups = cases[is_unsupported].groupby(["library", "algorithm", "reason"], sort=False)
    for (library, algorithm, reason), own in itertools.islice(groups, _MOST_WARNINGS):
        is_same = (cases["library"] == library) & (cases["algorithm"] == algorithm)
        others = cases[is_same & ~is_unsupported]
        traits = [
            _trait(name, own[name].unique().tolist())
            for name in _TRAITS
            if set(others[name]) - set(own[name])
        ]
        which = f" for {'; '.join(traits)}" if traits else " in some cases" if len(others) else ""
        warn(f"{library} {algorithm} is unsupported{which}: {reason}")
    if (more := groups.ngroups - _MOST_WARNINGS) > 0:
        warn(f"{more} more are unsupported; tables/cases.csv has the reasons.")


def _trait(name: str, values: list[Any]) -> str:
    shown = (sizes.show(each) if name == "size_bytes" else each or "none" for each in values)
    return f"{name.removesuffix('_bytes')} {', '.join(shown)}"


def _show(summary: pd.DataFrame) -> None:
    if len(summary) > _MOST_ROWS_SHOWN:
        return
    headings = ["case", "library", "time (95% interval)", "cycles", "undisturbed", "marks", "audit"]
    ordered = summary.sort_values(["device", "algorithm", "operation", "size_bytes", "time_ns"])
    for title, rows in by_device(ordered):
        clock = answers.clocks(rows)
        title += f", with times at {clock}" * bool(clock)
        show_table(labels.printable(title), headings, map(_cells, rows.to_dict("records")))


def _show_app_costs(costs: pd.DataFrame) -> None:
    found = {
        "The first call in a fresh process.": app_costs.first_calls,
        "Calls timed one by one.": app_costs.single_calls,
        "The rate of all threads together.": app_costs.threads,
        "Peak resident memory beyond that before.": app_costs.memory,
        "The code for all operations of an algorithm.": app_costs.code_sizes,
    }
    for caption, table_of in found.items() if len(costs) else ():
        if len(table := table_of(costs)):
            shown = readable(table, caption, _MOST_ROWS_SHOWN)
            show_table(shown.caption, shown.headings, shown.rows)


def _cells(row: labels.Row) -> list[str]:
    share: str = "" if pd.isna(row["undisturbed"]) else f"{row['undisturbed']:.0%}"
    names = labels.case(row), labels.implementation(row), labels.quantity(row, "time_ns")
    cycles: str = "" if pd.isna(row["cycles"]) else labels.number(row["cycles"])
    return [*map(labels.printable, (*names, cycles, share, row["marks"], row["audit"]))]
