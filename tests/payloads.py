"""Runs whole selections of cases through a library's payload, natively or under QEMU."""

import json
import os
import subprocess

import needs
from cipherclock import catalogue
from cipherclock.build import java
from cipherclock.build.cache import cached
from cipherclock.build.programs import Builder, start_command
from cipherclock.common.abi import host_abi
from cipherclock.device.job import launch_line, steps
from cipherclock.plan import plan
from cipherclock.plan.suite import Group, Suite

ONCE = {"samples": 1, "calls": 2, "batch_ms": 0.001, "warmup_ms": 0}
# A launch of two calls never repays the best compiler.
QUICK_JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
EMULATORS = {
    "arm64-v8a": ["qemu-aarch64-static", "-cpu", "cortex-a53"],
    "armeabi-v7a": ["qemu-arm-static", "-cpu", "max"],
}
NATIVE = [name for name, each in catalogue.LIBRARIES.items() if not each.is_java]
JAVA = [name for name, each in catalogue.LIBRARIES.items() if each.is_java and not each.needs_apk]


def select(library, algorithms, timing=ONCE, device=None, **choices):
    """What the plan lets through of one group of cases."""
    protocol = {"native": timing, "java": timing}
    group = Group(libraries=[library], algorithms=algorithms, protocol=protocol, **choices)
    return [each for each in plan.for_device(Suite(cases=[group]), device) if not each.unsupported]


def unsigned(jar):
    """Checking Bouncy Castle's signatures takes most of a short launch."""

    def make(out, _):
        entries = java.entries(jar).items()
        kept = {name: content for name, content in entries if not name.startswith("META-INF/")}
        java.write_jar(out / "library.jar", kept)

    return cached("unsigned", [str(jar)], make) / "library.jar"


def emulator(abi):
    words = EMULATORS.get(abi, ["qemu-x86_64-static"])
    needs.installed(words[0])
    return words


def command(library, abi=None):
    before = emulator(abi) if abi else []
    route = "jvm" if catalogue.LIBRARIES[library].is_java else "native"
    files, _ = Builder().build(abi or host_abi(), library, route)
    return [*before, *start_command(route, [str(path) for path in files.values()])]


def measure(words, plans, cwd=None):
    """Each case that the program reports, with the names of its series."""
    lines = "".join(launch_line.line(each, each.sizes_bytes, "test") + "\n" for each in plans)
    settings = dict(word.split("=", 1) for word in steps.environment(plans[0]))
    done = subprocess.run(
        words, input=lines, capture_output=True, text=True, cwd=cwd, env=os.environ | settings
    )
    reported = [json.loads(line) for line in done.stdout.splitlines()]
    expected = [each.series for each in plans for _ in each.sizes_bytes]
    assert len(reported) == len(expected), (expected[len(reported) :][:1], done.stderr[-2000:])
    return [
        {"algorithm": each.algorithm, "operation": each.operation, "variant": each.variant, **case}
        for each, case in zip(expected, reported, strict=True)
    ]


def failures(cases):
    names = ("algorithm", "operation", "variant", "size_bytes", "reason")
    return [[case[name] for name in names] for case in cases if case["status"] == "failed"]


def measured(cases):
    return {
        (case["algorithm"], case["operation"]) for case in cases if case["status"] == "measured"
    }
