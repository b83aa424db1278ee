"""Builds the OpenSSL payload with a wrapper that can be told to misbehave."""

import tempfile
from functools import cache
from pathlib import Path

from cipherclock import payload, resources
from cipherclock.build import native, toolchain

SOURCES = Path(__file__).with_name("faults")


@cache
def executable():
    adapters = resources.PAYLOAD_SOURCES / "native/adapters"
    real = sorted([*adapters.glob("openssl.c"), *adapters.glob("openssl/*")])
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, path.name) for path in real]
        for path, copy in zip(real, copies, strict=True):
            copy.write_text(path.read_text().replace("adapter_setup(", "real_setup("))
        compiler = toolchain.zig(payload.host_abi())
        return native.harness("openssl", compiler, [*copies, SOURCES / "faulty.c"])
