"""The studies that the releases made, under today's package and with no device attached."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cipherclock.tidy import runs
from release.fixtures import VERSIONS, unpack, unpack_study
from study import CIPHERCLOCK, SUITE, Faults

pytestmark = pytest.mark.slow


def raw_runs(study):
    return {path.name: path.read_bytes() for path in study.folder.glob("data/raw/*.jsonl")}


def read(path):
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


@pytest.mark.parametrize("version", VERSIONS)
def test_after_upgrade_it_gives_every_sample_and_its_own_chapter(version, reproduced, tmp_path):
    before, after = unpack(tmp_path, version), reproduced(version).folder
    for name in ("samples", "experiment_samples"):
        old, new = (read(each / f"data/tidy/{name}.parquet") for each in (before, after))
        assert set(old["kind"]) == {"host", "emulated"}
        old["variant"] = old["variant"].astype("str").replace("", "default")
        # A judgement of each version, and no measurement.
        old = old.drop(columns="undisturbed", errors="ignore")
        new["variant"] = new["variant"].astype("str")
        pd.testing.assert_frame_equal(old, new[old.columns], check_categorical=False, obj=name)

    stored = [*before.glob("data/tidy/*.parquet"), *before.glob("results/tables/*.csv")]
    assert len(stored) > 15
    for path in stored:
        assert set(read(path)) <= set(read(after / path.relative_to(before))), path.name

    summary = read(after / "results/tables/summary.csv")
    cases = (summary["algorithm"] == "sha-256").sum()
    assert (
        f"{cases} cases were measured." in (after / "results/report/chapter-mine.html").read_text()
    )
    reproduced(version).run(*CIPHERCLOCK, "verify", "results/dataset/dataset.zip")


def test_the_last_release_s_cases_all_keep_a_result(reproduced, tmp_path):
    before, after = unpack(tmp_path, VERSIONS[-1]), reproduced(VERSIONS[-1]).folder
    for name, estimate in {"summary": "time_ns", "comparison": "ratio"}.items():
        old, new = (read(each / f"results/tables/{name}.csv") for each in (before, after))
        assert old["size_bytes"].tolist() == new["size_bytes"].tolist()
        assert (new[estimate] / old[estimate]).median() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("version", VERSIONS)
def test_before_upgrade_it_stops_and_keeps_its_results(version, tmp_path):
    study = unpack_study(tmp_path, version)
    study.run("git", "init", "--quiet")

    def results():
        kept = (*study.folder.glob("data/*/*"), *study.folder.glob("results/**/*.*"))
        return {path: path.read_bytes() for path in (*kept, *study.store.glob("*/*"))}

    before = results()
    printed = study.run("dvc", "repro", status=255)
    assert "Run `cipherclock upgrade`" in printed
    assert re.findall("Running stage '(.*)'", printed) == ["build"]
    assert results() == before


@pytest.mark.parametrize("lost", ["nothing", "data/raw", "the store"])
def test_its_results_stay_when_either_copy_is_lost(released, lost):
    before = raw_runs(released)
    if lost != "nothing":
        shutil.rmtree(released.store if lost == "the store" else released.folder / lost)
    # A store without a kept plan cannot tell that the suite now asks for more.
    if not any(released.store.glob("*/*.plans.json")):
        released.configure(suite="quick")
    for _ in range(2):
        released.run()
        assert raw_runs(released) == before


def test_a_campaign_that_it_left_unfinished_is_not_taken_for_finished(released):
    shutil.rmtree(released.folder / "data/raw")
    path = next(released.store.glob("first/*.jsonl"))
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-20]))
    assert "has not finished" in released.run(status=1)


def be_its_host(study):
    """Makes this machine the host that the study measured. Returns that host's file."""
    [exported] = study.folder.glob("data/raw/host-*.jsonl")
    [stored] = study.store.glob(f"first/{exported.stem[-6:]}*.jsonl")
    (Faults().root / "id").write_text(stored.stem + "\n")
    model = re.search(r"^model name.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    own = json.dumps(model[0] if model else "").encode()
    for path in (exported, stored):
        path.write_bytes(re.sub(rb'"model name[^"]*"', lambda _: own, path.read_bytes()))
    return exported


@pytest.mark.parametrize("released", ["0.1.0"], indirect=True)
def test_measuring_again_says_why_and_where_the_earlier_results_are(released):
    exported = be_its_host(released)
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
