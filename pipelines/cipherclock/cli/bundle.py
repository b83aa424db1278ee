from pathlib import Path
from typing import Annotated

import typer

from cipherclock.cli import payloads, selection
from cipherclock.commands.bundle import write
from cipherclock.common.abi import ABIS, require_abi
from cipherclock.common.console import say
from cipherclock.common.errors import InputError


def bundle(
    abi: Annotated[str, typer.Option("--abi", metavar="ABI", help=", ".join(ABIS))],
    out: Annotated[Path, typer.Option(metavar="FILE.tar.gz", help="The tarball to write.")],
    suite: selection.SuiteName = None,
    library: selection.Libraries = None,
    algorithm: selection.Algorithms = None,
    operation: selection.Operations = None,
    size: selection.Sizes = None,
    rounds: selection.Rounds = None,
    compiler: payloads.CompilerName = "zig",
    prebuilt: payloads.Prebuilt = None,
) -> None:
    """Pack a payload that measures with `sh run.sh`, with no computer attached."""
    chosen = selection.choose(suite, library, algorithm, operation, size, rounds)
    [abi] = selection.parsed("--abi", require_abi, [abi])
    if compiler == "termux":
        raise InputError(
            "--compiler",
            "termux compiles through a connection",
            "Use it with `run --target termux`.",
        )
    if out.is_dir():
        raise InputError(out, "this is a folder", "Name a file, like bundle.tar.gz.")
    write(chosen, abi, payloads.choose(compiler, prebuilt), out)
    say(f"Wrote {out}. On the device, unpack it in an empty folder and run `sh run.sh`.")
