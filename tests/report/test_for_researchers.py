"""Trying, changing and adding notebooks."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import seaborn as sns
from matplotlib.figure import Figure

from cipherclock import params
from cipherclock.common.errors import InputError
from cipherclock.common.resources import ROOT
from cipherclock.report import notebook, pipeline_file, report
from cipherclock.report.pages.campaign import Citation
from cipherstats import Thresholds, compare, load_dataset
from cipherstats.core import thresholds
from cipherstats.page import Page
from cipherstats.present import paper
from report.study import NOTEBOOKS, campaign, make_study
from stats.simulation import simulate

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(make_study(tmp_path, campaign()))
    yield tmp_path
    thresholds.use(Thresholds())
    paper.use("screen")


def executed(study, name, *cells):
    """As the stage `notebook` would leave one that has only prose."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": each} for each in cells]
    (study / "results/notebooks").mkdir(parents=True, exist_ok=True)
    (study / f"results/notebooks/{name}.ipynb").write_text(json.dumps({"cells": cells}))


def test_trying_a_notebook_changes_no_result(study, monkeypatch):
    monkeypatch.chdir(study / "notebooks")
    page = Page("throughput")
    page.table("mine", page.read("devices"), "Tried.")
    assert (study / "scratch/tables/throughput/mine.csv").exists()
    assert not (study / "results").exists()


def test_a_copy_in_the_pipeline_saves_under_its_own_name(study):
    (study / "notebooks/copy.py").write_text(
        "# %%\nfrom cipherstats.page import Page\npage = Page('throughput')\n"
        "page.table('mine', page.read('devices'), '')\n"
        "left = open('open.txt', 'w')\nleft.write('x')"
    )
    notebook.execute("copy", study)
    assert [path.parent.name for path in study.glob("results/tables/*/*.csv")] == ["copy"]
    assert (study / "open.txt").read_text() == "x"


def test_the_first_cell_selects_and_sets_the_thresholds(study):
    selection = {
        "library": ["openssl", "mbed*"],
        "algorithm": "aes-*",
        "size_bytes": [4096],
        "device": [],
    }
    [usual] = compare(Page("mine", selection).read("samples"))["verdict"]
    [lenient] = compare(Page("mine", selection, Thresholds(equivalent_ratio=100)).read("samples"))[
        "verdict"
    ]
    assert (usual, lenient) == ("slower", "equivalent")
    with pytest.raises(ValueError, match=r'no "libary". Choose from .*library'):
        Page("mine", {"libary": []})


def test_any_matplotlib_figure_can_be_saved(study):
    page, plain = Page("mine"), Figure()
    sns.lineplot(x=[1, 2], y=[3, 4], ax=plain.add_subplot())
    page.figures("figure", plain, "Mine.")
    page.figures("axes", plain.axes[0])
    page.figures("two", [plain, plain])
    saved = {path.stem for path in study.glob("scratch/figures/mine/*.pdf")}
    assert saved == {"figure", "axes", "two-1", "two-2"}
    with pytest.raises(TypeError, match="not a str"):
        page.figures("words", ["a figure"])


def test_the_manuals_notebook_runs_and_is_a_chapter(study):
    example = re.search(r"```python\n(# %%.*?)```", (ROOT / "docs/report.md").read_text(), re.S)
    (study / "notebooks/mine.py").write_text(example[1].replace('"sha-256"', '"aes-*"'))
    notebook.execute("mine", study)
    chapter = report.write(study, ["mine"]).with_name("chapter-mine.html").read_text()
    assert "<figure" in chapter and re.search(r"[1-9]\d* cases were measured", chapter)


def test_the_pipeline_runs_every_notebook_that_ships():
    assert sorted(pipeline_file.notebooks(ROOT)) == sorted(
        each.stem for each in NOTEBOOKS.glob("*.py")
    )


def test_a_notebook_named_once_joins_the_report_and_sections_choose(tmp_path):
    study = make_study(tmp_path, simulate(1, sizes=[0]))
    stage = {"foreach": ["usual", "mine"], "do": {"cmd": "cipherclock stage notebook ${item}"}}
    (study / "dvc.yaml").write_text(json.dumps({"stages": {"notebook": stage}}))
    executed(study, "usual", "# Usual")
    executed(study, "mine", "# My own")
    assert "My own" in report.write(study, ["usual"]).read_text()
    first = report.write(study, [], ["mine"])
    assert "Usual" not in first.read_text() and not first.with_name("chapter-usual.html").exists()
    with pytest.raises(InputError, match=r"report\.sections: dvc\.yaml does not run heat"):
        report.write(study, [], ["heat"])


def test_an_unknown_section_is_refused_before_anything_is_measured(study):
    (study / "params.yaml").write_text("campaign: {name: a}\nreport:\n  sections: [haet]\n")
    with pytest.raises(InputError, match=r'params\.yaml:3.*no notebook "haet".*heat'):
        params.load()


def test_the_hash_is_shown_only_where_the_report_waits_for_the_dataset(tmp_path):
    study = make_study(tmp_path, simulate(1, sizes=[0]))
    (study / "results/dataset").mkdir(parents=True)
    (study / "results/dataset/dataset.zip").write_text("of an earlier run")
    assert "SHA-256 <" not in report.write(study, []).read_text()
    page = report.write(study, [], citation=Citation("My <study>", "10.1/x", "ab" * 32)).read_text()
    assert all(each in page for each in ("ab" * 32, "My &lt;study&gt;", "doi.org/10.1/x"))


def test_by_hand_works_on_a_simulation_where_there_are_no_raw_lines(study):
    answers = notebook.execute("by_hand", study).read_text()
    assert answers.count("on model (simulated)") >= 3


def test_what_is_no_dataset_is_refused_with_its_cause(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    with pytest.raises(ValueError, match="not a whole zip"):
        load_dataset(tmp_path / "cut.zip")
    with pytest.raises(ValueError, match="no dataset"):
        load_dataset(shutil.make_archive(tmp_path / "other", "zip", NOTEBOOKS))


def test_lab_outside_a_study_says_where_to_go(tmp_path):
    command = [sys.executable, "-m", "cipherclock", "lab", "--no-browser"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ)
    assert done.returncode and "cipherclock init" in done.stderr
