"""What a reader finds in another tool's file, before its name is interpreted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cipherclock.common.errors import InputError

MAX_BENCHMARKS = 50_000


class Parameter(NamedTuple):
    key: str
    value: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}" if self.key else self.value


class Sample(NamedTuple):
    launch: int
    time_ns: float
    line: int


@dataclass
class Benchmark:
    name: str
    """In full, with its parameters: what a mapping file matches."""
    stem: str
    """Without its package and parameters."""
    samples: list[Sample]
    parameters: list[Parameter] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    """How it ran, where that sets it apart from our own series. Always part of the variant."""
    stated: dict[str, str] = field(default_factory=dict)
    """Columns of KEY that the file gives outright."""
    assumed: dict[str, str] = field(default_factory=dict)
    """Columns of KEY that hold unless the name says otherwise."""
    size_bytes: int | None = None
    """0 if there is no message or the reader is unsure; None leaves it to the name."""
    is_rate: bool = False
    """Whether the times are a rate, so that a mapped size scales them. With no size, of a byte."""
    settings: dict[str, str] = field(default_factory=dict)
    """Its machine, and how it was built and started. They are in names only where runs differ."""


def check_count(path: Path, count: int) -> None:
    if count > MAX_BENCHMARKS:
        cause = f"there are more than the limit of {MAX_BENCHMARKS:,} benchmarks"
        raise InputError(path, cause, "Split the file.")
