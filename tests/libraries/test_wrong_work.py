"""A library that does other work than was asked must fail, and have no timing."""

from pathlib import Path

import pytest

import faulty
from cipherclock.build import java
from cipherclock.device.job import launch_line
from payloads import measure, select

ADAPTERS = Path(__file__).with_name("adapters")


def in_java(setting):
    jar = java.harness("platform", ADAPTERS / "PlatformAdapter.java")
    return ["java", f"-D{setting}", "-cp", jar, "cipherclock.Main"]


def outcome(library, fault, algorithm, operation, cwd=None, **choices):
    spoilt = (
        ["env", f"FAULT={fault}", faulty.executable(ADAPTERS / "spoilt.c")]
        if library == "openssl"
        else in_java(f"fault={fault}")
    )
    plans = select(library, algorithm, operations=operation, sizes=[64], **choices)
    [case] = measure(spoilt, plans, cwd)
    assert ("samples" in case) == (case["status"] == "measured")
    return case["reason"]


@pytest.mark.parametrize("operation", ["encrypt", "decrypt", "round-trip"])
@pytest.mark.parametrize(
    ("asked", "swap"),
    [
        ("blowfish-128-cfb-pkcs5", ("mode=cfb", "mode=ofb")),
        ("blowfish-128-ofb-iso10126", ("mode=ofb", "mode=cbc")),
        ("aes-128-cfb-pkcs5", ("padding=pkcs5", "padding=none")),
        ("aes-128-cbc-pkcs5", ("padding=pkcs5", "padding=iso10126")),
        ("aes-128-cbc-iso10126", ("padding=iso10126", "padding=pkcs5")),
        ("pbe-sha-rc2-128", ("iterations=1000", "iterations=1")),
    ],
)
def test_a_provider_that_ignores_the_mode_or_padding_is_caught(asked, swap, operation):
    plans = select("platform", asked, operations=operation, sizes=[100])
    header = launch_line.question(plans[0])
    assert swap[0] in header.split()
    [case] = measure(in_java(f"swap={header.replace(*swap)}"), plans)
    assert case["status"] == "failed"
    assert "Exception" not in case["reason"]


def test_a_cipher_gets_no_large_output_array_for_its_provider_to_copy():
    assert outcome("platform", "minds-room", "aes-128-ctr", "encrypt") == ""


@pytest.mark.parametrize("library", ["openssl", "platform"])
class TestBothHarnesses:
    def test_the_wrapper_alone_passes(self, library):
        assert outcome(library, "none", "ec-p256", "keygen") == ""

    @pytest.mark.parametrize("algorithm", ["aes-128", "rsa-1024", "ec-p256", "x25519"])
    def test_generated_keys_must_differ(self, library, algorithm):
        assert (
            outcome(library, "same-key", algorithm, "keygen") == "two generated keys are the same"
        )

    def test_a_new_key_for_each_file_must_be_new(self, library, tmp_path):
        reason = outcome(
            library,
            "same-key",
            "aes-256-ecb-pkcs5",
            "encrypt",
            tmp_path,
            scopes="file",
            new_key=True,
        )
        assert reason == "two generated keys are the same"

    def test_verifying_must_reject_a_forgery(self, library):
        assert outcome(library, "trusting", "ed25519", "verify") == "a forged message was accepted"

    def test_a_verifier_that_accepts_anything_vouches_for_no_signer(self, library):
        assert "reference vector" in outcome(library, "trusting", "ecdsa-p256-sha256", "sign")

    @pytest.mark.parametrize("scope", ["message", "file"])
    def test_a_round_trip_that_does_nothing_twice_fails(self, library, scope, tmp_path):
        reason = outcome(library, "idle", "aes-128-ctr", "round-trip", tmp_path, scopes=scope)
        assert "differs from the reference" in reason or "the same output" in reason


@pytest.mark.parametrize(
    ("fault", "algorithm", "operation", "choices", "reason"),
    [
        ("mode", "aes-128-cfb", "encrypt", {}, "differs"),
        ("no-associated", "aes-128-gcm", "encrypt", {"associated_bytes": 16}, "differs"),
        ("one-iteration", "pbkdf2-sha256", "derive-key", {}, "differs"),
        ("short-key", "rsa-1024", "keygen", {}, "wrong size"),
    ],
)
def test_a_native_library_that_ignores_a_setting_is_caught(
    fault, algorithm, operation, choices, reason
):
    assert reason in outcome("openssl", fault, algorithm, operation, **choices)
