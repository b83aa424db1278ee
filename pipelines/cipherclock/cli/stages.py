"""The commands in dvc.yaml. Each works on the study in the current folder."""

from pathlib import Path

import typer

from cipherclock import export, inputs, measure, params, payload, plan, targets
from cipherclock.campaign import Campaign
from cipherclock.console import say
from cipherclock.errors import InputError
from cipherclock.params import Params
from cipherclock.payload import Payload
from cipherclock.store import Store

app = typer.Typer(help=__doc__)


@app.command("params")
def check_params() -> None:
    """Check params.yaml and its suite."""
    params.load().load_suite()


@app.command()
def build() -> None:
    """Build what the suite needs for the targets, into build/payload."""
    chosen = params.load()
    programs = _prebuilt(chosen) or Payload()
    if "host" in chosen.campaign.targets:
        abi = payload.host_abi()
        programs.runner(abi)
        for each in plan.for_device(chosen.load_suite(), None):
            programs.program(abi, each.series.library, each.series.route)
    programs.write(payload.FOLDER)


@app.command("measure")
def measure_missing() -> None:
    """Measure what the store lacks, and export the campaign to data/raw."""
    chosen = params.load()
    wanted = chosen.campaign
    programs = _prebuilt(chosen) or Payload(payload.FOLDER)
    campaign = Campaign(
        wanted.name, chosen.load_suite(), wanted.seed, programs, Store.of_study(Path.cwd())
    )
    imports = _imports(chosen)
    export.adopt(export.FOLDER, campaign.store)
    try:
        outcome = measure.measure(campaign, targets.find(wanted.targets))
    except KeyboardInterrupt:
        say("Interrupted. What was finished is stored; run again to resume.")
        raise
    outcome.raise_errors()
    export.export(campaign, outcome.wanted, wanted.retired, imports, export.FOLDER)


@app.command("tidy")
def write_tidy() -> None:
    """Write data/tidy from data/raw and data/published."""
    from cipherclock import tidy

    tidy.write(Path())


@app.command("notebook")
def execute_notebook(name: str) -> None:
    """Execute notebooks/NAME.py."""
    from cipherclock import notebook

    notebook.execute(name, Path.cwd())


@app.command("report")
def write_report(notebooks: list[str]) -> None:
    """Join the executed notebooks into results/report."""
    from cipherclock import report

    say(f"The report is {report.write(Path.cwd(), notebooks)}")


def _prebuilt(chosen: Params) -> Payload | None:
    path = Path(chosen.payload.path).expanduser()
    if chosen.payload.path and path.resolve().is_relative_to(payload.FOLDER.resolve()):
        raise InputError(
            params.FILE,
            f"payload.path is within {payload.FOLDER}, which every build empties",
            "Keep the payload in another folder.",
        )
    return Payload(path, prebuilt=True) if chosen.payload.path else None


def _imports(chosen: Params) -> dict[str, Path]:
    """Each file under its own name, numbered where two share one."""
    named: dict[str, Path] = {}
    for path in inputs.expand([Path(each).expanduser() for each in chosen.imports]):
        named[f"{len(named)}/{path.name}" if path.name in named else path.name] = path
    return named
