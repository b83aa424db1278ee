"""A study that the release made, under today's package and with no device attached."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cipherclock.dataset.verify import verify
from cipherclock.tidy import runs
from release import surface
from release.fixtures import FOLDER
from study import CIPHERCLOCK, SUITE, Faults

pytestmark = pytest.mark.slow

DATASET = "results/dataset/dataset.zip"
# What later versions corrected: labels of warm-up, lines, JNI's means, advice and verdicts. And
# the audit has two more rules, and a key or a signature no throughput.
CORRECTED = (
    r"/(unsteady_launches|time_against_size/\w+|size_model|oulehla/(lines|intersections)|jni/\w+"
    r"|recommendations|claims|index|audit/published\w*|worst_mean_best|salkanovic2021/times)\.csv"
)


def raw_runs(study):
    return {path.name: path.read_bytes() for path in study.folder.glob("data/raw/*.jsonl")}


def test_its_own_pipeline_and_notebooks_give_the_same_tables(released, tmp_path):
    shutil.copytree(released.folder, tmp_path / "before")
    released.run("git", "init", "--quiet")
    printed = released.run("dvc", "repro")
    assert len(re.findall("Running stage 'notebook@", printed)) == 13

    stored = sorted((tmp_path / "before").glob("results/tables/**/*.csv"))
    assert len(stored) > 40
    stored = [path for path in stored if not re.search(CORRECTED, path.as_posix())]
    assert len(stored) > 30
    for path in stored:
        old, new = (
            pd.read_csv(path),
            pd.read_csv(released.folder / path.relative_to(tmp_path / "before")),
        )
        # Sizes of payloads are known only where they were built.
        same = [name for name in old if name != "payload_bytes"]
        pd.testing.assert_frame_equal(old[same], new[same], rtol=1e-5, obj=str(path))
    assert set(surface.columns(tmp_path / "before")) <= set(surface.columns(released.folder))
    assert set(pd.read_csv(released.folder / "results/tables/summary.csv")["kind"]) == {
        "host",
        "emulated",
    }
    verify(released.folder / DATASET)
    # Its report does not wait for the dataset, so any hash there could be stale.
    assert "SHA-256 <" not in (released.folder / "results/report/index.html").read_text()


def test_its_dataset_verifies(released):
    assert "every sample is as the raw runs" in verify(released.folder / DATASET)


def test_every_command_option_setting_and_column_is_still_offered(released):
    promised = set((FOLDER / "surface.txt").read_text().splitlines())
    assert promised - surface.offered(released.folder / DATASET) == set()


@pytest.mark.parametrize("lost", ["nothing", "data/raw", "the store"])
def test_its_results_stay_whatever_the_suite_has_become(released, lost):
    before = raw_runs(released)
    if lost != "nothing":
        shutil.rmtree(released.store if lost == "the store" else released.folder / lost)
    released.configure(suite="quick")
    for _ in range(2):
        released.run()
        assert raw_runs(released) == before


def test_a_campaign_that_it_left_unfinished_is_not_taken_for_finished(released):
    shutil.rmtree(released.folder / "data/raw")
    path = next(released.store.glob("first/*.jsonl"))
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-20]))
    assert "has not finished" in released.run(status=1)


def be_its_host(study, tmp_path):
    """Makes this machine the host that the study measured. Returns that host's file."""
    [exported] = study.folder.glob("data/raw/host-*.jsonl")
    [stored] = study.store.glob(f"first/{exported.stem[-6:]}*.jsonl")
    (Faults().root / "id").write_text(stored.stem + "\n")
    model = re.search(r"^model name.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    own = json.dumps(model[0] if model else "").encode()
    for path in (exported, stored):
        path.write_bytes(re.sub(rb'"model name[^"]*"', lambda _: own, path.read_bytes()))
    return exported


def test_measuring_again_says_why_and_where_the_earlier_results_are(released, tmp_path):
    exported = be_its_host(released, tmp_path)
    before = exported.read_bytes()
    (released.folder / "suite.yaml").write_text(SUITE)
    released.configure(targets=["host"])
    printed = released.run()
    assert (
        "measuring 6 again, because their program changed since cipherclock 0.1.0, and samples "
        "went from 5 to 3"
    ) in printed
    earlier = Path(re.search("stay in (.*), which", printed)[1])
    assert earlier.read_bytes() == before
    assert set(runs.read([exported]).cases["algorithm"]) == {"md5", "sha-256"}
    released.run(*CIPHERCLOCK, "compare", earlier, exported)


def test_its_payload_gets_the_old_line_and_its_results_are_reused(
    released, released_payload, tmp_path
):
    be_its_host(released, tmp_path)
    suite = released.folder / "suite.yaml"
    ordinary = suite.read_text().partition("  - experiment: jni")[0]
    suite.write_text(
        ordinary
        + "  - {libraries: mbedtls, algorithms: [ec-p256, aes-128-cbc-iso10126], sizes: 32}\n"
    )
    released.params["payload"]["path"] = str(released_payload)
    released.configure(targets=["host"])
    # Another JDK makes other class files, so only the native results are sure to be reused.
    assert int(re.search(r"reusing (\d+) of", released.run())[1]) >= 6
    cases = released.exported().cases.query("kind == 'host'")
    assert "failed" not in set(cases["status"])
    assert {"digest", "digest+forgery", "digest+round-trip", "trial"} <= set(cases["check"])
