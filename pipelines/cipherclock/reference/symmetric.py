"""The output check of a cipher: the host's ciphertext where it has one, or else the inverse."""

from dataclasses import replace

from cipherclock.catalogue import Algorithm, known_answers
from cipherclock.reference import ciphers, data, own
from cipherclock.reference.data import OutputCheck, Request, Words
from cipherclock.reference.vectors import Vector

# Three segments of a stream, the last of them a part of one.
_VECTOR_BYTES = 9001


def check(request: Request) -> OutputCheck:
    algorithm = request.algorithm
    picks_nonce = request.picks_nonce and not known_answers.are_needed(algorithm)
    if algorithm.segment_bytes or (picks_nonce and algorithm.family == "aead"):
        return _check_with_own_nonce(request)
    plaintext = request.message()
    sealed_bytes = request.size_bytes + algorithm.tag_bytes
    if algorithm.padding != "none":
        block_bytes = ciphers.block_bytes(algorithm)
        sealed_bytes += block_bytes - request.size_bytes % block_bytes
    checks, samples = _samples(request)
    is_foreseen = not known_answers.are_needed(algorithm) and not request.variant.new_key
    is_foreseen &= not isinstance(request.answers, tuple)
    foreseen = _encrypt(request, request.nonce(), plaintext) if is_foreseen else b""
    if algorithm.padding == "iso10126":
        # Its last block is random.
        foreseen = foreseen[: -algorithm.block_bytes]

    checks += ["scrambled"] * (not is_foreseen)
    launch = {"key.secret": _secret(algorithm), "associated": _associated(request)}
    if request.operation == "encrypt":
        checks += ["digest"] * is_foreseen + ["inverse"] * (len(foreseen) < sealed_bytes)
        expected = data.expect(foreseen) | data.expect_length(sealed_bytes, sealed_bytes)
        return OutputCheck.of(launch, "generated", "+".join(checks), samples, expected)
    # The device makes the ciphertext, which can be 64 MiB, and checks it against ours.
    checks += ["digest", "forgery"] if algorithm.tag_bytes else ["digest"]
    made = {"input_checked_bytes": len(foreseen), "input_digest": data.digest(foreseen)}
    expected = {"input_bytes": sealed_bytes, **made, **data.expect(plaintext)}
    return OutputCheck.of(launch, "inverse", "+".join(checks), samples, expected)


def _check_with_own_nonce(request: Request) -> OutputCheck:
    algorithm, seed = request.algorithm, request.seed + 8
    key, associated = _secret(algorithm), _associated(request)
    noise = data.nonce(ciphers.random_bytes(algorithm), seed)
    ours = ciphers.seal(algorithm, key, noise, data.message(_VECTOR_BYTES, seed), associated)
    launch = {"key.secret": key, "associated": associated}
    vector = data.vector(ours, _VECTOR_BYTES, seed)
    sealed_bytes = ciphers.sealed_bytes(algorithm, request.size_bytes)
    return data.check_by_inverse(request, launch, vector, sealed_bytes)


def _samples(request: Request) -> tuple[list[str], Words]:
    """Fixed messages that show the library to be right, where the challenge alone cannot."""
    algorithm, seed = request.algorithm, known_answers.SEED
    size_bytes = known_answers.MESSAGE_BYTES
    if known_answers.are_needed(algorithm):
        digest = known_answers.digest(algorithm, request.iterations)
        assert digest is not None, "the plan rules out what has no known answer"
        return ["known-answer"], _known(size_bytes, digest)
    nonce = data.nonce(algorithm.nonce_bytes, seed)
    if algorithm.padding == "iso10126":
        # PKCS #5 would pass as random padding, so the library must accept ours and not write that.
        short = data.message(1, seed)
        as_pkcs5 = replace(request, algorithm=replace(algorithm, padding="pkcs5"))
        unwanted = _known(1, data.digest(_encrypt(as_pkcs5, nonce, short)))
        vector = data.vector(_encrypt(request, nonce, short), 1, seed)
        return ["padding"], {**vector, **unwanted, "known_is_wrong": 1}
    if request.variant.new_key:
        # At the case's own size, since the inverse may share a fault that only long messages show.
        size_bytes = request.size_bytes
        sealed = _encrypt(request, nonce, data.message(size_bytes, seed))
        return ["known-answer"], _known(size_bytes, data.digest(sealed))
    return [], {}


def _known(size_bytes: int, digest: int) -> Words:
    return {"known_bytes": size_bytes, "known_seed": known_answers.SEED, "known_digest": digest}


def _secret(algorithm: Algorithm) -> bytes:
    if algorithm.derivation:
        return data.password(algorithm.name)
    return data.secret(algorithm.key_bits // 8, algorithm.name)


def _associated(request: Request) -> bytes:
    return data.secret(request.variant.associated_bytes, "associated")


def _encrypt(request: Request, nonce: bytes, plaintext: bytes) -> bytes:
    algorithm, key = request.algorithm, _secret(request.algorithm)
    if request.answers and not isinstance(request.answers, tuple):
        asked = Vector(0, key, b"", nonce, _associated(request), plaintext)
        return own.ask(request.answers, algorithm, asked).output
    if algorithm.derivation:
        key, nonce = ciphers.derive(algorithm, key, nonce, request.iterations)
    return ciphers.encrypt(algorithm, key, nonce, plaintext, _associated(request))
