"""Termux's route, through a real sshd, in a home folder with quotes and `$()` in its name."""

import shutil
from pathlib import Path

import pytest

import needs
from phones.phone import TERMUX_HOME
from study import CASES, Faults, finish, wait_until

DIRECT = "termux://127.0.0.1:8022"


@pytest.fixture
def phone(lab):
    phone = lab.add_phone()
    for name in ("termux-wake-lock", "termux-wake-unlock"):
        phone.add_command(name, f"echo {name} >>/data/calls")
    return phone


@pytest.mark.parametrize("target", [DIRECT, "termux"])
def test_a_campaign_directly_and_through_adb_forward(lab, phone, target):
    phone.start_sshd()
    study = lab.study([target])
    study.run()
    study.assert_complete()
    assert (phone.folder / TERMUX_HOME / ".cipherclock/id").exists()
    assert (phone.data / "calls").read_text() == "termux-wake-lock\ntermux-wake-unlock\n"
    assert not lab.adb("forward", "--list").strip()


def test_a_phone_that_is_also_listed_over_adb_is_measured_once(lab, phone):
    phone.start_sshd()
    other = lab.add_phone()
    study = lab.study([DIRECT, "adb"])
    assert f"{phone.serial} is the same device as {DIRECT}" in study.run()
    study.assert_complete(devices=2)
    # Whatever their order, it goes on under the id that the campaign knows.
    study.configure(targets=["adb", DIRECT])
    assert study.run().count(f"reusing {CASES} of {CASES}") == 2
    study.assert_complete(devices=2)

    (phone.root / "id").write_text(f"{other.id}\n")
    study.configure(name="restored", targets=["adb"])
    assert "it has the id of another device" in study.run(status=1)


def test_the_job_outlives_a_dropped_forward(lab, phone):
    phone.start_sshd()
    study, faults = (
        lab.study(["termux"]).use_faulty_payload(),
        Faults(phone.folder / TERMUX_HOME / ".cipherclock"),
    )
    study.configure(patience_s=300)
    faults.set("gate 4")
    process = study.start()
    wait_until(lambda: study.stored_cases() == 4, process)
    phone.stop_adbd()
    assert any("trying again" in line for line in process.stderr)
    faults.set("none")
    phone.start_adbd(connect=False)
    finish(process)
    study.assert_complete()
    assert faults.cases_begun() == CASES


def test_without_sshd_the_message_says_how_to_start_it(lab, phone):
    (lab.folder / "ssh_config").write_text("IdentityAgent none\n")
    assert "pkg install openssh" in lab.study([DIRECT]).run(status=1)


@pytest.mark.exhaustive
def test_the_phone_compiles_against_its_own_packages(lab, phone):
    """Debian's clang and OpenSSL stand in for Termux's."""
    needs.installed("clang", "/usr/include/openssl/evp.h")
    phone.start_sshd()
    study = lab.study([DIRECT])
    study.params["payload"] = {"compiler": "termux"}
    study.configure()
    assert "pkg install clang" in study.run(status=1)
    (phone.bin / "ld").symlink_to(Path(shutil.which("ld")).resolve())
    # With a copy of the library that can be changed.
    phone.add_command("clang", f'exec {Path(shutil.which("clang")).resolve()} -B /data "$@"')
    library = shutil.copy(next(Path("/usr/lib").glob("*/libcrypto.so")), phone.data)
    study.run()
    study.assert_complete()
    assert study.exported().cases["build"].str.contains("clang .* on the device").all()

    assert "reusing 18 of 18" in study.run()
    with Path(library).open("ab") as upgraded:
        upgraded.write(b"\0")
    assert "their program changed" in study.run()
