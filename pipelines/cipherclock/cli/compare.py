from pathlib import Path
from typing import Annotated

import typer

from cipherclock import params
from cipherclock.raw import study_id


def compare(
    before: Annotated[
        Path,
        typer.Argument(
            help="A campaign's name, a dataset, a study, or any file that analyze reads."
        ),
    ],
    after: Annotated[Path, typer.Argument(help="The same, of the later campaign.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets tables/changes.csv.")
    ] = None,
) -> None:
    """Show what got faster or slower, began to fail or vanished, between two campaigns."""
    from cipherclock.commands import compare as campaigns

    is_named = params.FILE.exists() and not (before.exists() and after.exists())
    campaigns.compare(before, after, out, study_id.store_of(Path.cwd()) if is_named else None)
