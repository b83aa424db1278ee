"""No finished case is lost or doubled, whatever happens to the measurer or its files."""

import os
import shutil
import signal
import subprocess

import pytest

from study import CASES, CIPHERCLOCK, SUITE, Study, finish, wait_until

pytestmark = pytest.mark.slow

# Within the second launch, so that a launch is left half done.
GATE = 4


def start_and_hold(study, faults):
    faults.set(f"gate {GATE}")
    process = study.start()
    wait_until(lambda: study.stored_cases() == GATE and faults.cases_begun() > GATE, process)
    return process


def test_a_second_run_measures_nothing_and_says_how_to(study, faults):
    study.run()
    printed = study.run()
    assert f"reusing {CASES} of {CASES}" in printed
    assert "campaign.name" in printed
    assert faults.cases_begun() == CASES
    study.assert_complete()


def test_a_new_name_measures_afresh_and_the_old_one_is_kept(study, faults):
    study.run()
    first = study.exported().samples
    study.configure(name="second")
    study.run()
    assert not study.exported().samples.equals(first)
    study.configure(name="test")
    study.run()
    assert study.exported().samples.equals(first)
    assert faults.cases_begun() == 2 * CASES


def test_more_rounds_add_to_the_earlier_ones(study, faults):
    study.configure(rounds=2)
    study.run()
    study.configure(rounds=3)
    study.run()
    study.assert_complete()
    assert faults.cases_begun() == CASES


def test_another_protocol_is_not_mixed_with_the_first(study):
    study.run()
    (study.folder / "suite.yaml").write_text(SUITE.replace("samples: 3", "samples: 4"))
    study.run()
    study.assert_complete()
    assert len(study.exported().samples) == 4 * CASES


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_device_and_the_next_run_resumes(study, faults, number):
    process = start_and_hold(study, faults)
    os.killpg(process.pid, number)
    assert "run again to resume" in finish(process, 130)
    assert not list(faults.root.glob("jobs/*"))
    faults.set("none")
    assert f"reusing {GATE} of {CASES}" in study.run()
    study.assert_complete()
    # The case that was held at the gate had begun, but not finished.
    assert faults.cases_begun() == CASES + 1


def test_after_kill_9_the_next_run_follows_the_orphaned_job(study, faults):
    process = start_and_hold(study, faults)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process, -signal.SIGKILL)
    successor = study.start()
    assert "collecting the job" in successor.stderr.readline()
    faults.set("none")
    finish(successor)
    study.assert_complete()
    assert faults.cases_begun() == CASES


def test_an_orphan_of_another_campaign_is_stopped_and_stored_there(study, faults):
    process = start_and_hold(study, faults)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process, -signal.SIGKILL)
    shutil.rmtree(study.store / "test")
    study.configure(name="second")
    successor = study.start()
    wait_until(lambda: faults.cases_begun() > GATE + 1, successor)
    faults.set("none")
    finish(successor)
    study.configure(name="test")
    assert f"reusing {GATE} of {CASES}" in study.run()
    study.assert_complete()


def test_an_orphan_of_another_study_never_runs_beside_a_new_job(study, faults, tmp_path):
    process = start_and_hold(study, faults)
    os.killpg(process.pid, signal.SIGKILL)
    finish(process, -signal.SIGKILL)
    other = Study(tmp_path / "other").use_faulty_payload()
    successor = other.start()
    assert any("waiting for another job" in line for line in successor.stderr)
    assert faults.cases_begun() == GATE + 1
    faults.set("none")
    finish(successor)
    study.run()
    for each in (study, other):
        each.assert_complete()
    assert faults.cases_begun() == 2 * CASES


def test_of_two_runs_at_once_the_second_waits_and_reuses(study, faults):
    first = start_and_hold(study, faults)
    second = study.start()
    assert "waiting for another cipherclock" in second.stderr.readline()
    faults.set("none")
    finish(first)
    assert f"reusing {CASES} of {CASES}" in finish(second)
    study.assert_complete()
    assert faults.cases_begun() == CASES


def test_a_full_disk_is_an_error_that_loses_nothing(study, faults, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a test mount a small disk")
    small = tmp_path / "small"
    small.mkdir()
    script = """mount -t tmpfs -o size=12k none "$1" && CIPHERCLOCK_STORE="$1" "${@:3}"
        status=$?; cp -r "$1" "$2"; exit $status"""
    command = ["unshare", "-rm", "bash", "-c", script, "-", small, study.store]
    printed = study.run(*command, *CIPHERCLOCK, "stage", "measure", status=1)
    assert "No space left on device" in printed
    assert study.stored_cases() < CASES
    study.run()
    study.assert_complete()
    # Stopping the job may have cut one case short.
    assert faults.cases_begun() <= CASES + 1


def cut_last_case_in_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: content.rindex(b'"samples":[')])


def test_a_line_cut_in_half_in_the_store_costs_only_that_case(study, faults):
    study.run()
    shutil.rmtree(study.folder / "data")
    cut_last_case_in_half(next(study.store.glob("test/*.jsonl")))
    assert f"reusing {CASES - 1} of {CASES}" in study.run()
    study.assert_complete()
    assert faults.cases_begun() == CASES + 1


@pytest.mark.parametrize("damaged", ["study/data/raw/*.jsonl", "study-store/test/*.jsonl"])
def test_either_copy_mends_the_other(study, faults, tmp_path, damaged):
    study.run()
    before = study.exported().samples
    cut_last_case_in_half(next(tmp_path.glob(damaged)))
    study.run()
    assert study.exported().samples.equals(before)
    assert faults.cases_begun() == CASES


def test_damage_in_the_middle_of_the_store_is_named_and_measured_again(study, faults):
    study.run()
    shutil.rmtree(study.folder / "data")
    path = next(study.store.glob("test/*.jsonl"))
    before, _, after = path.read_bytes().partition(b'"status":"measured"')
    path.write_bytes(before + b"\0\0" + after)
    assert f"{path}:{len(before.splitlines())}: damaged" in study.run()
    study.assert_complete()
    assert faults.cases_begun() == CASES + 1


def test_runs_from_elsewhere_are_adopted_and_need_no_device(study, faults):
    study.run()
    shutil.rmtree(study.store)
    study.configure(targets=[])
    assert "adopted" in study.run()
    study.assert_complete()
    assert study.stored_cases() == faults.cases_begun() == CASES


def test_an_absent_device_that_has_not_finished_is_named_until_retired(study):
    study.run()
    [name] = study.exported().devices["device"]
    study.configure(targets=[], rounds=4)
    assert f"{name}: not attached" in study.run(status=1)
    study.configure(retired=[name])
    study.run()
    assert study.exported().cases.empty
    assert study.stored_cases() == CASES
