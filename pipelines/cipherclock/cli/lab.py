from typing import Annotated

import typer


def lab(
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OPTION]...", help="For JupyterLab, like --port=9000."),
    ] = None,
) -> None:
    """Open this study's notebooks in JupyterLab. What they save goes to scratch/."""
    from cipherclock.commands import lab

    lab.start(options or [])
