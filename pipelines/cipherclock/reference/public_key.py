"""Key agreement, key encapsulation, public-key encryption and signatures.

The answers are PyCryptodome's, with three exceptions: Diffie-Hellman uses Python's integers, ECIES
a recorded vector, and an RSA signature without a digest pyca/cryptography.
"""

import random
from collections.abc import Callable
from functools import cache
from typing import Any

from Crypto.Cipher import PKCS1_OAEP, PKCS1_v1_5
from Crypto.Hash import SHA512
from Crypto.Protocol.DH import import_x25519_private_key, key_agreement
from Crypto.PublicKey.ECC import EccKey
from Crypto.Signature import DSS, eddsa, mldsa, pkcs1_15, pss, slhdsa
from Crypto.Signature.pss import MGF1
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, utils

from cipherclock.catalogue import Algorithm, known_answers
from cipherclock.reference import data, hashes, keys
from cipherclock.reference.data import OutputCheck, Request, Words
from cipherclock.reference.keys import G, P, Q

# Two DER integers in a sequence take at least and at most this much beyond their digits.
_DER_MIN_BYTES, _DER_MAX_OVERHEAD_BYTES = 8, 9
# The harnesses have the same number.
_SPARE_PEERS = 16
_X25519_BYTES = 32


def check_agreement(request: Request) -> OutputCheck:
    algorithm = request.algorithm
    peers = [_peer(algorithm, request.seed, index) for index in data.INPUTS]
    if algorithm.primitive == "dh":
        agreed = pow(int.from_bytes(peers[data.CHALLENGE]), keys.group_exponent(), P)
        secret = agreed.to_bytes(algorithm.key_bits // 8)
    else:
        secret = shared(keys.pair(algorithm), _on_curve(algorithm, request.seed, data.CHALLENGE))
    inputs = {**data.given(peers), "spare": _spare_peers(algorithm)}
    # Any string is a peer of X25519, and nearly any number one of Diffie-Hellman.
    check = "digest+invalid" if algorithm.primitive == "ec" else "digest"
    return OutputCheck.of(keys.parts(algorithm), "given", check, inputs, data.expect(secret))


@cache
def _spare_peers(algorithm: Algorithm) -> bytes:
    """Inputs that no timed call sees. A launch has one such case, so all can have the same."""
    return b"".join(_peer(algorithm, 0, index) for index in range(_SPARE_PEERS))


def _peer(algorithm: Algorithm, seed: int, index: int) -> bytes:
    """A public key, as an agreement's input."""
    if algorithm.primitive != "dh":
        return _on_curve(algorithm, seed, index).export_key(format="raw")
    exponent = int.from_bytes(data.message(66, seed, index)) % (Q - 1) + 1
    return pow(G, exponent, P).to_bytes(algorithm.key_bits // 8)


def _on_curve(algorithm: Algorithm, seed: int, index: int) -> EccKey:
    noise = data.message(66, seed, index)
    if algorithm.primitive == "x25519":
        return import_x25519_private_key(noise[:32]).public_key()
    return keys.on_curve(algorithm.key_bits, int.from_bytes(noise)).public_key()


def shared(own: EccKey, peer: EccKey) -> bytes:
    return key_agreement(static_priv=own, static_pub=peer, kdf=bytes)


def encapsulate(key: Any, coins: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the secret. PyCryptodome's public way to them is through HPKE alone."""
    if isinstance(key, keys.Hybrid):
        ciphertext, secret = encapsulate(key.lattice, coins)
        own = import_x25519_private_key(coins[::-1])
        sent = own.public_key().export_key(format="raw")
        return ciphertext + sent, secret + shared(own, key.curve.public_key())
    secret, ciphertext = key._encaps(coins)
    return ciphertext, secret


def check_kem(request: Request) -> OutputCheck:
    parts = keys.parts(request.algorithm)
    made = [
        encapsulate(key, data.message(32, request.seed, index))
        for index, key in enumerate(_key_of_each_input(request))
    ]
    if request.operation == "decapsulate":
        inputs, secret = data.given(ciphertext for ciphertext, _ in made), made[data.CHALLENGE][1]
        rejected = _rejected(keys.pair(request.algorithm), *made[data.CHALLENGE])
        expected = data.expect(secret)
        return OutputCheck.of(parts, "given", "digest+rejection", inputs, rejected, expected)
    both = b"".join(made[1])
    vector, length = data.vector(both, 0, request.seed), data.expect_length(len(both), len(both))
    # The challenge is the host's key, since the payload must decapsulate what it makes of that.
    peers = [_kem_peer(request, index) for index in range(data.CHALLENGE)]
    inputs = data.given([*peers, keys.point(keys.pair(request.algorithm))])
    return OutputCheck.of(parts, "given", "inverse+random", inputs, vector, length)


def _kem_peer(request: Request, index: int) -> bytes:
    seed = data.message(64, request.seed, index)
    return keys.point(keys.of_kem(request.algorithm.primitive, seed))


def _rejected(key: Any, ciphertext: bytes, secret: bytes) -> Words:
    """The secrets of implicit rejection, for the first and the last byte of ML-KEM's ciphertext."""
    agreed = b""
    if isinstance(key, keys.Hybrid):
        key, ciphertext, agreed = key.lattice, ciphertext[:-_X25519_BYTES], secret[-_X25519_BYTES:]
    last = len(ciphertext) - 1
    altered = (
        ciphertext[:at] + bytes([ciphertext[at] ^ 1]) + ciphertext[at + 1 :] for at in (0, last)
    )
    return {
        "altered_at": last,
        "rejected": b"".join(key._decaps(each) + agreed for each in altered),
    }


def _key_of_each_input(request: Request) -> list[Any]:
    return [keys.pair(request.algorithm, request.rekeys and index == 0) for index in data.INPUTS]


def encrypt(algorithm: Algorithm, key: Any, plaintext: bytes, noise: Any) -> bytes:
    if algorithm.padding == "none":
        return pow(int.from_bytes(plaintext), int(key.e), int(key.n)).to_bytes(key.size_in_bytes())
    if algorithm.padding == "pkcs1":
        return PKCS1_v1_5.new(key, noise).encrypt(plaintext)

    def mask(seed: bytes, size_bytes: int) -> bytes:
        return MGF1(seed, size_bytes, hashes.new(algorithm.mask_digest))

    digest = hashes.new(algorithm.digest)
    return PKCS1_OAEP.new(key, hashAlgo=digest, mgfunc=mask, randfunc=noise).encrypt(plaintext)


def check_encryption(request: Request) -> OutputCheck:
    algorithm = request.algorithm
    if algorithm.primitive == "ecies":
        return _check_ecies(request)
    key, parts = keys.pair(algorithm), keys.parts(algorithm)
    noise = random.Random(request.seed).randbytes
    sealed = _of_each_input(encrypt, request, noise)
    is_raw, modulus_bytes = algorithm.padding == "none", key.size_in_bytes()
    if request.operation == "decrypt":
        # Without padding, the plaintext is a number as long as the modulus.
        opened = request.message().rjust(modulus_bytes if is_raw else 0, b"\0")
        # To hide bad PKCS #1 padding, a library may answer it with random bytes.
        check = "digest+invalid" if algorithm.padding == "oaep" else "digest"
        return OutputCheck.of(parts, "given", check, data.given(sealed), data.expect(opened))
    if is_raw and not request.variant.new_key:
        return OutputCheck.of(parts, "generated", "digest", data.expect(sealed[data.CHALLENGE]))
    # The output is random, so the payload decrypts it, after showing that it can decrypt ours.
    other = data.message(request.size_bytes, request.seed + 8)
    vector = data.vector(encrypt(algorithm, key, other, noise), len(other), request.seed + 8)
    check = "inverse" if request.variant.new_key else "inverse+random"
    length = data.expect_length(modulus_bytes, modulus_bytes)
    return OutputCheck.of(parts, "generated", check, vector, length)


def _of_each_input(operation: Callable[..., bytes], request: Request, noise: Any) -> list[bytes]:
    pairs = enumerate(_key_of_each_input(request))
    return [operation(request.algorithm, key, request.message(at), noise) for at, key in pairs]


def _check_ecies(request: Request) -> OutputCheck:
    known = known_answers.table()[request.algorithm.name]
    parts = {f"key.{part}": bytes.fromhex(known[part]) for part in ("private", "public")}
    ciphertext = bytes.fromhex(known["ciphertext"])
    vector = data.vector(ciphertext, known["message_bytes"], known_answers.SEED)
    sealed_bytes = request.size_bytes + len(ciphertext) - known["message_bytes"]
    return data.check_by_inverse(request, parts, vector, sealed_bytes)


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


def check_signature(request: Request) -> OutputCheck:
    algorithm = request.algorithm
    key, parts = keys.pair(algorithm), keys.parts(algorithm)
    noise = random.Random(request.seed).randbytes
    if request.operation == "verify":
        signatures = data.given(_of_each_input(sign, request, noise))
        return OutputCheck.of(parts, "signed", "forgery", signatures, data.expect(b""))
    is_fixed = algorithm.padding == "pkcs1" or algorithm.primitive == "ed25519"
    if is_fixed and not request.variant.new_key:
        signature = sign(algorithm, key, request.message(), noise)
        return OutputCheck.of(parts, "generated", "digest", data.expect(signature))
    # The output is random, so the payload verifies it, after showing that it can verify ours.
    size_bytes, seed = request.size_bytes, request.seed + 8
    signature = sign(algorithm, key, data.message(size_bytes, seed), noise)
    check, length = "inverse", data.expect_length(len(signature), len(signature))
    if algorithm.primitive in ("dsa", "ec"):
        check += "+nonce"
        order_bytes = -(-(algorithm.key_bits if algorithm.primitive == "ec" else 256) // 8)
        length = data.expect_length(_DER_MIN_BYTES, 2 * order_bytes + _DER_MAX_OVERHEAD_BYTES)
    vector = data.vector(signature, size_bytes, seed)
    return OutputCheck.of(parts, "generated", check, vector, length)
