"""The algorithms and libraries in catalogue.toml, and the ways people spell them."""

import dataclasses
import difflib
import itertools
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_CATALOGUE = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
_BULK_FAMILIES = ("aead", "cipher", "hash", "mac", "password-cipher")
# The ASN.1 that PKCS #1 puts before a digest, at its longest, and the padding before that.
_DIGEST_INFO_BYTES, _PKCS1_PADDING_BYTES = 19, 11
# Of two names that are about as like a misspelt one, the safe algorithm is suggested.
_MOST_SUGGESTED, _MOST_WEIGHED, _WEIGHT_OF_ADVICE = 4, 20, 0.04
_DSA_ORDER_BYTES = 32
OWN = "own"
"""The `primitive` of each algorithm that a suite declares."""


@dataclass(frozen=True)
class Algorithm:
    name: str
    family: str
    primitive: str = ""
    key_bits: int = 0
    mode: str = ""
    padding: str = "none"
    digest: str = ""
    mask_digest: str = ""
    block_bytes: int = 1
    """Messages are padded to a multiple of this, or must be one."""
    nonce_bytes: int = 0
    tag_bytes: int = 0
    derivation: str = ""
    iterations: int = 0
    """The usual count, for an algorithm that has one."""
    passes: int = 0
    memory_kib: int = 0
    lanes: int = 0
    """Argon2's usual costs."""
    segment_bytes: int = 0
    """Of a stream: how much is sealed at a time."""
    output_bytes: int = 0
    """Of a hash or MAC that a suite declares."""
    secret_bytes: int = 0
    """What a KEM, HKDF or Argon2 yields."""
    public_key_bytes: int = 0
    ciphertext_bytes: int = 0
    signature_bytes: int = 0
    """Where the three do not follow from `key_bits`. `wire_sizes` has them for every algorithm."""
    category: int = 0
    """NIST's category of strength against a quantum computer; 0 for none."""
    jca: str = ""
    """Its names in Java, between commas, where they do not follow from the other traits."""
    tried_with: str = ""
    safe: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def operations(self) -> list[str]:
        """Those that are measured unless a suite names others."""
        return [*_CATALOGUE["families"][self.family], *(["keygen"] if self.tried_with else [])]

    @property
    def possible_operations(self) -> list[str]:
        usual = self.operations
        return [*usual, "round-trip"] if "decrypt" in usual else usual

    @property
    def user_of_its_keys(self) -> "Algorithm":
        """The algorithm that tries out a key which this one generated."""
        return self if self.tried_with == self.name else ALGORITHMS[self.tried_with]

    @property
    def has_message(self) -> bool:
        return self.family not in ("agreement", "kdf", "kem", "key")

    @property
    def is_bulk(self) -> bool:
        """Whether its time is mostly a matter of the message's size."""
        return self.family in _BULK_FAMILIES or self.primitive == "ecies"

    @property
    def digest_bytes(self) -> int:
        odd = {"": 0, "md5": 16, "sha-1": 20}
        return odd[self.digest] if self.digest in odd else int(self.digest[-3:]) // 8

    @property
    def max_bytes(self) -> int | None:
        if self.primitive == "rsa" and (self.family == "public-encryption" or not self.digest):
            return self._rsa_room_bytes
        if self.primitive == "ec" and self.family == "signature" and not self.digest:
            # ECDSA would ignore the rest, and no digest is longer than 64 bytes.
            return min(self.key_bits // 8, 64)
        return None

    @property
    def fits_its_key(self) -> bool:
        return self.primitive != "rsa" or self._rsa_room_bytes > 0

    @property
    def _rsa_room_bytes(self) -> int:
        overhead_bytes = 2 * self.digest_bytes + 2
        if self.padding == "none":
            overhead_bytes = 1
        elif self.padding == "pkcs1":
            encoded_bytes = self.digest_bytes + _DIGEST_INFO_BYTES if self.digest else 0
            overhead_bytes = _PKCS1_PADDING_BYTES + encoded_bytes
        return self.key_bits // 8 - overhead_bytes


@dataclass(frozen=True)
class Library:
    name: str
    language: str
    licence: str
    aliases: tuple[str, ...] = ()
    aes_off: tuple[str, ...] = ()
    needs_apk: bool = False
    part_of_android: bool = False
    picks_nonces: bool = False
    """Its AEADs take no nonce, and put a random one before the ciphertext."""

    @property
    def is_java(self) -> bool:
        return self.language == "java"


def _combinations(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    choices = [value if isinstance(value, list) else [value] for value in row.values()]
    return (dict(zip(row, values, strict=True)) for values in itertools.product(*choices))


def _expand(entry: dict[str, Any]) -> Iterator[Algorithm]:
    types = {each.name: each.type for each in dataclasses.fields(Algorithm)}
    own = {trait: value for trait, value in entry.items() if trait not in ("each", "aliases")}
    for rows in itertools.product(*(_CATALOGUE["sets"][name] for name in entry.get("each", ()))):
        for given in _combinations(own | {trait: row[trait] for row in rows for trait in row}):
            traits = {
                trait: _fill(value, given) for trait, value in given.items() if trait in types
            }
            traits |= {trait: int(value) for trait, value in traits.items() if types[trait] is int}
            traits["safe"] = given.get("safe", False) and not given.get("weak")
            aliases = [_fill(alias, given) for alias in entry.get("aliases", ())]
            yield Algorithm(
                **traits, aliases=(*aliases, *_CATALOGUE["aliases"].get(traits["name"], ()))
            )


def _fill(value: Any, traits: Mapping[str, Any]) -> Any:
    while isinstance(value, str) and "{" in value:
        value = value.format_map(traits)
    return value


def _library(name: str, traits: dict[str, Any]) -> Library:
    lists: dict[str, Any] = {
        trait: tuple(traits.get(trait, ())) for trait in ("aliases", "aes_off")
    }
    return Library(name, **traits | lists)


ALGORITHMS = {
    each.name: each
    for entry in _CATALOGUE["algorithms"]
    for each in _expand(entry)
    if each.fits_its_key
}
LIBRARIES = {
    name: _library(name, traits) for name, traits in sorted(_CATALOGUE["libraries"].items())
}


def _squeeze(text: str) -> str:
    return re.sub(r"[\s_./-]", "", text.lower())


class Spellings:
    """Finds a name whatever its case, spaces and hyphens."""

    def __init__(
        self,
        noun: str,
        aliases: Mapping[str, tuple[str, ...]],
        advised: Collection[str] = (),
        section: str = "",
    ) -> None:
        """`section` is the part of a suite that can add a name."""
        self._otherwise = f" A suite can add one under {section}." if section else ""
        self._noun = noun
        self._plural = re.sub("y$", "ie", noun) + "s"
        self._advised = advised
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
        known = sorted(set(self._names.values()))
        if near := self._near(_squeeze(text)):
            hint = 'Did you mean "{}"?'.format('" or "'.join(near))
        elif len(known) <= 30:
            hint = f"Choose from {', '.join(known)}."
        else:
            hint = f"`cipherclock list {self._plural}` lists them all."
        raise ValueError(f'unknown {self._noun} "{text:.80}". {hint}{self._otherwise}')

    def _near(self, word: str) -> list[str]:
        """Part of a name is most like its shortest ending, which is seldom the one meant: md5."""
        longer = [
            name
            for name in dict.fromkeys(self._names.values())
            if word in itertools.accumulate(name.split("-"))
        ]
        if longer:
            return ([name for name in longer if name in self._advised] or longer)[:_MOST_SUGGESTED]
        close = difflib.get_close_matches(word, self._names, n=_MOST_WEIGHED, cutoff=0.7)

        def likeness(spelling: str) -> tuple[float, int]:
            advice = _WEIGHT_OF_ADVICE * (self._names[spelling] in self._advised)
            ratio = difflib.SequenceMatcher(None, spelling, word).ratio()
            return ratio + advice, sum(a == b for a, b in zip(spelling, word, strict=False))

        return [self._names[max(close, key=likeness)]] if close else []


_OPERATION_ALIASES = {
    "agree": ("agreement", "derive"),
    "decrypt": ("dec", "decryption", "open"),
    "encrypt": ("enc", "encryption", "seal"),
    "hash": ("digest",),
    "keygen": ("key-generation",),
}


@cache
def algorithms_with(*own: str) -> Spellings:
    aliases = {name: each.aliases for name, each in ALGORITHMS.items()} | dict.fromkeys(own, ())
    safe = {name for name, each in ALGORITHMS.items() if each.safe}
    return Spellings("algorithm", aliases, safe, "own_algorithms")


algorithms = algorithms_with()
libraries = Spellings("library", {name: each.aliases for name, each in LIBRARIES.items()})
operations = Spellings(
    "operation",
    {
        name: _OPERATION_ALIASES.get(name, ())
        for names in (*_CATALOGUE["families"].values(), ["keygen", "round-trip"])
        for name in names
    },
)


class WireSizes(NamedTuple):
    """The bytes of the bare values, without DER or a certificate; 0 where there is none."""

    public_key_bytes: int = 0
    ciphertext_bytes: int = 0
    signature_bytes: int = 0


def wire_sizes(algorithm: Algorithm) -> WireSizes:
    """How many bytes an algorithm's public key, ciphertext and signature take when sent."""
    number_bytes, signs = -(-algorithm.key_bits // 8), algorithm.family == "signature"
    match algorithm.primitive:
        case "rsa":
            encrypts = algorithm.family == "public-encryption"
            return WireSizes(number_bytes, number_bytes * encrypts, number_bytes * signs)
        case "ec":
            # An uncompressed point, and the pair r and s.
            return WireSizes(1 + 2 * number_bytes, 0, 2 * number_bytes * signs)
        case "dh" | "dsa":
            return WireSizes(number_bytes, 0, 2 * _DSA_ORDER_BYTES * signs)
    return WireSizes(
        algorithm.public_key_bytes, algorithm.ciphertext_bytes, algorithm.signature_bytes
    )
