"""Another tool's file has no warm-up, no order of samples and no numbers for its launches."""

import pytest

import checkout
from dataset.fixtures import FORMAT_1
from report.study import text_of
from stats.simulation import simulate
from study import CIPHERCLOCK, Study

COLUMNS = ["device", "library", "algorithm", "operation", "size_bytes", "launch", "time_ns"]


@pytest.fixture(params=[[], [str(FORMAT_1 / "host.jsonl")]], ids=["alone", "beside a run"])
def study(request, tmp_path):
    made = Study(tmp_path / "study", targets=[])
    simulate(1).assign(device="theirs")[COLUMNS].to_csv(made.folder / "theirs.csv", index=False)
    made.params["imports"] = ["theirs.csv", *request.param]
    made.configure()
    checkout.copy_into(made.folder)
    return made


@pytest.mark.slow
def test_the_overview_says_only_what_the_file_shows(study):
    checkout.keep_notebooks(study.folder, "overview")
    for stage in ("measure", "tidy", "results", "notebooks"):
        study.run(*CIPHERCLOCK, "stage", stage)
    shown = (study.folder / "results/notebooks/overview.ipynb").read_text()
    assert "theirs (imported): 5 of 5 launches held steady" in shown
    assert "theirs (imported): of " not in shown


@pytest.mark.exhaustive
def test_repro_ends_with_a_report(study):
    study.run("dvc", "repro")
    assert "theirs (imported)" in text_of(study.folder / "results/report/index.html")
