"""What is final in the store, and what is tried again."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from study import CASES, CIPHERCLOCK, SUITE, Study, finish, wait_until

pytestmark = pytest.mark.slow

FILES = """\
rounds: 2
storage: {card: FOLDER}
protocol: {native: &brief {samples: 1, batch_ms: 0.1, warmup_ms: 0}, java: *brief}
cases:
  - {libraries: [openssl, platform], algorithms: aes-128-ctr, operations: encrypt, scopes: file,
     sizes: [16, 64KiB]}
"""


@pytest.fixture
def with_files(tmp_path):
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(FILES.replace("FOLDER", str(tmp_path / "card")))
    return study


def outcomes(study):
    return study.exported().cases.groupby(["status", "reason"]).size().to_dict()


def test_a_folder_that_was_missing_is_tried_again(with_files, tmp_path):
    with_files.run()
    [raw] = with_files.folder.glob("data/raw/*.jsonl")
    before = raw.read_bytes()
    assert "measuring 8 again, because of this fault last time" in with_files.run()
    assert raw.read_bytes() == before
    (tmp_path / "card").mkdir()
    with_files.run()
    assert outcomes(with_files) == {("measured", ""): 8}
    assert "reusing 8 of 8" in with_files.run()


def test_a_disk_that_was_full_is_tried_again(with_files, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a test mount a small disk")
    (tmp_path / "card").mkdir()
    script = 'mount -t tmpfs -o size=160k none "$1" && "${@:2}"'
    small = ["unshare", "-rm", "bash", "-c", script, "-", tmp_path / "card"]
    with_files.run(*small, *CIPHERCLOCK, "stage", "measure")
    failed = with_files.exported().cases.query("status == 'failed' and size_bytes > 16")
    assert list(failed["reason"]) == ["a file cannot be read or written"] * 4
    with_files.run()
    assert outcomes(with_files) == {("measured", ""): 8}
    assert set(with_files.exported().cases["launch"]) == {1, 2}


@pytest.mark.parametrize("targets", [["host"], []])
def test_a_failed_output_check_outlasts_fewer_rounds(study, faults, targets):
    faults.set(f"wrong-once {CASES}")
    study.run()
    study.configure(rounds=2, targets=targets)
    assert "differs from the reference" in study.run()
    assert sorted(outcomes(study).values()) == [1, 2, 10]
    assert outcomes(study)["failed", "it failed in another launch"] == 2


def test_a_failed_output_check_outlasts_another_protocol(study, faults):
    faults.set(f"wrong-once {CASES}")
    study.run()
    (study.folder / "suite.yaml").write_text(SUITE.replace("samples: 3", "samples: 4"))
    study.run()
    assert outcomes(study)["failed", "it failed in another launch"] == 3


def test_going_back_to_a_payload_goes_back_to_its_results(study):
    study.run()
    first, faulty = study.exported().samples, study.params.pop("payload")
    study.configure()
    assert f"measuring {CASES} again, because their program changed" in study.run()
    study.params["payload"] = faulty
    for targets in (["host"], []):
        study.configure(targets=targets)
        study.run()
        assert study.exported().samples.equals(first)


def test_a_missing_jvm_is_named_with_its_remedy(tmp_path):
    study, tools = Study(tmp_path / "study"), tmp_path / "tools"
    (study.folder / "suite.yaml").write_text(SUITE.replace("openssl", "platform"))
    study.run(*CIPHERCLOCK, "stage", "build")
    study.params["payload"] = {"path": str((study.folder / "build/payload").rename(tmp_path / "p"))}
    study.configure()
    tools.mkdir()
    for name in ("mkdir", "ls", "cat", "rm", "mv", "chmod", "uname", "sha256sum"):
        (tools / name).symlink_to(shutil.which(name))
    study.env["PATH"] = str(tools)
    printed = study.run(sys.executable, "-m", "cipherclock", "stage", "measure", status=1)
    assert "cannot start java" in printed
    assert "comes with a JDK" in printed


@pytest.mark.parametrize("out", ["first", pytest.param("second", marks=pytest.mark.exhaustive)])
def test_run_comes_back_for_what_it_left_on_a_device(study, faults, out):
    command = [*CIPHERCLOCK, "run", "--suite", "suite.yaml", "--payload", "../prebuilt", "--out"]
    faults.set("gate 4")
    process = study.start(*command, "first")
    wait_until(lambda: faults.cases_begun() > 4, process)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process, -signal.SIGKILL)
    faults.set("none")
    [journal] = faults.root.glob("jobs/*/journal.jsonl")
    wait_until(lambda: b'"record":"end"' in journal.read_bytes())

    printed = study.run(*command, out)
    assert ("Resuming" if out == "first" else "collected what an unfinished run left") in printed
    [raw] = study.folder.glob("first/raw/*/*.jsonl")
    assert raw.read_text().count('"record":"case"') == CASES
    assert faults.cases_begun() == CASES * (1 if out == "first" else 2)
    assert not list(faults.root.glob("jobs/*"))
    assert "Resuming" not in study.run(*command, out)
