"""Tells a message's size in a benchmark's name from the other numbers and letters there."""

import re
from collections.abc import Sequence
from contextlib import suppress

from cipherclock.importers import quantities

# A unit of one letter must touch its number, or the k of `ChaCha20_k256` would be one.
_WITH_UNIT = re.compile(
    r"(?<![0-9])(?<![0-9][.,])(?P<number>[0-9]+(?:\.[0-9]+)?)"
    r"(?:[ _-]?(?P<long>(?i:[kmg]i?b|bytes?))(?![a-z0-9])"
    r"|(?P<short>[kKmMbB])(?![A-Za-z0-9]))"
)
# The number after one of these belongs to it: BLAKE2b, RSA-4K, AES_128b, key_32_bytes.
_OWNS_NUMBER = re.compile(
    r"(?i)(?:^|(?<=[\W_0-9])|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:(?:key|tag|nonce|iv|aad|salt)(?:_?(?:size|len))?|aes|des|rsa|dsa|dh|sha|shake|md|blake|poly"
    r"|x?chacha|salsa|secp|sect|ed|curve|kem)[ _-]?$"
)
_SIZE_WORDS = ("i", "in", "input", "size", "len", "length", "data", "msg", "of")
_COUNTED = re.compile(
    r"(thread|round|iter|iteration|block|lane|way|core|worker|bit|key|file|item|rep|time|level"
    r"|chunk|op|run|call|batch|version|tag|nonce|aad)s?|x|v|parallel"
)


def parse(text: str) -> int | None:
    with suppress(ValueError):
        return quantities.size_bytes(text)
    return None


def take_with_unit(text: str) -> tuple[str, int | None]:
    """The text without its one size that has a unit, and that size."""
    found = [m for m in _WITH_UNIT.finditer(text) if not _OWNS_NUMBER.search(text[: m.start()])]
    sizes = {parse(m["number"] + (m["long"] or m["short"])) for m in found}
    if len(sizes) != 1 or not (size_bytes := sizes.pop()):
        return text, None
    for match in reversed(found):
        text = f"{text[: match.start()]} {text[match.end() :]}"
    return text, size_bytes


def take_bare(text: str, words: list[str], not_sizes: Sequence[str]) -> int | None:
    """Removes the one number among the unexplained words, unless it counts something else."""
    numbers = [at for at, word in enumerate(words) if word.isdecimal() and word not in not_sizes]
    if len(numbers) != 1:
        return None
    (at,) = numbers
    before, after = "".join(words[at - 1 : at] if at else []), "".join(words[at + 1 : at + 2])
    touching = [
        *([] if before in ("", *_SIZE_WORDS) else [before + words[at]]),
        *([words[at] + after] if after else []),
    ]
    # As in avx2, 4threads and rounds_20.
    if any(each in text.lower() for each in touching) or any(
        _COUNTED.fullmatch(word) for word in (before, after)
    ):
        return None
    if size_bytes := parse(words[at]):
        del words[at - (before in _SIZE_WORDS) : at + 1]
    return size_bytes or None
