"""RSA encryption, by PyCryptodome."""

import random
from functools import cache

from Crypto.Cipher import PKCS1_OAEP
from Crypto.PublicKey import RSA

from cipherclock.catalogue import Algorithm
from cipherclock.reference import data
from cipherclock.reference.data import Proof
from cipherclock.reference.hashes import DIGESTS


@cache
def key_pair(key_bits: int) -> RSA.RsaKey:
    return RSA.generate(key_bits, random.Random(key_bits).randbytes)


def prove(algorithm: Algorithm, operation: str, size_bytes: int, seed: int) -> Proof:
    pair = key_pair(algorithm.key_bits)
    keys = {
        "key.private": pair.export_key("DER", pkcs=8),
        "key.public": pair.public_key().export_key("DER"),
    }
    cipher = PKCS1_OAEP.new(pair, DIGESTS[algorithm.digest], randfunc=random.Random(seed).randbytes)
    plaintexts = [data.message(size_bytes, seed, index) for index in range(data.CHALLENGE + 1)]
    if operation == "decrypt":
        inputs = {f"input{index}": cipher.encrypt(each) for index, each in enumerate(plaintexts)}
        return Proof(
            {**keys, "source": "given", "check": "digest"},
            {**inputs, **data.expect(plaintexts[data.CHALLENGE])},
        )
    # The output is random, so the payload decrypts it, after showing that it can decrypt ours.
    return Proof(
        {**keys, "source": "generated", "inverse": "decrypt", "check": "inverse"},
        {
            "vector": cipher.encrypt(plaintexts[0]),
            "vector_digest": data.digest(plaintexts[0]),
            "output_bytes": pair.size_in_bytes(),
            "output_digest": data.digest(plaintexts[data.CHALLENGE]),
        },
    )
