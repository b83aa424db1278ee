"""What a version offers its users, as a set of lines. A later version must offer each of them.

`python tests/release/surface.py DATASET.zip` prints the lines of the installed version.
"""

import importlib
import inspect
import json
import subprocess
import sys
import tempfile
import typing
from pathlib import Path

import pandas as pd
import pydantic
import typer

from cipherclock import cli, params

PUBLIC_MODULES = (
    *("cipherclock.cli", "cipherclock.importers", "cipherstats", "cipherstats.audit"),
    *("cipherstats.page", "cipherstats.plots", "cipherstats.size_model"),
)


def commands(command=None, name="cipherclock"):
    command = command or typer.main.get_command(cli._application())
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    required = [each.opts[0] for each in command.params if each.required and each not in arguments]
    # An argument may become optional, so every count that is accepted keeps the promise.
    for count in range(sum(each.required for each in arguments), len(arguments) + 1):
        yield f"command {name}, which requires {count} {required}"
    for position, argument in enumerate(arguments, 1):
        yield f"argument {name} {position}{' ...' * (argument.nargs < 0)}"
    for option in (each for each in command.params if each not in arguments):
        shape = "" if option.is_flag else " VALUE" + " ..." * option.multiple
        yield from (f"option {name} {spelling}{shape}" for spelling in option.opts)
    for own_name, own in getattr(command, "commands", {}).items():
        yield from commands(own, f"{name} {own_name}")


def settings(annotation, path):
    if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        for name, field in annotation.model_fields.items():
            yield f"setting {path} {name}"
            yield from settings(field.annotation, f"{path} {name}")
    elif isinstance(annotation, type) and issubclass(annotation, str):
        yield from (
            f"value {path}: {each}" for each in getattr(annotation, "__members__", {}).values()
        )
    elif typing.get_origin(annotation) is typing.Literal:
        yield from (f"value {path}: {each}" for each in typing.get_args(annotation))
    else:
        for inner in typing.get_args(annotation):
            yield from settings(inner, path)


def names():
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            yield from _calls(f"{module.__name__}.{name}", getattr(module, name))


def _calls(name, thing):
    if inspect.isclass(thing):
        for member, method in vars(thing).items():
            if inspect.isfunction(method) and not member.startswith("_"):
                yield from _calls(f"{name}.{member}", method)
    if not callable(thing):
        yield f"name {name}"
        return
    parameters = inspect.signature(thing).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty]
    yield f"call {name}({', '.join(required)})"
    for position, each in enumerate(parameters, 1):
        yield f"parameter {name} {each.name}{f' at {position}' * (each.kind != each.KEYWORD_ONLY)}"


def columns(folder, prefix=""):
    for path in sorted(folder.rglob("*.*")):
        read = {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(path.suffix)
        for column in read(path) if read else ():
            yield f"column {prefix}{path.relative_to(folder)} {column}"


def outputs(dataset):
    """The columns and keys of what the commands write, besides the pipeline's tables."""

    def run(*words):
        command = [sys.executable, "-m", "cipherclock", *map(str, words)]
        return subprocess.run(command, capture_output=True, check=True).stdout

    case = ["--library", "openssl", "--algorithm", "md5", "--size", "16", "--rounds", "2"]
    with tempfile.TemporaryDirectory() as scratch:
        for name, *words in (
            ("analyze", dataset, "--out", f"{scratch}/analyze"),
            ("compare", dataset, dataset, "--out", f"{scratch}/compare"),
        ):
            run(name, *words)
            yield from columns(Path(scratch, name), f"{name}: ")
        for name, *words in (
            ("plan", *case),
            ("recommend", dataset),
            ("run", *case, "--out", f"{scratch}/run"),
        ):
            yield from (f"key {name} {key}" for key in json.loads(run(name, *words, "--json"))[0])


def offered(dataset):
    suite = typing.get_type_hints(params.Params.load_suite)["return"]
    return {
        *commands(),
        *settings(params.Params, "params.yaml"),
        *settings(suite, "suite"),
        *names(),
        *outputs(dataset),
    }


if __name__ == "__main__":
    print("\n".join(sorted(offered(sys.argv[1]))))
