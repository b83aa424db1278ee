"""The commands that read results."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cipherclock import params
from cipherclock.cli import options
from cipherclock.common import outputs, sizes
from cipherclock.common.errors import InputError
from cipherclock.raw import study_id
from cipherclock.report.settings import Style


def analyze(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets tables/ and figures/.")],
    mapping: options.Mapping = None,
    style: Annotated[
        Style, typer.Option(help="For a paper's column or page; adds LaTeX tables.")
    ] = "screen",
) -> None:
    """Turn raw runs, CSV files of samples or other tools' results into tables and figures."""
    from cipherclock.tidy import tidy

    named = [path.resolve() for path in paths]
    for raw in out.glob("raw/run-*/*.jsonl"):
        if not any(raw.resolve().is_relative_to(each) for each in named):
            cause = f"its tables are those of the run in {raw.parent}, which is not being analysed"
            raise InputError(out, cause, "Choose another --out.")
    loaded = tidy.load_results(paths, mapping)
    output = outputs.folder(out, "analysis", paths)
    # Loading the figures' libraries takes seconds, which a refusal should not wait for.
    from cipherclock.commands.analyze import present
    from cipherstats.present.styles import STYLES

    present(loaded, output, as_json=False, style=STYLES[style])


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
    campaigns.compare(before, after, out, study_id.find_store(Path.cwd()) if is_named else None)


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
        typer.Option("--size", metavar="SIZE", help="Repeatable; like 16KiB. Default: each."),
    ] = None,
    mapping: options.Mapping = None,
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
    caller: Annotated[
        Literal["java", "native"],
        typer.Option(help="java counts the JNI crossing; native leaves out Java's libraries."),
    ] = "java",
    no_guidance: Annotated[
        bool, typer.Option("--no-guidance", help="Also what published guidance advises against.")
    ] = False,
    within: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="What a password hash may take, like 500ms. Default: 1s."
        ),
    ] = None,
) -> None:
    """Name the fastest library with a safe algorithm, and what it saves over the platform."""
    from cipherclock.commands.recommend import PURPOSES, Question, answer
    from cipherclock.results import needs, passwords

    sizes_bytes = options.parsed("--size", sizes.parse, size)
    purposes = options.parsed("--purpose", PURPOSES.require, [] if purpose is None else [purpose])
    licences = options.parsed("--licence", needs.LICENCES.require, licence)
    demands = needs.Needs(tuple(licences), strength, post_quantum, no_native_code)
    times_ns = options.parsed(
        "--within", passwords.parse_time_ns, [] if within is None else [within]
    )
    question = Question(
        device,
        purposes,
        sizes_bytes,
        demands,
        by_energy,
        for_all,
        caller,
        not no_guidance,
        next(iter(times_ns), None),
    )
    answer(paths or [], mapping, question, as_json)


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
