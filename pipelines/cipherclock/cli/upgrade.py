from pathlib import Path
from typing import Annotated

import typer


def upgrade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")] = Path(),
) -> None:
    """Bring a study of an earlier release up to date, keeping what you wrote."""
    from cipherclock.commands.upgrade import bring_up_to_date

    bring_up_to_date(folder)
