from pathlib import Path
from typing import Annotated

import typer

from cipherclock.common.console import say


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="New or empty.")]) -> None:
    """Make a study folder in which `dvc repro` works."""
    from cipherclock.commands.init import create

    create(folder)
    say(f"Made {folder}. Go there, look at params.yaml, and run `dvc repro`.")
