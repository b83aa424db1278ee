"""The real JNI library: on this machine's JVM, and as files for Android."""

import shutil
import zipfile

import pytest
from elftools.elf.elffile import ELFFile

import needs
from cipherclock.build import android, java, jni
from cipherclock.build.payload import Payload
from cipherclock.build.programs import start_command
from cipherclock.common.abi import ABIS, host_abi
from cipherclock.plan import plan, suite_file
from launches import launch

GROUP = """cases:
  experiment: jni
  libraries: platform
  algorithms: aes-128-ctr
  sizes: [1, 1000, 1MiB]
  jni: {warmup_ms: 0}
  protocol: {java: {samples: 2, batch_ms: 0.05}}
"""
ARMS = ["cipher", "empty", "direct", "critical", "region", "string"]


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    (path := tmp_path_factory.mktemp("suite") / "jni.yaml").write_text(GROUP)
    planned = plan.for_device(suite_file.load(str(path)), None)
    return {each.arm: each for each in planned if each.series.library == "jni"}


def measured(library, *plans):
    return launch(start_command("jvm", [str(java.harness("jni")), str(library)]), *plans)


def test_every_call_and_its_baseline_pass_the_check_from_no_bytes_to_a_mebibyte(calls):
    assert list(calls) == ARMS
    cases = measured(jni.library(host_abi()), *calls.values())
    assert [case["reason"] for case in cases] == [""] * 20
    assert {case["size_bytes"] for case in cases} == {0, 1, 1000, 2**20}
    assert all(len(case["samples"]) == len(case["baseline"]) == 2 for case in cases)


def test_the_fast_cipher_and_its_baseline_pass_the_check(tmp_path):
    (path := tmp_path / "jni.yaml").write_text(GROUP.replace("aes-128-ctr", "aes-256-gcm"))
    plans = plan.for_device(suite_file.load(str(path)), None)
    cases = measured(jni.library(host_abi()), *(each for each in plans if each.arm == "cipher"))
    assert [(case["reason"], len(case["baseline"])) for case in cases] == [("", 2)] * 3


@pytest.mark.parametrize(
    ("right", "wrong", "failing"),
    [
        ("return ~token;", "return token;", ["empty", "direct", "region"]),
        (
            "(size_t)size_bytes);",
            "(size_t)size_bytes / 2);",
            ["direct", "critical", "region", "string"],
        ),
        ("(size_t)size_bytes, &offset", "(size_t)size_bytes / 2, &offset", ["cipher"]),
        ("done < calls;", "done + 1 < calls;", ARMS[:1] + ARMS[2:]),
    ],
    ids=["wrong token", "half a copy", "half a cipher", "a baseline that stops early"],
)
def test_a_call_that_skips_work_has_no_timing(calls, tmp_path, right, wrong, failing):
    source = shutil.copytree(jni.SOURCES, tmp_path / "jni") / "jni_calls.c"
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    library = jni.library(host_abi(), source.parent)
    failed = [
        arm
        for arm, planned in calls.items()
        if any("samples" not in case for case in measured(library, planned))
    ]
    assert failed == failing


def test_a_missing_library_fails_its_cases_without_naming_a_path(calls, tmp_path):
    [case] = measured(tmp_path / "absent.so", calls["empty"])
    assert (case["status"], case["reason"]) == (
        "failed",
        "the runtime could not load the JNI library",
    )


@pytest.mark.parametrize(
    ("abi", "machine"), list(zip(ABIS, ["AArch64", "ARM", "x64"], strict=True))
)
def test_the_library_needs_nothing_from_the_device(abi, machine):
    with jni.library(abi).open("rb") as file:
        elf = ELFFile(file)
        symbols = [each for each in elf.get_section_by_name(".dynsym").iter_symbols() if each.name]
        tags = {tag.entry.d_tag for tag in elf.get_section_by_name(".dynamic").iter_tags()}
        assert elf.get_machine_arch() == machine
        assert all(each["p_align"] >= 16384 for each in elf.iter_segments("PT_LOAD"))
    assert not tags & {"DT_NEEDED", "DT_TEXTREL"}
    assert all(each["st_shndx"] != "SHN_UNDEF" for each in symbols)
    assert len(symbols) == (jni.SOURCES / "JniCalls.java").read_text().count(" native ")


def test_each_abi_gets_its_own_library_beside_the_dex():
    programs = Payload()
    for abi in ABIS:
        assert programs.program(abi, "jni", "app_process").files[-1].path == jni.library(abi)


def test_the_apk_carries_the_library():
    needs.installed(*needs.APK_TOOLS)
    with zipfile.ZipFile(android.apk("jni")) as apk:
        for abi in ABIS:
            assert apk.read(f"lib/{abi}/libjnicalls.so") == jni.library(abi).read_bytes()


def test_a_phone_is_given_the_pushed_library_by_its_whole_path(lab):
    phone = lab.add_phone()
    phone.add_command("app_process", 'ls "${2#-Dcipherclock.jni=}" >>/data/calls; exit 127')
    study = lab.study()
    (study.folder / "suite.yaml").write_text(f"rounds: 1\n{GROUP}")
    study.run(status=1)
    calls = (phone.data / "calls").read_text().split()
    assert sum(each.startswith("/data/") and each.endswith("libjnicalls.so") for each in calls) == 6
