"""Recorded answers, for the algorithms that the host's reference code lacks."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from cipherclock.catalogue import Algorithm

MESSAGE_BYTES, SEED = 4099, 1
"""Each answer is for the message and nonce that this size and seed generate."""


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def are_needed(algorithm: Algorithm) -> bool:
    lacking = ("lea", "rc6", "speck128", "twofish")
    return algorithm.primitive in lacking or algorithm.derivation == "pkcs12"


def digest(algorithm: Algorithm, iterations: int) -> int | None:
    """Of the ciphertext; None if none is recorded."""
    found = table()["digests"].get(algorithm.name)
    answer: int | None = found.get(str(iterations)) if isinstance(found, dict) else found
    return answer
