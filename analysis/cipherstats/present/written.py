"""Names as people write them in a paper: AES-128-GCM in OpenSSL."""

import re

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


def names(text: str) -> str:
    """The text with each name of an algorithm or a library rewritten. Other words stay."""
    text = _ALGORITHM.sub(_algorithm, text)
    return _LIBRARY.sub(lambda found: _LIBRARIES[found[0]], text)


def _algorithm(found: re.Match[str]) -> str:
    # As in ECDSA P-256, where more hyphens would hide the curve's name.
    between = " " if found[0].startswith("ec") else "-"
    return between.join(map(_part, found[0].split("-")))


def _part(part: str) -> str:
    return _PARTS.get(part) or re.sub(r"^(P|SHA)(1|\d{3})$", r"\1-\2", part.upper())
