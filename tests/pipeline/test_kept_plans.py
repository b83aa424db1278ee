"""A device that is away is judged by the plan that it was given."""

import os
import re
import signal
import sys
from dataclasses import replace
from pathlib import Path

from cipherclock.plan import plan, protocol, suite_file
from study import CASES, SUITE, finish, wait_until

IDS = ["6e5863020c99da93", "56992b1e2b606c85", "828dfa4421127bcb", "4c88281877970e98"]
# Stands for a version whose built-in suites are different.
UPGRADED = """
import pathlib, sys
from cipherclock import cli
from cipherclock.common import resources
resources.SUITES = pathlib.Path(sys.argv.pop(1))
cli.main()
"""


def under(study, quick):
    suites = study.folder.with_name("suites")
    suites.mkdir(exist_ok=True)
    (suites / "quick.yaml").write_text(quick)
    study.configure(suite="quick")
    return sys.executable, "-c", UPGRADED, suites, "stage", "measure"


def test_an_upgrade_of_a_built_in_suite_neither_adds_nor_takes_away(study):
    study.run(*under(study, SUITE))
    study.configure(targets=[])
    for quick in (
        SUITE.replace("[md5, sha-256]", "md5"),
        SUITE.replace("samples: 3", "samples: 9"),
    ):
        assert "warning" not in study.run(*under(study, quick))
        study.assert_complete()


def test_breaking_off_what_an_upgrade_began_leaves_the_finished_campaign(study, faults):
    study.run(*under(study, SUITE))
    before = study.exported().samples
    upgraded = under(study, SUITE.replace("samples: 3", "samples: 4"))
    faults.set(f"gate {CASES + 4}")
    process = study.start(*upgraded)
    wait_until(lambda: study.stored_cases() == CASES + 4, process)
    os.killpg(process.pid, signal.SIGINT)
    assert f"measuring {CASES} again, because samples went from 3 to 4." in finish(process, 130)
    study.configure(targets=[])
    assert "was being measured again" in study.run(*upgraded)
    assert study.exported().samples.equals(before)


def test_the_users_own_changes_narrow_the_results_or_are_refused(study):
    study.run()
    study.configure(targets=[], rounds=2)
    study.run()
    assert set(study.exported().cases["launch"]) == {1, 2}
    study.configure(rounds=None)
    (study.folder / "suite.yaml").write_text(SUITE.replace("[md5, sha-256]", "md5"))
    study.run()
    assert set(study.exported().cases["algorithm"]) == {"md5"}
    (study.folder / "suite.yaml").write_text(SUITE.replace("md5", "sha-1"))
    assert "undo any change to the suite" in study.run(status=1)
    (study.folder / "suite.yaml").write_text(SUITE)
    study.run()
    study.assert_complete()


def test_a_further_size_is_named_as_the_reason(study):
    study.run()
    before = next(study.folder.glob("data/raw/*.jsonl")).read_bytes()
    (study.folder / "suite.yaml").write_text(SUITE.replace("1024]", "1024, 2048]"))
    printed = study.run()
    assert f"measuring {CASES} again, because the sizes in their launch changed." in printed
    assert Path(re.search("stay in (.*), which", printed)[1]).read_bytes() == before


def test_ids_of_protocols_never_change(tmp_path):
    """Changing one would make every user measure again."""
    (tmp_path / "suite.yaml").write_text(
        "rounds: 3\n"
        "protocol: {native: {samples: 3, batch_ms: 0.2, warmup_ms: 0, limit_ms: 1000}}\n"
        "libraries: openssl\n"
        "cases:\n"
        "  - {algorithms: aes-128-cbc, operations: encrypt, sizes: [16, 17]}\n"
        "  - {algorithms: md5, sizes: 16, experiment: energy}\n"
        "  - {algorithms: md5, sizes: 16, experiment: time-of-day}\n"
    )
    planned = plan.for_device(suite_file.load(str(tmp_path / "suite.yaml")), None)
    assert [protocol.id_of(each) for each in planned] == IDS
    assert protocol.id_of(replace(planned[1], unsupported="in other words")) == IDS[1]
