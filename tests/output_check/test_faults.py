"""The output check must fail code that does not do the work, as published benchmarks' did not."""

import pytest

import faulty
from art import runtime
from cipherclock.build import java
from cipherclock.plan.timing import Timing
from launches import launch, planned

MESSAGES = [
    ("aes-128-ofb", "decrypt", 1024),
    ("aes-128-cbc", "encrypt", 1024),
    ("aes-128-gcm", "encrypt", 1024),
    ("md5", "hash", 1024),
    ("rsa-2048-oaep-sha1", "encrypt", 128),
]
OTHERS = [
    ("dh-2048", "agree", 0),
    ("ecdh-p256", "agree", 0),
    ("rsa-2048-oaep-sha1", "decrypt", 128),
]
FAULTS = [
    *((fault, *case) for fault in ("length-query", "cached") for case in MESSAGES + OTHERS),
    *((fault, *case) for fault in ("zero-length", "fixed-length") for case in MESSAGES),
]


@pytest.fixture(params=["native", "jvm", pytest.param("art", marks=pytest.mark.slow)])
def measure(request, tmp_path):
    def native(fault, algorithm, operation, size_bytes):
        (tmp_path / "fault").write_text(fault)
        plan = planned("openssl", algorithm, operation, [size_bytes])
        return launch([faulty.executable()], plan, cwd=tmp_path)[0]

    def jvm(fault, algorithm, operation, size_bytes):
        jar = java.harness("platform", faulty.SOURCES / "PlatformAdapter.java")
        plan = planned("platform", algorithm, operation, [size_bytes], "jvm")
        return launch(["java", f"-Dfault={fault}", "-cp", jar, "cipherclock.Main"], plan)[0]

    def art(fault, algorithm, operation, size_bytes):
        adapter = faulty.SOURCES / "PlatformAdapter.java"
        plan = planned("platform", algorithm, operation, [size_bytes], "app_process")
        return launch(runtime.command("platform", f"-Dfault={fault}", adapter=adapter), plan)[0]

    return {"native": native, "jvm": jvm, "art": art}[request.param]


@pytest.mark.parametrize("case", [*MESSAGES, *OTHERS, ("aes-128-gcm", "decrypt", 1024)])
def test_the_wrapper_alone_passes(measure, case):
    result = measure("none", *case)
    assert result["status"] == "measured"
    assert len(result["samples"]) == 2


@pytest.mark.parametrize(("fault", "algorithm", "operation", "size_bytes"), FAULTS)
def test_a_published_fault_fails_and_has_no_timing(
    measure, fault, algorithm, operation, size_bytes
):
    result = measure(fault, algorithm, operation, size_bytes)
    assert result["status"] == "failed"
    assert "challenge" in result["reason"] or "the same output" in result["reason"]
    assert not {"samples", "warmup"} & set(result)


def test_a_decryption_that_ignores_its_tag_fails(measure):
    result = measure("no-tag-check", "aes-128-gcm", "decrypt", 1024)
    assert (result["status"], result["reason"]) == ("failed", "a forged message was accepted")


@pytest.mark.parametrize("measure", ["native"], indirect=True)
@pytest.mark.parametrize(
    ("fault", "reason"), [("last-byte", "differs"), ("error-code", "a call failed")]
)
def test_every_byte_and_every_return_code_counts(measure, fault, reason):
    result = measure(fault, "aes-128-ctr", "encrypt", 1001)
    assert result["status"] == "failed"
    assert reason in result["reason"]


def test_java_never_repeats_a_nonce_as_its_counter_carries():
    jar = java.harness("platform", faulty.SOURCES / "PlatformAdapter.java")
    timing = Timing(samples=2, calls=40_000, warmup_ms=0)
    plan = planned("platform", "aes-128-ctr", "encrypt", [16], "jvm", timing)
    command = ["java", "-Dfault=refuses-old-nonces", "-cp", jar, "cipherclock.Main"]
    assert launch(command, plan)[0]["status"] == "measured"
