"""A desktop JVM's first use of a page is no part of a steady time, but is of a first call."""

import os
import re
import signal

from cipherclock.plan import planned, protocol
from cipherstats.experiments import app_costs
from payloads import select
from study import Study, finish, of_java_threads, wait_until


def test_the_heap_is_resident_before_the_warm_up(tmp_path):
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(
        "rounds: 1\nprotocol: {java: {warmup_ms: 600000}}\n"
        "cases: {libraries: platform, algorithms: sha-256, sizes: 16}"
    )

    def statuses():
        return "".join(of_java_threads(lambda thread: (thread / "status").read_text()))

    process = study.start()
    try:
        # This thread starts after the heap is made.
        wait_until(lambda: "Finalizer" in statuses(), process)
        assert int(re.search(r"RssAnon:\s*(\d+) kB", statuses())[1]) > 128 * 1024
    finally:
        os.killpg(process.pid, signal.SIGINT)
        finish(process, 130)


def test_the_experiment_on_memory_sees_only_the_pages_that_are_used(tmp_path):
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(
        "rounds: 1\ncases: {experiment: memory, libraries: bouncycastle, algorithms: argon2id}"
    )
    study.run()
    [memory_bytes] = app_costs.memory(study.exported().experiments["app_costs"])["memory_bytes"]
    # Argon2id takes 19 MiB. A touched heap would hide them, or grow by all of its 128 MiB.
    assert 19 << 20 < memory_bytes < 128 << 20


def test_times_on_an_untouched_heap_are_not_reused(monkeypatch):
    [java] = select("platform", "sha-256", sizes=16)
    touched = protocol.id_of(java)
    monkeypatch.setattr(planned, "TOUCHED_HEAP", ())
    assert protocol.id_of(java) != touched
