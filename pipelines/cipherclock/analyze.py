"""From a table of samples to result tables and figures, without notebooks."""

from pathlib import Path

import pandas as pd

import cipherstats
from cipherclock.errors import CipherclockError
from cipherstats import output, plots, size_model


def write_results(samples: pd.DataFrame, out: Path) -> pd.DataFrame:
    """Write `out/tables/*.csv` and `out/figures/`, and return the summary."""
    try:
        summary, segments = write_tables(samples, out / "tables")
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
    return summary


def write_tables(samples: pd.DataFrame, folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write the summary, size model and comparison; return the summary and every segment."""
    launches = cipherstats.launch_medians(samples)
    summary = cipherstats.summarize(launches)
    segments = size_model.segments(launches)
    output.save_csv(summary, folder / "summary.csv")
    output.save_csv(size_model.main_lines(segments), folder / "size_model.csv")
    output.save_csv(cipherstats.compare(launches), folder / "comparison.csv")
    return summary, segments
