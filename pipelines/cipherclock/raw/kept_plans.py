"""The plans that a device was given in a campaign, kept in the store beside its runs.

Suites and payloads change with upgrades, so only these can say what a campaign consisted of.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec

from cipherclock.common import files
from cipherclock.common.errors import InputError
from cipherclock.raw.results import Key
from cipherclock.raw.schema import Series

VERSION = 1


class Entry(msgspec.Struct, frozen=True, order=True):
    series: Series
    program_sha256: str
    protocol_id: str
    rounds: tuple[int, ...]
    sizes_bytes: tuple[int, ...]


class KeptPlan(msgspec.Struct, frozen=True):
    request: str
    """What the user had asked for. Empty for a plan that was worked out from its results."""
    entries: tuple[Entry, ...]

    @classmethod
    def of(cls, keys: Iterable[Key], request: str = "") -> "KeptPlan":
        rounds: defaultdict[tuple[Series, str, str, int], set[int]] = defaultdict(set)
        for key in keys:
            rounds[key.series, key.program_sha256, key.protocol_id, key.size_bytes].add(key.round)
        sizes: defaultdict[tuple[Series, str, str, tuple[int, ...]], list[int]] = defaultdict(list)
        for (series, program, protocol_id, size_bytes), own in rounds.items():
            sizes[series, program, protocol_id, tuple(sorted(own))].append(size_bytes)
        return cls(
            request,
            tuple(sorted(Entry(*named, tuple(sorted(own))) for named, own in sizes.items())),
        )

    @property
    def keys(self) -> set[Key]:
        return {
            Key(each.series, each.program_sha256, each.protocol_id, round_number, size_bytes)
            for each in self.entries
            for round_number in each.rounds
            for size_bytes in each.sizes_bytes
        }


class _Content(msgspec.Struct):
    version: int
    plans: list[KeptPlan]


def read(path: Path) -> list[KeptPlan]:
    """The plans in a file, with the newest last."""
    if not path.exists():
        return []
    try:
        content = msgspec.json.decode(path.read_bytes(), type=_Content)
    except msgspec.DecodeError as error:
        remedy = "Delete it: the plan is then worked out from data/raw or from the stored runs."
        raise InputError(path, f"damaged ({error})", remedy) from None
    if content.version > VERSION:
        raise InputError(path, "a newer cipherclock wrote it", "Upgrade cipherclock.")
    return content.plans


def add(path: Path, plan: KeptPlan) -> None:
    plans = [*(each for each in read(path) if each != plan), plan]
    files.write_atomically(path, msgspec.json.encode(_Content(VERSION, plans)))
