import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
import yaml

import needs
from cipherclock.common.errors import CipherclockError
from cipherclock.dataset import contents
from cipherclock.dataset.about import About
from cipherclock.raw import listing
from dataset.fixtures import ABOUT, HELD
from study import ROOT


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def in_own_environment(requirement, *arguments):
    """cffconvert needs an old jsonschema, so neither validator is one of our dependencies."""
    if not shutil.which("uv"):
        needs.missing("run the tests with ./check, which installs uv")
    command = ["uv", "tool", "run", "--quiet", requirement, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_frictionless_accepts_the_zip(made):
    done = in_own_environment("frictionless==5.21.0", "validate", "--json", made)
    report = json.loads(done.stdout)
    assert report["valid"], [task["errors"] for task in report["tasks"] if task["errors"]]
    assert sum(task["type"] == "table" for task in report["tasks"]) > 10


def test_cffconvert_accepts_the_citation_and_the_projects_own(made):
    for path in (made.with_name("CITATION.cff"), ROOT / "CITATION.cff"):
        done = in_own_environment("cffconvert==2.0.0", "--validate", "-i", path)
        assert (done.returncode, "are valid" in done.stdout) == (0, True), done.stderr
    assert yaml.safe_load(path.read_text())["version"] == metadata.version("cipherclock")


def test_each_citation_has_the_description_the_keywords_and_the_links(made):
    files = {name: content.decode() for name, content in entries(made).items() if "/" not in name}
    for name in ("CITATION.cff", "zenodo.json", "datapackage.json", "METHODS.md"):
        wanted = ["What 100% of", "10.0000/pa_per", ABOUT["code"], "It measured no phone"]
        assert all(each in " ".join(files[name].split()) for each in wanted), name
    for name in ("CITATION.cff", "zenodo.json", "datapackage.json"):
        assert yaml.safe_load(files[name])["keywords"] == ["AES", "hashes", "R&D"]


@pytest.mark.parametrize("link", ["https://me:secret@example.org/x", "/home/me/code", "a paper"])
def test_a_link_must_be_public(link):
    with pytest.raises(ValueError, match="not a public link"):
        About(code=link)


def test_bibtex_s_plain_style_prints_the_doi_and_the_links(made, tmp_path):
    needs.installed("pdflatex", "pdftotext")
    shutil.copy(made.with_name("citation.bib"), tmp_path)
    body = r"\nocite{*}\bibliographystyle{plain}\bibliography{citation}"
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    latex = ["pdflatex", "-halt-on-error", "a"]
    for command in (latex, ["bibtex", "a"], latex, ["pdftotext", "-layout", "a.pdf"]):
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    printed = "".join((tmp_path / "a.txt").read_text().split())
    for link in ("https://doi.org/10.0000/test", "10.0000/pa_per", "example.org/~lab/a--b%20c#d"):
        assert link in printed


def test_every_column_has_a_description_and_every_number_a_unit(made):
    files = entries(made)
    tables = [
        each for each in json.loads(files["datapackage.json"])["resources"] if "schema" in each
    ]
    assert {each["path"] for each in tables} == {
        name for name in files if name.endswith(".csv") and "/raw/" not in name
    }
    for table in tables:
        fields = table["schema"]["fields"]
        assert [field["name"] for field in fields] == list(
            pd.read_csv(io.BytesIO(files[table["path"]]))
        )
        assert all(field["description"] for field in fields)
        assert all(
            field.get("unit") for field in fields if field["name"].endswith(("_ns", "_bytes", "_s"))
        )


def test_the_makers_words_stay_text_in_each_citation(made):
    files = {name: content.decode() for name, content in entries(made).items() if "/" not in name}
    cff, zenodo = yaml.safe_load(files["CITATION.cff"]), json.loads(files["zenodo.json"])
    assert cff["title"] == zenodo["title"] == ABOUT["title"]
    assert cff["authors"][0] == {"family-names": "Family", "given-names": "Given"}
    assert (cff["doi"], cff["license"]) == ("10.0000/test", "CC-BY-4.0")
    assert "author = {Family, Given and {Tests and Trials Lab}}" in files["citation.bib"]
    assert (
        r"AES \& \ensuremath{<}SHA\ensuremath{>}: 100\% \textbraceleft{}of" in files["citation.bib"]
    )
    assert files["METHODS.md"].startswith(r"# AES \& \<SHA\>")
    assert "It measured no phone" in cff["abstract"]


def test_the_methods_count_the_cases(made):
    files = entries(made)
    cases = pd.read_csv(io.BytesIO(files["data/tidy/cases.csv"]))
    once = cases.drop_duplicates(["library", "algorithm", "operation", "variant", "size_bytes"])
    measured, unsupported = ((once["status"] == each).sum() for each in ("measured", "unsupported"))
    assert measured and unsupported
    assert (
        f"| host | {len(once)} | {measured} | 0 | {unsupported} | 0 |"
        in files["METHODS.md"].decode()
    )


def test_each_summary_row_leads_to_its_raw_lines(made):
    files = entries(made)
    summary, cases = (
        pd.read_csv(io.BytesIO(files[name]), keep_default_na=False)
        for name in ("results/tables/summary.csv", "data/tidy/cases.csv")
    )
    traced = summary.merge(cases, on=list(summary.columns[:11]))
    assert len(traced) == summary.query("kind == 'host'")["launches"].sum()
    for row in traced.itertuples():
        line = json.loads(files[f"data/raw/{row.file}"].splitlines()[row.line - 1])
        assert (line["size_bytes"], line["status"]) == (row.size_bytes, "measured")


def test_an_imported_file_brings_its_samples_but_not_its_host_name_or_paths(made):
    files = entries(made)
    assert ",imported," in files["results/tables/summary.csv"].decode()
    for content in files.values():
        assert b"private" not in content
        assert f"{Path.home()}/".encode() not in content


def test_a_raw_run_that_an_earlier_release_exported_with_free_text_is_refused(made, tmp_path):
    shutil.copytree(made.parents[2], tmp_path / "study")
    raw = tmp_path / "study" / listing.FOLDER / "host.jsonl"
    raw.write_text(raw.read_text().replace('"reason":""', f'"reason":"{Path.home()}/x"', 1))
    with pytest.raises(CipherclockError, match=r"host\.jsonl: this version has not yet taken out"):
        contents.write(tmp_path / "study", About())


def test_the_same_runs_give_the_same_zip_in_another_folder(made, tmp_path):
    shutil.copytree(made.parents[2] / "data", tmp_path / "data", copy_function=shutil.copyfile)
    again = contents.write(tmp_path, About.model_validate(ABOUT), HELD)
    assert again.read_bytes() == made.read_bytes()


@pytest.mark.slow
def test_what_a_killed_stage_left_is_cleared(made, tmp_path):
    shutil.copytree(made.parents[2] / "data", tmp_path / "data", copy_function=shutil.copyfile)
    out = tmp_path / contents.FOLDER
    dying = (
        "import os, pathlib, zipfile; from cipherclock.dataset import about, contents\n"
        "zipfile.ZipFile.getinfo = lambda *_: os.kill(os.getpid(), 9)\n"
        "contents.write(pathlib.Path(), about.About())"
    )
    env = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", dying], cwd=tmp_path, env=env).returncode == -9
    (out / ".dataset.zip.123.partial").write_text("from an earlier release")
    contents.write(tmp_path, About())
    assert {path.name for path in out.iterdir()} == {path.name for path in made.parent.iterdir()}
    assert {path.name for path in tmp_path.iterdir()} == {"data", "results"}
