"""The algorithms and libraries in catalogue.toml, and the ways people spell them."""

import difflib
import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FACTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


@dataclass(frozen=True)
class Algorithm:
    name: str
    family: str
    primitive: str = ""
    key_bits: int = 0
    mode: str = ""
    padding: str = "none"
    digest: str = ""
    block_bytes: int = 1
    """Messages are padded to a multiple of this, or must be one."""
    nonce_bytes: int = 0
    tag_bytes: int = 0
    max_bytes: int | None = None
    safe: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def operations(self) -> list[str]:
        return list(_FACTS["families"][self.family])

    @property
    def has_message(self) -> bool:
        return self.family != "agreement"


@dataclass(frozen=True)
class Library:
    name: str
    language: str
    licence: str
    aliases: tuple[str, ...] = ()

    @property
    def is_java(self) -> bool:
        return self.language == "java"


def _expand(entry: dict[str, Any]) -> Iterator[Algorithm]:
    choices = {
        fact: value if isinstance(value, list) else [value]
        for fact, value in entry.items()
        if fact not in ("name", "aliases")
    }
    for values in itertools.product(*choices.values()):
        facts = dict(zip(choices, values, strict=True))
        aliases = tuple(alias.format(**facts) for alias in entry.get("aliases", ()))
        yield Algorithm(entry["name"].format(**facts), aliases=aliases, **facts)


ALGORITHMS = {each.name: each for entry in _FACTS["algorithms"] for each in _expand(entry)}
LIBRARIES = {
    name: Library(name, facts["language"], facts["licence"], tuple(facts.get("aliases", ())))
    for name, facts in _FACTS["libraries"].items()
}


def _squeeze(text: str) -> str:
    return re.sub(r"[\s_./-]", "", text.lower())


class Spellings:
    """Finds a name whatever its case, spaces and hyphens."""

    def __init__(self, noun: str, aliases: Mapping[str, tuple[str, ...]]) -> None:
        self._noun = noun
        self._names = {
            _squeeze(spelling): name
            for name, others in aliases.items()
            for spelling in (*others, name)
        }

    def find(self, text: str) -> str | None:
        return self._names.get(_squeeze(text))

    def require(self, text: str) -> str:
        if name := self.find(text):
            return name
        near = difflib.get_close_matches(_squeeze(text), self._names, n=1, cutoff=0.7)
        known = sorted(set(self._names.values()))
        if near:
            hint = f'Did you mean "{self._names[near[0]]}"?'
        elif len(known) <= 30:
            hint = f"Choose from {', '.join(known)}."
        else:
            hint = "`cipherclock plan --suite full` lists them all."
        raise ValueError(f'unknown {self._noun} "{text}". {hint}')


_OPERATION_ALIASES = {
    "agree": ("agreement", "derive"),
    "decrypt": ("dec", "decryption", "open"),
    "encrypt": ("enc", "encryption", "seal"),
    "hash": ("digest",),
}
algorithms = Spellings("algorithm", {name: each.aliases for name, each in ALGORITHMS.items()})
libraries = Spellings("library", {name: each.aliases for name, each in LIBRARIES.items()})
operations = Spellings(
    "operation",
    {
        name: _OPERATION_ALIASES.get(name, ())
        for each in _FACTS["families"].values()
        for name in each
    },
)

find_algorithm = algorithms.find
find_library = libraries.find
find_operation = operations.find
