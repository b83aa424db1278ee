"""Hashes, HMAC and key derivations, by PyCryptodome."""

import importlib
from typing import Any

from Crypto import Hash
from Crypto.Hash import HMAC, MD5, SHA256
from Crypto.Protocol.KDF import HKDF, PBKDF2, Argon2Variant, argon2

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data
from cipherclock.reference.data import OutputCheck, Request


def new(digest: str, content: bytes = b"") -> Any:
    hashed: Any = MD5.new() if digest == "md5" else Hash.new(digest)
    hashed.update(content)
    return hashed


def mac(digest: str, key: bytes, content: bytes) -> bytes:
    return HMAC.new(key, content, new(digest)).digest()


def derive(digest: str, password: bytes, salt: bytes, iterations: int) -> bytes:
    """One block of PBKDF2, so that the time is that of `iterations` and no multiple of it."""
    hashed = new(digest)
    module = importlib.import_module(type(hashed).__module__)
    return PBKDF2(password, salt, hashed.digest_size, iterations, hmac_hash_module=module)


def derive_secret(algorithm: Algorithm, secret: bytes, salt: bytes) -> bytes:
    """A key derived by HKDF or Argon2id."""
    if algorithm.primitive == "hkdf":
        return bytes(HKDF(secret, algorithm.secret_bytes, salt, SHA256))
    return argon2(
        secret,
        algorithm.secret_bytes,
        salt=salt,
        time_cost=algorithm.passes,
        memory_cost=algorithm.memory_kib,
        lanes=algorithm.lanes,
        variant=Argon2Variant.ARGON2ID,
    )


def check(request: Request) -> OutputCheck:
    algorithm = request.algorithm
    if algorithm.family == "hash":
        output = new(algorithm.digest, request.message()).digest()
        return OutputCheck.of({}, "generated", "digest", data.expect(output))
    secret = data.secret(algorithm.key_bits // 8, algorithm.name) or data.password(algorithm.name)
    if algorithm.family == "mac":
        output = mac(algorithm.digest, secret, request.message())
    elif algorithm.secret_bytes:
        output = derive_secret(algorithm, secret, request.nonce())
    else:
        output = derive(algorithm.digest, secret, request.nonce(), request.iterations)
    return OutputCheck.of({"key.secret": secret}, "generated", "digest", data.expect(output))
