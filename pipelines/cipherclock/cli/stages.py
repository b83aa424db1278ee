"""The commands in dvc.yaml. Each works on the study in the current folder.

Each imports what it needs, since every notebook's stage would wait for all of it.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cipherclock.common import files
from cipherclock.common.console import say

app = typer.Typer(help="The commands in dvc.yaml.")


@app.command("params")
def check_params() -> None:
    """Check params.yaml and its suite."""
    from cipherclock import params

    params.load().load_suite()


@app.command()
def build() -> None:
    """Build what the suite needs for the targets, into build/payload."""
    from cipherclock import params
    from cipherclock.commands import stages

    chosen = params.load()
    stages.build(chosen.campaign, chosen.payload)


@app.command("measure")
def measure_missing() -> None:
    """Measure what the store lacks, and export the campaign to data/raw."""
    from cipherclock import params
    from cipherclock.commands import stages
    from cipherclock.raw import listing

    chosen = params.load()
    imports = chosen.find_imports()
    stages.measure_missing(chosen.campaign, chosen.payload, imports.files, imports.mapping)
    listing.keep_origins(imports.origins)


@app.command("tidy")
def write_tidy() -> None:
    """Write data/tidy from data/raw."""
    from cipherclock import params
    from cipherclock.tidy import algorithms, labels, tidy
    from cipherstats.present import paper

    tidy.write(Path())
    algorithms.write(tidy.FOLDER)
    if params.FILE.exists():
        chosen = params.load()
        labels.write(tidy.FOLDER, chosen.labels)
        # Every notebook depends on this folder, and so runs again when the style changes.
        (tidy.FOLDER / paper.FILE).write_text(f"{chosen.report.style}\n")


@app.command("notebook")
def execute_notebook(name: str) -> None:
    """Execute notebooks/NAME.py."""
    # Where JupyterLab is installed, jupytext would spend two seconds on these, and use neither.
    sys.modules.update(dict.fromkeys(["jupyter_server", "rfc3987_syntax"]))  # type: ignore[arg-type]
    from cipherclock.report import notebook

    notebook.execute(name, Path.cwd())


@app.command("report")
def write_report(
    notebooks: Annotated[list[str] | None, typer.Argument(help="Besides dvc.yaml's.")] = None,
    dataset: Annotated[
        Path | None, typer.Option(help="Its zip, if this stage waits for it.")
    ] = None,
) -> None:
    """Join the executed notebooks into results/report."""
    from cipherclock import params
    from cipherclock.dataset.about import About
    from cipherclock.report import report
    from cipherclock.report.pages.campaign import Citation

    chosen = params.load() if params.FILE.exists() else None
    about = chosen.dataset if chosen else About()
    citation = Citation(about.title, about.doi, files.sha256(dataset) if dataset else "")
    sections = chosen.report.sections if chosen else []
    say(f"The report is {report.write(Path.cwd(), notebooks or [], sections, citation)}")


@app.command("dataset")
def write_dataset() -> None:
    """Pack the campaign into results/dataset."""
    from cipherclock import params
    from cipherclock.dataset import contents

    say(f"The dataset is {contents.write(Path(), params.load().dataset)}")
