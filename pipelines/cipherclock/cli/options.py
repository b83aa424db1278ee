"""The options that several commands share, and what they select."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from cipherclock import catalogue
from cipherclock.build.payload import Payload
from cipherclock.build.programs import Builder
from cipherclock.build.toolchain import Compiler
from cipherclock.common import sizes
from cipherclock.common.errors import InputError
from cipherclock.plan import own_libraries, plan, suite, suite_file
from cipherclock.plan.suite import Group, Suite

_Value = TypeVar("_Value")

SuiteName = Annotated[
    str | None,
    typer.Option(
        "--suite", metavar="NAME", help="A built-in suite, or a YAML file. Default: quick."
    ),
]
Libraries = Annotated[
    list[str] | None, typer.Option("--library", metavar="NAME", help="Repeatable. Default: all.")
]
Algorithms = Annotated[
    list[str] | None,
    typer.Option("--algorithm", metavar="NAME", help="Repeatable. Default: those of quick."),
]
Operations = Annotated[
    list[str] | None, typer.Option("--operation", metavar="NAME", help="Repeatable. Default: all.")
]
Sizes = Annotated[
    list[str] | None,
    typer.Option("--size", metavar="SIZE", help="Repeatable; like 16KiB. Default: 16 B to 1 MiB."),
]
Rounds = Annotated[
    int | None,
    typer.Option(
        "--rounds",
        min=1,
        max=suite.MAX_ROUNDS,
        help="Launches of each series. Default: the suite's, or 15 to 60 (Java: 5).",
    ),
]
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
RunFolder = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Default: a new folder in runs/.")
]
Mapping = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Names for other tools' benchmarks.")
]


def parsed(option: str, parse: Callable[[str], _Value], texts: list[str] | None) -> list[_Value]:
    try:
        return list(dict.fromkeys(parse(text) for text in texts or ()))
    except ValueError as error:
        cause, _, remedy = str(error).rpartition(". ")
        raise InputError(option, cause, remedy) from None


def choose(
    name: str | None,
    libraries: list[str] | None,
    algorithms: list[str] | None,
    operations: list[str] | None,
    sizes_text: list[str] | None,
    rounds: int | None,
) -> Suite:
    """With a suite, the other options narrow it."""
    whole = named(name, algorithms, is_narrowed=bool(libraries or algorithms or operations))
    part = narrowed(whole, libraries, algorithms, operations, sizes_text)
    require_a_possible_case(part)
    return part.with_rounds(rounds)


def named(name: str | None, algorithms: list[str] | None, is_narrowed: bool) -> Suite:
    """With no name it is `quick`, of which other options keep only the algorithms."""
    [path] = parsed("--suite", suite_file.locate, ["quick" if name is None else name])
    chosen = suite_file.load(str(path))
    if name is not None or not is_narrowed:
        return chosen
    usual = list(dict.fromkeys(each for group in chosen.cases for each in group.algorithms))
    return Suite(cases=[Group(algorithms=_algorithms(algorithms) or usual)])


def narrowed(
    whole: Suite,
    libraries: list[str] | None,
    algorithms: list[str] | None,
    operations: list[str] | None,
    sizes_text: list[str] | None,
) -> Suite:
    return suite.narrow(
        whole,
        libraries_of(whole, "--library", libraries),
        _algorithms(algorithms, *whole.own_algorithms),
        parsed("--operation", catalogue.operations.require, operations),
        parsed("--size", sizes.parse_message, sizes_text),
    )


def require_a_possible_case(part: Suite) -> None:
    planned = plan.for_device(part, None)
    if all(each.unsupported for each in planned):
        reasons = "; ".join(list(dict.fromkeys(each.unsupported for each in planned))[:3])
        raise InputError(
            "the selection", f"no case is possible: {reasons}", "Choose another size or algorithm."
        )


def libraries_of(whole: Suite, option: str, texts: list[str] | None) -> list[str]:
    return parsed(option, lambda text: own_libraries.require(text, whole.own_libraries), texts)


def _algorithms(texts: list[str] | None, *own: str) -> list[str]:
    return parsed("--algorithm", catalogue.algorithms_with(*own).require, texts)


def payload(compiler: Compiler, prebuilt: Path | None) -> Payload:
    return Payload(prebuilt, builder=None) if prebuilt else Payload(builder=Builder(compiler))
