"""`init`, and `upgrade` on the releases' studies as their users may have changed them."""

import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from cipherclock.commands import init, upgrade
from cipherclock.common import files, resources, software
from cipherclock.common.errors import InputError
from release.fixtures import VERSIONS, unpack
from study import CIPHERCLOCK, ROOT, Study

OWN_STAGES = """\
  # For the paper.

  # It needs gnuplot.
  plot:
    cmd: >-   # one line
      gnuplot 'a #1.gp'
    deps: [results/tables/summary.csv]
    outs:
      - paper/plot.pdf
  switch:
    foreach: [on, off]
    do:
      cmd: echo ${item}
# The end.
plots:
  - results/tables/summary.csv
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """0.2.0's study, as the current folder."""
    monkeypatch.chdir(unpack(tmp_path, "0.2.0"))
    return Path()


@pytest.fixture
def upgraded(capsys):
    """Upgrades the current folder, and returns what was said."""

    def run(folder=Path()):
        upgrade.bring_up_to_date(folder)
        return capsys.readouterr().err

    return run


def edit(name, old, new):
    content = Path(name).read_text()
    assert old in content
    Path(name).write_text(content.replace(old, new, 1))


def append(name, more):
    Path(name).write_text(Path(name).read_text() + more)


def load(name):
    return yaml.safe_load(Path(name).read_text())


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def aside():
    [folder] = Path().glob("before-*")
    return folder


def test_a_new_study_is_thin_and_up_to_date(tmp_path, upgraded):
    init.create(tmp_path)
    assert {name for name in contents(tmp_path) if name[0] != "."} == {
        *("params.yaml", "study.id", "dvc.yaml", "requirements.txt")
    }
    assert (tmp_path / "notebooks").is_dir()
    assert "nothing to do" in upgraded(tmp_path)
    for name, stage in load(tmp_path / "dvc.yaml")["stages"].items():
        versions = {"build/payload", "build/payload/version.txt"}
        assert stage["always_changed"] if name == "build" else versions & set(stage["deps"])


def test_a_study_pins_its_packages_and_upgrade_pins_them_anew(tmp_path, upgraded, capsys):
    init.create(tmp_path)
    path, pin = tmp_path / "requirements.txt", f"pandas=={metadata.version('pandas')}\n"
    assert pin in path.read_text() and software.has_only_pins(path.read_text())
    assert not {"pytest", "cipherclock"} & dict(software.pins_in(path.read_text())).keys()
    software.warn_of_other_versions(tmp_path)
    assert not capsys.readouterr().err

    path.write_text(path.read_text().replace(pin, "pandas==1.0\n") + "mine>=2\n")
    software.warn_of_other_versions(tmp_path)
    assert "in place of 1.0" in capsys.readouterr().err
    assert "now pins" in upgraded(tmp_path)
    assert pin in path.read_text() and path.read_text().endswith("\nmine>=2\n")

    path.write_text("pandas==1.0\n")
    assert "nothing to do" in upgraded(tmp_path) and path.read_text() == "pandas==1.0\n"


@pytest.mark.parametrize("version", VERSIONS)
def test_an_unchanged_study_becomes_a_new_one_and_loses_no_file(version, tmp_path, upgraded):
    study = unpack(tmp_path, version)
    before = contents(study)
    assert "To do" not in upgraded(study)
    after = contents(study)

    assert load(study / "dvc.yaml") == {"stages": init.stages()}
    assert {path.name for path in (study / "notebooks").iterdir()} <= {"mine.py"}
    assert set(init.IGNORED_BY_GIT) <= set((study / ".gitignore").read_text().splitlines())
    lock = load(study / "dvc.lock")["stages"]
    assert set(lock) <= set(init.stages())
    assert lock["measure"] == yaml.safe_load(before["dvc.lock"])["stages"]["measure"]
    for name in before.keys() - {"dvc.lock", ".gitignore", ".dvcignore"}:
        is_replaced = name == "dvc.yaml" or name.startswith("notebooks/")
        assert before[name] in after.values() if is_replaced else before[name] == after[name]

    assert "nothing to do" in upgraded(study)
    assert contents(study) == after


def test_own_stages_stay_as_written_and_dvc_accepts_them(study, upgraded):
    append("dvc.yaml", OWN_STAGES)
    edit("dvc.yaml", "stages:\n", "# Our lab.\nstages:\n")
    edit("dvc.yaml", "    - mine\n", "    - mine  # for chapter 3\n")
    assert "keeps your stages plot, switch" in upgraded()
    written = Path("dvc.yaml").read_text()
    assert written.startswith("# Our lab.\n")
    assert written.split()[-len(OWN_STAGES.split()) :] == OWN_STAGES.split()
    assert "# for chapter 3" in (aside() / "dvc.yaml.old").read_text()
    subprocess.run(["git", "init", "--quiet"], check=True)
    graph = subprocess.check_output([sys.executable, "-m", "dvc", "dag", "--dot"], text=True)
    assert '"notebooks" -> "plot"' in graph
    assert "switch@off" in graph


def test_what_was_added_to_our_stages_is_named_and_kept_aside(study, upgraded):
    pipeline = load("dvc.yaml")
    old = pipeline["stages"]
    old["measure"] |= {"cmd": "STORE=/lab cipherclock stage measure 2>log", "frozen": True}
    old["report"]["cmd"] = [old["report"]["cmd"], "cp -r results/report site"]
    old["report"]["outs"].append({"site": {"cache": False}})
    old["dataset"]["outs"] = [{"results/dataset": {"push": False}}]
    old["notebook"]["foreach"] = ["jni", "mine"]
    old["notebook"]["do"]["deps"] += ["prices.csv", "inputs/${item}.csv"]
    old["notebook"]["do"]["cmd"] += " && touch ${item}.done"
    old["validation"]["frozen"] = True
    old["extra"] = {"cmd": "cipherclock stage notebook extra", "deps": ["notebooks/extra.py"]}
    Path("dvc.yaml").write_text(yaml.safe_dump(pipeline, sort_keys=False))

    said = upgraded()
    named = ("STORE=/lab", "frozen", "cp -r", "outs: site", "outs: results/dataset", "prices.csv")
    assert [each for each in (*named, "inputs/${item}.csv", "touch") if each not in said] == []
    assert said.count("To do: the stage") == 9
    assert load("dvc.yaml")["stages"] == init.stages()
    assert load(aside() / "dvc.yaml.old") == pipeline


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace("  ", "    ").replace("    - ", "      - "),
        lambda text: json.dumps(yaml.safe_load(text)),
        lambda text: text.replace("- data/raw\n", "- &raw data/raw\n", 1).replace(
            "[data/raw]", "[*raw]"
        ),
    ],
    ids=["CRLF", "indented", "JSON", "alias"],
)
def test_any_spelling_of_the_pipeline_gives_the_same_stages(study, upgraded, rewrite):
    own = "  count:\n    cmd: wc café\n    deps: [data/raw]"
    written = rewrite(Path("dvc.yaml").read_text() + own).encode()
    Path("dvc.yaml").write_bytes(written)
    upgraded()
    count = {"cmd": "wc café", "deps": ["data/raw"]}
    assert load("dvc.yaml")["stages"] == init.stages() | {"count": count}
    assert (b"\r\n" in Path("dvc.yaml").read_bytes()) == (b"\r\n" in written)


def test_only_copies_whose_cells_were_edited_are_called_edited(study, upgraded):
    edit("notebooks/throughput.py", "1.05", "1.02")
    edit("notebooks/audit.ipynb", "# Audit", "# My audit")
    edit("notebooks/jni.ipynb", '"execution_count": null', '"execution_count": 1')
    Path("notebooks/heat.py").write_bytes(
        Path("notebooks/heat.py").read_bytes().replace(b"\n", b"\r\n")
    )
    Path("notebooks/mine.ipynb").write_text("{}")
    said = upgraded()
    assert said.count("you had edited") == 2
    assert "edited notebooks/throughput.py" in said
    assert "edited notebooks/audit.ipynb" in said
    assert "1.02" in (aside() / "notebooks/throughput.py").read_text()
    assert set(contents(Path("notebooks"))) == {"mine.py", "mine.ipynb"}


def test_an_own_notebook_with_a_name_that_came_later_stays(tmp_path, upgraded):
    study = unpack(tmp_path, "0.1.0")
    (study / "notebooks/by_hand.py").write_text("# %%\n1 + 1\n")
    assert "Your notebooks/by_hand.py replaces the built-in" in upgraded(study)
    assert (study / "notebooks/by_hand.py").exists()


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_the_choice_of_notebooks_moves_to_params(version, tmp_path, monkeypatch, upgraded):
    monkeypatch.chdir(unpack(tmp_path, version))
    edit("dvc.yaml", "    - heat\n", "    # - heat\n")
    Path("notebooks/draft.py").write_text("# %%\n1 / 0\n")
    lines = Path("params.yaml").read_text().splitlines()
    listed = load("dvc.yaml")["stages"]["notebook"]["foreach"]
    assert "to leave out heat, draft" in upgraded()
    assert load("params.yaml")["report"]["sections"] == [*listed, "validation"]
    assert set(lines) - set(Path("params.yaml").read_text().splitlines()) <= {"  sections: []"}


@pytest.mark.parametrize(
    ("report", "said"),
    [("page", "was not carried over"), ("{sections: [jni]}", "Only the notebooks")],
)
def test_params_that_cannot_or_need_not_be_edited_stay(study, upgraded, report, said):
    edit("dvc.yaml", "    - heat\n", "")
    Path("params.yaml").write_text(written := f"campaign: {{name: a}}\nreport: {report}\n")
    assert said in upgraded()
    assert Path("params.yaml").read_text() == written


def test_an_own_notebook_is_told_what_to_change(study, upgraded):
    Path("notebooks/mine.py").write_text(
        "from cipherstats import Thresholds, answers, compare, plots\n"
        "from cipherstats.page import Page\n"
        "page = Page('mine', {}, LIMITS := Thresholds(equivalent_ratio=1.1))\n"
        "compare(page.read('samples'))\n"
    )
    advice = [line for line in upgraded().splitlines() if "To do" in line]
    assert [line.split(",")[0] for line in advice] == [
        "- To do: notebooks/mine.py:1 uses cipherstats.answers",
        "- To do: notebooks/mine.py sets Thresholds",
    ]


def test_own_files_are_saved_from_folders_that_a_stage_now_owns(study, upgraded):
    Path("results/tables/own").mkdir()
    Path("results/tables/own/by hand.csv").write_text("mine")
    append("data/published/perez2018_jni.csv", "more\n")
    said = upgraded()
    assert (aside() / "results/tables/own/by hand.csv").read_text() == "mine"
    assert not Path("results/tables/own").exists()
    assert "You changed or added data/published/perez2018_jni.csv." in said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("stages:\n", "stages:\n  results: {cmd: ls}\n", '"results" must run'),
        ("stages:\n", "stages:\n  a: {cmd: ls, outs: [results/tables/a]}\n", '"a" writes results'),
        ("    deps: []\n", "\tdeps: []\n", "dvc.yaml:4: not valid YAML"),
        ("    deps: []\n", "    deps: 3\n", '"build" cannot be read'),
        ("stages:\n", "steps:\n", "not a study"),
        ("    deps: []\n", "    meta: {cipherclock: 10.0.0}\n", "Install 10.0.0 or later"),
    ],
)
def test_what_cannot_be_upgraded_is_explained_and_untouched(study, upgraded, old, new, message):
    edit("dvc.yaml", old, new)
    before = contents(study)
    with pytest.raises(InputError, match=message):
        upgraded()
    assert contents(study) == before


def test_the_command_refuses_another_folder_and_leaves_the_checkout(tmp_path):
    other = Study(tmp_path)
    assert "this is not a study" in other.run(*CIPHERCLOCK, "upgrade", status=2)
    assert "nothing to do" in other.run(*CIPHERCLOCK, "upgrade", ROOT)


@pytest.mark.parametrize("steps", [1, 10, 34, 37])
def test_an_interrupted_upgrade_ends_like_a_whole_one(
    study, upgraded, tmp_path, monkeypatch, steps
):
    edit("notebooks/audit.py", "# Audit", "# My audit")
    edit("dvc.yaml", "    - heat\n", "")
    shutil.copytree(study, tmp_path / "whole")
    left = iter(range(steps))

    def interruptible(function):
        def step(*arguments):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return function(*arguments)

        return step

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "write_atomically", interruptible(files.write_atomically))
        patch.setattr(shutil, "move", interruptible(shutil.move))
        upgraded()
    with pytest.raises(InputError, match="cipherclock upgrade"):
        upgrade.require_up_to_date()
    resumed = upgraded(), contents(study)
    monkeypatch.chdir(tmp_path / "whole")
    assert resumed == (upgraded(), contents(study))


def test_a_later_pipeline_replaces_this_one_and_keeps_own_notebooks(
    tmp_path, monkeypatch, upgraded
):
    init.create(study := tmp_path / "study")
    monkeypatch.chdir(study)
    append("dvc.yaml", OWN_STAGES)
    Path("notebooks/throughput.py").write_text("# %%\n1 + 1\n")
    upgrade.require_up_to_date()

    later = load(ROOT / "dvc.yaml")
    later["stages"]["paper"] = {"cmd": "cipherclock stage paper", "deps": ["data/results"]}
    (tmp_path / "dvc.yaml").write_text(yaml.safe_dump(later, sort_keys=False))
    shutil.copy(ROOT / ".dvcignore", tmp_path)
    monkeypatch.setattr(resources, "ROOT", tmp_path)
    monkeypatch.setattr(init, "stages", init.stages.__wrapped__)
    with pytest.raises(InputError, match="cipherclock upgrade"):
        upgrade.require_up_to_date()
    upgraded()
    upgrade.require_up_to_date()
    assert list(load("dvc.yaml")["stages"]) == [*later["stages"], "plot", "switch"]
    assert Path("notebooks/throughput.py").exists()


def test_a_stage_that_is_gone_gives_the_advice(study):
    said = Study(study.absolute()).run(*CIPHERCLOCK, "stage", "notebook", "jni", status=2)
    assert "cipherclock upgrade" in said
