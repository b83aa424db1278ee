"""The inputs that host and payload both derive from a seed."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

CHALLENGE = 2
"""Inputs 0 and 1 fill the timed loop, and this one ends it."""

Words = Mapping[str, str | int | bytes]


@dataclass(frozen=True)
class Proof:
    """What a payload is told, for the whole launch and for one case. See docs/methods.md."""

    launch: Words
    case: Words


def generate(size_bytes: int, seed: int) -> bytes:
    """SplitMix64, little-endian."""
    words = np.arange(1, -(-size_bytes // 8) + 1, dtype="<u8")
    words *= 0x9E3779B97F4A7C15
    words += seed
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words ^= words >> shift
        words *= factor
    return words.tobytes()[:size_bytes]


def message(size_bytes: int, seed: int, index: int = CHALLENGE) -> bytes:
    return generate(size_bytes, seed + 2 * index)


def nonce(size_bytes: int, seed: int, index: int = CHALLENGE) -> bytes:
    return generate(size_bytes, seed + 2 * index + 1)


def secret(size_bytes: int, name: str) -> bytes:
    """Fixed, public key material: a key's value must not add noise between launches."""
    return generate(size_bytes, zlib.crc32(name.encode()))


def digest(content: bytes) -> int:
    return zlib.crc32(content)


def expect(output: bytes) -> dict[str, int]:
    return {"output_bytes": len(output), "output_digest": digest(output)}
