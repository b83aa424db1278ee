"""Campaigns over the real adb server and adbd."""

import re
import socket
import sys

import pandas as pd
import pytest

import checkout
from cipherclock.build.payload import Payload
from cipherclock.targets.adb import Server
from cipherclock.targets.base import Unreachable
from payloads import emulator
from phones.phone import can_emulate
from report.study import text_of
from study import CASES, CIPHERCLOCK, SUITE, finish, wait_until

AWKWARD = "Pixel \"7\" <b>a</b> $(touch /data/pwned) 'x' é"


@pytest.mark.exhaustive
def test_dvc_repro_with_three_phones_gives_one_report(lab):
    phones = [lab.add_phone(), lab.add_phone(), lab.add_phone(model=AWKWARD)]
    study = lab.study()
    study.params["payload"] = {"abis": ["x86_64"]}
    study.configure()
    checkout.copy_into(study.folder)
    checkout.keep_notebooks(study.folder, "overview", "throughput")
    study.run("dvc", "repro")

    study.assert_complete(devices=3)
    devices = study.exported().devices
    assert set(devices["kind"]) == {"emulated"}
    assert sorted(devices["model"]) == [AWKWARD, "Test Phone", "Test Phone"]
    assert {name[-6:] for name in devices["device"]} == {phone.id[:6] for phone in phones}
    summary = pd.read_csv(study.folder / "results/tables/summary.csv")
    assert set(summary["device"]) == set(devices["device"])
    report = text_of(study.folder / "results/report/index.html")
    assert all(name in report for name in devices["device"])
    assert "&lt;b&gt;a" in report
    assert "<b>a</b>" not in report
    assert not (phones[2].data / "pwned").exists()
    for raw in study.folder.glob("data/raw/*"):
        assert not re.search("SERIAL0123|127.0.0.1", raw.read_text())


@pytest.mark.exhaustive
def test_seventeen_phones_need_under_300_mb(lab):
    for _ in range(17):
        lab.add_phone()
    study = lab.study()
    # Through a small parent, since a child's peak starts at that of the process that made it.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print('peak_kib', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    # Built first, or the compiler's peak would count as the collector's.
    programs = Payload()
    programs.runner("x86_64")
    programs.program("x86_64", "openssl", "native")
    printed = study.run(sys.executable, "-c", parent, *CIPHERCLOCK, "stage", "measure")
    peak_bytes = 1024 * int(re.search(r"peak_kib (\d+)", printed)[1])
    print(f"the collector's peak: {peak_bytes / 1e6:.0f} MB")
    assert peak_bytes < 300e6
    study.assert_complete(devices=17)


@pytest.mark.parametrize(
    "abi", ["arm64-v8a", pytest.param("armeabi-v7a", marks=pytest.mark.exhaustive)]
)
def test_an_arm_payload_goes_the_whole_way(lab, abi):
    emulator(abi)
    if not can_emulate(abi):
        pytest.skip("needs binfmt_misc in a user namespace (Linux 6.7)")
    lab.add_phone(abi=abi)
    study = lab.study()
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    study.run()
    study.assert_complete()
    assert study.exported().devices[["abi", "kind"]].values.tolist() == [[abi, "emulated"]]


def test_only_what_changed_is_pushed_and_the_rest_is_cleaned_up(lab):
    phone, study = lab.add_phone(), lab.study()
    study.run()
    [program] = phone.root.glob("payload/*-openssl")
    pushed, content, device_id = program.stat(), program.read_bytes(), phone.id
    study.configure(name="second")
    study.run()
    assert program.stat().st_ctime_ns == pushed.st_ctime_ns

    program.write_bytes(content[:-1])
    study.configure(name="third")
    study.run()
    assert program.read_bytes() == content

    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    study.run()
    assert sorted(path.name[17:] for path in phone.root.glob("payload/*")) == ["mbedtls", "runner"]
    assert not list(phone.root.glob("jobs/*"))
    assert phone.id == device_id


def test_the_phone_is_kept_awake_and_the_setting_is_put_back_even_after_a_crash(lab):
    phone, study = lab.add_phone(), lab.study().use_faulty_payload()
    setting = phone.data / "stay_on_while_plugged_in"
    setting.write_text("2\n")
    phone.faults.set("gate 1")
    process = study.start()
    wait_until(study.stored_cases, process)
    assert setting.read_text() == "7\n"
    process.kill()
    finish(process, -9)
    phone.faults.set("none")
    study.run()
    assert setting.read_text() == "2\n"
    study.configure(name="second")
    setting.unlink()
    study.run()
    assert not setting.exists()


def test_an_old_phone_measures_native_code_and_says_why_not_java(lab):
    phone, study = lab.add_phone(sdk=19), lab.study()
    (phone.bin / "sha256sum").unlink()
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "[openssl, platform]"))
    study.run()
    cases = study.exported().cases
    assert cases.groupby(["library", "status", "reason"]).size().to_dict() == {
        ("openssl", "measured", ""): CASES,
        ("platform", "unsupported", "the Java payload needs Android 8 or newer"): CASES,
    }


def test_a_server_elsewhere_and_a_serial_are_targets_too(lab):
    first, second = lab.add_phone(), lab.add_phone()
    port = lab.env["ANDROID_ADB_SERVER_PORT"]
    study = lab.study([f"adb://127.0.0.1:{port}/{first.serial}"])
    del study.env["ANDROID_ADB_SERVER_PORT"]
    study.run()
    study.assert_complete()
    assert not (second.root / "id").exists()

    # Like a phone on Wi-Fi that the server has not met.
    lab.adb("disconnect", second.serial)
    study.env |= lab.env
    study.configure(targets=[second.serial])
    study.run()
    study.assert_complete(devices=2)


def test_a_silent_server_elsewhere_starts_none_here(tmp_path, monkeypatch):
    adb = tmp_path / "adb"
    adb.write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    adb.chmod(0o755)
    monkeypatch.setenv("ADBUTILS_ADB_PATH", str(adb))
    with socket.socket() as silent:
        silent.bind(("127.0.0.2", 0))
        with pytest.raises(Unreachable, match="`adb devices` works there"):
            Server(*silent.getsockname()).states()
    assert not (tmp_path / "started").exists()


def test_an_awkward_serial_stays_text(lab):
    lab.add_phone()
    serial = "a b'\"$(touch pwned)"
    study = lab.study([serial])
    assert f"{serial}: no such device is attached" in study.run(status=1)
    assert not list(study.folder.rglob("pwned"))


def test_run_measures_on_phones_and_the_host_at_once(lab):
    lab.add_phone()
    study = lab.study()
    study.run(
        *CIPHERCLOCK,
        "run",
        "--suite",
        "suite.yaml",
        "--target",
        "adb",
        "--target",
        "host",
        "--out",
        "out",
    )
    kinds = pd.read_csv(study.folder / "out/tables/summary.csv")["kind"]
    assert kinds.value_counts().to_dict() == {"emulated": 6, "host": 6}
