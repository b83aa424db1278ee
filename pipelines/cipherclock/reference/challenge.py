"""Sets a case its inputs, and says what the output must be."""

from dataclasses import replace
from functools import lru_cache

from cipherclock.catalogue import Algorithm
from cipherclock.catalogue.variant import Variant
from cipherclock.reference import data, hashes, keys, own, public_key, symmetric
from cipherclock.reference.data import Answers, OutputCheck, Request

_KEYLESS = ("crossing", "hash", "workload")
_TRIAL_BYTES = 32
_PLAIN = Variant()
# So that a call with no message still has an answer that only the challenge gives.
_TOKEN_BYTES = 4
_AS_TEXT = bytes(ord("0") + (byte & 63) for byte in range(256))


# Every library, on every device, is set the same challenge.
@lru_cache(maxsize=50_000)
def output_check(
    algorithm: Algorithm,
    operation: str,
    size_bytes: int,
    seed: int,
    variant: Variant = _PLAIN,
    *,
    sets_up: bool = False,
    picks_nonce: bool = False,
    answers: Answers | None = None,
) -> OutputCheck:
    """The inputs of one case, and what its output must be.

    With `sets_up`, each call sets the algorithm up anew, and two keys alternate.
    """
    rekeys = sets_up and not variant.new_key and algorithm.family not in _KEYLESS
    # Its key is each call's input, so one that was parsed in the set-up must be the wrong one.
    rekeys |= operation == "encapsulate"
    request = Request(algorithm, operation, size_bytes, seed, variant, rekeys, picks_nonce, answers)
    found = _check_keygen(request) if operation == "keygen" else _check_use(request, sets_up)
    sources, words = own.source_words(request)
    checks = filter(None, [*str(found.launch["check"]).split("+"), *sources])
    return OutputCheck({**found.launch, **words, "check": "+".join(checks)}, found.case)


def _check_family(request: Request) -> OutputCheck:
    return (_OWN_FAMILIES if request.answers else _FAMILIES)[request.algorithm.family](request)


def _check_use(request: Request, sets_up: bool) -> OutputCheck:
    algorithm, operation, variant = request.algorithm, request.operation, request.variant
    # A round trip's ciphertext is checked too, or doing nothing twice would pass.
    there = replace(request, operation=operation.replace("round-trip", "encrypt"))
    found = _check_family(there)
    checks = str(found.launch["check"]).split("+")
    # RC4 has no nonce, so its key is for one message, as associated data is.
    is_rc4 = (algorithm.family, algorithm.primitive) == ("cipher", "rc4")
    has_input = operation != "encapsulate" and algorithm.family != "crossing"
    wanted = {
        "round-trip": operation == "round-trip",
        "fresh": operation != "verify" and algorithm.family != "crossing",
        "rekey": request.rekeys,
        "varied": variant.new_key and _has_plain_key(algorithm),
        "per-message": not sets_up and (is_rc4 or variant.associated_bytes > 0),
        # Generating a key takes a time that varies by chance.
        "unseen": has_input and not variant.new_key,
        "unpooled": variant.new_key or "nonce" in checks or "random" in checks,
    }
    checks += (name for name in wanted if wanted[name])
    lacks_other = request.rekeys and "other.private" not in found.launch
    other = keys.other_parts(algorithm, found.launch) if lacks_other else {}
    return OutputCheck({**found.launch, **other, "check": "+".join(checks)}, found.case)


def _has_plain_key(algorithm: Algorithm) -> bool:
    """Whether its secret is just random bytes, and so quick to make and easy to judge."""
    is_secret = algorithm.family in ("aead", "cipher", "mac")
    return is_secret or algorithm.primitive in ("ed25519", "x25519")


def _check_keygen(request: Request) -> OutputCheck:
    """A generated key must work in an operation whose inverse has passed the host's vector."""
    algorithm = request.algorithm.user_of_its_keys
    trial = algorithm.operations[0]
    tried = replace(request, algorithm=algorithm, operation=trial, size_bytes=_TRIAL_BYTES)
    host = _check_family(replace(tried, variant=Variant(new_key=True), rekeys=False))
    check = f"trial{'+varied' * _has_plain_key(algorithm)}+finished+unpooled"
    return OutputCheck(
        {**host.launch, "trial": trial, "inputs": "generated", "check": check},
        {**host.case, "trial_bytes": _TRIAL_BYTES, **data.expect_length(0, 0)},
    )


def _check_jni_call(request: Request) -> OutputCheck:
    """A JNI call that copies returns the message, then the nonce's first bytes inverted."""
    message = data.message(request.size_bytes, request.seed)
    if request.algorithm.mode == "text":
        message = message.translate(_AS_TEXT)
    token = bytes(byte ^ 255 for byte in data.nonce(_TOKEN_BYTES, request.seed))
    return OutputCheck.of({}, "generated", "digest", data.expect(message + token))


_FAMILIES = {
    "aead": symmetric.check,
    "agreement": public_key.check_agreement,
    "cipher": symmetric.check,
    "crossing": _check_jni_call,
    "hash": hashes.check,
    "kdf": hashes.check,
    "kem": public_key.check_kem,
    "mac": hashes.check,
    "password-cipher": symmetric.check,
    "public-encryption": public_key.check_encryption,
    "signature": public_key.check_signature,
}
_OWN_FAMILIES = {
    **dict.fromkeys(["aead", "cipher"], symmetric.check),
    **dict.fromkeys(["hash", "mac", "workload"], own.check_digest),
    "kem": own.check_kem,
    "signature": own.check_signature,
}
