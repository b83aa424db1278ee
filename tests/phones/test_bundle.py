import json
import subprocess
import tarfile

import pandas as pd
import pytest

from cipherclock.build import sources
from study import CASES, CIPHERCLOCK, SUITE, Study, wait_until

FOLDER = "sdcard/my 'bundle' $(x)"
RUN = "cd /sdcard/my*; sh run.sh 2>&1; echo status $?"


def make_bundle(study, folder, *more):
    study.run(
        *CIPHERCLOCK,
        "bundle",
        "--suite",
        "suite.yaml",
        "--abi",
        "x86_64",
        "--out",
        "b.tar.gz",
        *more,
    )
    folder.mkdir()
    subprocess.run(["tar", "xzf", study.folder / "b.tar.gz", "-C", folder], check=True)


def test_a_bundle_resumes_after_android_kills_it_and_its_results_are_accepted(lab):
    phone, study = lab.add_phone(), lab.study([]).use_faulty_payload()
    make_bundle(study, phone.folder / FOLDER, "--payload", "../prebuilt")
    phone.faults.set("gate 4")
    started = lab.spawn([*lab.adb_command, "-s", phone.serial, "shell", RUN])
    wait_until(lambda: phone.faults.cases_begun() > 4)
    assert "It is measuring already" in phone.shell(RUN)
    assert (phone.data / "stay_on_while_plugged_in").read_text() == "7\n"
    # First the runner alone, which run.sh starts again; then everything.
    phone.kill("runner")
    wait_until(lambda: phone.faults.cases_begun() > 5)
    phone.power_off()
    lab.end(started)
    phone.faults.set("none")
    phone.boot()
    assert "status 0" in phone.shell(RUN)
    assert "Already finished" in phone.shell(RUN)
    assert phone.faults.cases_begun() == CASES + 2

    [results] = (phone.folder / FOLDER).glob("results/*.jsonl")
    study.run(*CIPHERCLOCK, "analyze", results, "--out", "out")
    summary = pd.read_csv(study.folder / "out/tables/summary.csv")
    assert list(summary["launches"]) == [3] * 6
    assert set(summary["device"]) == {f"test-phone-{phone.id[:6]}"}

    study.params["imports"] = [str(results.parent)]
    study.configure()
    study.run()
    study.run(*CIPHERCLOCK, "stage", "tidy")
    assert len(pd.read_parquet(study.folder / "data/tidy/samples.parquet")) == 3 * CASES


def test_a_bundle_outlives_the_shell_that_started_it(lab):
    phone, study = lab.add_phone(), lab.study([]).use_faulty_payload()
    make_bundle(study, phone.folder / FOLDER, "--payload", "../prebuilt")
    phone.faults.set("gate 4")
    # With a terminal, as when it is typed. The file `gone` shows that the hang-up has come.
    pass_on = 'trap "" HUP; kill -HUP 0; : >/data/gone'
    typed = f"cd /sdcard/my*; trap '{pass_on}' HUP; sh run.sh & wait"
    shell = lab.spawn([*lab.adb_command, "-s", phone.serial, "shell", "-tt", typed])
    wait_until(lambda: phone.faults.cases_begun() > 4)
    assert (phone.data / "stay_on_while_plugged_in").read_text() == "7\n"
    lab.end(shell)
    wait_until((phone.data / "gone").exists)
    phone.faults.set("none")
    wait_until(lambda: "run.sh" not in phone.shell("cat /proc/[0-9]*/cmdline"))
    [results] = (phone.folder / FOLDER).glob("results/*.jsonl")
    assert results.read_text().count('"record":"case"') == CASES
    assert (phone.data / "stay_on_while_plugged_in").read_text() == "0\n"


@pytest.mark.exhaustive
def test_a_bundle_runs_on_plain_linux_with_its_jvm(tmp_path):
    study = Study(tmp_path / "study")
    suite = SUITE.replace("openssl", "[mbedtls, platform]").replace(
        "protocol:", "protocol:\n  java: {warmup_ms: 0}"
    )
    (study.folder / "suite.yaml").write_text(suite)
    make_bundle(study, study.folder / "bundle", "--rounds", "1")
    study.env["HOME"] = str(tmp_path)
    study.run("sh", "bundle/run.sh")
    study.run(*CIPHERCLOCK, "analyze", "bundle/results", "--out", "out")
    summary = pd.read_csv(study.folder / "out/tables/summary.csv")
    assert summary.groupby(["kind", "route"]).size().to_dict() == {
        ("host", "native"): 6,
        ("host", "jvm"): 6,
    }


@pytest.mark.parametrize("command", ["describe", "run"])
def test_a_bundle_names_a_forbidden_system_call(lab, command):
    phone, study = lab.add_phone(), lab.study([])
    make_bundle(study, phone.folder / FOLDER)
    [runner] = (phone.folder / FOLDER).glob("payload/*-runner")
    runner.rename(phone.data / "runner").chmod(0o755)
    runner.write_text(f'#!/bin/sh\n[ $2 != {command} ] || kill -SYS $$\nexec /data/runner "$@"\n')
    assert "ended it with SIGSYS" in phone.shell(RUN)


def test_a_bundle_for_another_abi_says_so(lab):
    phone, study = lab.add_phone(), lab.study([])
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    make_bundle(study, phone.folder / FOLDER, "--abi", "arm64-v8a")
    assert "for arm64-v8a, does not run here" in phone.shell(RUN)


def records(path, kind):
    found = map(json.loads, path.read_text().splitlines())
    return [each for each in found if each["record"] == kind]


def test_one_script_gives_each_phone_and_each_run_its_own_id_and_seed(lab):
    phones, study = [lab.add_phone(), lab.add_phone()], lab.study([])
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "mbedtls"))
    bundle = (*CIPHERCLOCK, "bundle", "--suite=suite.yaml", "--abi=x86_64")
    assert "run `sh b.sh`" in study.run(*bundle, "--out=b.sh")
    study.run(*bundle, "--out=same.sh")
    script = (study.folder / "b.sh").read_bytes()
    assert script == (study.folder / "same.sh").read_bytes()

    results = []
    for phone, folder in ((phones[0], ""), (phones[0], ""), (phones[1], "'my $(results)'")):
        (phone.folder / "sdcard/b.sh").write_bytes(script)
        *_, named, status = phone.shell(f"cd /sdcard; sh b.sh {folder}; echo $?").splitlines()
        assert status == "0"
        results.append(phone.folder / named[1:])
    assert set(phones[0].data.glob("local/tmp/cipherclock-results/*")) == set(results[:2])
    assert list(phones[1].folder.glob("sdcard/my $(results)/*")) == results[2:]
    assert not list(phones[0].data.glob("local/tmp/.cipherclock*"))
    runs = [run for each in results for run in records(each, "run")]
    assert len({each["seed"] for each in runs}) == len({each["campaign"] for each in runs}) == 3
    assert [len(records(each, "case")) for each in results] == [CASES] * 3
    study.run(*CIPHERCLOCK, "analyze", *results, "--out", "out")
    summary = pd.read_csv(study.folder / "out/tables/summary.csv")
    assert set(zip(summary["device"], summary["launches"], strict=True)) == {
        (f"test-phone-{phones[0].id[:6]}", 6),
        (f"test-phone-{phones[1].id[:6]}", 3),
    }

    (phones[1].folder / "sdcard/b.sh").write_bytes(script[:-100])
    assert "This script is not whole" in phones[1].shell("sh /sdcard/b.sh 2>&1")


def test_a_phone_s_bundle_has_its_licences_and_no_desktop_jars(tmp_path):
    def packed(*more):
        study.run(*CIPHERCLOCK, "bundle", "--suite=suite.yaml", "--abi=arm64", "--out=b", *more)
        with tarfile.open(study.folder / "b") as bundle:
            return {each.name: bundle.extractfile(each).read() for each in bundle}

    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "[wolfcrypt, bouncycastle]"))
    desktop_jar = sources.pinned("bouncycastle").fetch().read_bytes()
    contents = packed()
    assert desktop_jar not in contents.values()
    assert b"one made with --jvm" in contents["steps/linux"]
    assert b"GNU GENERAL PUBLIC LICENSE" in contents["licences/wolfcrypt-COPYING.txt"]
    assert b"Legion of the Bouncy Castle" in contents["licences/bouncycastle-LICENSE.txt"]
    assert b"Rich Felker" in contents["licences/musl-COPYRIGHT.txt"]
    assert desktop_jar in packed("--jvm").values()
