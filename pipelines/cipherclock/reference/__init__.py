"""The answers that payloads must reproduce, from code that no adapter calls.

Each module serves some of the catalogue's families with one function, `prove`.
"""

from dataclasses import replace
from functools import lru_cache

from cipherclock.catalogue import ALGORITHMS, Algorithm
from cipherclock.catalogue.variant import Variant
from cipherclock.reference import (
    agreement,
    crossing,
    hashes,
    kem,
    keys,
    public_encryption,
    signatures,
    symmetric,
)
from cipherclock.reference.data import Proof, Request

_FAMILIES = {
    "aead": symmetric.prove,
    "agreement": agreement.prove,
    "cipher": symmetric.prove,
    "crossing": crossing.prove,
    "hash": hashes.prove,
    "kdf": hashes.prove,
    "kem": kem.prove,
    "mac": hashes.prove,
    "password-cipher": symmetric.prove,
    "public-encryption": public_encryption.prove,
    "signature": signatures.prove,
}
_KEYLESS = ("crossing", "hash")
_TRIAL_BYTES = 32
_PLAIN = Variant()


# Every library, on every device, is set the same challenge.
@lru_cache(maxsize=50_000)
def proof(
    algorithm: Algorithm,
    operation: str,
    size_bytes: int,
    seed: int,
    variant: Variant = _PLAIN,
    *,
    sets_up: bool = False,
    picks_nonce: bool = False,
) -> Proof:
    """With `sets_up`, each call sets the algorithm up anew, and two keys take turns."""
    rekeys = sets_up and not variant.new_key and algorithm.family not in _KEYLESS
    request = Request(algorithm, operation, size_bytes, seed, variant, rekeys, picks_nonce)
    if operation == "keygen":
        return _prove_keygen(request)
    # A round trip's ciphertext is checked too, or doing nothing twice would pass.
    there = replace(request, operation=operation.replace("round-trip", "encrypt"))
    found = _FAMILIES[algorithm.family](there)
    wanted = {
        "round-trip": operation == "round-trip",
        "fresh": operation != "verify" and algorithm.family != "crossing",
        "rekey": rekeys,
        "varied": variant.new_key and _has_plain_key(algorithm),
    }
    checks = [str(found.launch["check"]), *(name for name in wanted if wanted[name])]
    other = keys.other_parts(algorithm, found.launch) if rekeys else {}
    return Proof({**found.launch, **other, "check": "+".join(checks)}, found.case)


def _has_plain_key(algorithm: Algorithm) -> bool:
    """Whether its secret is just random bytes, and so quick to make and easy to judge."""
    is_secret = algorithm.family in ("aead", "cipher", "mac")
    return is_secret or algorithm.primitive in ("ed25519", "x25519")


def _prove_keygen(request: Request) -> Proof:
    """A generated key must work in an operation whose inverse has passed the host's vector."""
    algorithm = ALGORITHMS[request.algorithm.tried_with]
    trial = algorithm.operations[0]
    tried = replace(
        request,
        algorithm=algorithm,
        operation=trial,
        size_bytes=_TRIAL_BYTES,
        variant=Variant(new_key=True),
        rekeys=False,
    )
    host = _FAMILIES[algorithm.family](tried)
    check = "trial+varied" if _has_plain_key(algorithm) else "trial"
    return Proof(
        {**host.launch, "trial": trial, "inputs": "generated", "check": check},
        {
            **host.case,
            "trial_bytes": _TRIAL_BYTES,
            **dict.fromkeys(("output_bytes", "output_min_bytes"), 0),
        },
    )
