"""ML-KEM and its hybrid with X25519, by PyCryptodome."""

from typing import Any

from Crypto.Protocol.DH import import_x25519_private_key

from cipherclock.reference import agreement, data, keys
from cipherclock.reference.data import Proof, Request


def encapsulate(key: Any, coins: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the secret. PyCryptodome's public way to them is through HPKE alone."""
    if isinstance(key, keys.Hybrid):
        ciphertext, secret = encapsulate(key.lattice, coins)
        own = import_x25519_private_key(coins[::-1])
        sent = own.public_key().export_key(format="raw")
        return ciphertext + sent, secret + agreement.shared(own, key.curve.public_key())
    secret, ciphertext = key._encaps(coins)
    return ciphertext, secret


def prove(request: Request) -> Proof:
    algorithm, parts = request.algorithm, keys.parts(request.algorithm)
    made = [
        encapsulate(
            keys.pair(algorithm, request.has_other_key(at)), data.message(32, request.seed, at)
        )
        for at in range(data.CHALLENGE + 1)
    ]
    if request.operation == "decapsulate":
        inputs = {f"input{index}": ciphertext for index, (ciphertext, _) in enumerate(made)}
        return Proof(
            {**parts, "inputs": "given", "check": "digest"},
            {**inputs, **data.expect(made[data.CHALLENGE][1])},
        )
    both = b"".join(made[1])
    return Proof(
        {**parts, "inputs": "generated", "check": "inverse+random"},
        {**data.vector(both, 0, request.seed), **data.expect_length(len(both), len(both))},
    )
