"""What the labels in the libraries' own benchmarks mean."""

import re
from typing import NamedTuple

from cipherclock import catalogue
from cipherclock.importers.naming.names import UNKNOWN

_FAMILY = re.compile(
    r"(?i)(?:^|[\W_])(aes|aria|camellia|x?chacha|3?des(?![a-z])|blowfish|bf-|cast[5-]|idea|seed"
    r"|a?rc[2-6]|sm[2-4]|gost|md[c245]|sha(?![a-z])|shake|blake|rmd|ripemd|whirlpool|keccak|[hcgk]mac"
    r"|ghash|poly1305|siphash|rand$|drbg|rsa|dsa|ecdsa|ecdh|eddsa|(ff)?dhe?(?![a-z])|ml-?kem"
    r"|x25519|x448|ed25519|ed448|ecp-)"
)
_OPERATION_OF_NAME = (
    (r"(.*-)?(rand$|rng|drbg)", "generate"),
    (r"(.*-)?[hcgk]mac|ghash|poly1305$|siphash", "mac"),
    (r"md[c245]|sha|blake|rmd|ripemd|whirlpool|sm3|keccak|ascon-hash|streebog", "hash"),
)
_NIST_CURVE = re.compile(r"(?:secp(?=192|224|256|384|521)(\d+)r1|(?:nist)?p-?(\d+))$")


class Meaning(NamedTuple):
    algorithm: str
    operation: str
    variant: str = ""


def is_algorithm(label: str) -> bool:
    """Whether a line with this label is about cryptography, and not some other program's."""
    return bool(_FAMILY.search(label) or catalogue.algorithms.find(label))


def algorithm(label: str) -> str:
    """The label in the catalogue's style, with NIST's curves as `p256`."""
    name = "-".join(re.findall(r"[^\s_=,()\[\]-]+", label.lower())) or UNKNOWN
    return _NIST_CURVE.sub(lambda curve: f"p{curve[1] or curve[2]}", name)


def bulk_operation(name: str, of_cipher: str) -> str:
    for pattern, operation in _OPERATION_OF_NAME:
        if re.match(pattern, catalogue.algorithms.find(name) or name):
            return operation
    return of_cipher


def cipher_operation(name: str) -> str:
    """For a tool that encrypts unless it says otherwise."""
    return bulk_operation(name, "encrypt" if is_algorithm(name) else UNKNOWN)
