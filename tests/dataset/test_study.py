"""What a dataset holds of its study, and what `init --from` makes of that."""

import getpass
import json
import shutil
import socket
import zipfile
from pathlib import Path

import pytest
import yaml

from cipherclock import params
from cipherclock.cli import results, stages
from cipherclock.commands import init_from
from cipherclock.commands import stages as commands
from cipherclock.common import files, software
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.dataset.private import Private
from cipherclock.dataset.verify import verify
from cipherclock.plan import suite_file
from cipherclock.raw import archive
from cipherclock.report import settings
from cipherstats import load_dataset
from dataset.fixtures import FORMAT_1
from dataset.tampering import replace, reseal

SECRET = "qwertz"
ZIP = Path("results/dataset/dataset.zip")
SUITE = f"""\
# Measured for {SECRET}.
extends: ../{SECRET}/base.yaml
description: As in /home/{SECRET}/notes
own_libraries:
  acme: {{sources: {SECRET}}}
cases:
  - {{libraries: acme, algorithms: aes-128-gcm, scopes: file, storage: {{card: {SECRET}/sd}}}}
  - {{libraries: acme, algorithms: aes-128-gcm, scopes: file, files: {SECRET}.bin}}
"""
TRAP = "import pathlib\npathlib.Path({!r}).touch()\n"


@pytest.fixture
def study(made, tmp_path, monkeypatch):
    """Returns a function that adds files and settings to a tidied study, and packs it."""
    folder = tmp_path / "study"
    shutil.copytree(made.parents[2] / "data", folder / "data", copy_function=shutil.copyfile)
    monkeypatch.chdir(folder)

    def pack(own=None, campaign=None, **sections):
        for name, content in (own or {}).items():
            files.write_atomically(Path(name), content.encode())
        chosen = {"campaign": {"name": "stored", **(campaign or {})}, **sections}
        Path("params.yaml").write_text(f"# By {SECRET}.\n{json.dumps(chosen)}")
        stages.write_dataset()
        with zipfile.ZipFile(ZIP) as packed:
            return {name: packed.read(name) for name in packed.namelist()}

    return pack


def held(entries):
    return {name.removeprefix("study/") for name in entries if name.startswith("study/")}


def test_no_path_user_host_or_serial_leaves(study, capsys, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: f"{SECRET}user")
    monkeypatch.setattr(socket, "gethostname", lambda: f"{SECRET}box.example.org")
    device = json.loads(Path("data/raw/host.jsonl").read_text().splitlines()[0])["device"]["id"]
    lines = {
        "path": f"open('/srv/{SECRET}/x')",
        "user": f"# Ask {SECRET.title()}User.",
        "host": f"# On {SECRET}box.",
        "serial": f"SELECTION = '{SECRET}123'",
        "address": f"# {SECRET}@example.org",
    }
    entries = study(
        {
            f"suites/{SECRET}.yaml": SUITE,
            f"suites/{SECRET}/adapter.c": "",
            f"{SECRET}/base.yaml": "extends: quick\nrounds: 4\n",
            f"{SECRET}.csv": "",
            "notebooks/mine.py": "# %%\nfrom notebooks.helper import x\nprint(x / 2)\n",
            "notebooks/helper.py": "x = 1\n",
            "notebooks/draft.py": f"# {SECRET}\n",
            f"notebooks/{SECRET}.txt": "",
            **{f"notebooks/{name}.py": f"# %%\n{line}\n" for name, line in lines.items()},
        },
        campaign={
            "suite": f"suites/{SECRET}.yaml",
            "targets": [f"{SECRET}123", f"termux:{SECRET}@{SECRET}.lan:8022"],
            "retired": [f"{SECRET}-phone"],
        },
        payload={"path": SECRET},
        imports=[f"{SECRET}.csv"],
        mapping=f"{SECRET}.csv",
        labels={f"host-{device[:6]}": f"{SECRET}123", f"{SECRET}-phone": "Lost"},
        report={"sections": ["mine", *lines]},
    )
    for name, content in entries.items():
        assert SECRET.encode() not in (name.encode() + content).lower(), name
    assert held(entries) == {
        *("params.yaml", "requirements.txt", "suite.yaml", "suite-2.yaml"),
        *("notebooks/mine.py", "notebooks/helper.py"),
    }
    assert yaml.safe_load(entries["study/suite-2.yaml"]) == {"extends": "quick", "rounds": 4}
    assert yaml.safe_load(entries["study/params.yaml"])["report"]["sections"] == ["mine"]
    said = " ".join(capsys.readouterr().err.split())
    assert all(f"notebooks/{name}.py:2: it seems to hold" in said for name in lines)
    assert "labels: that of host-" in said

    # Its suite names a library that it lacks, and regenerating must not need that.
    init_from.create(Path("../again"), ZIP)
    assert "it lacks 5 notebooks" in capsys.readouterr().err
    monkeypatch.chdir("../again")
    stages.check_params()
    commands.build()
    commands.measure_missing()
    assert Path("data/raw/host.jsonl").read_bytes() == entries["data/raw/host.jsonl"]


@pytest.mark.parametrize(
    "line",
    [
        *("read('/home/a/b')", "# see ~/notes", "read('../b.csv')", r"open(r'C:\Users\a')"),
        *(r"open(r'\\server\share\a')", "a@example.org", "git@server:a", "10.0.0.7:5555"),
        *("https://u:p@example.org", "http://build/a", "https://wiki.acme.corp/a", "file:///a"),
        *("fe80::1ff:fe23:4567:890a", "PATH=/opt/a/bin"),
    ],
)
def test_a_line_with_a_place_is_private_unless_its_author_says_otherwise(line, tmp_path):
    assert Private(tmp_path, []).found_in(line)
    assert not Private(tmp_path, []).found_in(f"{line}  # public")


def test_ordinary_code_is_not_private(tmp_path):
    usual = ["a / b / c", "x@y.T", "AES/GCM/NoPadding", "https://doi.org/10.1/a/b", r"$a\\b$"]
    usual += ["'Note:\\n'", "rows[1:10:2]", "</td></tr>", "OpenSSL 3.5.5", "Path.home()"]
    scripts = [*settings.BUILT_IN.values(), *settings.BUILT_IN["jni"].parent.glob("*/*.py")]
    private = Private(tmp_path, ["root"])
    for line in (*usual, *(each for path in scripts for each in path.read_text().splitlines())):
        assert private.found_in(line) not in ("a path", "an address", '"root"'), line


def test_an_own_suite_without_paths_can_be_measured_again(study):
    own = "extends: jni\nrounds: 4\ncases: [{algorithms: md5, hardware: off, sizes: [16, 1KiB]}]\n"
    entries = study({"mine.yaml": own}, campaign={"suite": "mine.yaml"})
    Path("theirs.yaml").write_bytes(entries["study/suite.yaml"])
    assert suite_file.load("theirs.yaml") == suite_file.load("mine.yaml")


def test_it_names_the_commit_and_pins_what_its_notebooks_import(study):
    entries = study({"notebooks/mine.py": "import os\nimport hypothesis\n"})
    pins = dict(software.pins_in(entries["study/requirements.txt"].decode()))
    assert {"pandas", "hypothesis", "sortedcontainers"} <= set(pins) and "pytest" not in pins
    assert json.loads(entries["dataset.json"])["software_commit"] == software.commit()
    assert {"results/tables/heat.csv", "results/tables/jni.csv"} <= set(entries)


@pytest.mark.parametrize(
    ("uses", "given"),
    [
        (False, {}),
        (True, {"campaign": {"suite": "perez2018"}}),
        (True, {"report": {"sections": ["saraiva2019"]}}),
        (True, {"own": {"notebooks/mine.py": 'page.read("published")'}}),
    ],
)
def test_other_studies_figures_are_there_only_if_it_uses_them(study, uses, given):
    entries = study(**given)
    assert any("published" in name for name in entries) == uses
    assert (b"data/published" in entries["METHODS.md"]) == uses


def test_a_notebook_s_own_files_leave_only_from_the_shared_folder(study, capsys):
    forged = "notebooks/shared/results/tables/summary.csv"
    entries = study({"notebooks/mine.py": "open('a.csv')", "a.csv": "", forged: "time_ns\n1\n"})
    assert forged in held(entries) and "a.csv" not in held(entries)
    assert "uses a.csv, which the dataset lacks" in capsys.readouterr().err
    assert "device" in load_dataset(ZIP)["summary"]
    Path("notebooks/shared/link.csv").symlink_to(Path("a.csv").resolve())
    with pytest.raises(InputError, match="it is a link"):
        study()


def test_verify_and_init_say_that_it_holds_code_and_nothing_runs_it(study, tmp_path, capsys):
    study({"notebooks/mine.py": TRAP.format("ran")})
    assert verify(ZIP).endswith("neither run nor checked:\n  notebooks/mine.py")
    results.analyze([ZIP], tmp_path / "out")
    init_from.create(tmp_path / "again", ZIP)
    assert "it holds code" in capsys.readouterr().err
    assert (tmp_path / "again/notebooks/mine.py").exists() and not list(tmp_path.rglob("ran"))

    folder = archive.unpack(ZIP, tmp_path / "changed")
    replace("study/notebooks/mine.py", "ran", "other")(folder)
    reseal(folder)
    for check in (verify, lambda path: init_from.create(tmp_path / "third", path)):
        with pytest.raises(CipherclockError, match=r"mine\.py: missing, or not the file"):
            check(folder)
    assert not (tmp_path / "third").exists()


def with_study_file(made, tmp_path, name, content):
    folder = archive.unpack(made, tmp_path / "changed")
    files.write_atomically(folder / "study" / name, content.encode())
    described = json.loads((folder / "dataset.json").read_text())
    described["study"][name] = files.sha256(folder / "study" / name)
    (folder / "dataset.json").write_text(json.dumps(described))
    reseal(folder)
    return folder


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".git/config", ""),
        ("dvc.yaml", ""),
        ("notebooks/shared/.dvcignore", ""),
        ("requirements.txt", "pandas==1.0\n--index-url https://example.invalid\n"),
        ("params.yaml", "campaign: {name: a, suite: /etc/a.yaml}"),
        ("params.yaml", "["),
    ],
)
def test_a_dataset_cannot_bring_more_than_a_study_shares(made, tmp_path, name, content):
    with pytest.raises(CipherclockError, match="again"):
        init_from.create(tmp_path / "again", with_study_file(made, tmp_path, name, content))
    assert not (tmp_path / "again").exists()


def test_a_dataset_s_settings_reach_no_device_and_no_file(made, tmp_path, monkeypatch):
    theirs = "campaign: {name: a, targets: [host]}\npayload: {path: .}\nimports: [..]\n"
    init_from.create(tmp_path / "again", with_study_file(made, tmp_path, "params.yaml", theirs))
    monkeypatch.chdir(tmp_path / "again")
    chosen = params.load()
    assert (chosen.campaign.targets, chosen.payload.path, chosen.imports) == ([], "", [])

    files.write_atomically(Path("data/raw/pulled.jsonl"), b"the only copy")
    commands.measure_missing()
    assert not Path("data/raw/pulled.jsonl").exists()
    stores = Path(commands.study_id.find_store(Path.cwd()).root)
    assert [path.read_bytes() for path in stores.rglob("pulled.jsonl")] == [b"the only copy"]

    replace("params.yaml", "targets: []", "targets: [host]")(Path())
    with pytest.raises(InputError, match=r"there can be no targets or imports"):
        params.load()


def test_an_earlier_release_s_dataset_is_imported(tmp_path, monkeypatch, capsys):
    init_from.create(tmp_path / "again", FORMAT_1 / "dataset.zip")
    assert "has no settings or notebooks" in " ".join(capsys.readouterr().err.split())
    monkeypatch.chdir(tmp_path / "again")
    commands.measure_missing()
    assert list(Path("data/raw/imports").glob("*.jsonl"))
