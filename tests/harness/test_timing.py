"""What both harnesses record of real calls that wait. Sleeps are far longer than any call."""

import pandas as pd
import pytest

from cipherclock.commands import skeleton
from cipherclock.raw import lines
from cipherclock.raw.results import Joiner
from own import acme
from study import CIPHERCLOCK, Study

pytestmark = pytest.mark.slow

# The first call with a timed message, which the output check's own calls do not have.
SLOW_FIRST = {
    "c": "static int calls; if (input->size == 77 && ++calls <= 2) usleep(50000);",
    "java": "if (input.data.length == 77 && ++calls <= 2) Thread.sleep(50);",
}
WAITING = {"c": "usleep(2000);", "java": "Thread.sleep(2);"}
# Its first calls after each switch of process sleep, and they outlast a tenth of a batch.
COLD_AFTER_A_TURN = """
  static long switches, cold;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (usage.ru_nvcsw + usage.ru_nivcsw != switches) cold = 12;
  if (cold && cold--) usleep(1), getrusage(RUSAGE_SELF, &usage);
  switches = usage.ru_nvcsw + usage.ru_nivcsw;
"""


def in_java(study, before_each_call):
    adapter, _ = skeleton.write("corp", "java", study.folder)
    text = adapter.read_text().replace("digest.update(", before_each_call + "digest.update(")
    adapter.write_text(text.rstrip().removesuffix("}") + "static int calls; }")
    return f"adapter: {adapter.relative_to(study.folder)}"


def run(study, suite):
    study.run(*CIPHERCLOCK, "run", f"--suite={suite}", "--out=out")
    [raw] = study.folder.glob("out/raw/*/*.jsonl")
    return [result.case for result in Joiner().add(lines.read(raw))]


def measured(tmp_path, before_each_call):
    study = Study(tmp_path / "study")
    adapter = acme.in_c(study.folder, "acme", acme.CALL, before_each_call["c"] + acme.CALL)
    adapter.write_text("#include <unistd.h>\n" + adapter.read_text())
    own = {"acme": "sources: libs/acme", "corp": in_java(study, before_each_call["java"])}
    suite = acme.suite(study.folder, own, "algorithms: sha-256, sizes: 77")
    settings = suite.read_text().replace("warmup_ms: 0", "warmup_ms: 1")
    suite.write_text(
        settings.replace("batch_ms: 0.2", "batch_ms: 10").replace("batch_ms: 1,", "batch_ms: 10,")
    )
    cases = run(study, suite)
    assert len(cases) == 4
    return cases, pd.read_csv(study.folder / "out/tables/summary.csv")


def test_slow_first_calls_are_warm_up_and_do_not_size_the_batches(tmp_path):
    cases, _ = measured(tmp_path, SLOW_FIRST)
    for case in cases:
        assert case.warmup[0].wall_ns >= 50e6
        assert all(batch.calls > 1 for batch in case.samples)


def test_work_that_waits_keeps_its_wall_time_and_has_no_cycles(tmp_path):
    cases, summary = measured(tmp_path, WAITING)
    assert all(batch.waits >= batch.calls <= 5 for case in cases for batch in case.samples)
    assert (summary["time_ns"] >= 2e6).all()
    assert summary["cycles"].isna().all()
    assert not summary["marks"].astype("str").str.contains("disturbed").any()


def test_a_size_that_is_still_slow_after_javas_warm_up_gets_more(tmp_path):
    study = Study(tmp_path / "study")
    # These sleeps alone outlast the warm-up.
    slow = "if (input.data.length == 777 && ++calls <= 100) Thread.sleep(20);"
    suite = acme.suite(
        study.folder, {"corp": in_java(study, slow)}, "algorithms: sha-256, sizes: 777"
    )
    suite.write_text(suite.read_text().replace("warmup_ms: 0", "warmup_ms: 1500"))
    cases = run(study, suite)
    assert cases and all(batch.calls > 1 for case in cases for batch in case.samples)


def test_code_that_is_cold_after_its_turn_is_led_in_until_it_is_not(tmp_path):
    study = Study(tmp_path / "study")
    for name in ("acme", "corp"):
        adapter = acme.in_c(study.folder, name, acme.CALL, COLD_AFTER_A_TURN + acme.CALL)
        adapter.write_text("#include <sys/resource.h>\n#include <unistd.h>\n" + adapter.read_text())
    own = {name: f"sources: libs/{name}" for name in ("acme", "corp")}
    suite = acme.suite(study.folder, own, "algorithms: sha-256, sizes: 77")
    settings = suite.read_text().replace("warmup_ms: 0", "warmup_ms: 20")
    suite.write_text(settings.replace("batch_ms: 0.2", "batch_ms: 0.03"))
    # The first lead-in of a launch is longer anyway.
    assert any(batch.waits == 0 for case in run(study, suite) for batch in case.samples[1:])
