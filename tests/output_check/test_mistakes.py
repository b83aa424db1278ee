"""Mistakes that an honest author could make in an adapter. Each would make it look faster."""

import re
from pathlib import Path

import pytest

import faulty
from art import runtime
from cipherclock.build import java
from cipherclock.catalogue import ALGORITHMS, known_answers
from cipherclock.common import resources
from cipherclock.device.job import launch_line
from cipherclock.reference import ciphers, data
from payloads import ONCE, QUICK_JAVA, measure, select, unsigned

ADAPTERS = Path(__file__).with_name("adapters")
DIFFERS, SAME_OUTPUT = "differs from", "two different inputs gave the same output"
NOT_RANDOM, ONE_NONCE = "key is not random", "signed with one nonce"
ZEROS = {"content": "zeros", "sizes": [20000]}
NEW_KEY = {"new_key": True, "scopes": "setup"}
SETUP = {"scopes": "setup"}
THREADS = {"experiment": "threads", "threads": {"most": 2, "window_s": 0.001}}
# A cache shows against calls that it serves, and a JIT must have compiled those.
WARM = {"timing": {"samples": 10, "calls": 20}}
LONG = {**WARM, "sizes": [4096]}
ASSOCIATED = {**WARM, "associated_bytes": 4096}
REUSED, POOLED = "as with a cache", "as from a pool"

MISTAKES = [
    ("cached", "ml-kem-768", "encapsulate", {}, SAME_OUTPUT),
    ("decrypts-8-kib", "aes-128-ctr", "decrypt", {**ZEROS, "scopes": "file"}, DIFFERS),
    ("first-8-kib", "aes-128-ctr", "encrypt", {**NEW_KEY, "sizes": [2**20]}, "known answer"),
    ("same-address", "sha-256", "hash", {}, SAME_OUTPUT),
    ("same-address", "aes-128-gcm", "encrypt", {}, SAME_OUTPUT),
    ("same-address", "aes-128-gcm", "decrypt", {}, DIFFERS),
    ("same-address", "rsa-2048-pss-sha256", "sign", {}, SAME_OUTPUT),
    ("one-nonce", "ecdsa-p256-sha256", "sign", {}, ONE_NONCE),
    ("keeps-context", "aes-128-gcm", "encrypt", SETUP, DIFFERS),
    ("keeps-context", "aes-128-ctr", "decrypt", {"scopes": "file"}, DIFFERS),
    ("keeps-context", "hmac-sha256", "mac", SETUP, DIFFERS),
    ("keeps-context", "ecdsa-p256-sha256", "sign", SETUP, "inverse operation"),
    ("keeps-context", "ed25519", "verify", SETUP, "a call failed"),
    ("keeps-context", "x25519", "agree", SETUP, DIFFERS),
    ("keeps-context", "ml-kem-768", "decapsulate", SETUP, DIFFERS),
    ("four-bytes", "aes-256", "keygen", {}, NOT_RANDOM),
    ("four-bytes", "aes-128-ctr", "encrypt", NEW_KEY, NOT_RANDOM),
    ("four-bytes-repeated", "aes-256", "keygen", {}, NOT_RANDOM),
    ("four-nonces", "ecdsa-p256-sha256", "sign", {}, ONE_NONCE),
    ("same-data", "aes-128-gcm", "encrypt", {}, SAME_OUTPUT),
    ("same-data", "rsa-2048-oaep-sha1", "encrypt", {}, "should be random"),
    ("pads-zeros", "aes-128-ctr", "decrypt", ZEROS, DIFFERS),
    ("every-other-call", "sha-256", "hash", {}, f"{SAME_OUTPUT}|{DIFFERS}"),
    ("wears-out", "aes-128-ctr", "encrypt", {}, SAME_OUTPUT),
    ("remembers-verdicts", "ed25519", "verify", {}, "forged message"),
    ("no-way-back", "aes-128-ctr", "round-trip", ZEROS, "does not recover"),
    ("skips-the-first", "aes-128-ctr", "encrypt", {"experiment": "first-call"}, DIFFERS),
    ("skips-the-first", "aes-128-ctr", "encrypt", {"experiment": "memory"}, DIFFERS),
    ("one-thread", "aes-128-ctr", "encrypt", THREADS, DIFFERS),
    ("never-rejects", "ml-kem-768", "decapsulate", {}, "implicit-rejection"),
    ("never-rejects", "x25519-ml-kem-768", "decapsulate", {}, "implicit-rejection"),
    ("defers-the-point", "x25519", "keygen", WARM, "after the timed call"),
    ("associated-once", "aes-128-gcm", "encrypt", ASSOCIATED, "processed once"),
    ("associated-once", "aes-128-gcm", "decrypt", ASSOCIATED, "processed once"),
    ("changed-pieces", "3des-192-ecb", "encrypt", LONG, REUSED),
    ("changed-pieces", "3des-192-ecb", "encrypt", {**LONG, "content": "zeros"}, REUSED),
    ("four-inputs", "3des-192-cbc", "decrypt", LONG, REUSED),
    ("four-inputs", "ecdh-p256", "agree", WARM, REUSED),
    ("four-inputs", "ecdsa-p256-sha256", "verify", WARM, REUSED),
    ("four-inputs", "ml-kem-768", "decapsulate", WARM, REUSED),
    ("schedules-once", "rc4-128", "encrypt", {}, "scheduled once"),
    ("key-pool", "aes-256", "keygen", WARM, POOLED),
    ("never-refuses", "rsa-2048-oaep-sha1", "decrypt", {}, "invalid input"),
    ("never-refuses", "ecdh-p256", "agree", {}, "invalid input"),
    ("encapsulation-pool", "ml-kem-768", "encapsulate", WARM, "should be random"),
    ("one-peer", "ml-kem-768", "encapsulate", {}, "does not recover"),
    ("associated-compared", "aes-128-gcm", "encrypt", ASSOCIATED, REUSED),
    ("defers-the-key", "aes-256", "keygen", WARM, "after the timed call"),
    ("four-keys", "blowfish-128-ecb", "encrypt", {**WARM, **SETUP}, REUSED),
]


@pytest.fixture(
    scope="module", params=["native", "jvm", pytest.param("art", marks=pytest.mark.slow)]
)
def outcome(request, tmp_path_factory):
    library = "openssl" if request.param == "native" else "bouncycastle"
    folder = tmp_path_factory.mktemp("mistakes")
    if request.param == "native":
        command = [faulty.executable(ADAPTERS / "mistaken.c", ADAPTERS / "reusing.c")]
    elif request.param == "art":
        command = runtime.command(library, adapter=java_adapter(folder))
    else:
        jars = [
            java.harness(library, java_adapter(folder)),
            *map(unsigned, java.dependencies(library)),
        ]
        command = [*QUICK_JAVA, "-cp", ":".join(map(str, jars)), "cipherclock.Main"]

    def run(mistake, algorithm, operation, choices):
        choices = {"sizes": [64], **choices}
        timing = {**ONCE, "calls": 4, **choices.pop("timing", {})}
        plans = select(library, algorithm, timing, operations=operation, **choices)
        [case] = measure(["env", f"MISTAKE={mistake}", *command], plans, folder)
        return case

    return run


def java_adapter(folder):
    real = resources.PAYLOAD_SOURCES / "java/adapters/BouncycastleAdapter.java"
    parts = (path.read_text() for path in sorted(real.parent.glob("Bouncycastle*.java")))
    texts = "".join(parts).replace(real.stem, "RealAdapter")
    texts += "".join(path.read_text() for path in sorted(ADAPTERS.glob("*.java")))
    # The harness takes one file, so they are joined with their imports in front.
    opening = re.compile(r"^(?:package|import) .*\n", re.MULTILINE)
    both = folder / real.name
    both.write_text("".join(dict.fromkeys(opening.findall(texts))) + opening.sub("", texts))
    return both


def first_failure(outcome, *case):
    """Noise can let one launch pass a check that compares times. A campaign has five or more."""
    for _ in range(5):
        if (found := outcome(*case))["status"] == "failed":
            break
    return found


@pytest.mark.parametrize(("mistake", "algorithm", "operation", "choices", "reason"), MISTAKES)
def test_a_mistake_fails_where_the_wrapper_alone_passes(
    outcome, mistake, algorithm, operation, choices, reason
):
    assert outcome("none", algorithm, operation, choices)["status"] == "measured"
    case = first_failure(outcome, mistake, algorithm, operation, choices)
    assert (case["status"], "samples" in case) == ("failed", False)
    assert re.search(reason, case["reason"])


@pytest.mark.parametrize(
    ("algorithm", "operation", "choices"),
    [
        ("aes-128-gcm", "encrypt", ASSOCIATED),
        ("aes-128-gcm", "decrypt", ASSOCIATED),
        ("rc4-128", "encrypt", {}),
    ],
)
def test_copying_what_each_call_still_processes_is_no_mistake(
    outcome, algorithm, operation, choices
):
    assert "per-message" in outcome("copies", algorithm, operation, choices)["check"]


@pytest.mark.parametrize("outcome", ["jvm"], indirect=True)
def test_a_result_that_is_made_when_it_is_asked_for_fails(outcome):
    case = first_failure(outcome, "works-when-asked", "3des-192-cbc", "encrypt", LONG)
    assert "after the timed call" in case["reason"]


@pytest.mark.parametrize("operation", ["encrypt", "decrypt"])
def test_a_short_known_answer_does_not_vouch_for_a_long_message(outcome, monkeypatch, operation):
    # The two libraries share no cipher that the host lacks, so the host forgets one.
    name, seed, size_bytes = "aes-192-ctr", known_answers.SEED, known_answers.MESSAGE_BYTES
    inputs = data.secret(24, name), data.nonce(16, seed), data.message(size_bytes, seed)
    digest = data.digest(ciphers.encrypt(ALGORITHMS[name], *inputs))
    monkeypatch.setattr(launch_line, "output_check", launch_line.output_check.__wrapped__)
    monkeypatch.setattr(known_answers, "are_needed", lambda _: True)
    monkeypatch.setattr(known_answers, "digest", lambda *_: digest)
    case = name, operation, {"sizes": [20001]}
    assert "known-answer" in outcome("none", *case)["check"]
    assert "holds its plaintext" in outcome("copies-the-rest", *case)["reason"]


@pytest.mark.parametrize(
    ("algorithm", "operation", "choices", "checks"),
    [
        ("sha-256", "hash", SETUP, "fresh+digest+unseen"),
        ("sha-256", "hash", {"sizes": [1]}, "digest"),
        ("aes-128-gcm", "decrypt", SETUP, "fresh+digest+forgery+rekey+unseen"),
        ("ecdsa-p256-sha256", "sign", {}, "fresh+nonce+inverse+unseen+unpooled"),
        ("ml-kem-768", "encapsulate", {}, "fresh+inverse+random+rekey+unpooled"),
        ("x25519", "keygen", {}, "trial+varied+finished+unpooled"),
        (
            "aes-128-ctr",
            "encrypt",
            NEW_KEY,
            "known-answer+fresh+scrambled+inverse+trial+varied+unpooled",
        ),
        ("ml-kem-768", "decapsulate", {}, "fresh+digest+rejection+unseen"),
        ("rc4-128", "encrypt", {}, "fresh+digest+per-message+unseen"),
    ],
)
def test_a_record_names_the_checks_that_were_made(outcome, algorithm, operation, choices, checks):
    assert outcome("none", algorithm, operation, choices)["check"] == checks
