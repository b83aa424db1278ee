"""An adapter must not add work to each call that its library does not need."""

import pytest
from benchmarks import instructions, launches

import needs
from payloads import ONCE, command, failures, measure, select


def test_tink_verifies_without_copying_the_message():
    timing = {**ONCE, "calls": 300}
    plans = select("tink", "rsa-2048-pkcs1-sha256", timing, operations="verify", sizes="1MiB")
    java, *rest = command("tink")
    # This collector frees nothing, so a copy in each call would fill the heap.
    never_frees = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xlog:disable"]
    [case] = measure([java, *never_frees, "-Xmx256m", *rest], plans)
    assert case["status"] == "measured", failures([case])
    assert "forgery" in case["check"]


@pytest.mark.exhaustive
def test_libsodium_sets_an_hmacs_key_once(tmp_path):
    needs.installed("valgrind")
    mac, one_block = (
        instructions.per_call(launches.planned("libsodium", *case, 16), tmp_path / "counts")
        for case in (("hmac-sha256", "mac"), ("sha-256", "hash"))
    )
    # Setting the key hashes two blocks more.
    assert 1.5 < mac / one_block < 2.5
