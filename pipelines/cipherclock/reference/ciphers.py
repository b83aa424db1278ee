"""Ciphers with and without authentication, by PyCryptodome."""

from typing import Any

from Crypto.Cipher import AES, ARC2, ARC4, DES, DES3, Ascon, Blowfish, ChaCha20, ChaCha20_Poly1305
from Crypto.IO.PEM import _EVP_BytesToKey
from Crypto.Protocol.KDF import PBKDF1
from Crypto.Util.Padding import pad

from cipherclock.catalogue import Algorithm
from cipherclock.reference import hashes

_BLOCK_CIPHERS: dict[str, Any] = {
    "3des": DES3,
    "aes": AES,
    "blowfish": Blowfish,
    "des": DES,
    "rc2": ARC2,
}


def block_bytes(algorithm: Algorithm) -> int:
    return 16 if algorithm.primitive in ("aes", "twofish") else 8


def encrypt(
    algorithm: Algorithm, key: bytes, nonce: bytes, plaintext: bytes, associated: bytes = b""
) -> bytes:
    """The ciphertext, followed by its tag if it has one."""
    cipher = _cipher(algorithm, key, nonce)
    if algorithm.padding != "none":
        # ISO 10126 allows any filler, and so the zeros of ANSI X9.23, which PKCS #5 forbids.
        style = "pkcs7" if algorithm.padding == "pkcs5" else "x923"
        plaintext = pad(plaintext, block_bytes(algorithm), style)
    if not algorithm.tag_bytes:
        return bytes(cipher.encrypt(plaintext))
    cipher.update(associated)
    return b"".join(cipher.encrypt_and_digest(plaintext))


def derive(
    algorithm: Algorithm, password: bytes, salt: bytes, iterations: int
) -> tuple[bytes, bytes]:
    """The key and the IV of a password-based scheme."""
    key_bytes, hashed = algorithm.key_bits // 8, hashes.new(algorithm.digest)
    wanted_bytes = key_bytes + block_bytes(algorithm)
    if algorithm.derivation == "pkcs5":
        both = PBKDF1(password, salt, wanted_bytes, iterations, hashed)
    else:
        # OpenSSL's, as Bouncy Castle and so Android run it: once, whatever count is asked for.
        both = _EVP_BytesToKey(password, salt, wanted_bytes)  # type: ignore[no-untyped-call]
    return both[:key_bytes], both[key_bytes:]


def _cipher(algorithm: Algorithm, key: bytes, nonce: bytes) -> Any:
    match algorithm.primitive, algorithm.mode:
        case "ascon", _:
            return Ascon.new(key, nonce=nonce)
        case "chacha20" | "xchacha20", "poly1305":
            return ChaCha20_Poly1305.new(key=key, nonce=nonce)
        case "chacha20", _:
            return ChaCha20.new(key=key, nonce=nonce)
        case "rc4", _:
            return ARC4.new(key)
        case "rc2", "cbc":
            return ARC2.new(key, ARC2.MODE_CBC, iv=nonce, effective_keylen=algorithm.key_bits)
    module: Any = _BLOCK_CIPHERS.get(algorithm.primitive)
    match algorithm.mode if module else None:
        case "cbc" | "cts":
            return module.new(key, module.MODE_CBC, iv=nonce)
        case "cfb":
            return module.new(key, module.MODE_CFB, iv=nonce, segment_size=8 * module.block_size)
        case "ctr":
            return module.new(key, module.MODE_CTR, nonce=b"", initial_value=nonce)
        case "ecb":
            return module.new(key, module.MODE_ECB)
        case "gcm":
            return module.new(key, module.MODE_GCM, nonce=nonce, mac_len=algorithm.tag_bytes)
        case "gcm-siv":
            return module.new(key, module.MODE_GCM_SIV, nonce=nonce)
        case "ofb":
            return module.new(key, module.MODE_OFB, iv=nonce)
    raise NotImplementedError(f"{algorithm.name} is in the catalogue but has no reference")
