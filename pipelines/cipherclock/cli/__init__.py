"""The `cipherclock` command.

Modules that need pandas are imported where they are used, so that a run with no work is quick.
"""

import importlib
import os
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from cipherclock.common.console import console, tolerate_any_locale
from cipherclock.common.errors import CipherclockError

__all__ = ["main"]

_INTERRUPTED = 130
_COMMANDS = (
    *("init", "upgrade", "devices", "skeleton", "plan", "run", "gate", "bundle"),
    *("analyze", "compare", "recommend", "verify", "lab", "list", "stage"),
)


def _application(names: Iterable[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for name in names:
        file = {"list": "listing", "stage": "stages"}.get(name, name)
        module = importlib.import_module(f"{__name__}.{file}")
        if name == "stage":
            app.add_typer(module.app, name=name, hidden=True)
        elif name == "list":
            app.command(name)(module.list_names)
        else:
            passes_on = {"ignore_unknown_options": name == "lab"}
            app.command(context_settings=passes_on)(getattr(module, name))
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
    # Loading every command takes half a second, and the pipeline starts seven.
    asked = [name for name in sys.argv[1:2] if name in _COMMANDS]
    try:
        _application(asked or _COMMANDS)(prog_name="cipherclock")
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
