import ast
import csv
from collections import Counter

import msgspec
import pytest

from cipherclock.raw import facts
from cipherclock.raw.schema import Facts
from study import ROOT

CAPTURES = ROOT.parent / "shared/captures"
ANDROID = [
    "[ro.product.model]: [Pixel 7a]",
    "[ro.build.version.release]: [14]",
    "[ro.build.version.sdk]: [34]",
]
# Two small cores and a big one; the kernel lists no fourth CPU, which has gone offline.
CPUINFO = [
    f"{name}\t: {value}"
    for cpu, part in enumerate(["0xd05", "0xd05", "0xd44"])
    for name, value in [
        ("processor", cpu),
        ("Features", "fp aes pmull"),
        ("CPU implementer", "0x41"),
        ("CPU part", part),
    ]
]
PHONE = Facts(
    "0123456789abcdef",
    "arm64-v8a",
    "5.10",
    8 << 30,
    True,
    "aarch64",
    [1800000, 1800000, 2850000, 2850000],
    {"capacity": "81", "charge_full_design": "4385000"},
    CPUINFO,
    ANDROID,
)


def describe(**changes):
    return facts.describe(msgspec.structs.replace(PHONE, **changes))


def test_a_phone_is_described():
    device = describe(
        properties=[*ANDROID, "[ro.soc.manufacturer]: [Google]", "[ro.soc.model]: [GS201]"]
    )
    assert (device.name, device.cpu, device.system) == (
        "pixel-7a-012345",
        "Google GS201",
        "Android 14",
    )
    assert [f"{each.core}: {each}" for each in device.clusters] == [
        "cpu0-1: 2 × Cortex-A55 at 1.80 GHz",
        "cpu2-3: 2 × Cortex-X1 at 2.85 GHz",
    ]
    assert (device.ram_mib, device.battery_percent, device.battery_design_mah) == (8192, 81, 4385)
    assert device.crypto_features == ("aes", "pmull")


def test_a_cpu_that_was_never_online_is_not_taken_for_its_neighbour():
    *_, big, unknown = describe(max_khz=[1800000, 1800000, 2850000, 0]).clusters
    assert (big.core, unknown.core, str(unknown)) == ("cpu2", "cpu3", "1 × offline CPU")


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({}, "phone"),
        ({"binder": False}, "emulated"),
        ({"properties": [*ANDROID, "[ro.kernel.qemu]: [1]"]}, "emulated"),
        ({"properties": [*ANDROID, "[ro.hardware]: [ranchu]"]}, "emulated"),
        ({"kernel_cpu_type": "x86"}, "emulated"),
        ({"properties": []}, "host"),
        ({"properties": [], "cpuinfo": ["flags : sse2"]}, "emulated"),
    ],
)
def test_only_a_real_phone_is_called_one(changes, kind):
    assert describe(**changes).kind == kind


def captured():
    if not CAPTURES.exists():
        return [
            pytest.param(
                "", {}, marks=pytest.mark.skip(reason="the captures of real phones are absent")
            )
        ]
    expected = {}
    for row in csv.reader((CAPTURES / "EXPECTED.tsv").read_text().splitlines(), delimiter="\t"):
        if row[0].startswith("cpuinfo/"):
            expected.setdefault(row[0], {})[row[1]] = row[2]
    return list(expected.items())


@pytest.mark.parametrize(("name", "expected"), captured())
def test_real_phones_cpuinfo_through_the_runner(lab, name, expected):
    phone = lab.add_phone(boot=False)
    phone.cpuinfo = CAPTURES / name
    phone.boot()
    study = lab.study()
    study.configure(rounds=1)
    study.run()
    [raw] = study.folder.glob("data/raw/*.jsonl")
    opening = msgspec.json.decode(raw.read_bytes().partition(b"\n")[0])
    device = facts.describe(msgspec.convert(opening["device"], Facts))

    parts, aes = expected["CPU part lines; aes flag"].split("; ")
    cores = int(expected["processor entries"])
    per_design = Counter()
    for cluster in device.clusters:
        per_design[cluster.design] += cluster.count
    lines_per_part = list(ast.literal_eval(parts).values())
    # Some kernels name one part for all CPUs, or none.
    assert list(per_design.values()) == (lines_per_part if len(lines_per_part) > 1 else [cores])
    assert not any(design.startswith("part") for design in per_design)
    assert ("aes" in device.crypto_features) == (aes == "True")
    assert "Serial" not in raw.read_text()
