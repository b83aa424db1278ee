"""A command replaces only what it wrote."""

import pandas as pd
import pytest

from cipherclock.common import outputs
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from study import CIPHERCLOCK, Study

SAMPLES = "device,library,algorithm,operation,size_bytes,launch,time_ns\n" + "".join(
    f"board,openssl,md5,hash,{size},{launch},{90 + 2 * size + launch}\n"
    for size in (16, 1024)
    for launch in (1, 2, 3)
)


def contents(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def put(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, texts, kind="analysis", inputs=()):
    with outputs.folder(folder, kind, inputs).replacing() as new:
        put(new, texts)


@pytest.fixture
def plain(tmp_path):
    return Study(tmp_path / "plain")


def test_stale_files_go_unless_they_were_edited_or_are_another_commands(tmp_path):
    write(tmp_path, {"t/a": "1", "t/stale": "1", "t/edited": "1"})
    write(tmp_path, {"t/changes": "1"}, "changes")
    put(tmp_path, {"t/edited": "mine", "t/mine": "mine"})
    write(tmp_path, {"t/a": "2"})
    expected = {"t/a": b"2", "t/changes": b"1", "t/edited": b"mine", "t/mine": b"mine"}
    assert contents(tmp_path) == expected


@pytest.mark.parametrize(
    "how", ["edited", "read", "read within", "link", "folder", "parent", "record lost"]
)
def test_what_is_in_the_way_is_named_and_nothing_changes(tmp_path, how):
    write(tmp_path, {"a": "1", "stale": "1", "t/b": "1"})
    path = tmp_path / "t/b"
    if how in ("link", "folder", "parent"):
        path.unlink()
    {
        "edited": lambda: path.write_text("mine"),
        "read": lambda: None,
        "read within": lambda: None,
        "link": lambda: path.symlink_to("nowhere"),
        "folder": path.mkdir,
        "parent": lambda: (path.parent.rmdir(), path.parent.touch()),
        "record lost": lambda: next(tmp_path.glob(".*")).write_text("{"),
    }[how]()
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"/t(/b)?: in the way"):
        write(
            tmp_path,
            {"a": "2", "t/b": "2"},
            inputs={"read": [path], "read within": [path.parent]}.get(how, []),
        )
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_analyze_writes_beside_a_papers_files_and_never_over_them(plain):
    paper = plain.folder / "paper"
    mine = ("tables/summary.tex", "tables/methods.txt", "tables/energy.csv", "figures/jni-1.png")
    put(paper, dict.fromkeys((*mine, "figures/throughput-mine.pdf"), "mine"))
    put(paper, {"tables/summary.csv": SAMPLES})
    before = contents(paper)
    analyze = (*CIPHERCLOCK, "analyze", "--out=paper")
    assert "summary.csv: in the way" in plain.run(*analyze, "paper/tables/summary.csv", status=2)
    assert contents(paper) == before

    (paper / "tables/summary.csv").rename(plain.folder / "samples.csv")
    del before["tables/summary.csv"]
    plain.run(*analyze, "samples.csv")
    assert before.items() < contents(paper).items()


@pytest.mark.slow
def test_a_second_run_keeps_the_first_with_its_own_tables(plain):
    out, run = plain.folder / "out", (*CIPHERCLOCK, "run", "--suite=suite.yaml", "--out=out")
    plain.run(*run, "--rounds=1")
    first = contents(out)
    put(out, {"tables/notes.txt": "mine"})
    plain.run(*run, "--rounds=2")
    [aside] = out.glob("earlier/*")
    assert contents(aside) == first
    assert len([*out.glob("raw/*/*.jsonl")]) == 1
    assert set(pd.read_csv(out / "tables/summary.csv")["launches"]) == {2}
    assert (out / "tables/notes.txt").exists()
    printed = plain.run(*CIPHERCLOCK, "analyze", aside, "--out=out", status=2)
    assert "which is not being analysed" in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("run --suite=suite.yaml --out=.", "tables/summary.csv"),
        ("gate --baseline=openssl --candidate=mbedtls --within=3% --out=.", "gate.md"),
        ("compare samples.csv samples.csv --out=.", "tables/changes.csv"),
        ("bundle --suite=suite.yaml --abi=x86_64 --out=thesis.tar.gz", "thesis.tar.gz"),
        ("devices --target=host --report=mine.json", "mine.json"),
        ("skeleton acme", "libs"),
    ],
)
def test_every_command_stops_before_it_starts(plain, command, name):
    put(plain.folder, {name: "mine", "samples.csv": SAMPLES})
    before = contents(plain.folder)
    assert f"{name}: in the way" in plain.run(*CIPHERCLOCK, *command.split(), status=2)
    assert contents(plain.folder) == before


@pytest.mark.slow
def test_a_bundle_replaces_an_earlier_bundle(plain):
    bundle = (*CIPHERCLOCK, "bundle", "--suite=suite.yaml", f"--abi={host_abi()}", "--out=b.tgz")
    plain.run(*bundle)
    first = (plain.folder / "b.tgz").read_bytes()
    plain.run(*bundle, "--rounds=1")
    assert (plain.folder / "b.tgz").read_bytes() != first
