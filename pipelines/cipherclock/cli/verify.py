from pathlib import Path
from typing import Annotated

import typer

from cipherclock.common.errors import InputError


def verify(
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="A dataset's zip, or its unzipped folder.")
    ],
) -> None:
    """Check every hash of a dataset, and recompute every table from its raw runs.

    Of an earlier release's dataset, only the hashes and the samples are checked.
    """
    if not (dataset.is_file() or dataset.is_dir()):
        raise InputError(
            dataset, "there is no such file or folder", "Name the zip in results/dataset."
        )
    from cipherclock.dataset.verify import verify as check

    print(check(dataset))
