"""From a study to a paper, to experiments, and from its dataset back to the study. DVC is real."""

import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

import needs
from cipherclock.commands import init
from cipherclock.common.yaml_file import Settings
from cipherclock.params import Params
from study import CIPHERCLOCK, ROOT, SUITE, Study

IMPORT = "device,library,algorithm,operation,size_bytes,launch,time_ns\n" + "".join(
    f"board,openssl,md5,hash,{size},{launch},{900 + 4 * size + launch}\n"
    for size in (16, 256, 1024)
    for launch in (1, 2, 3)
)


def made_of(study, *folders):
    found = (path for name in folders for path in (study.folder / "results" / name).rglob("*"))
    return {str(p.relative_to(study.folder)): p.read_bytes() for p in found if p.is_file()}


def macros(study):
    text = (study.folder / "results/paper/numbers.tex").read_text()
    return dict(re.findall(r"\\newcommand\{\\(\w+)\}\{(.*)\}", text))


def printed(study):
    command = ["pdftotext", study.folder / "results/paper/paper.pdf", "-"]
    return " ".join(subprocess.check_output(command, text=True).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "sections", [["paper", "overview"], pytest.param([], marks=pytest.mark.exhaustive)], ids=len
)
def test_the_paper_follows_a_new_device_and_the_zip_regenerates_the_study(tmp_path, sections):
    needs.installed("pdflatex", "pdftotext")
    study = Study.from_init(tmp_path / "study", "--paper")
    (tmp_path / "board.csv").write_text(IMPORT)
    chosen = {"campaign": {"suite": "suite.yaml"}, "report": {"sections": sections}}
    init.configure(study.folder, chosen | {"dataset": {"doi": "10.0000/test"}})
    study.run("dvc", "repro", "paper")
    before, figures = macros(study), made_of(study, "figures")
    assert "has 6 cases, and the number of devices is 1" in printed(study)
    assert "doi.org/10.0000/test" in printed(study).replace("/ ", "/")
    assert "[?]" not in printed(study) and "musl" in printed(study)

    # With another folder for its identity, this machine is a second device.
    study.env["XDG_DATA_HOME"] = str(tmp_path / "second")
    [first] = study.exported().devices["device"]
    init.configure(study.folder, {"imports": [str(tmp_path / "board.csv")]})
    study.run("dvc", "repro", "paper")
    assert "has 15 cases, and the number of devices is 3" in printed(study)
    assert macros(study)["taskCases"] != before["taskCases"]
    assert set(figures) <= set(made_of(study, "figures"))

    init.configure(study.folder, {"labels": {first: "Desk"}})
    study.run("dvc", "repro", "paper")
    folders = ("figures", "tables", "plots", "notebooks", "dataset")
    whole, numbers = made_of(study, *folders), macros(study)
    shutil.copy(study.folder / "results/dataset/dataset.zip", tmp_path)
    for gone in (study.folder, study.store):
        shutil.rmtree(gone)
    (tmp_path / "board.csv").unlink()
    again = Study.from_init(tmp_path / "again", "--from", tmp_path / "dataset.zip")
    again.env |= {name: str(tmp_path / name) for name in ("XDG_DATA_HOME", "CIPHERCLOCK_CACHE")}
    again.run("dvc", "repro")
    regenerated = made_of(again, *folders)
    assert set(regenerated) == set(whole) and "Desk" in numbers["campaignDeviceNames"]
    assert [name for name in whole if regenerated[name] != whole[name]] == []
    assert macros(again) == numbers
    again.run(*CIPHERCLOCK, "verify", "dataset.zip")


@pytest.mark.slow
def test_dvc_compares_experiments_by_their_own_results(tmp_path):
    study = Study.from_init(tmp_path / "study")
    for role in ("AUTHOR", "COMMITTER"):
        study.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    (study.folder / "sha.yaml").write_text(SUITE.replace("md5, ", ""))
    init.configure(study.folder, {"campaign": {"suite": "suite.yaml"}})
    study.run("git", "add", ".")
    study.run("git", "commit", "--quiet", "-m", "Start")
    measured = {}
    changes = {"one": ["campaign.seed=1"], "two": ["campaign.suite=sha.yaml", "campaign.rounds=2"]}
    for name, settings in changes.items():
        options = [each for setting in ["campaign.seed=2", *settings] for each in ("-S", setting)]
        study.run("dvc", "exp", "run", "--name", name, *options, "results")
        summary = pd.read_csv(study.folder / "data/results/tables/summary.csv")
        [row] = summary.query("algorithm == 'sha-256' and size_bytes == 1024").to_dict("records")
        measured[name] = row, len(summary)

    def output(*command):
        return study.start("dvc", *command).communicate()[0]

    (study.folder / "shown.csv").write_text(output("exp", "show", "--csv"))
    # DVC marks the first commit, which has no results, with "!".
    shown = pd.read_csv(study.folder / "shown.csv", na_values="!").set_index("Experiment")
    for name, (row, cases) in measured.items():
        key = f"{row['device']} (host).openssl sha-256 hash at 1 KiB"
        assert shown.loc[name, f"{key}.time_ns"] == pytest.approx(row["time_ns"], rel=1e-4)
        assert shown.loc[name, f"{key}.cycles"] == pytest.approx(row["cycles"], rel=1e-4)
        assert shown.loc[name, "precision.cases"] == cases
    assert list(shown.loc[["one", "two"], "campaign.seed"]) == [1, 2]

    difference = json.loads(output("metrics", "diff", "--json", "one", "two"))
    assert difference["results/metrics.json"]["precision.cases"]["diff"] == -3
    [plot] = json.loads(output("plots", "diff", "--json", "one", "two"))["data"].values()
    points = pd.DataFrame(plot[0]["content"]["data"]["values"])
    assert set(points["series"]) == {"openssl sha-256 hash"}
    plotted = points.query("size_bytes == 1024").set_index("rev")["time_ns"].to_dict()
    times_ns = {name: row["time_ns"] for name, (row, _) in measured.items()}
    assert plotted == pytest.approx(times_ns, rel=1e-4)


def test_params_yaml_has_every_setting_as_dvc_can_set_only_those():
    def names(model):
        for name, field in model.model_fields.items():
            is_section = isinstance(field.annotation, type) and issubclass(
                field.annotation, Settings
            )
            inner = [f".{each}" for each in names(field.annotation)] if is_section else [""]
            yield from ((field.alias or name) + each for each in inner)

    stated = yaml.safe_load((ROOT / "params.yaml").read_text())
    flat = [
        name + each
        for name, own in stated.items()
        for each in ([f".{key}" for key in own] if own and isinstance(own, dict) else [""])
    ]
    assert sorted(flat) == sorted(names(Params))
