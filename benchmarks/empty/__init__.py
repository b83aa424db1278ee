"""What the timed loop itself costs per call: the counter, the choice of input and the checks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import launches
from benchmarks.rows import Row, Target, median_row
from cipherclock.build import java, native, toolchain
from cipherclock.build.programs import start_command
from cipherclock.common.abi import host_abi
from cipherclock.raw.schema import Route

_HERE = Path(__file__).parent


def rows(runs: int) -> Iterator[Row]:
    compiler = toolchain.zig(host_abi())
    executable = native.harness("mbedtls", compiler, [_HERE / "adapter.c"])
    jar = java.harness("platform", _HERE / "PlatformAdapter.java")
    for library, route, program, most_ns in (
        ("mbedtls", Route.NATIVE, executable, 3),
        ("platform", Route.JVM, jar, 5),
    ):
        usual = launches.planned(library, "aes-128-ctr", "encrypt", 16)
        series, command = replace(usual, sizes_bytes=(0,)), start_command(route, [str(program)])
        times_ns = [launches.launch(series, command)[0].time_ns for _ in range(runs)]
        yield median_row(f"empty call, {route}, ns", "the clock", times_ns, Target(most=most_ns))
