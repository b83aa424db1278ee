"""The real adapter and Android 14's real provider, over a stand-in for the daemon."""

import pytest

from art import runtime
from libraries.test_every_pair import BULK, ODD_SIZES_BYTES, PAIRS
from payloads import failures, measure, measured

WITH_3DES = "-Dro.hardware.keystore_desede=true"
IN_TEE = "AndroidKeyStoreBCWorkaround (key in TEE)"
OUTSIDE = "AndroidOpenSSL (outside Keystore)"
LEAST_PAIRS = 316


def run(algorithms, *options, **choices):
    plans = runtime.select("keystore", algorithms, **{"sizes": 32, **choices})
    return measure(runtime.command("keystore", "-Dzygote=true", *options), plans)


def providers(cases):
    return {
        (case["algorithm"], case["operation"]): case.get("provider")
        if case["status"] == "measured"
        else case["reason"]
        for case in cases
    }


def test_every_supported_pair_passes():
    cases = run(BULK, WITH_3DES, sizes=ODD_SIZES_BYTES) + run(PAIRS, WITH_3DES, sizes=[])
    assert failures(cases) == []
    assert len(measured(cases)) >= LEAST_PAIRS
    outside = {operation for (_, operation), name in providers(cases).items() if name == OUTSIDE}
    assert outside == {"encrypt", "verify"}


def test_a_case_says_who_really_served_it():
    operations = ["encrypt", "decrypt", "round-trip", "sign", "verify"]
    assert providers(run(["rsa-2048-oaep-sha1", "ecdsa-p256-sha256"], operations=operations)) == {
        ("rsa-2048-oaep-sha1", "encrypt"): OUTSIDE,
        ("rsa-2048-oaep-sha1", "decrypt"): IN_TEE,
        ("rsa-2048-oaep-sha1", "round-trip"): "AndroidOpenSSL (private key in TEE)",
        ("ecdsa-p256-sha256", "sign"): IN_TEE,
        ("ecdsa-p256-sha256", "verify"): OUTSIDE,
    }


@pytest.mark.parametrize("scope", ["message", "setup"])
def test_it_agrees_on_keys_and_signs_with_ed25519(scope):
    cases = run(["ecdh-p256", "x25519", "ed25519"], scopes=scope, operations=["agree", "sign"])
    assert providers(cases) == {
        ("ecdh-p256", "agree"): "AndroidKeyStore (key in TEE)",
        ("x25519", "agree"): "AndroidKeyStore (key in TEE)",
        ("ed25519", "sign"): IN_TEE,
    }
    assert all(("rekey" in case["check"]) == (scope == "setup") for case in cases)


def test_strongbox_is_a_variant_that_holds_its_keys_there():
    chosen = {"strongbox": [False, True], "operations": ["encrypt", "keygen"]}
    cases = run(["aes-256-gcm", "ec-p256"], "-Dstrongbox=true", **chosen)
    assert [(case["variant"], case["provider"].partition(" ")[2]) for case in cases] == [
        ("", "(key in TEE)"),
        ("StrongBox", "(key in StrongBox)"),
    ] * 2
    assert runtime.select("platform", "aes-256-gcm", strongbox=True) == []


@pytest.mark.parametrize(
    ("algorithm", "options", "strongbox", "status", "cause"),
    [
        ("aes-256-gcm", [], True, "unsupported", "(likely Strongbox) is not available"),
        ("aes-256", [], True, "unsupported", "(likely Strongbox) is not available"),
        ("ec-p384", ["-Dstrongbox=true"], True, "unsupported", "Unsupported StrongBox EC key size"),
        ("3des-192-cbc", [], False, "unsupported", "has no 3DES"),
        ("rsa-2048-oaep-sha256", [], False, "unsupported", "before Android 15"),
        # ResponseCode.SYSTEM_ERROR says nothing of what the phone supports.
        ("aes-256-gcm", ["-Dimport.error=4"], False, "failed", "System error"),
    ],
)
def test_a_refusal_comes_with_its_cause(algorithm, options, strongbox, status, cause):
    cases = run(algorithm, *options, strongbox=strongbox)
    assert {case["status"] for case in cases} == {status}
    assert all(cause in case["reason"] for case in cases)


def test_a_key_that_each_call_imports_or_exports_passes_the_output_check():
    algorithms = ["aes-256-gcm", "rsa-2048-pss-sha512", "ecdsa-p256-sha256"]
    for move, operations in {"import": ["encrypt", "sign", "verify"], "export": ["verify"]}.items():
        cases = run(
            algorithms[move == "export" :], scopes="setup", key_moves=move, operations=operations
        )
        assert len(cases) == {"import": 5, "export": 2}[move]
        assert {case["status"] for case in cases} == {"measured"}
        assert all("rekey" in case["check"] for case in cases)
