"""What a name says, whether or not any catalogue knows it, and how a paper writes it."""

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
_LIBRARIES = {
    **{name.lower(): name for name in ("OpenSSL", "BoringSSL", "wolfCrypt", "Conscrypt", "Tink")},
    **{"mbedtls": "Mbed TLS", "cryptopp": "Crypto++", "bouncycastle": "Bouncy Castle"},
    **{"android": "Android", "keystore": "Keystore", "jvm": "JVM", "apk": "APK", "jni": "JNI"},
}
_MIXED_CASE = ("ChaCha20", "XChaCha20", "Poly1305", "Ed25519", "Argon2id", "Blowfish", "Twofish")
_PARTS = {each.lower(): each for each in (*_MIXED_CASE, "Ascon", "128s", "128f", "secp160r1")}
_PARTS |= {each: each for each in ("stream", "raw", "none")}
_FIRST_PARTS = (
    r"aes|3?des|blowfish|rc[246]|x?chacha20|lea|twofish|speck128|ascon|md5|sha3?|hmac|hkdf|pbkdf2"
    r"|pbe|argon2id|rsa|ec|ecdh|ecdsa|ecies|dsa|dh|x25519|ed25519|ml(?=-)|slh"
)
_ALGORITHM = re.compile(rf"(?<![\w-])(?:{_FIRST_PARTS})(?:-[a-z0-9]+)*(?![\w-])")
_LIBRARY = re.compile(rf"(?<![\w-])(?:{'|'.join(_LIBRARIES)})(?![\w-])")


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


def written(text: str) -> str:
    """The text with algorithms and libraries as a paper writes them: AES-128-GCM in OpenSSL."""
    text = _ALGORITHM.sub(_algorithm, text)
    return _LIBRARY.sub(lambda found: _LIBRARIES[found[0]], text)


def _algorithm(found: re.Match[str]) -> str:
    # As in ECDSA P-256, where more hyphens would hide the curve's name.
    between = " " if found[0].startswith("ec") else "-"
    return between.join(map(_part, found[0].split("-")))


def _part(part: str) -> str:
    return _PARTS.get(part) or re.sub(r"^(P|SHA)(1|\d{3})$", r"\1-\2", part.upper())
