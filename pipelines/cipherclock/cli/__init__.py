"""The `cipherclock` command.

Modules that need pandas are imported where they are used, so that a run with no work is quick.
"""

import os
import sys
from typing import Annotated

import typer

from cipherclock.cli import measuring, results, stages, study
from cipherclock.common.console import console, tolerate_any_locale
from cipherclock.common.errors import CipherclockError

__all__ = ["main"]

_INTERRUPTED = 130


def _application() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for command in (
        *(study.init, study.upgrade, measuring.devices, measuring.skeleton, measuring.plan),
        *(measuring.run, measuring.gate, measuring.bundle),
        *(results.analyze, results.compare, results.recommend, results.verify),
    ):
        app.command()(command)
    app.command(context_settings={"ignore_unknown_options": True})(study.lab)
    app.command("list")(study.list_names)
    app.add_typer(stages.app, name="stage", hidden=True)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(metadata.version("cipherclock"))
        raise typer.Exit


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
        _application()(prog_name="cipherclock")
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
