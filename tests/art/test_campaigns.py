"""Campaigns through adb, on a test phone that has ART."""

import pandas as pd
import pytest

import checkout
import needs
from art.test_harness import MISHAPS
from cipherclock.build import java
from cipherclock.build.payload import Payload
from report.study import text_of
from study import wait_until

BRIEF = "rounds: 1\nprotocol: {java: {samples: 3, batch_ms: 1, warmup_ms: 0, deadline_s: 600}}\n"
EVERY_ROUTE = """
rounds: 2
sizes: [16, 1KiB]
protocol: {java: {samples: 3, batch_ms: 1, warmup_ms: 50, deadline_s: 600}}
cases:
  - {libraries: [platform, bouncycastle], algorithms: aes-128-gcm, operations: encrypt}
  - {libraries: conscrypt, algorithms: sha-256, android_routes: apk}
  - {libraries: keystore, algorithms: ecdsa-p256-sha256, sizes: 16}
  - {experiment: jni, libraries: platform, algorithms: aes-128-ctr, jni: {warmup_ms: 0}}
"""


@pytest.fixture
def phone(lab):
    needs.installed(*needs.APK_TOOLS)
    return lab.add_phone(art=True)


def in_an_app(study, group, library="platform"):
    (study.folder / "suite.yaml").write_text(
        f"{BRIEF}android_routes: apk\ncases: {{libraries: {library}, {group}}}\n"
    )
    return study


def with_mishap(study, phone, mishap, monkeypatch):
    """Gives the study one case, in an app that meets the mishap."""
    harness = java.harness("platform", MISHAPS)
    monkeypatch.setattr(java, "harness", lambda *_: harness)
    programs, prebuilt = Payload(), study.folder.with_name("prebuilt")
    programs.runner("x86_64")
    programs.program("x86_64", "platform", "apk")
    programs.write(prebuilt)
    study.params["payload"] = {"path": str(prebuilt)}
    study.configure()
    phone.write("data/app-options", f"-Dmishap={mishap}")
    return in_an_app(study, "algorithms: md5, sizes: 32")


def test_repro_ends_with_a_report_of_what_art_measured(lab, phone):
    study = lab.study()
    (study.folder / "suite.yaml").write_text(EVERY_ROUTE)
    checkout.copy_into(study.folder)
    checkout.keep_notebooks(study.folder, "overview", "jni")
    study.run("dvc", "repro")

    cases = study.exported().cases
    assert set(cases["status"]) == {"measured"}
    assert set(cases["kind"]) == {"emulated"}
    assert set(cases["library"]) == {"platform", "bouncycastle", "conscrypt", "keystore", "jni"}
    assert set(cases["runtime"]) == {"Dalvik 2.1.0, ART module 11"}
    # The installer said that it had compiled the apps, but this ART has no dex2oat.
    assert set(cases["compilation"]) == {"jit"}
    by_conscrypt = cases[cases["provider"].str.startswith("AndroidOpenSSL")]
    assert set(by_conscrypt["library_version"]) == {"module 1100"}
    summary = pd.read_csv(study.folder / "results/tables/summary.csv", keep_default_na=False)
    of_keystore = summary[summary["library"] == "keystore"]
    assert dict(zip(of_keystore["operation"], of_keystore["variant"], strict=True)) == {
        "sign": "default",
        "verify": "outside Keystore",
    }
    assert "ART module 11" in text_of(study.folder / "results/report/index.html")
    assert not list(phone.data.glob("app/*"))


@pytest.mark.exhaustive
def test_quick_ends_with_a_report_and_no_failed_case(lab, phone):
    study = lab.study()
    study.configure(suite="quick")
    checkout.copy_into(study.folder)
    study.run("dvc", "repro")

    cases = study.exported().cases
    assert "failed" not in set(cases["status"])
    of_java = cases[cases["route"] != "native"]
    assert set(of_java["library"]) == {"platform", "bouncycastle", "jni"}
    assert set(zip(of_java["status"], of_java["runtime"], strict=True)) == {
        ("measured", "Dalvik 2.1.0, ART module 11")
    }
    assert "ART module 11" in text_of(study.folder / "results/report/index.html")


def test_an_app_takes_a_line_longer_than_an_argument(lab, phone):
    sizes = list(range(1, 50))
    # Each size brings three signatures of 512 bytes.
    group = f"algorithms: rsa-4096-pkcs1-sha256, operations: verify, sizes: {sizes}"
    study = in_an_app(lab.study(), group)
    study.run()
    assert list(study.exported().cases["status"]) == ["measured"] * len(sizes)
    # The shell cannot always read what an app leaves there.
    assert not list((phone.folder / "sdcard").iterdir())


def test_an_app_comes_to_the_front_to_get_its_core(lab, phone):
    front = "/data/app/cipherclock.platform/cache/in-front"
    phone.add_command("taskset", f'[ -f {front} ] && /usr/bin/taskset "$@" && echo >/data/pinned')
    study = in_an_app(lab.study(), "algorithms: md5, sizes: 16")
    study.run()
    assert (phone.data / "pinned").exists()
    assert list(study.exported().cases["pinned"]) == [True]


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        ("signal-6", "the app ended early: (withheld)"),
        ("signal-9", "the system killed the payload repeatedly"),
    ],
)
def test_an_app_that_dies_fails_its_case(lab, phone, monkeypatch, mishap, reason):
    study = with_mishap(lab.study(), phone, mishap, monkeypatch)
    assert ("Native crash: Aborted" in study.run()) == (mishap == "signal-6")
    [case] = study.exported().cases.to_dict("records")
    assert case["status"] == "failed"
    assert case["reason"].startswith(reason)


def test_an_app_past_its_deadline_is_stopped(lab, phone, monkeypatch):
    study = with_mishap(lab.study(), phone, "hang", monkeypatch)
    # Uninstalling would stop it too, but only after the whole job.
    phone.add_command("pm", f"[ $1 = uninstall ] && exit\n{(phone.bin / 'pm').read_text()}")
    suite = study.folder / "suite.yaml"
    suite.write_text(suite.read_text().replace("deadline_s: 600", "deadline_s: 3"))
    study.run()
    assert "passed its deadline" in study.exported().cases["reason"].item()
    wait_until(lambda: "dalvikvm" not in phone.shell("readlink /proc/[0-9]*/exe"))
