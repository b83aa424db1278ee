"""Suites: which cases to measure, and how."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cipherclock import catalogue, resources, sizes, yaml_file
from cipherclock.errors import InputError
from cipherclock.yaml_file import Settings, Several

MAX_ROUNDS = 999
_DAY_MS = 86_400_000


def _core(text: str) -> str:
    if not re.fullmatch(r"fastest|each|any|cpu\d+(-\d+)?(\+\d+(-\d+)?)*", text.lower()):
        raise ValueError(f'unknown core "{text}". Write fastest, each, any, or CPUs like cpu4-7.')
    return text.lower()


def _all_algorithms(value: object) -> object:
    return list(catalogue.ALGORITHMS) if value == "all" else value


Library = Annotated[str, AfterValidator(catalogue.libraries.require)]
Algorithm = Annotated[str, AfterValidator(catalogue.algorithms.require)]
Operation = Annotated[str, AfterValidator(catalogue.operations.require)]
Size = Annotated[int, BeforeValidator(lambda value: sizes.parse_message(str(value)))]
Core = Annotated[str, AfterValidator(_core)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]


class Timing(Settings):
    """How a case is timed. Native code warms up per case, a Java runtime per launch."""

    samples: int = Field(default=10, ge=1, le=100_000)
    batch_ms: float = Field(default=2, gt=0, le=_DAY_MS)
    warmup_ms: float = Field(default=10, ge=0, le=_DAY_MS)
    deadline_s: float = Field(default=60, gt=0, le=_DAY_MS / 1000)
    """How much longer than expected a case may take before it counts as hung."""


class JavaTiming(Timing):
    batch_ms: float = Field(default=10, gt=0, le=_DAY_MS)
    warmup_ms: float = Field(default=3000, ge=0, le=_DAY_MS)


class Protocol(Settings):
    native: Timing = Timing()
    java: JavaTiming = JavaTiming()


class Choices(Settings):
    """An empty list means all that apply, or for sizes the usual ones."""

    libraries: Several[Library] = []
    operations: Several[Operation] = []
    sizes: Several[Size] = []
    cores: Several[Core] = Field(default=["fastest"], min_length=1)
    android_routes: Several[Literal["app_process", "apk"]] = Field(
        default=["app_process"], min_length=1
    )
    protocol: Protocol = Protocol()


class Group(Choices):
    """Stands for every combination of its lists."""

    algorithms: Annotated[Several[Algorithm], BeforeValidator(_all_algorithms)] = Field(
        min_length=1
    )

    @model_validator(mode="after")
    def _has_cases(self) -> Self:
        offered = {
            each for name in self.algorithms for each in catalogue.ALGORITHMS[name].operations
        }
        if self.operations and not offered & set(self.operations):
            raise ValueError(
                f"{', '.join(self.algorithms)} cannot {' or '.join(self.operations)}. "
                f"Choose from {', '.join(sorted(offered))}."
            )
        return self


class Suite(Choices):
    """What is set at the top holds for each group of cases that does not set it itself."""

    description: str = ""
    rounds: Rounds = 5
    cases: Several[Group] = Field(min_length=1)

    def groups(self) -> list[Group]:
        shared = self.model_fields_set & set(Choices.model_fields)
        return [
            group.model_copy(
                update={name: getattr(self, name) for name in shared - group.model_fields_set}
            )
            for group in self.cases
        ]


def locate(name: str) -> Path:
    """A built-in suite by name, or a user's by its path."""
    built_in = {path.stem: path for path in resources.SUITES.glob("*.yaml")}
    if name.strip().lower() in built_in:
        return built_in[name.strip().lower()]
    if Path(name).is_file():
        return Path(name)
    near = difflib.get_close_matches(name.lower(), built_in, n=1)
    choose = f"Choose from {', '.join(sorted(built_in))}, or give the path of a YAML file."
    hint = f'Did you mean "{near[0]}"?' if near else choose
    raise ValueError(f'unknown suite "{name}". {hint}')


def load(name: str) -> Suite:
    return yaml_file.load(locate(name), Suite)


def narrow(
    suite: Suite,
    libraries: Sequence[str],
    algorithms: Sequence[str],
    operations: Sequence[str],
    sizes_bytes: Sequence[int],
) -> Suite:
    """The part of a suite that has these names, at these sizes. An empty list keeps all."""
    kept = []
    for group in suite.groups():
        offered = {
            each for name in group.algorithms for each in catalogue.ALGORITHMS[name].operations
        }
        update: dict[str, Sequence[object]] = {
            "libraries": _common(group.libraries or list(catalogue.LIBRARIES), libraries),
            "algorithms": _common(group.algorithms, algorithms),
            "operations": _common(group.operations or sorted(offered), operations),
        }
        if all(update.values()):
            kept.append(
                group.model_copy(update={**update, "sizes": list(sizes_bytes) or group.sizes})
            )
    if not kept:
        raise InputError(
            "the selection",
            "no case has that library, algorithm and operation",
            "Leave out an option; `cipherclock plan` lists the cases.",
        )
    return suite.model_copy(update={"cases": kept})


def _common(offered: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [name for name in offered if name in wanted or not wanted]
