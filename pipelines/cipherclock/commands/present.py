"""Results as `run` and `analyze` present them."""

import itertools
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from cipherclock.commands.analyze import write_experiments, write_results
from cipherclock.common import sizes
from cipherclock.common.console import say, show_table, warn
from cipherclock.raw.schema import Status
from cipherclock.tidy.runs import Tables
from cipherstats.core import labels
from cipherstats.core.keys import CASE
from cipherstats.io.csv_file import save_csv
from cipherstats.present import methods_text
from cipherstats.present.styles import SCREEN, Style

_MOST_ROWS_SHOWN, _MOST_WARNINGS = 200, 10
_TRAITS = [name for name in CASE if name not in ("kind", "library", "algorithm")]


def results(loaded: Tables, out: Path, as_json: bool, style: Style = SCREEN) -> None:
    rows = write_results(loaded.samples, out, style)
    write_experiments(loaded.experiments, out, style)
    _save_provenance(loaded, out / "tables")
    if style.is_paper and len(loaded.cases):
        version = metadata.version("cipherclock")
        methods = methods_text.paragraph(loaded.devices, loaded.cases, rows, version)
        (out / "tables" / "methods.txt").write_text(f"{methods}\n", encoding="utf-8")
    failed = loaded.cases[loaded.cases["status"] == Status.FAILED]
    for row in (
        failed.drop_duplicates(["device", "library", "algorithm", "operation"])
        .head(10)
        .itertuples()
    ):
        warn(f"{row.device}: {row.library} {row.algorithm} {row.operation} failed: {row.reason}")
    if as_json:
        print(rows.to_json(orient="records", indent=1))
    else:
        _show(rows)
    say(f"Tables and figures are in {out}")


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


def _save_provenance(loaded: Tables, folder: Path) -> None:
    """What each result ran on and which check it had; other tools' files do not say."""
    for name, table in {"cases": loaded.cases, "devices": loaded.devices}.items():
        if loaded.cases.empty:
            (folder / f"{name}.csv").unlink(missing_ok=True)
        else:
            save_csv(table, folder / f"{name}.csv")


def _show(summary: pd.DataFrame) -> None:
    if len(summary) > _MOST_ROWS_SHOWN:
        return
    ordered = summary.sort_values(["device", "algorithm", "operation", "size_bytes", "time_ns"])
    for _, part in ordered.groupby(["device", "kind"], observed=True):
        rows = part.to_dict("records")
        cells = (
            [
                labels.case(row),
                labels.implementation(row),
                labels.quantity(row, "time_ns"),
                _share(row["undisturbed"]),
                row["marks"],
                row["audit"],
            ]
            for row in rows
        )
        show_table(
            labels.printable(labels.device(rows[0])),
            ["case", "library", "time (95% interval)", "undisturbed", "marks", "audit"],
            ([labels.printable(cell) for cell in row] for row in cells),
        )


def _share(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"
