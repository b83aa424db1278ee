from pathlib import Path
from typing import Annotated

import typer

from cipherclock.common import files
from cipherclock.report.settings import Style


def analyze(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets tables/ and figures/.")],
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Names for other tools' benchmarks.")
    ] = None,
    style: Annotated[
        Style, typer.Option(help="For a paper's column or page; adds LaTeX tables.")
    ] = "screen",
) -> None:
    """Turn raw runs, CSV files of samples or other tools' results into tables and figures."""
    from cipherclock.tidy import tidy

    loaded = tidy.load_results(paths, mapping)
    # Loading the figures' libraries takes seconds, which a refusal should not wait for.
    from cipherclock.commands import present
    from cipherstats.present.styles import STYLES

    present.results(loaded, files.output_folder(out), as_json=False, style=STYLES[style])
