"""The safe algorithms that can stand in for each other, and how strong each is."""

import re
from typing import NamedTuple

from cipherclock import catalogue

# Refused whatever the catalogue says, even as a part, such as SHA-1 in OAEP's mask.
_NEVER = re.compile(r"ecb|des(?![a-z])|rc4|blowfish|md5|sha-?1(?!\d)")


def _purpose(algorithm: catalogue.Algorithm, operation: str) -> str:
    """Only algorithms that can stand in for each other share a purpose."""
    if algorithm.family == "public-encryption":
        return f"public-{operation}"
    return "hash-password" if algorithm.passes else operation


PURPOSE_OF = {
    (name, operation): _purpose(algorithm, operation)
    for name, algorithm in catalogue.ALGORITHMS.items()
    for operation in algorithm.operations
    # A key is made for an algorithm that is already chosen.
    if algorithm.safe and operation != "keygen" and not _NEVER.search(name)
}

# Whoever does one of these must do the other with the same algorithm.
JOBS = [
    ("encrypt", "decrypt"),
    ("hash",),
    ("agree",),
    ("encapsulate", "decapsulate"),
    ("mac",),
    ("public-encrypt", "public-decrypt"),
    ("sign", "verify"),
    ("derive-key",),
    ("hash-password",),
]
# NIST SP 800-57 part 1, table 2, and the categories of FIPS 203, 204 and 205.
_RSA_BITS = {3072: 128, 2048: 112}
_CATEGORY_BITS = {1: 128, 2: 128, 3: 192, 5: 256}


def strength_bits(algorithm: catalogue.Algorithm) -> int:
    """Of a safe algorithm, against an ordinary computer."""
    digest_bits = 8 * algorithm.digest_bytes
    if algorithm.family == "hash":
        return digest_bits // 2
    if algorithm.family == "mac":
        return min(algorithm.key_bits, digest_bits)
    if algorithm.category:
        return _CATEGORY_BITS[algorithm.category]
    if algorithm.family == "kdf":
        return 8 * algorithm.secret_bytes
    by_primitive = {
        "rsa": next((bits for key, bits in _RSA_BITS.items() if algorithm.key_bits >= key), 0),
        "ec": min(algorithm.key_bits // 2, 256),
        **dict.fromkeys(["x25519", "ed25519"], 128),
    }
    key_bits = by_primitive.get(algorithm.primitive, algorithm.key_bits)
    is_signed_digest = algorithm.family == "signature" and digest_bits
    return min(key_bits, digest_bits // 2) if is_signed_digest else key_bits


class Shortfall(NamedTuple):
    """How far a safe algorithm is from published guidance, which docs/recommending.md cites."""

    degree: int = 0
    reason: str = ""


def shortfall(algorithm: catalogue.Algorithm) -> Shortfall:
    if strength_bits(algorithm) < 128:
        return Shortfall(2, "NIST accepts its strength only until 2030")
    if 0 < algorithm.category < 3:
        return Shortfall(2, "NIST and the NCSC recommend a larger parameter set")
    if algorithm.primitive.startswith("ml-kem"):
        return Shortfall(1, "the BSI recommends it only in a hybrid with a classical key exchange")
    return Shortfall()


def is_post_quantum(algorithm: catalogue.Algorithm) -> bool:
    """A quantum computer would break today's public keys, but not ciphers, hashes or MACs."""
    return algorithm.family in ("aead", "hash", "kdf", "mac") or algorithm.category > 0
