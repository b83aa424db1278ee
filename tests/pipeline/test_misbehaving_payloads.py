import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from study import CASES, CIPHERCLOCK, SUITE, finish, wait_until


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "signal 11"),
        ("abort", 'signal 6; it last said: "md5.c": out of range'),
        ("hang", "deadline"),
    ],
)
def test_a_payload_that_dies_costs_only_its_own_launch(study, faults, fault, reason):
    # Only MD5 meets the fatal size. A hang waits out the deadline, so there is one round.
    suite = SUITE.replace("rounds: 3", "rounds: 1").replace("deadline_s: 600", "deadline_s: 5")
    extra = "  - {libraries: openssl, algorithms: md5, sizes: 77}\n"
    (study.folder / "suite.yaml").write_text(suite + extra)
    faults.set(f"{fault} 77")
    assert reason in study.run()

    exported = study.exported()
    cases = exported.cases
    failed = cases[cases["status"] == "failed"]
    assert len(cases) == 7
    assert set(failed["algorithm"]) == {"md5"}
    assert 77 in set(failed["size_bytes"])
    assert failed["reason"].str.contains(reason.partition(";")[0]).all()
    assert "md5.c" not in "".join(path.read_text() for path in study.folder.glob("data/raw/*"))
    assert len(exported.samples) == 3 * (len(cases) - len(failed))


def test_a_payload_that_the_system_kills_goes_on_where_it_was(study, faults):
    faults.set("killed-once 5")
    study.run()
    study.assert_complete()
    assert faults.cases_begun() == CASES + 1


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_no_child_of_a_payload_outlives_the_job(study, faults, is_interrupted):
    def in_its_folder():
        found = subprocess.run(
            "readlink /proc/[0-9]*/cwd", shell=True, capture_output=True, text=True
        )
        return found.stdout.splitlines().count(str(faults.root))

    study.configure(rounds=1)
    faults.set(f"daemon {2 * is_interrupted}")
    process = study.start()
    if is_interrupted:
        # The runner, the payload, and two daemons for each of two cases.
        wait_until(lambda: in_its_folder() >= 6, process)
        process.send_signal(signal.SIGINT)
    finish(process, 130 * is_interrupted)
    assert in_its_folder() == 0


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("wrong-once 8", "differs from the reference"), ("crash-once 8", "signal 11")],
)
def test_a_case_that_fails_in_one_launch_has_no_timing_in_any(study, faults, fault, reason):
    faults.set(fault)
    assert reason in study.run()
    exported = study.exported()
    failed = exported.cases[exported.cases["status"] == "failed"]
    assert all(sorted(own) == [1, 2, 3] for _, own in failed.groupby("size_bytes")["launch"])
    assert "it failed in another launch" in set(failed["reason"])
    for timed in (exported.samples, exported.warmup):
        assert (
            timed.astype({"algorithm": "str"}).merge(failed, on=["algorithm", "size_bytes"]).empty
        )
    assert len(exported.samples) == 3 * (CASES - len(failed))


def test_a_prebuilt_payload_that_was_changed_is_refused(study, faults):
    [program] = study.folder.with_name("prebuilt").glob("*/openssl")
    program.write_bytes(program.read_bytes() + b"\0")
    assert f"{program}: missing, or not the file" in study.run(status=2)
    assert faults.cases_begun() == 0


@pytest.mark.parametrize(("stated", "line"), [({}, 1), ({"line_version": 2}, 2)])
def test_a_payload_of_another_launch_line_is_refused_before_measuring(study, stated, line):
    prebuilt = Path(study.use_faulty_payload().params["payload"]["path"])
    manifest = json.loads((prebuilt / "manifest.json").read_text())
    for entry in manifest.values():
        del entry["line_version"]
        entry.update(stated)
    (prebuilt / "manifest.json").write_text(json.dumps(manifest))
    for command in (["stage", "measure"], ["run", "--payload", prebuilt]):
        printed = study.run(*CIPHERCLOCK, *command, status=2)
        assert f"it reads launch line {line}, and this version writes line 3" in printed
        assert "To build a new one, empty payload.path" in printed
    assert not list(study.folder.parent.rglob("*.jsonl"))

    # What the study built for itself is built again.
    shutil.copytree(prebuilt, study.folder / "build/payload")
    study.params["payload"] = {}
    study.configure()
    study.run()
    study.assert_complete()
