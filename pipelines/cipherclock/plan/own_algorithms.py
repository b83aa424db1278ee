"""The section `own_algorithms` of a suite: algorithms that the catalogue lacks."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cipherclock import catalogue
from cipherclock.build.own.library import OwnLibrary
from cipherclock.catalogue import Algorithm
from cipherclock.catalogue.variant import Variant
from cipherclock.common import files
from cipherclock.common.errors import InputError
from cipherclock.common.yaml_file import NamedFile, Settings
from cipherclock.plan import own_libraries
from cipherclock.reference import vectors
from cipherclock.reference.function import Function
from cipherclock.reference.vectors import Vector

_MOST_ALGORITHMS = 100
# The lengths that each family must state, and then those that it may.
_LENGTHS: dict[str, tuple[set[str], set[str]]] = {
    "aead": ({"key_bits", "nonce_bytes", "tag_bytes"}, {"jca"}),
    "cipher": ({"key_bits"}, {"nonce_bytes", "block_bytes", "jca"}),
    "hash": ({"output_bytes"}, {"jca"}),
    "kem": ({"public_key_bytes", "ciphertext_bytes", "secret_bytes"}, set()),
    "mac": ({"key_bits", "output_bytes"}, {"jca"}),
    "signature": ({"public_key_bytes", "signature_bytes"}, set()),
    "workload": (set(), set()),
}
_SOURCES = {"reference", "vectors", "agrees_with"}
_PROVIDERS = ("bouncycastle", "conscrypt", "platform")
# What the harnesses have room for.
_MOST_NONCE_BYTES, _MOST_ADDED_BYTES, _MOST_KEY_BYTES = 32, 30_000, 2 << 20
# A shorter output could pass a check by chance.
_LEAST_OUTPUT_BYTES = 4


def _new_name(text: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9-]{0,47}", text):
        raise ValueError(
            f'"{text:.80}" cannot name an algorithm. '
            "Use a letter and then up to 47 letters, digits and hyphens."
        )
    if taken := catalogue.algorithms.find(text) or text * (text == "all"):
        raise ValueError(f'"{text}" already means {taken}. Remove it, or choose another name.')
    return text


def _file_and_name(value: object) -> tuple[str, str]:
    path, _, name = str(value).rpartition(":")
    if not (path and name.isidentifier()):
        raise ValueError(f'"{value!s:.80}" names no function. Write FILE.py:FUNCTION.')
    return path, name


class Declaration(Settings):
    family: Annotated[
        Literal["aead", "cipher", "hash", "kem", "mac", "signature", "workload"],
        BeforeValidator(lambda value: str(value).lower()),
    ]
    key_bits: int = Field(default=0, ge=8, le=8192, multiple_of=8)
    nonce_bytes: int = Field(default=0, ge=0, le=_MOST_NONCE_BYTES)
    block_bytes: int = Field(default=1, ge=1, le=1024)
    tag_bytes: int = Field(default=0, ge=_LEAST_OUTPUT_BYTES, le=256)
    output_bytes: int = Field(default=0, ge=_LEAST_OUTPUT_BYTES, le=1024)
    public_key_bytes: int = Field(default=0, ge=1, le=_MOST_KEY_BYTES)
    ciphertext_bytes: int = Field(default=0, ge=1, le=_MOST_ADDED_BYTES)
    secret_bytes: int = Field(default=0, ge=_LEAST_OUTPUT_BYTES, le=256)
    signature_bytes: int = Field(default=0, ge=1, le=_MOST_ADDED_BYTES)
    jca: str = Field(default="", pattern=r"^[A-Za-z0-9/_.()+-]{1,80}$")
    reference: Annotated[tuple[NamedFile, str], BeforeValidator(_file_and_name)] | None = None
    vectors: NamedFile | None = None
    agrees_with: str = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        needed, optional = _LENGTHS[self.family]
        stated = self.model_fields_set - _SOURCES - {"family"}
        if lacking := sorted(needed - stated):
            raise ValueError(f"this {self.family} lacks {' and '.join(lacking)}. Add it.")
        if foreign := sorted(stated - needed - optional):
            has = f", or choose from {', '.join(sorted(needed | optional))}" * bool(needed)
            raise ValueError(f'the family {self.family} has no "{foreign[0]}". Remove it{has}.')
        if sum(bool(getattr(self, name)) for name in _SOURCES) != 1:
            raise ValueError(
                "the output check needs one source of answers. "
                "Give reference: FILE.py:FUNCTION, or vectors: FILE, or agrees_with: LIBRARY."
            )
        return self

    def traits(self, name: str) -> Algorithm:
        """It is never `safe`, so it is never advised."""
        stated = self.model_dump(exclude=_SOURCES)
        tried_with = name if self.public_key_bytes else ""
        return Algorithm(name, primitive=catalogue.OWN, tried_with=tried_with, **stated)


Section = Annotated[
    dict[Annotated[str, AfterValidator(_new_name)], Declaration],
    Field(max_length=_MOST_ALGORITHMS),
]


def traits(section: Mapping[str, Declaration]) -> dict[str, Algorithm]:
    return {name: each.traits(name) for name, each in section.items()}


@dataclass(frozen=True)
class Peer:
    """A library that gives the answers."""

    name: str
    own: OwnLibrary | None = field(compare=False)
    content_sha256: str


@dataclass(frozen=True)
class OwnAlgorithm:
    traits: Algorithm
    source: Function | Peer | tuple[Vector, ...] = field(compare=False)
    definition: str
    """Its lengths and the source of its answers, as a run records them: with no path."""

    def obstacle(self, library: str, own: OwnLibrary | None, variant: Variant) -> str:
        if isinstance(self.source, Peer) and self.source.name == library:
            return "it gives the answers, so nothing else checks its own"
        if variant.new_key:
            return "new_key is for the catalogue's algorithms"
        return _lacking(library, own, self.traits)

    def size_obstacle(self, size_bytes: int) -> str:
        """The length of a workload's output is known only from an answer."""
        if self.traits.family != "workload" or not isinstance(self.source, tuple):
            return ""
        is_known = any(len(each.input) == size_bytes and each.output for each in self.source)
        return (
            "" if is_known else f"no known answer of {self.traits.name} has an input of this size"
        )


def _lacking(library: str, own: OwnLibrary | None, traits: Algorithm) -> str:
    built_in = own.base if own else library
    if built_in and built_in not in _PROVIDERS:
        return "its adapter knows only the catalogue's algorithms"
    if (built_in or (own and own.provider)) and not traits.jca:
        return "a provider needs the setting jca, for a hash, MAC, cipher or AEAD"
    return ""


def resolve(name: str, declared: Declaration, libraries: Mapping[str, OwnLibrary]) -> OwnAlgorithm:
    """Reads its files. It runs no code."""
    traits = declared.traits(name)
    source: Function | Peer | tuple[Vector, ...]
    if declared.reference:
        path, function = declared.reference
        source = Function(path, function, content := files.sha256(path))
        origin = f"the Python function {function}"
    elif declared.vectors:
        source = vectors.read(declared.vectors, traits)
        packed = vectors.packed(each._replace(line=0) for each in source)
        origin, content = f"{len(source)} known answers", hashlib.sha256(packed).hexdigest()
    else:
        source = _peer(declared.agrees_with, traits, libraries)
        origin, content = f"the library {source.name}", source.content_sha256
    lengths = sorted(declared.model_fields_set - _SOURCES - {"family"})
    parts = [declared.family, *(f"{each} {getattr(declared, each)}" for each in lengths)]
    origin += f", content {content[:16]}" * bool(content)
    return OwnAlgorithm(traits, source, f"{', '.join(parts)}; answers from {origin}")


def _peer(text: str, traits: Algorithm, libraries: Mapping[str, OwnLibrary]) -> Peer:
    place = f"own_algorithms.{traits.name}.agrees_with"
    try:
        name = own_libraries.require(text, libraries)
    except ValueError as error:
        raise InputError(place, *str(error).split(". ", 1)) from None
    own = libraries.get(name)
    if cause := _lacking(name, own, traits):
        raise InputError(place, f"{name} cannot answer: {cause}", "Name one of own_libraries.")
    return Peer(name, own, own.content_sha256 if own else "")
