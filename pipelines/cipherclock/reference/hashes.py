"""Hashes, by PyCryptodome."""

from typing import Any

from Crypto.Hash import MD5, SHA1, SHA256

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data
from cipherclock.reference.data import Proof

DIGESTS: dict[str, Any] = {"md5": MD5, "sha-1": SHA1, "sha-256": SHA256}


def prove(algorithm: Algorithm, operation: str, size_bytes: int, seed: int) -> Proof:
    hashed = DIGESTS[algorithm.digest].new(data.message(size_bytes, seed)).digest()
    return Proof({"source": "generated", "check": "digest"}, data.expect(hashed))
