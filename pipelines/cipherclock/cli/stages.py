"""The commands in dvc.yaml. Each works on the study in the current folder."""

from pathlib import Path

import typer

from cipherclock import params
from cipherclock.common.console import say
from cipherclock.measure import stages
from cipherclock.raw import origins
from cipherclock.tidy import reaches

app = typer.Typer(help=__doc__)


@app.command("params")
def check_params() -> None:
    """Check params.yaml and its suite."""
    params.load().load_suite()


@app.command()
def build() -> None:
    """Build what the suite needs for the targets, into build/payload."""
    chosen = params.load()
    stages.build(chosen.campaign, chosen.payload)


@app.command("measure")
def measure_missing() -> None:
    """Measure what the store lacks, and export the campaign to data/raw."""
    chosen = params.load()
    imports = chosen.find_imports()
    stages.measure_missing(
        chosen.campaign, chosen.payload, imports.files, imports.mapping, reaches.of
    )
    origins.keep(imports.origins)


@app.command("tidy")
def write_tidy() -> None:
    """Write data/tidy from data/raw and data/published."""
    from cipherclock.tidy import algorithms, labels, tidy

    tidy.write(Path())
    algorithms.write(tidy.FOLDER)
    if params.FILE.exists():
        labels.write(tidy.FOLDER, params.load().labels)


@app.command("notebook")
def execute_notebook(name: str) -> None:
    """Execute notebooks/NAME.py."""
    from cipherclock.report import notebook

    notebook.execute(name, Path.cwd())


@app.command("report")
def write_report(notebooks: list[str]) -> None:
    """Join the executed notebooks into results/report."""
    from cipherclock.report import report

    say(f"The report is {report.write(Path.cwd(), notebooks)}")


@app.command("dataset")
def write_dataset() -> None:
    """Pack the campaign into results/dataset."""
    from cipherclock.dataset import contents

    say(f"The dataset is {contents.write(Path(), params.load().dataset)}")
