from pathlib import Path
from typing import Annotated

import typer

from cipherclock.cli import selection
from cipherclock.commands import skeleton as skeletons
from cipherclock.common.console import say
from cipherclock.plan import own_libraries


def skeleton(
    name: Annotated[str, typer.Argument(help="What to call your library.")],
    java: Annotated[bool, typer.Option("--java", help="In Java, instead of C.")] = False,
) -> None:
    """Write a working adapter in libs/NAME, and the suite NAME.yaml that measures it."""
    [name] = selection.parsed("NAME", own_libraries.new_name, [name.lower()])
    adapter, suite = skeletons.write(name, java, Path())
    say(f"Wrote {adapter} and {suite}. Try `cipherclock run --suite {suite}`, then edit both.")
