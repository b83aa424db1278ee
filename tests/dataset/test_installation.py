"""The package in a clean environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import checkout
import needs
from report.study import text_of
from study import ROOT, SUITE, Study


@pytest.mark.exhaustive
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_repro_end_with_the_report_and_a_dataset(tmp_path, source):
    if not shutil.which("uv"):
        needs.missing("run the tests with ./check, which installs uv")
    project, environment = tmp_path / "project", tmp_path / "environment"
    checkout.copy_into(project)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, "commit", "--quiet", "-m", "test"], cwd=project, check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project, text=True).strip()
    if source == "wheel":
        subprocess.run(
            ["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, project], check=True
        )
        [requirement] = tmp_path.glob("*.whl")
    else:
        requirement = f"git+file://{project}"
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, environment], check=True)
    install = ["uv", "pip", "install", "--quiet", "--python", environment]
    subprocess.run([*install, "--constraint", ROOT / "requirements.txt", requirement], check=True)
    shutil.rmtree(project)

    outside = Study(tmp_path / "outside")
    outside.env["PATH"] = f"{environment}/bin:{os.environ['PATH']}"
    outside.env["PYTHONDONTWRITEBYTECODE"] = ""
    outside.run("cipherclock", "init", "../study")
    assert "not empty" in outside.run("cipherclock", "init", "../study", status=2)
    outside.folder = tmp_path / "study"
    (outside.folder / "small.yaml").write_text(SUITE)
    params = outside.folder / "params.yaml"
    params.write_text(params.read_text().replace("suite: quick", "suite: small.yaml"))
    if source == "wheel":
        checkout.keep_notebooks(outside.folder, "overview", "ometov2021")
    outside.run("dvc", "repro")
    assert "MD5" in text_of(outside.folder / "results/report/index.html")
    outside.run("cipherclock", "verify", "results/dataset/dataset.zip")
    described = zipfile.ZipFile(outside.folder / "results/dataset/dataset.zip").read("dataset.json")
    assert json.loads(described)["software_commit"] == commit
    assert "Running stage 'tidy'" not in outside.run("dvc", "repro")
