"""The dex files that a phone gets, on ART."""

import subprocess
from pathlib import Path

import pytest

from art import runtime
from cipherclock.build import jni
from cipherclock.device.job import launch_line
from libraries.test_every_pair import BULK, ODD_SIZES_BYTES, PAIRS
from payloads import ONCE, failures, measure, measured

MISHAPS = Path(__file__).with_name("adapters") / "PlatformAdapter.java"
# What docs/libraries.md counts.
LEAST_PAIRS = {"bouncycastle": 812, "conscrypt": 370, "platform": 763, "tink": 70}


@pytest.mark.parametrize("library", LEAST_PAIRS)
def test_every_supported_pair_passes(library):
    plans = runtime.select(library, BULK, sizes=ODD_SIZES_BYTES) + runtime.select(library, PAIRS)
    cases = measure(runtime.command(library, "-Xusejit:true"), plans)
    assert failures(cases) == []
    assert len(measured(cases)) >= LEAST_PAIRS[library]
    assert {case["runtime"] for case in cases} == {"Dalvik 2.1.0"}


@pytest.mark.parametrize("library", ["platform", "bouncycastle"])
def test_the_other_scopes_pass(library, tmp_path):
    ciphers = ["aes-128-gcm", "aes-256-cbc-pkcs5", "chacha20-poly1305"]
    choices = {"sizes": 5000, "operations": ["encrypt", "decrypt", "round-trip"]}
    plans = [
        *runtime.select(
            library, ciphers, scopes=["setup", "file"], buffers=["whole", 512], **choices
        ),
        *runtime.select(library, ciphers, scopes="setup", new_key=True, sizes=64),
        *runtime.select(library, ["ecdsa-p256-sha256", "ecdh-p256", "hmac-sha256"], scopes="setup"),
    ]
    cases = measure(runtime.command(library), plans, tmp_path)
    assert {(case["status"], case["reason"]) for case in cases} == {("measured", "")}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("abi", ["x86_64", pytest.param("arm64-v8a", marks=pytest.mark.exhaustive)])
def test_every_way_of_passing_data_keeps_the_rules_of_jni(abi):
    timing = {**ONCE, "samples": 2}
    plans = runtime.select(
        "platform",
        "aes-128-ctr",
        timing,
        sizes=[1, 1000, "1MiB"],
        experiment="jni",
        jni={"warmup_ms": 0},
    )
    library = f"-Dcipherclock.jni={jni.library(abi)}"
    calls = [each for each in plans if each.series.library == "jni"]
    cases = measure(runtime.command("jni", "-Xcheck:jni", library, abi=abi), calls)
    assert [case["reason"] for case in cases] == [""] * 20
    assert all(len(case["samples"]) == len(case["baseline"]) == 2 for case in cases)


@pytest.mark.parametrize(
    ("options", "compilation"),
    [
        (["-Xusejit:true"], "jit"),
        (["-Xusejit:false"], "interpreted"),
    ],
)
def test_a_case_says_whether_the_jit_was_on(options, compilation):
    plans = runtime.select("platform", "sha-256", sizes=64)
    [case] = measure(runtime.command("platform", *options), plans)
    assert case["compilation"] == compilation


def test_large_sizes_are_not_in_memory_together():
    # Each of these takes about half of this heap while it is made and checked.
    sizes_bytes = [16, *(size + (8 << 20) for size in range(4))]
    plans = runtime.select("platform", "aes-128-gcm", operations="decrypt", sizes=sizes_bytes)
    cases = measure(runtime.command("platform", "-Xmx128m", "-XX:HeapGrowthLimit=64m"), plans)
    assert [case["reason"] for case in cases] == [""] * 5


def test_the_largest_size_fits_the_heap_of_a_phone():
    sizes = [16, "1MiB", "16MiB", "64MiB"]
    plans = runtime.select("platform", "aes-128-gcm", operations="decrypt", sizes=sizes)
    assert [case["reason"] for case in measure(runtime.command("platform"), plans)] == [""] * 4


def test_an_error_fails_only_its_case_and_gives_its_cause_without_a_path():
    command = runtime.command("platform", "-Dmishap=unloadable", adapter=MISHAPS)
    spared, struck = measure(command, runtime.select("platform", "md5", sizes=[16, 32]))
    assert (spared["status"], struck["status"]) == ("measured", "failed")
    assert struck["reason"] == (
        "java.lang.ExceptionInInitializerError; "
        "java.lang.NumberFormatException: For input string: ?no number?"
    )


def test_an_uncaught_error_is_told_and_not_taken_for_a_kill():
    command = runtime.command("platform", "-Dmishap=other-thread", adapter=MISHAPS)
    [planned] = runtime.select("platform", "md5", sizes=32)
    line = launch_line.line(planned, [32], "test")
    done = subprocess.run(command, input=line, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1] == "java.lang.IllegalStateException: in another thread"
