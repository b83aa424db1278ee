"""DVC's metrics and plots, by which it compares two commits or experiments."""

import json
import math
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from cipherstats import Results
from cipherstats.core import labels
from cipherstats.core.keys import ENDS, TASK, as_text
from cipherstats.plots import sheets
from cipherstats.present import views
from cipherstats.present.styles import MOST_DEVICES

METRICS = Path("results/metrics.json")
TIMES, TEMPLATE = Path("results/plots/times.json"), Path("results/plots/template.json")
# `dvc exp show` has a column for each number.
_TASKS = 3
_DIGITS = 5


def write(study: Path, results: Results) -> None:
    """Of each device's leading cases, which are those of the chapter `overview`."""
    summary = as_text(results.summary)
    trusted = summary[summary["audit"] != "excluded"]
    metrics: dict[str, Any] = {"precision": _precision(summary, results.comparison)}
    points = []
    for title, own in sheets.measured_first(trusted)[:MOST_DEVICES]:
        leading = views.headline(own, _TASKS)
        metrics[title] = {
            _name(row, labels.case(row)): _numbers(row, "time_ns", "cycles")
            for row in leading.to_dict("records")
        }
        points += [
            {"series": _name(row, labels.task(row)), "device": title}
            | _numbers(row, "size_bytes", *(f"time_ns{end}" for end in ENDS))
            for row in own.merge(leading[TASK].drop_duplicates()).to_dict("records")
        ]
    (study / TIMES).parent.mkdir(parents=True, exist_ok=True)
    for path, content in {METRICS: metrics, TIMES: points}.items():
        # DVC sets the points into a page's script as they are.
        text = json.dumps(content, indent=1, sort_keys=True).replace(
            "<", "\N{FULLWIDTH LESS-THAN SIGN}"
        )
        (study / path).write_text(f"{text}\n", encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("times.vega.json"), study / TEMPLATE)


def _name(row: labels.Row, what: str) -> str:
    return f"{labels.implementation(row)} {what}"


def _precision(summary: pd.DataFrame, comparison: pd.DataFrame) -> dict[str, float]:
    """The margins of error at 95% in the median case, as on the report's first page."""
    margins = {
        "time_margin_percent": summary["time_ns_high"] / summary["time_ns"],
        "ratio_margin_percent": comparison["ratio_high"] / comparison["ratio"],
    }
    medians = {name: 100 * (each.dropna().median() - 1) for name, each in margins.items()}
    return _numbers(medians, *medians) | {"cases": len(summary)}


def _numbers(row: labels.Row, *names: str) -> dict[str, float]:
    """JSON has no word for one that is missing."""
    return {
        name: row[name] if isinstance(row[name], int) else float(f"{row[name]:.{_DIGITS}g}")
        for name in names
        if math.isfinite(row[name])
    }
