"""The `cipherclock` command.

Modules that need pandas are imported where they are used, so that a run with no work is quick.
"""

import os
import sys
from importlib import metadata
from typing import Annotated

import typer

from cipherclock.cli import (
    analyze,
    bundle,
    compare,
    devices,
    gate,
    init,
    lab,
    listing,
    plan,
    recommend,
    run,
    skeleton,
    stages,
    verify,
)
from cipherclock.common.console import console, tolerate_any_locale
from cipherclock.common.errors import CipherclockError

__all__ = ["main"]

_INTERRUPTED = 130

_app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    *(init.init, devices.devices, skeleton.skeleton, plan.plan, run.run, gate.gate, bundle.bundle),
    *(analyze.analyze, compare.compare, recommend.recommend, verify.verify),
):
    _app.command()(_command)
_app.command(context_settings={"ignore_unknown_options": True})(lab.lab)
_app.command("list")(listing.list_names)
_app.add_typer(stages.app, name="stage", hidden=True)


def _show_version(asked: bool) -> None:
    if asked:
        print(metadata.version("cipherclock"))
        raise typer.Exit


@_app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Measure cryptography on Android devices. `dvc repro` runs the whole pipeline."""


def main() -> None:
    tolerate_any_locale()
    # Its threads would take 80 MB for each core, and spin on cores that are being measured.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _app(prog_name="cipherclock")
    except CipherclockError as error:
        console.print(str(error), style="red")
        sys.exit(error.exit_status)
    except OSError as error:
        remedy = "Check the path, its permissions and the free space, then run again."
        console.print(
            f"{error.filename or 'cipherclock'}: {error.strerror or error}. {remedy}", style="red"
        )
        sys.exit(1)
    except MemoryError:
        console.print("cipherclock ran out of memory. Name fewer or smaller files.", style="red")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
