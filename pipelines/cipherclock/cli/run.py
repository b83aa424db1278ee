from pathlib import Path
from typing import Annotated

import typer

from cipherclock import targets
from cipherclock.cli import payloads, selection


def run(
    suite: selection.SuiteName = None,
    library: selection.Libraries = None,
    algorithm: selection.Algorithms = None,
    operation: selection.Operations = None,
    size: selection.Sizes = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="T", help="Repeatable. Default: host.")
    ] = None,
    rounds: selection.Rounds = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder in runs/.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
    compiler: payloads.CompilerName = "zig",
    prebuilt: payloads.Prebuilt = None,
) -> None:
    """Measure now, always afresh, outside DVC. Writes DIR/raw, DIR/tables and DIR/figures."""
    chosen = selection.choose(suite, library, algorithm, operation, size, rounds)
    names = selection.parsed("--target", targets.check, target or ["host"])
    from cipherclock.commands import run as afresh

    afresh.run(chosen, payloads.choose(compiler, prebuilt), names, out, as_json)
