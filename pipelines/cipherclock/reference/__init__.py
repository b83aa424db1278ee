"""The answers that payloads must reproduce, from code that no adapter calls.

Each module serves some of the catalogue's families with one function, `prove`.
"""

from functools import lru_cache

from cipherclock.catalogue import Algorithm
from cipherclock.reference import agreement, hashes, rsa, symmetric
from cipherclock.reference.data import Proof

_FAMILIES = {
    "aead": symmetric.prove,
    "agreement": agreement.prove,
    "cipher": symmetric.prove,
    "hash": hashes.prove,
    "public-encryption": rsa.prove,
}


# Every library, on every device, is set the same challenge.
@lru_cache(maxsize=50_000)
def proof(algorithm: Algorithm, operation: str, size_bytes: int, seed: int) -> Proof:
    return _FAMILIES[algorithm.family](algorithm, operation, size_bytes, seed)
