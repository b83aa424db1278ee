"""The libraries compared are interleaved on one CPU, and one's mishap costs no other."""

import itertools
import os
import signal
import subprocess

import pytest

from cipherclock.build.payload import Payload
from cipherclock.common.abi import host_abi
from cipherclock.device.job import steps
from cipherclock.plan import plan, rounds, suite_file
from cipherclock.plan.suite import Suite
from cipherclock.raw import facts, lines
from cipherclock.raw.schema import Case, Launch
from cipherclock.tidy import runs
from study import Study, finish, of_java_threads, wait_until

BRIEF = "{samples: 6, batch_ms: 0.2, warmup_ms: 0, limit_ms: 1000, deadline_s: 600}"
PROTOCOL = f"rounds: 1\nprotocol: {{native: {BRIEF}, java: {BRIEF}}}\n"
# Both are safe hashes, and so each other's alternatives.
HASHES = "cases: {libraries: openssl, algorithms: [sha-256, sha-512], sizes: [16, 64, 256]}\n"


def measured(study, text):
    (study.folder / "suite.yaml").write_text(text)
    study.run()
    return next(study.folder.glob("data/raw/*.jsonl"))


def test_interleaved_batches_share_one_cpu_and_never_overlap(tmp_path):
    cases = "cases: {libraries: [openssl, mbedtls, platform], algorithms: sha-256, sizes: [16, 64]}"
    records = [
        line.record for line in lines.read(measured(Study(tmp_path / "s"), PROTOCOL + cases))
    ]
    assert sorted(each.seat for each in records if isinstance(each, Launch)) == [1, 2, 3]
    batches = sorted(
        (
            batch.start_ns,
            batch.start_ns + batch.wall_ns,
            case.size_bytes,
            one_pass,
            case.step,
            batch,
        )
        for case in records
        if isinstance(case, Case)
        for one_pass, batch in enumerate(case.samples)
    )
    assert all(one[1] < other[0] for one, other in itertools.pairwise(batches))
    passes = [list(one_pass) for _, one_pass in itertools.groupby(batches, lambda each: each[2:4])]
    assert [len({each[4] for each in one_pass}) for one_pass in passes] == [3] * 12
    assert len({tuple(each[4] for each in one_pass) for one_pass in passes}) > 1
    assert all(len({each[5].cpu for each in one_pass}) == 1 for one_pass in passes)
    assert all(each[5].before_ns and each[5].after_ns for each in batches)


def test_only_the_measuring_thread_of_a_jvm_has_the_cpu(tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(
        "rounds: 1\nprotocol: {java: {warmup_ms: 600000}}\n"
        "cases: {libraries: platform, algorithms: sha-256, sizes: 16}"
    )
    process = study.start()

    def is_apart():
        own = of_java_threads(lambda thread: os.sched_getaffinity(int(thread.name)))
        alone = [mask for mask in own if len(mask) == 1 and sum(mask <= each for each in own) == 1]
        return len(own) > 5 and bool(alone)

    try:
        wait_until(is_apart, process)
    finally:
        os.killpg(process.pid, signal.SIGINT)
        finish(process, 130)


@pytest.mark.parametrize(
    ("fault", "failed"), [("killed-once 3", 0), ("crash-once 3", 2), ("hang-once 3", 2)]
)
def test_an_interleaved_library_that_dies_costs_only_its_own_launch(study, faults, fault, failed):
    faults.set(fault)
    measured(study, PROTOCOL.replace("600", "5" if "hang" in fault else "600") + HASHES)
    cases = study.exported().cases
    assert len(cases) == 6
    assert (cases["status"] == "failed").sum() == failed
    assert cases.loc[cases["status"] == "failed", "algorithm"].nunique() <= 1


def test_a_runner_that_resumes_within_a_group_repeats_no_case(tmp_path):
    (tmp_path / "suite.yaml").write_text(PROTOCOL + HASHES)
    chosen, programs = suite_file.load(str(tmp_path / "suite.yaml")), Payload()
    scheduled = steps.schedule(
        rounds.of(plan.for_device(chosen, None), 1), programs, host_abi(), ""
    )
    for name in ("payload", "job"):
        (tmp_path / name).mkdir()
    for each in steps.needed_files(scheduled):
        (tmp_path / each.on_device).symlink_to(each.path)
    (tmp_path / "job/steps").write_bytes(steps.render(scheduled, chosen, "test", 1))
    journal, command = (
        tmp_path / "job/journal.jsonl",
        [programs.runner(host_abi()).path, tmp_path, "run", "job"],
    )
    subprocess.run(command, check=True)
    whole = journal.read_bytes().splitlines(keepends=True)
    first = next(at for at, line in enumerate(whole) if b'"record":"launch"' in line)
    for kept in range(first, len(whole)):
        journal.write_bytes(b"".join(whole[:kept]))
        subprocess.run(command, check=True)
        cases = runs.read([journal]).cases
        assert len(cases) == len(cases.drop_duplicates(["algorithm", "size_bytes"])) == 6
        assert set(cases["status"]) == {"measured"}


def test_interleaved_launches_keep_their_files_apart(tmp_path):
    study = Study(tmp_path / "study")
    measured(
        study,
        PROTOCOL + "cases: {libraries: openssl, algorithms: [aes-128-gcm, aes-256-gcm], "
        "operations: decrypt, scopes: file, sizes: 1000}",
    )
    cases = study.exported().cases
    assert (set(cases["status"]), set(cases["seat"])) == ({"measured"}, {1, 2})


def groups_of(**settings):
    planned = plan.for_device(Suite.model_validate(settings), None)
    return list(rounds.interleaved_groups([each for each in planned if not each.unsupported]))


def test_alternatives_meet_within_bounds_of_memory():
    cases = {"algorithms": ["aes-*-gcm", "chacha20-poly1305"], "operations": "encrypt"}
    groups = groups_of(cases=cases)
    assert all(len(each) <= 16 and sum(one.is_java for one in each) <= 3 for each in groups)
    [group] = groups_of(cases=cases, libraries=["openssl", "mbedtls"])
    assert len(group) == 8
    assert {len(each) for each in groups_of(cases=cases, sizes="64MiB")} == {1}


@pytest.mark.parametrize(
    "study", ["perez2018", "salkanovic2021", "saraiva2019", "ometov2021", "oulehla"]
)
def test_an_original_protocol_is_not_interleaved_and_has_one_round(study):
    chosen = suite_file.load(f"{study}-original")
    planned = plan.for_device(chosen, facts.expected("arm64-v8a", 34))
    assert not any(map(rounds.is_interleaved, planned))
    assert set(rounds.of(planned, chosen.rounds).values()) == {range(1, 2)}


def test_brief_launches_get_more_rounds_and_the_others_are_spread_among_them():
    launched = rounds.of(plan.for_device(suite_file.load("quick"), None), None)
    assert {
        (each.is_java, tuple(own))
        for each, own in launched.items()
        if not each.experiment and not each.unsupported and each.series.scope == "message"
    } == {
        (False, tuple(range(1, 16))),
        (True, (2, 5, 8, 11, 14)),
    }


def test_a_software_event_tests_the_counter_and_is_never_shown_as_cycles(tmp_path):
    study = Study(tmp_path / "study")
    study.env["CIPHERCLOCK_COUNTER"] = "task-clock"
    raw = measured(study, PROTOCOL + HASHES)
    cases = [line.record for line in lines.read(raw) if isinstance(line.record, Case)]
    if cases[0].counter_reason:
        pytest.skip(f"no perf events here: {cases[0].counter_reason}")
    assert all(batch.counted > 0 for case in cases for batch in case.samples)
    read = runs.read([raw])
    assert read.samples["cycles"].isna().all()
    assert set(read.cases["counter"]) == {"unavailable: the software event task-clock stood in"}

    # As a device with a counter would have written it.
    raw.write_text(raw.read_text().replace('"counter":"task-clock"', '"counter":"cycles"'))
    batch = cases[0].samples[0]
    assert runs.read([raw]).samples["cycles"][0] == batch.counted / batch.calls
