"""From a table of samples to result tables and figures, without notebooks."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

import cipherstats
from cipherclock.common.console import warn
from cipherclock.common.errors import CipherclockError
from cipherstats import audit, plots, size_model
from cipherstats.comparisons.factors import FACTORS
from cipherstats.core.keys import CASE, ENDS, KEY
from cipherstats.page import output
from cipherstats.present import paper, views
from cipherstats.timing.summary import checked_parts, with_conditions

_FOR_A_PAPER = ("by_library.tex", "summary.tex", "size_model.tex", "methods.txt")


def write_results(samples: pd.DataFrame, out: Path) -> pd.DataFrame:
    """Write `out/tables/*.csv` and `out/figures/`, and return the summary."""
    try:
        summary, segments = write_tables(samples, out / "tables")
        for name in _FOR_A_PAPER:
            (out / "tables" / name).unlink(missing_ok=True)
        if paper.now().is_paper:
            _write_for_a_paper(summary, segments, out / "tables")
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
            list(output.save_charts(figures, out / "figures" / name))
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


def write_tables(samples: pd.DataFrame, folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write the result tables; return the summary and every segment of the size model."""
    launches, findings = cipherstats.launch_medians(samples), audit.findings(samples)
    tables, segments = write_audited(launches, findings, folder)
    return tables["summary"], segments


def _write_for_a_paper(summary: pd.DataFrame, segments: pd.DataFrame, folder: Path) -> None:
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
        output.save_latex(table, folder / f"{name}.tex", caption)


def write_audited(
    launches: pd.DataFrame,
    findings: pd.DataFrame,
    folder: Path,
    fit: Callable[[pd.DataFrame], pd.DataFrame] = size_model.segments,
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The same from `launch_medians` and the findings; returns every table, and the segments.

    Excluded cases meet no rival.
    """
    found = []
    # Nearly all statistics stay within a device, so a campaign can be taken a few at a time.
    for part in checked_parts(launches, *launches.columns.difference([*CASE, "launch", "time_ns"])):
        trusted = audit.trusted(part, findings)
        found.append(
            (
                with_conditions(audit.mark(cipherstats.summarize(part), findings), part),
                audit.mark(fit(part), findings),
                cipherstats.compare(trusted),
                cipherstats.ratios(trusted, [name for name in FACTORS if name != "device"]),
            )
        )
    summary, lines, comparison, ratios = (
        pd.concat(parts, ignore_index=True) for parts in zip(*found, strict=True)
    )
    between_devices = cipherstats.ratios(audit.trusted(launches, findings), ["device"])
    tables = {
        "summary": summary,
        "size_model": size_model.main_lines(lines),
        "comparison": comparison,
        "ratios": pd.concat([ratios, between_devices]),
        "fleet": cipherstats.fleet(comparison),
        "findings": findings,
    }
    for name, table in tables.items():
        output.save_csv(table, folder / f"{name}.csv")
    return tables, lines
