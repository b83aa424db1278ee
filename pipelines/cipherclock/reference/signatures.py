"""Signatures by PyCryptodome, but for RSA without a digest, which is pyca/cryptography's."""

import random
from functools import cache
from typing import Any

from Crypto.Hash import SHA512
from Crypto.Signature import DSS, eddsa, mldsa, pkcs1_15, pss, slhdsa
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, utils

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data, hashes, keys
from cipherclock.reference.data import Proof, Request

# Two DER integers in a sequence take at least and at most this much beyond their digits.
_DER_MIN_BYTES, _DER_MAX_OVERHEAD_BYTES = 8, 9


class _Digested:
    """Hands DSS a finished digest, since it refuses MD5, SHA-1 and none at all."""

    oid = SHA512.new().oid

    def __init__(self, value: bytes) -> None:
        self._value = value
        self.digest_size = len(value)

    def digest(self) -> bytes:
        return self._value


def sign(algorithm: Algorithm, key: Any, message: bytes, noise: Any) -> bytes:
    hashed = hashes.new(algorithm.digest, message) if algorithm.digest else None
    match algorithm.primitive, algorithm.padding:
        case "ed25519", _:
            return eddsa.new(key, "rfc8032").sign(message)
        case name, _ if name.startswith("ml-dsa"):
            return mldsa.new(key, deterministic=True).sign(message)
        case name, _ if name.startswith("slh-dsa"):
            return slhdsa.new(key, deterministic=True).sign(message)
        case "rsa", "pss" if hashed:
            return pss.new(key, rand_func=noise).sign(hashed)
        case "rsa", "pkcs1" if hashed:
            return pkcs1_15.new(key).sign(hashed)
        case "rsa", "pkcs1":
            signer = _in_pyca(key.export_key("DER"))
            return bytes(signer.sign(message, padding.PKCS1v15(), utils.NoDigestInfo()))
    digested: Any = _Digested(hashed.digest() if hashed else message)
    return bytes(DSS.new(key, "fips-186-3", "der", noise).sign(digested))


@cache
def _in_pyca(private: bytes) -> Any:
    return serialization.load_der_private_key(private, None, unsafe_skip_rsa_key_validation=True)


def prove(request: Request) -> Proof:
    algorithm = request.algorithm
    key, parts = keys.pair(algorithm), keys.parts(algorithm)
    noise = random.Random(request.seed).randbytes
    if request.operation == "verify":
        signatures = {
            f"input{index}": sign(
                algorithm,
                keys.pair(algorithm, request.has_other_key(index)),
                request.message(index),
                noise,
            )
            for index in range(data.CHALLENGE + 1)
        }
        return Proof(
            {**parts, "inputs": "signed", "check": "forgery"}, {**signatures, **data.expect(b"")}
        )
    is_fixed = algorithm.padding == "pkcs1" or algorithm.primitive == "ed25519"
    if is_fixed and not request.variant.new_key:
        signature = sign(algorithm, key, request.message(), noise)
        return Proof({**parts, "inputs": "generated", "check": "digest"}, data.expect(signature))
    # The output is random, so the payload verifies it, after showing that it can verify ours.
    size_bytes, seed = request.size_bytes, request.seed + 8
    signature = sign(algorithm, key, data.message(size_bytes, seed), noise)
    check, length = "inverse", data.expect_length(len(signature), len(signature))
    if algorithm.primitive in ("dsa", "ec"):
        check += "+nonce"
        order_bytes = -(-(algorithm.key_bits if algorithm.primitive == "ec" else 256) // 8)
        length = data.expect_length(_DER_MIN_BYTES, 2 * order_bytes + _DER_MAX_OVERHEAD_BYTES)
    return Proof(
        {**parts, "inputs": "generated", "check": check},
        {**data.vector(signature, size_bytes, seed), **length},
    )
