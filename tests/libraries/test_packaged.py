"""The adapters also compile against a distribution's libraries, as they must in Termux."""

import shutil
import subprocess

import pytest

import needs
from cipherclock.build import native
from cipherclock.catalogue import ALGORITHMS
from payloads import failures, measure, measured, select

SHORT_KEYS = [
    name
    for name, each in ALGORITHMS.items()
    if each.key_bits <= 2048 and name != "slh-dsa-sha2-128s"
]


@pytest.mark.parametrize(
    ("library", "linked", "header"),
    [
        ("openssl", "-lcrypto", "openssl/evp.h"),
        ("wolfcrypt", "-lwolfssl", "wolfssl/options.h"),
        ("libsodium", "-lsodium", "sodium.h"),
    ],
)
def test_a_packaged_library_passes_with_what_it_has(library, linked, header, tmp_path):
    needs.installed("cc", f"/usr/include/{header}")
    sources = [shutil.copy(path, tmp_path) for path in native.own_sources(library)]
    units = [str(path) for path in sources if str(path).endswith(".c")]
    flags = ["-O1", "-D_GNU_SOURCE", "-Wall", "-Werror"]
    subprocess.run(["cc", *flags, *units, linked, "-o", tmp_path / library], check=True)
    cases = measure([tmp_path / library], select(library, SHORT_KEYS, sizes=[17, 32]))
    assert failures(cases) == []
    assert {("chacha20-poly1305", "encrypt"), ("ed25519", "verify")} <= measured(cases)
