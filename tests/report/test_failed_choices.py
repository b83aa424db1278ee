"""A library that failed in an algorithm is never advised for it."""

import json

import pandas as pd
import pytest

from cipherclock.results.failures import Failures
from own import acme
from study import CIPHERCLOCK, Study

KILLED = "the system killed the payload repeatedly, perhaps for lack of memory"


def spared(library, reason):
    failure = ["a", library, "aes-128-gcm", "app_process", "failed", reason]
    choices = [(device, library, name) for device in "ab" for name in ("aes-128-gcm", "sha-256")]
    rows = pd.DataFrame(choices, columns=["device", "library", "algorithm"])
    kept = Failures(pd.DataFrame([failure], columns=Failures.COLUMNS)).removed_from(rows)
    return set(zip(kept["device"], kept["algorithm"], strict=True))


def test_a_failure_counts_on_every_device_unless_the_library_is_the_systems():
    hashes = {("a", "sha-256"), ("b", "sha-256")}
    assert spared("tink", "a forged message was accepted") == hashes
    assert spared("platform", "a forged message was accepted") == {*hashes, ("b", "aes-128-gcm")}


def test_a_failure_that_is_the_devices_fault_does_not_count():
    assert len(spared("tink", KILLED)) == 4


@pytest.mark.slow
def test_a_library_that_is_wrong_at_another_size_is_not_advised(tmp_path):
    study = Study(tmp_path / "study")
    acme.in_c(study.folder, "acme", acme.CALL, f"{acme.CALL} output[0] ^= input->size == 77;")
    own, group = {"acme": "sources: libs/acme"}, "algorithms: sha-256, sizes: [64, 77]"
    suite = acme.suite(study.folder, own, group, "libraries: [acme, mbedtls]")
    study.run(*CIPHERCLOCK, "run", f"--suite={suite}", "--out=both", status=1)
    said = study.run(*CIPHERCLOCK, "recommend", "both/raw", "--size=64", "--json")
    [row] = json.loads(said[said.index("[\n") :])
    assert (row["library"], row["candidates"]) == ("mbedtls", 1)
    assert "sha-256 in acme is left out, as it failed" in row["evidence"]

    study.run(*CIPHERCLOCK, "run", f"--suite={suite}", "--library=acme", "--out=alone", status=1)
    said = study.run(*CIPHERCLOCK, "recommend", "alone/raw", status=2)
    assert "failed a check or crashed in some case: sha-256 in acme" in " ".join(said.split())
