"""The commands that make, upgrade and open a study, and list names."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cipherclock import catalogue, params
from cipherclock.build import sources
from cipherclock.common import resources
from cipherclock.common.console import say, show_table, warn
from cipherclock.common.errors import InputError
from cipherclock.plan import suite_file
from cipherclock.raw import facts, study_id


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="New or empty.")],
    dataset: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DATASET.zip", help="Regenerate this dataset's figures and tables."
        ),
    ] = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="Add an example paper, which `dvc repro` builds.")
    ] = False,
) -> None:
    """Make a study folder in which `dvc repro` works."""
    if dataset and paper:
        cause = "it would change the style and the notebooks that --from regenerates"
        raise InputError("--paper", cause, "Give only one of the two.")
    if dataset:
        from cipherclock.commands import init_from

        init_from.create(folder, dataset)
        return
    from cipherclock.commands.init import add_paper, create

    create(folder)
    if paper:
        add_paper(folder)
        if not (shutil.which("pdflatex") and shutil.which("bibtex")):
            warn("the paper needs pdflatex and bibtex. On Debian: texlive-latex-recommended.")
    built = " It builds paper/paper.tex into results/paper/paper.pdf." * paper
    say(f"Made {folder}. Go there, look at params.yaml, and run `dvc repro`.{built}")


def upgrade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")] = Path(),
) -> None:
    """Bring a study of an earlier release up to date, keeping what you wrote."""
    from cipherclock.commands.upgrade import bring_up_to_date

    bring_up_to_date(folder)


def lab(
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OPTION]...", help="For JupyterLab, like --port=9000."),
    ] = None,
) -> None:
    """Open this study's notebooks in JupyterLab. What they save goes to scratch/."""
    from cipherclock.commands import lab

    lab.start(options or [])


_Rows = Iterator[dict[str, Any]]


def list_names(
    what: Annotated[
        Literal["algorithms", "libraries", "suites", "campaigns"],
        typer.Argument(case_sensitive=False, help="Campaigns are those of the current study."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the names that other commands take. It builds nothing."""
    rows = list(_LISTS[what]())
    if as_json:
        print(json.dumps(rows, indent=1))
    elif rows:
        headings = [name.replace("_", " ") for name in rows[0]]
        show_table(what.capitalize(), headings, ([*map(_cell, row.values())] for row in rows))
    else:
        say("This study has no campaigns yet. `dvc repro` measures one.")


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def _algorithms() -> _Rows:
    for name, each in catalogue.ALGORITHMS.items():
        yield {
            "name": name,
            "family": each.family,
            "operations": each.possible_operations,
            "safe": each.safe,
            **{what: size or None for what, size in catalogue.wire_sizes(each)._asdict().items()},
        }


def _libraries() -> _Rows:
    for name, each in catalogue.LIBRARIES.items():
        yield {
            "name": name,
            "version": sources.pinned(name).version if sources.is_pinned(name) else None,
            "language": each.language,
            "licence": each.licence,
            "aliases": list(each.aliases),
        }


def _suites() -> _Rows:
    for path in sorted(resources.SUITES.glob("*.yaml"), key=lambda path: path.stem):
        yield {"name": path.stem, "description": suite_file.load(path.stem).description}


def _campaigns() -> _Rows:
    params.require_study()
    store = study_id.find_store(Path.cwd())
    for name in store.campaigns():
        runs = [run for log in store.logs(name) if (run := log.first_run())]
        yield {"name": name, "devices": [facts.describe(run.device).name for run in runs]}


_LISTS: dict[str, Callable[[], _Rows]] = {
    "algorithms": _algorithms,
    "libraries": _libraries,
    "suites": _suites,
    "campaigns": _campaigns,
}
