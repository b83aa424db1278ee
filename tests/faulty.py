"""Builds the OpenSSL payload with a wrapper that can be told to misbehave."""

import tempfile
from functools import cache
from pathlib import Path

from cipherclock.build import native, toolchain
from cipherclock.common.abi import host_abi

SOURCES = Path(__file__).with_name("faults")


@cache
def executable(wrapper=SOURCES / "faulty.c", *more):
    real = [path for path in native.own_sources("openssl") if path.parent.name == "openssl"]
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, path.name) for path in real]
        for path, copy in zip(real, copies, strict=True):
            copy.write_text(path.read_text().replace("adapter_setup(", "real_setup("))
        return native.harness("openssl", toolchain.zig(host_abi()), [*copies, wrapper, *more])
