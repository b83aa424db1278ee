from pathlib import Path
from typing import Annotated

import typer

from cipherclock.cli import selection
from cipherclock.common import sizes


def recommend(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH...]", help="As for analyze. Default: this study's results."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its name, or part of it. Default: each.")
    ] = None,
    purpose: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as encrypt, hash, sign or agree. Default: each."),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option("--size", metavar="SIZE", help="Repeatable; like 16KiB. Default: three."),
    ] = None,
    mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Names for other tools' benchmarks.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON array of rows.")] = False,
    licence: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeatable; those you accept, like MIT or permissive."),
    ] = None,
    strength: Annotated[
        int, typer.Option(metavar="BITS", min=0, max=256, help="The least security, like 192.")
    ] = 0,
    post_quantum: Annotated[
        bool, typer.Option("--post-quantum", help="No public key that a quantum computer breaks.")
    ] = False,
    no_native_code: Annotated[
        bool, typer.Option("--no-native-code", help="Only pure Java, or what the system has.")
    ] = False,
    by_energy: Annotated[
        bool, typer.Option("--by-energy", help="Rank by measured energy, and not by time.")
    ] = False,
    for_all: Annotated[
        bool, typer.Option("--for-all", help="Only the one choice for all devices of a kind.")
    ] = False,
) -> None:
    """Name the fastest safe library and algorithm for a device, a purpose and a message size."""
    from cipherclock.commands import ask
    from cipherclock.results import needs

    sizes_bytes = selection.parsed("--size", sizes.parse, size)
    purposes = selection.parsed(
        "--purpose", ask.PURPOSES.require, [] if purpose is None else [purpose]
    )
    licences = selection.parsed("--licence", needs.LICENCES.require, licence)
    demands = needs.Needs(tuple(licences), strength, post_quantum, no_native_code)
    question = ask.Question(device, purposes, sizes_bytes, demands, by_energy, for_all)
    ask.answer(paths or [], mapping, question, as_json)
