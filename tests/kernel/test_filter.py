"""The runner and the payloads of each ABI, under the filter on system calls that apps have."""

import shutil
import signal
import subprocess

import pytest

from cipherclock.build import native, toolchain
from cipherclock.common import resources
from cipherclock.common.abi import host_abi
from kernel import jobs
from kernel.machine import Machine
from payloads import NATIVE
from study import wait_until

ARM = ["arm64-v8a", "armeabi-v7a"]


def job_of(abi, libraries):
    """Each library's keys and random numbers, and each part of the harness that asks the kernel."""
    usual = {"libraries": "mbedtls", "algorithms": "aes-128-ctr", "operations": "encrypt"}
    usual["sizes"] = [64]
    return jobs.steps_of(
        abi,
        {"libraries": libraries, "algorithms": "x25519", "operations": "keygen"},
        usual | {"scopes": "file"},
        usual | {"experiment": "threads", "threads": {"most": 2, "window_s": 0.01}},
        usual | {"experiment": "first-call"},
    )


def assert_measured(journal, folder, libraries):
    cases = jobs.tables(journal, folder).cases
    assert set(zip(cases["status"], cases["reason"], strict=True)) == {("measured", "")}
    assert set(cases["library"]) == set(libraries)


@pytest.mark.parametrize(
    "libraries",
    [["mbedtls", "wolfcrypt"], pytest.param(NATIVE, marks=pytest.mark.exhaustive)],
    ids=["some", "all"],
)
def test_on_both_arm_abis(libraries, tmp_path):
    files = {
        f"{abi}/{name}": path for abi in ARM for name, path in jobs.programs(abi, libraries).items()
    }
    with Machine(tmp_path, "4k", files) as machine:
        for abi in ARM:
            journal = jobs.run(machine, abi, job_of(abi, libraries), prefix="./filtered")
            assert_measured(journal, tmp_path, libraries)
            assert " idle " in machine.run(f"cd /{abi}; ./filtered ./runner . poll job 999999")


def test_on_this_computer(tmp_path):
    def runner(*words):
        command = ["./filtered", "./runner", ".", *words]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout

    for folder in ("payload", "job"):
        (tmp_path / folder).mkdir()
    for name, path in jobs.programs(host_abi(), NATIVE).items():
        shutil.copy(path, tmp_path / name)
    (tmp_path / "job/steps").write_bytes(job_of(host_abi(), NATIVE))
    assert b"pid:[" in runner("boot")
    runner("start", "job")
    wait_until(lambda: b" idle " in runner("poll", "job", "999999999"))
    assert_measured((tmp_path / "job/journal.jsonl").read_bytes(), tmp_path, NATIVE)


def test_any_other_forbidden_call_ends_the_program_and_is_named(tmp_path):
    (tmp_path / "ask.c").write_text("#include <unistd.h>\nint main(void) { return getpgid(0); }\n")
    sources = [tmp_path / "ask.c", *resources.PAYLOAD_SOURCES.glob("native/filter.[ch]")]
    program = native.executable("ask", toolchain.zig(host_abi()), sorted(sources), None)
    filtered = jobs.programs(host_abi(), [])["filtered"]
    done = subprocess.run([filtered, program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == -signal.SIGSYS
    assert done.stderr.startswith("the system forbids system call ")
