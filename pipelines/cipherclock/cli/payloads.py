"""The options that say where a payload comes from."""

from pathlib import Path
from typing import Annotated

import typer

from cipherclock.build.payload import Payload
from cipherclock.build.programs import Builder
from cipherclock.build.toolchain import Compiler

CompilerName = Annotated[
    Compiler,
    typer.Option("--compiler", case_sensitive=False, help="What builds the native payload."),
]
Prebuilt = Annotated[
    Path | None,
    typer.Option(
        "--payload", metavar="DIR", help="A prebuilt payload, to use instead of building."
    ),
]


def choose(compiler: Compiler, prebuilt: Path | None) -> Payload:
    return Payload(prebuilt, builder=None) if prebuilt else Payload(builder=Builder(compiler))
