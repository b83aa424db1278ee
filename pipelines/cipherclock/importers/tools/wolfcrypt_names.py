"""What the rows of wolfCrypt's benchmark mean, after wolfcrypt/benchmark/benchmark.c."""

import re

from cipherclock.importers.naming.names import UNKNOWN
from cipherclock.importers.tools import labels
from cipherclock.importers.tools.labels import Meaning

_BULK_NAMES = {
    "sha": "sha-1",
    "hmac-sha": "hmac-sha1",
    "chacha": "chacha20",
    "cha-poly": "chacha20-poly1305",
    "3des": "3des-192-cbc",
}
_DIRECTIONS = {"enc": "encrypt", "dec": "decrypt"}
# Ways to call an algorithm, which come before or after the direction.
_MANNER = re.compile(r"-(no-aad|custom|stream|ex|iv16|hw|sw)(?=-|$)")
_OPERATIONS = {
    "public": "encrypt",
    "private": "decrypt",
    "key gen": "keygen",
    "key generation": "keygen",
    "agree": "agree",
    "sign": "sign",
    "verify": "verify",
    "encrypt": "encrypt",
    "decrypt": "decrypt",
    "encap": "encapsulate",
    "decap": "decapsulate",
}
_PUBLIC_KEY = re.compile(rf"(.+) (\d+) ({'|'.join(_OPERATIONS)})(?:[ -](.+))?")
_CURVE_SCHEMES = {"ecc": "ec", "ecdhe": "ecdh", "ecdsa": "ecdsa"}


def bulk(label: str) -> Meaning:
    name = labels.algorithm(label)
    variant = " ".join(_MANNER.findall(name))
    name = _MANNER.sub("", name)
    stem, _, direction = name.rpartition("-")
    if stem and direction in _DIRECTIONS:
        return Meaning(_BULK_NAMES.get(stem, stem), _DIRECTIONS[direction], variant)
    name = _BULK_NAMES.get(name, name)
    operation = "derive-key" if name == "pbkdf2" else labels.cipher_operation(name)
    return Meaning(name, operation, variant)


def public_key(label: str) -> Meaning:
    """For a label of algorithm, strength and operation, such as `RSA 2048 public`."""
    if not (parts := _PUBLIC_KEY.fullmatch(label.lower())):
        return Meaning(labels.algorithm(label), UNKNOWN)
    return Meaning(_algorithm(parts[1], parts[2]), _OPERATIONS[parts[3]], parts[4] or "")


def _algorithm(name: str, strength: str) -> str:
    scheme, _, curve = (part.strip(" ]") for part in name.partition("["))
    if scheme in _CURVE_SCHEMES:
        # Old versions print only the bits, which several curves share.
        return labels.algorithm(f"{_CURVE_SCHEMES[scheme]} {curve or strength}")
    if name in ("curve", "ed"):
        return f"{'x' if name == 'curve' else 'ed'}{strength}"
    # After a parameter set, as in ML-KEM 768, the number is the level of security.
    return labels.algorithm(name if re.search(r"\d", name) else f"{name} {strength}")
