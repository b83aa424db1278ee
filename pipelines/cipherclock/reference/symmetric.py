"""Ciphers with and without authentication, by PyCryptodome."""

from typing import Any

from Crypto.Cipher import AES, ChaCha20_Poly1305
from Crypto.Util.Padding import pad

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data
from cipherclock.reference.data import Proof


def encrypt(algorithm: Algorithm, key: bytes, nonce: bytes, plaintext: bytes) -> bytes:
    """The ciphertext, followed by its tag if it has one."""
    cipher = _cipher(algorithm, key, nonce)
    if algorithm.padding == "pkcs5":
        plaintext = pad(plaintext, algorithm.block_bytes)
    return bytes(cipher.encrypt(plaintext) + (cipher.digest() if algorithm.tag_bytes else b""))


def prove(algorithm: Algorithm, operation: str, size_bytes: int, seed: int) -> Proof:
    key = data.secret(algorithm.key_bits // 8, algorithm.name)
    plaintext = data.message(size_bytes, seed)
    sealed = encrypt(algorithm, key, data.nonce(algorithm.nonce_bytes, seed), plaintext)
    if operation == "encrypt":
        return Proof(
            {"key.secret": key, "source": "generated", "check": "digest"}, data.expect(sealed)
        )
    # The device makes the ciphertext, which can be 64 MiB, and checks it against ours.
    check = "digest+forgery" if algorithm.tag_bytes else "digest"
    return Proof(
        {"key.secret": key, "source": "inverse", "inverse": "encrypt", "check": check},
        {"input_bytes": len(sealed), "input_digest": data.digest(sealed), **data.expect(plaintext)},
    )


def _cipher(algorithm: Algorithm, key: bytes, nonce: bytes) -> Any:
    match algorithm.primitive, algorithm.mode:
        case "chacha20", "poly1305":
            return ChaCha20_Poly1305.new(key=key, nonce=nonce)
        case "aes", "cbc":
            return AES.new(key, AES.MODE_CBC, iv=nonce)
        case "aes", "ctr":
            return AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=nonce)
        case "aes", "gcm":
            return AES.new(key, AES.MODE_GCM, nonce=nonce, mac_len=algorithm.tag_bytes)
        case "aes", "ofb":
            return AES.new(key, AES.MODE_OFB, iv=nonce)
    raise NotImplementedError(f"{algorithm.name} is in the catalogue but has no reference")
