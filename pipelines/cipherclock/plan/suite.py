"""Suites: which cases to measure, and how."""

import fnmatch
import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from cipherclock import catalogue
from cipherclock.catalogue.argon2 import Costs
from cipherclock.common import sizes
from cipherclock.common.errors import InputError
from cipherclock.common.yaml_file import Settings, Several
from cipherclock.plan import own_algorithms as declarations
from cipherclock.plan.experiments import Experiments
from cipherclock.plan.own_libraries import LibraryName, Section
from cipherclock.plan.timing import Timings
from cipherclock.raw.schema import Scope

MAX_ROUNDS = 999
# `full` has about a quarter of the first and, at its usual rounds, under half of the second.
MAX_CASES, MAX_RESULTS = 100_000, 1_000_000
USUAL_SIZES_BYTES = (16, 256, 1024, 16384, 1048576)
# What is counted where the suite leaves it open: a large suite's rounds, and a phone's clusters.
_UNSTATED_ROUNDS, _CLUSTERS = 15, 3
_MOST_GROUPS, _LONGEST_PATTERN = 5000, 100
_SMALLER = "Name fewer libraries, algorithms or sizes, or split it into several campaigns."


class Sampling(Settings):
    """The section `sensors`."""

    period_s: float = Field(default=1, ge=0.01, le=3600)
    command_period_s: float = Field(default=10, ge=0.01, le=3600)
    """`dumpsys` starts a process and wakes the system server, so it is asked less often."""
    probe_s: float = Field(default=3, ge=0.01, le=3600)
    """The load at the start of a job, which shows the zones that follow the CPU."""
    cpu_zone: str = Field(default="", pattern=r"^[\w .+-]*$")
    """A zone's name, for a device whose names say nothing."""


# Each of 16 lanes needs 8 KiB. More than the most would not fit into a phone beside other launches.
_LEAST_ARGON2_KIB, _MOST_ARGON2_KIB = 128, 1 << 20


class CoolDown(Settings):
    """The section `cool_down`: how long to wait for a device to cool, and for what."""

    margin_c: float = Field(default=3, ge=0, le=100)
    ceiling_c: float = Field(default=70, gt=0, le=150)
    """A device that was hot from the start is still too warm above this."""
    limit_s: float = Field(default=120, ge=0, le=86_400)
    share: float = Field(default=0.25, ge=0, le=1000)
    """The longest wait between rounds, as a share of the time worked since the last one."""


def _core(text: str) -> str:
    if not re.fullmatch(r"fastest|each|any|cpu\d+(-\d+)?(\+\d+(-\d+)?)*", text.lower()):
        raise ValueError(f'unknown core "{text}". Write fastest, each, any, or CPUs like cpu4-7.')
    return text.lower()


def _matching_algorithms(value: object, info: ValidationInfo) -> list[object]:
    """Expands `all`, and patterns such as `aes-*-gcm`."""
    names: list[object] = []
    for each in value if isinstance(value, list) else [value]:
        pattern = "*" if each == "all" else str(each).lower()
        if "*" not in pattern:
            names.append(each)
        elif found := _matches(pattern, tuple(_own(info))):
            names += found
        else:
            raise ValueError(
                f'no algorithm matches "{each!s:.80}". '
                "`cipherclock list algorithms` lists them all."
            )
        _refuse_more_than_max_cases(len(names))
    return names


def _own(info: ValidationInfo) -> Mapping[str, catalogue.Algorithm]:
    """The algorithms that the suite which is being read declares."""
    own: Mapping[str, catalogue.Algorithm] = (info.context or {}).get("own_algorithms", {})
    return own


def _algorithm(text: str, info: ValidationInfo) -> str:
    return catalogue.algorithms_with(*_own(info)).require(text)


@cache
def _matches(pattern: str, own: tuple[str, ...]) -> list[str]:
    names = [*catalogue.ALGORITHMS, *own]
    return fnmatch.filter(names, pattern) if len(pattern) <= _LONGEST_PATTERN else []


def _few_enough(groups: object, info: ValidationInfo) -> object:
    """Each algorithm of a group is a case at least, and checking them all would take long."""
    if not isinstance(groups, list):
        return groups
    if len(groups) > _MOST_GROUPS:
        cause = f"the suite has more than the limit of {_MOST_GROUPS:,} groups"
        raise ValueError(f"{cause}. Join those that differ in one setting.")
    count = 0
    for group in groups:
        # The group's own check reports a bad pattern, with its line.
        try:
            count += len(_matching_algorithms(group["algorithms"], info))
        except (ValueError, TypeError, KeyError):
            break
        _refuse_more_than_max_cases(count)
    return groups


def _refuse_more_than_max_cases(count: int) -> None:
    if count > MAX_CASES:
        raise ValueError(f"the suite has more than the limit of {MAX_CASES:,} cases. {_SMALLER}")


def _buffer(value: object) -> int:
    return 0 if str(value).lower() == "whole" else sizes.parse_message(str(value))


def _storage_name(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9 -]{0,31}", text):
        raise ValueError(f'"{text}" cannot name a storage. Use letters, digits and hyphens.')
    return text


def share(value: object, noun: str = "precision") -> float:
    found = re.fullmatch(r"±? *([0-9]{1,2}(?:[.,][0-9]+)?) *%", str(value))
    if not found or not (percent := float(found[1].replace(",", "."))):
        raise ValueError(f'"{value}" is no {noun}. Write a percentage above zero, like 2%.')
    return percent / 100


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Algorithm = Annotated[str, AfterValidator(_algorithm)]
Operation = Annotated[str, AfterValidator(catalogue.operations.require)]
Size = Annotated[int, BeforeValidator(lambda value: sizes.parse_message(str(value)))]
Core = Annotated[str, AfterValidator(_core)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
Hardware = Annotated[Literal["auto", "off"], BeforeValidator(_lower)]
Content = Annotated[Literal["random", "text", "zeros"], BeforeValidator(_lower)]
Rc4Mode = Annotated[Literal["none", "ecb"], BeforeValidator(_lower)]
KeyMove = Annotated[Literal["none", "import", "export"], BeforeValidator(_lower)]
StorageName = Annotated[str, AfterValidator(_storage_name)]
_ONCE_EACH = AfterValidator(lambda values: list(dict.fromkeys(values)))


def _memory_kib(value: object) -> int:
    kib, rest = divmod(sizes.parse(str(value)), 1024)
    if rest or not _LEAST_ARGON2_KIB <= kib <= _MOST_ARGON2_KIB:
        raise ValueError(f'"{value}" is out of range. Write whole KiB, from 128KiB to 1GiB.')
    return kib


class Argon2(Settings):
    """The section `argon2`. An empty list keeps the algorithm's usual cost."""

    memory: Annotated[Several[Annotated[int, BeforeValidator(_memory_kib)]], _ONCE_EACH] = []
    passes: Annotated[Several[Annotated[int, Field(ge=1, le=100)]], _ONCE_EACH] = []
    lanes: Annotated[Several[Annotated[int, Field(ge=1, le=16)]], _ONCE_EACH] = []

    @property
    def count(self) -> int:
        return math.prod(len(each) or 1 for each in (self.memory, self.passes, self.lanes))

    def each_of(self, usual: catalogue.Algorithm) -> Sequence[Costs | None]:
        lists = self.memory or [usual.memory_kib], self.passes or [usual.passes], self.lanes or [1]
        return [Costs(*each) for each in itertools.product(*lists)]


class Choices(Experiments):
    """An empty list means all that apply, or for sizes the usual ones."""

    libraries: Annotated[Several[LibraryName], _ONCE_EACH] = []
    operations: Annotated[Several[Operation], _ONCE_EACH] = []
    sizes: Several[Size] = []
    cores: Several[Core] = Field(default=["fastest"], min_length=1)
    android_routes: Several[Literal["app_process", "apk"]] = Field(
        default=["app_process"], min_length=1
    )
    scopes: Annotated[Several[Annotated[Scope, BeforeValidator(_lower)]], _ONCE_EACH] = Field(
        default=[Scope.MESSAGE], min_length=1
    )
    hardware: Several[Hardware] = Field(default=["auto"], min_length=1)
    iterations: Several[Annotated[int, Field(ge=1, le=10**7)]] = []
    argon2: Argon2 | None = None
    associated_bytes: int = Field(default=0, ge=0, le=4096)
    rc4_modes: Several[Rc4Mode] = Field(default=["none"], min_length=1)
    new_key: bool = False
    strongbox: Several[bool] = Field(default=[False], min_length=1)
    key_moves: Several[KeyMove] = Field(default=["none"], min_length=1)
    storage: dict[StorageName, str] = Field(default={"internal": "."}, min_length=1)
    content: Several[Content] = Field(default=["random"], min_length=1)
    files: Several[Path] = []
    buffers: Several[Annotated[int, BeforeValidator(_buffer)]] = Field(default=[0], min_length=1)
    protocol: Timings = Timings()
    few_rounds: bool = False
    """Whether native code gets as few rounds as Java does, because its cases are slow."""


class Group(Choices):
    """Stands for every combination of its lists."""

    algorithms: Annotated[Several[Algorithm], BeforeValidator(_matching_algorithms)] = Field(
        min_length=1
    )

    def offered(self, known: Mapping[str, catalogue.Algorithm]) -> set[str]:
        chosen = (known[name] for name in self.algorithms)
        return {operation for each in chosen for operation in each.possible_operations}

    def operations_of(self, algorithm: catalogue.Algorithm) -> list[str]:
        named = [each for each in algorithm.possible_operations if each in self.operations]
        return named if self.operations else algorithm.operations

    def count_cases(
        self,
        known: Mapping[str, catalogue.Library] = catalogue.LIBRARIES,
        algorithms: Mapping[str, catalogue.Algorithm] = catalogue.ALGORITHMS,
    ) -> int:
        """By multiplying, since listing them could take all memory. Some may prove unsupported."""
        libraries = [known[name] for name in self.libraries or known]
        programs = sum(len(self.android_routes) if each.is_java else 1 for each in libraries)
        cores = sum(_CLUSTERS if core == "each" else 1 for core in self.cores)
        in_files = self.scopes.count(Scope.FILE)
        on_files = in_files * len(self.storage) * len(self.buffers)
        count = 0
        for name, times in Counter(self.algorithms).items():
            algorithm = algorithms[name]
            usual = len(USUAL_SIZES_BYTES) if algorithm.is_bulk else 1
            sizes = (len(self.sizes) or usual) if algorithm.has_message else 1
            messages = (len(self.scopes) - in_files) * sizes
            messages += on_files * (len(self.files) or len(self.content) * sizes)
            variants = (len(self.iterations) or 1) if algorithm.iterations else 1
            variants *= self.argon2.count if algorithm.passes and self.argon2 else 1
            variants *= len(self.rc4_modes) if algorithm.primitive == "rc4" else 1
            count += times * len(self.operations_of(algorithm)) * variants * messages
        settings = len(self.hardware) * len(self.strongbox) * len(self.key_moves)
        return count * programs * cores * settings

    @model_validator(mode="after")
    def _has_cases(self, info: ValidationInfo) -> Self:
        offered = self.offered({**catalogue.ALGORITHMS, **_own(info)})
        if self.operations and not offered & set(self.operations):
            raise ValueError(
                f"{', '.join(self.algorithms):.200} cannot {' or '.join(self.operations):.200}. "
                f"Choose from {', '.join(sorted(offered))}."
            )
        return self


class Suite(Choices):
    """What is set at the top holds for each group of cases that does not set it itself."""

    description: str = ""
    extends: str = ""
    rounds: Rounds | None = None
    precision: Annotated[float, BeforeValidator(lambda value: share(value))] | None = None
    """The margin of error, as a share of the time, above which rounds are added."""
    budget_s: float = Field(default=600, gt=0, le=30 * 86_400)
    sensors: Sampling = Sampling()
    cool_down: CoolDown = CoolDown()
    fixed_performance: bool = False
    own_libraries: Section = {}
    own_algorithms: declarations.Section = {}
    cases: Annotated[Several[Group], BeforeValidator(_few_enough)] = Field(default=[], min_length=1)

    @property
    def known_libraries(self) -> dict[str, catalogue.Library]:
        own = {name: each.traits for name, each in self.own_libraries.items()}
        return catalogue.LIBRARIES | own

    @property
    def known_algorithms(self) -> dict[str, catalogue.Algorithm]:
        return catalogue.ALGORITHMS | declarations.traits(self.own_algorithms)

    @cached_property
    def declared(self) -> dict[str, declarations.OwnAlgorithm]:
        """Its own algorithms, with their sources of answers."""
        return {
            name: declarations.resolve(name, each, self.own_libraries)
            for name, each in self.own_algorithms.items()
        }

    def with_rounds(self, stated: int | None) -> "Suite":
        """Rounds that are stated from outside the suite are exact."""
        suite = self.model_copy(update={"rounds": stated, "precision": None}) if stated else self
        cases, rounds = suite.count_cases(), suite.rounds or _UNSTATED_ROUNDS
        if cases * rounds > MAX_RESULTS:
            raise InputError(
                "the suite",
                f"{cases:,} cases in {rounds} rounds are more than the limit of {MAX_RESULTS:,} "
                "results on a device",
                f"{_SMALLER} Or set the rounds to {MAX_RESULTS // cases} or fewer.",
            )
        return suite

    def count_cases(self) -> int:
        """Refuses a suite that has too many to plan. A case that two groups have counts twice."""
        count, known = 0, (self.known_libraries, self.known_algorithms)
        for group in self.groups():
            if (count := count + group.count_cases(*known)) > MAX_CASES:
                cause = f"it has {count:,} cases or more, and the limit is {MAX_CASES:,}"
                raise InputError("the suite", cause, _SMALLER)
        return count

    def between(self, *libraries: str) -> "Suite":
        """Its cases for just these libraries."""
        cases = [each.model_copy(update={"libraries": list(libraries)}) for each in self.groups()]
        return self.model_copy(update={"cases": cases, "precision": None})

    def groups(self) -> list[Group]:
        shared = self.model_fields_set & set(Choices.model_fields)
        return [
            group.model_copy(
                update={name: getattr(self, name) for name in shared - group.model_fields_set}
                | {"protocol": group.protocol.over(self.protocol)}
            )
            for group in self.cases
        ]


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
        update: dict[str, Sequence[object]] = {
            "libraries": _common(group.libraries or list(suite.known_libraries), libraries),
            "algorithms": _common(group.algorithms, algorithms),
        }
        if operations:
            left = group.model_copy(update=update).offered(suite.known_algorithms)
            update["operations"] = _common(group.operations or sorted(left), operations)
        if all(update.values()):
            kept.append(
                group.model_copy(update={**update, "sizes": list(sizes_bytes) or group.sizes})
            )
    if not kept:
        cause = "no case has that library, algorithm and operation"
        remedy = "Leave out an option; `cipherclock plan` lists the cases."
        raise InputError("the selection", cause, remedy)
    return suite.model_copy(update={"cases": kept})


def _common(offered: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [name for name in offered if name in wanted or not wanted]
