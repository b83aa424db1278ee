"""The commands in dvc.yaml. Each works on the study in the current folder.

Each imports what it needs, since a stage with no work would wait for all of it.
"""

from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from cipherclock import params
from cipherclock.common import files, text
from cipherclock.common.console import say


class _Stages(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        # Before the name is looked up, since an old study names stages that are gone.
        from cipherclock.commands.upgrade import require_up_to_date

        require_up_to_date()
        return super().invoke(ctx)


app = typer.Typer(help="The commands in dvc.yaml.", cls=_Stages)


@app.command("params")
def check_params() -> None:
    """Check params.yaml and its suite."""
    campaign = params.load().campaign
    # A dataset's suite may name sources that it does not hold.
    if not campaign.from_dataset:
        campaign.load_suite()


@app.command()
def build() -> None:
    """Build what the suite needs for the targets, into build/payload."""
    from cipherclock.commands import stages

    stages.build()


@app.command("measure")
def measure_missing() -> None:
    """Measure what the store lacks, and export the campaign to data/raw."""
    from cipherclock.commands import stages

    stages.measure_missing()


@app.command("tidy")
def write_tidy() -> None:
    """Write data/tidy from data/raw."""
    from cipherclock.tidy import stage, tidy
    from cipherstats.present import styles

    stage.write(Path())
    if params.FILE.exists():
        chosen = params.load()
        stage.write_labels(tidy.FOLDER, chosen.labels)
        # Every notebook depends on this folder, and so runs again when the style changes.
        (tidy.FOLDER / styles.FILE).write_text(f"{chosen.report.style}\n", encoding="utf-8")


@app.command("results")
def write_results() -> None:
    """Analyse data/tidy, into data/results, results/tables and DVC's metrics and plots."""
    from cipherclock.results import stage

    stage.write(Path())


@app.command("notebooks")
def run_notebooks() -> None:
    """Run the built-in notebooks and the study's own, and gather their numbers for a paper."""
    from cipherclock.dataset import contents, package
    from cipherclock.report import notebooks, settings
    from cipherclock.results import numbers

    with files.unchanged(params.FILE):
        chosen = params.load()
        notebooks.run(Path(), chosen.report.sections)
        key = package.slug(contents.title(Path(), chosen.dataset))
        numbers.write(Path(), settings.scripts(Path(), chosen.report.sections), key)


@app.command("report")
def write_report() -> None:
    """Join the results and the executed notebooks into results/report."""
    from cipherclock.report import report
    from cipherclock.report.pages.data import Citation

    chosen, dataset = params.load(), Path("results/dataset/dataset.zip")
    sha256, bibtex = files.sha256(dataset), text.read(dataset.with_name("citation.bib"))
    citation = Citation(chosen.dataset.title, chosen.dataset.doi, sha256, bibtex)
    say(f"The report is {report.write(Path.cwd(), chosen.report.sections, citation)}")


@app.command("dataset")
def write_dataset() -> None:
    """Pack the campaign into results/dataset."""
    from cipherclock.dataset import contents, study

    with files.unchanged(params.FILE, *Path("notebooks").glob("*.py")):
        chosen = params.load()
        held = study.held(Path(), chosen.model_dump(mode="json", by_alias=True))
        said = f"The dataset is {contents.write(Path(), chosen.dataset, held)}"
    if own := [name for name in held.files if name.startswith("notebooks/")]:
        said += f". It publishes your {', '.join(own)}"
    say(said)
