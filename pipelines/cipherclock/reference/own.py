"""The output check of an algorithm that a suite declares, from the answers that it names."""

from dataclasses import replace
from functools import lru_cache

from cipherclock.catalogue import Algorithm
from cipherclock.common.errors import InputError
from cipherclock.reference import data, vectors
from cipherclock.reference.data import Oracle, OutputCheck, Request, Words
from cipherclock.reference.vectors import Vector

_SEED_BYTES = 64
_RESULTS = {
    "kem": ("the public key", "the private key", "the ciphertext", "the secret"),
    "signature": ("the public key", "the private key", "the signature"),
}
_KNOWN_OPERATIONS = {"kem": "decapsulate", "signature": "verify"}


def source_words(request: Request) -> tuple[list[str], Words]:
    """The checks that name where its answers come from, and the words that they need."""
    answers, algorithm = request.answers, request.algorithm
    if not isinstance(answers, tuple):
        return [answers.check] if answers else [], {}
    operation = _KNOWN_OPERATIONS.get(algorithm.family, algorithm.operations[0])
    if operation == "verify":
        answers = tuple(each._replace(input=signed(each), output=b"") for each in answers)
    # No known answer need be of the case's size. A cipher has its inverse for that.
    is_whole = algorithm.family not in ("cipher", "kem") and request.operation != "keygen"
    words: Words = {"vectors": vectors.packed(answers), "vectors_operation": operation}
    return ["vectors", *["whole"] * is_whole], words


def signed(vector: Vector) -> bytes:
    """The input of `verify`."""
    return vector.input + vector.output + len(vector.output).to_bytes(2)


@lru_cache(maxsize=256)
def ask(oracle: Oracle, algorithm: Algorithm, asked: Vector) -> Vector:
    """With its answer. For a pair, `secret` seeds the keys, and a KEM's `input` is its coins."""
    arguments = {
        "aead": (asked.secret, asked.nonce, asked.associated, asked.input),
        "cipher": (asked.secret, asked.nonce, asked.input),
        **dict.fromkeys(["hash", "workload"], (asked.input,)),
    }
    results = oracle(*arguments.get(algorithm.family, (asked.secret, asked.input)))
    wanted = _RESULTS.get(algorithm.family, ("one string of bytes",))
    if len(results) != len(wanted):
        cause = f"it returned {len(results)} values for {algorithm.name}"
        raise InputError(oracle.place, cause, f"Return {', '.join(wanted)}.")
    answered = asked._replace(output=results[-1])
    if algorithm.public_key_bytes:
        sent = results[2] if algorithm.family == "kem" else asked.input
        answered = answered._replace(point=results[0], secret=results[1], input=sent)
    if cause := vectors.misfit(algorithm, answered):
        raise InputError(oracle.place, cause, "Mend it, or the lengths under own_algorithms.")
    return answered


def check_digest(request: Request) -> OutputCheck:
    """Of a hash, a MAC or a workload."""
    algorithm, answers = request.algorithm, request.answers
    secret = data.secret(algorithm.key_bits // 8, algorithm.name)
    key = {"key.secret": secret}
    if not isinstance(answers, tuple):
        assert answers
        output = ask(answers, algorithm, Vector(secret=secret, input=request.message())).output
        if not output:
            raise InputError(answers.place, "its output is empty", "Return what the work made.")
        return OutputCheck.of(key, "generated", "digest", data.expect(output))
    lengths = [len(each.output) for each in answers if len(each.input) == request.size_bytes]
    size_bytes = algorithm.output_bytes or next(iter(lengths), 0)
    return OutputCheck.of(key, "generated", "", data.expect_length(size_bytes, size_bytes))


def check_kem(request: Request) -> OutputCheck:
    coins = [data.message(_SEED_BYTES, request.seed, index) for index in data.INPUTS]
    made, keys = _under_its_keys(request, coins)
    challenge = made[data.CHALLENGE]
    if request.operation == "decapsulate":
        # The payload makes the inputs that a file lacks.
        inputs = [each.input * (not each.line) for each in made[: data.CHALLENGE]]
        given = data.given([*inputs, challenge.input])
        return OutputCheck.of(keys, "given", "digest", given, data.expect(challenge.output))
    both = challenge.input + challenge.output
    peers = data.given([made[0].point, challenge.point, challenge.point])
    vector, length = data.vector(both, 0, request.seed), data.expect_length(len(both), len(both))
    return OutputCheck.of(keys, "given", "inverse+random", peers, vector, length)


def check_signature(request: Request) -> OutputCheck:
    made, keys = _under_its_keys(request, [request.message(index) for index in data.INPUTS])
    is_foreseen = not isinstance(request.answers, tuple)
    if request.operation == "verify":
        signatures = data.given(each.output * is_foreseen for each in made)
        return OutputCheck.of(keys, "signed", "forgery", signatures, data.expect(b""))
    # The payload verifies its output, after showing that it can verify another message of ours.
    other = replace(request, seed=request.seed + 8)
    [*_, ours], _ = _under_its_keys(other, [other.message()] * len(data.INPUTS))
    vector = data.vector(ours.output, other.size_bytes, other.seed) if is_foreseen else {}
    length = data.expect_length(1, request.algorithm.signature_bytes)
    return OutputCheck.of(keys, "generated", "inverse", vector, length)


def _under_its_keys(request: Request, inputs: list[bytes]) -> tuple[list[Vector], Words]:
    """An answer for each input, and the words of their keys, of which the first may differ."""
    algorithm, answers = request.algorithm, request.answers
    if isinstance(answers, tuple):
        other = next(each for each in answers if each.point != answers[0].point)
        made = [other if request.rekeys else answers[0], answers[0], answers[0]]
    else:
        assert answers
        names = [algorithm.name + " other" * request.rekeys, algorithm.name, algorithm.name]
        made = [
            ask(answers, algorithm, Vector(secret=data.secret(_SEED_BYTES, name), input=each))
            for name, each in zip(names, inputs, strict=True)
        ]
        if made[1].secret != made[2].secret or (made[0].point == made[1].point) == request.rekeys:
            cause = "its keys do not follow from its first argument"
            raise InputError(answers.place, cause, "Derive them from that seed alone.")
    words: dict[str, bytes] = {}
    for key, each in (("key", made[1]), ("other", made[0])):
        words |= {f"{key}.private": each.secret, f"{key}.point": each.point}
        words[f"{key}.public"] = each.point
    return made, words
