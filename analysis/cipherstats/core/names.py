"""What an algorithm's name says about it, whether or not any catalogue knows the name."""

import functools
import re
from typing import NamedTuple

import pandas as pd

BLOCK_MODES = ("ecb", "cbc", "cts", "cfb", "ofb", "ctr")
STREAM_CIPHERS = ("rc4", "chacha20", "salsa20")

# The first match wins, so schemes come before the hashes and ciphers that they are built from.
_PRIMITIVES = {
    "pbe": r"pbe\w*|pbkdf\d",
    "ecies": "ecies",
    "rsa": "rsa",
    "post-quantum": "ml-?kem|ml-?dsa|slh-?dsa|kyber|dilithium",
    "ecdh": "ecdh|x25519|x448",
    "ecdsa": "ecdsa|ed25519|ed448",
    "dh": "(?:ff)?dhe?",
    "dsa": "(?<!ml-)(?<!slh-)dsa",
    "3des": "3des|des-?ede3?|tdes",
    "des": "des",
    "blowfish": "blowfish|bf",
    "rc4": "a?rc4|arcfour",
    "chacha20": "x?chacha",
    "salsa20": "x?salsa",
    **{name: name for name in ("aes", "rc2", "rc6", "twofish", "speck", "lea", "ascon")},
    **{name: name for name in ("camellia", "aria", "sm4", "serpent", "md5")},
    "sha": "sha|shake",
}
_PUBLIC_KEY = ("ecies", "rsa", "ecdh", "ecdsa", "dh", "dsa", "post-quantum")
_MODES = "|".join([*BLOCK_MODES, "gcm-siv", "gcm", "ccm", "ocb", "eax", "xts", "poly1305"])

_IN_USE_TODAY = (
    *("aes-128-gcm", "chacha20-poly1305", "sha-256", "aes-256-gcm", "x25519", "ml-kem-768"),
    *("ecdh-p256", "ed25519", "ecdsa-p256-sha256", "ml-dsa-65", "hmac-sha256"),
    r".*(ml-kem|ml-dsa|slh-dsa|hkdf|argon2|gcm-siv|xchacha|aes-192-gcm).*|sha3?-(256|384|512)",
    r"aes-\d+-(ctr|cbc).*|(rsa-(2048|3072|4096)|ecdsa|ecdh|ec)(?!.*(md5|sha1)).*|aes-\d+",
    r"(?!.*(des|rc[24]|blowfish|md5|ecb|pbe)).*",
    ".*",
)


class Traits(NamedTuple):
    """Text is empty, and `key_bits` 0, where the name does not say."""

    primitive: str
    key_bits: int
    mode: str
    public_key: bool
    apart_from_mode: str


@functools.lru_cache(maxsize=4096)
def traits(algorithm: str) -> Traits:
    name = re.sub(r"[\s_/]+", "-", algorithm.lower())
    found = {each: _word(pattern, name) for each, pattern in _PRIMITIVES.items()}
    primitive, match = next(((each, at) for each, at in found.items() if at), ("", None))
    bits = match and re.match(r"(?:128(?=-\d))?-?(\d{2,5})(?!\d)", name[match.end() :])
    mode = _word(_MODES, name)
    return Traits(
        primitive,
        int(bits[1]) if bits and primitive not in ("sha", *STREAM_CIPHERS[1:]) else 0,
        mode[0] if mode else "",
        primitive in _PUBLIC_KEY,
        name[: mode.start()] + name[mode.end() :] if mode else name,
    )


def with_traits(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each of `Traits`."""
    codes, distinct = pd.factorize(table["algorithm"])
    known = pd.DataFrame([traits(name) for name in distinct], columns=list(Traits._fields))
    known = known.astype(Traits.__annotations__).take(codes).set_axis(table.index)
    return table.assign(**{name: known[name] for name in Traits._fields})


def _word(pattern: str, name: str) -> re.Match[str] | None:
    return re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", name)


@functools.lru_cache(maxsize=4096)
def prominence(algorithm: str) -> int:
    """Lower for what more people use today, so that a figure with little room shows that."""
    found = (
        at for at, each in enumerate(_IN_USE_TODAY) if re.fullmatch(each, algorithm, re.DOTALL)
    )
    return next(found)
