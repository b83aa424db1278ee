"""Whatever a library says it supports must pass the output check."""

import itertools

import pytest

from cipherclock.build import java
from cipherclock.catalogue import ALGORITHMS
from payloads import EMULATORS, JAVA, NATIVE, command, failures, measure, measured, select

ODD_SIZES_BYTES = [1, 48, 1001]
BULK = [name for name, each in ALGORITHMS.items() if each.is_bulk]
# Their keys take seconds to find, and minutes under QEMU.
SLOW_KEYS = ["rsa-3072", "rsa-4096"]
# Its output check takes eight signatures of up to a second each.
SLOW_SIGNER = "slh-dsa-sha2-128s"
PAIRS = [name for name in ALGORITHMS if name not in (*BULK, *SLOW_KEYS, SLOW_SIGNER)]
# One for each piece of assembly.
SAMPLE_OF_PAIRS = [
    *("rsa-2048-oaep-sha1", "rsa-2048-pss-sha256", "rsa-4096-pkcs1-sha512", "dsa-2048-sha256"),
    *("ecdsa-p256-sha256", "ecdsa-p384-sha384", "ecdh-p521", "ec-p256", "dh-2048", "x25519"),
    *("ed25519", "ml-kem-768", "ml-dsa-65", "x25519-ml-kem-768", "hkdf-sha256"),
]
# What docs/libraries.md counts. Fewer would mean that a fault now passes for "unsupported".
LEAST_PAIRS = {
    "boringssl": 498,
    "bouncycastle": 812,
    "conscrypt": 378,
    "cryptopp": 509,
    "libsodium": 27,
    "mbedtls": 382,
    "openssl": 529,
    "platform": 646,
    "tink": 69,
    "wolfcrypt": 320,
}


def run_all(library, pairs, abi=None):
    plans = select(library, BULK, sizes=ODD_SIZES_BYTES) + select(library, pairs)
    return measure(command(library, abi), plans)


# The tests on ART run every pair of the Java libraries too.
@pytest.mark.parametrize(
    "library", [*NATIVE, *(pytest.param(name, marks=pytest.mark.exhaustive) for name in JAVA)]
)
def test_every_supported_pair_passes_on_the_host(library):
    cases = run_all(library, PAIRS)
    assert failures(cases) == []
    assert len(measured(cases)) >= LEAST_PAIRS[library]
    assert all(case["reason"] for case in cases if case["status"] == "unsupported")


@pytest.mark.parametrize(
    ("library", "abi"),
    [("openssl", "arm64-v8a"), *itertools.product(["mbedtls", "wolfcrypt"], EMULATORS)],
)
@pytest.mark.slow
def test_the_tuned_code_passes_under_qemu(library, abi):
    cases = run_all(library, SAMPLE_OF_PAIRS, abi)
    assert failures(cases) == []
    assert {("aes-128-gcm", "decrypt"), ("ecdsa-p256-sha256", "sign")} <= measured(cases)


@pytest.mark.exhaustive
@pytest.mark.parametrize("abi", EMULATORS)
@pytest.mark.parametrize("library", NATIVE)
def test_every_supported_pair_passes_under_qemu(library, abi):
    cases = run_all(library, PAIRS, abi)
    assert failures(cases) == []
    # libsodium has AES-GCM, and so AES keys, only in 64-bit code.
    lacking = 3 if (library, abi) == ("libsodium", "armeabi-v7a") else 0
    assert len(measured(cases)) >= LEAST_PAIRS[library] - lacking


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "library", ["openssl", "boringssl", "wolfcrypt", "bouncycastle", "conscrypt"]
)
def test_the_slowest_signer_passes(library):
    cases = measure(command(library), select(library, SLOW_SIGNER))
    assert [case["status"] for case in cases] == ["measured"] * 3


@pytest.mark.exhaustive
def test_tink_has_more_with_a_recent_conscrypt(tmp_path):
    (tmp_path / "with").write_text(
        "security.provider.1=org.conscrypt.OpenSSLProvider\nsecurity.provider.12=SUN"
    )
    _, *options, jars, main = command("tink")
    jars += f":{java.dependencies('conscrypt')[0]}"
    words = ["java", f"-Djava.security.properties={tmp_path / 'with'}", *options, jars, main]
    cases = measure(words, select("tink", ["ml-dsa-*", SLOW_SIGNER, "aes-*-gcm-siv"], sizes=48))
    assert [case["reason"] for case in cases] == [""] * 16


@pytest.mark.exhaustive
@pytest.mark.parametrize("library", sorted({*NATIVE, *JAVA} - {"libsodium"}))
def test_the_longest_rsa_keys_are_generated_and_work(library):
    cases = measure(command(library), select(library, SLOW_KEYS))
    assert [case["status"] for case in cases] == ["measured", "measured"]


@pytest.mark.parametrize("library", ["openssl", "platform"])
def test_each_rsa_key_is_a_sample_of_its_own(library):
    protocol = {"samples": 12, "batch_ms": 1000, "warmup_ms": 0}
    plans = select(library, "rsa-512", timing=protocol)
    [case] = measure(command(library), plans)
    assert [batch[0] for batch in case["samples"]] == [1] * 12
