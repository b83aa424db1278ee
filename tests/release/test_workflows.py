"""What GitHub's workflows run. .ci/lint-workflows checks the workflows themselves."""

import re
import sys

import pytest

from cipherclock import catalogue
from cipherclock.plan import plan, suite_file
from cipherclock.raw import facts
from study import ROOT, Study

SMOKE = (sys.executable, ROOT / "scripts/smoke.py", "--suite=suite.yaml", "--rounds=1")


def test_the_files_that_they_name_exist():
    text = "".join(path.read_text() for path in ROOT.glob(".github/workflows/*.yml"))
    named = set(re.findall(r"scripts/[\w/.]+", text))
    assert "scripts/release.py" in named
    assert [each for each in named if not (ROOT / each).is_file()] == []


@pytest.mark.parametrize(
    ("name", "device", "lacking"),
    [("linux", None, {"keystore"}), ("android", facts.expected("x86_64", 26), set())],
)
def test_their_suites_try_every_library_only_where_it_can_run(name, device, lacking):
    planned = plan.for_device(suite_file.load(str(ROOT / f"scripts/smoke/{name}.yaml")), device)
    asked = {(each.series.library, each.series.route) for each in planned}
    tried = {(each.series.library, each.series.route) for each in planned if not each.unsupported}
    assert tried == asked
    assert set(catalogue.LIBRARIES) - {library for library, _ in tried} == lacking


@pytest.mark.slow
def test_a_library_that_measured_nothing_fails_the_workflow(tmp_path):
    study = Study(tmp_path / "study")
    (study.folder / "suite.yaml").write_text(
        "libraries: [mbedtls, keystore]\ncases: {algorithms: sha-256, sizes: 64}"
    )
    said = study.run(*SMOKE, "--out=both", status=1)
    assert "keystore was not measured over jvm: Android Keystore serves only" in said
    assert "mbedtls was not" not in said
    assert "Every library was measured" in study.run(*SMOKE, "--out=one", "--library=mbedtls")
