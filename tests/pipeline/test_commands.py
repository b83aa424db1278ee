import getpass
import json
import shutil
import socket
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

from cipherclock.raw import schema
from dataset.fixtures import GOOGLE_BENCHMARK
from study import CIPHERCLOCK, ROOT, SUITE, Study

pytestmark = pytest.mark.slow


def cipherclock_json(study, *arguments):
    process = study.start(*CIPHERCLOCK, *arguments, "--json")
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(output)


@pytest.fixture
def plain(tmp_path):
    return Study(tmp_path / "plain")


def test_plan_takes_peoples_spellings(plain):
    selection = ["--library", "wolfSSL", "--library", "Bouncy Castle", "--algorithm", "AES128-GCM"]
    cases = cipherclock_json(plain, "plan", *selection, "--operation", "Encrypt", "--size", "16KiB")
    assert {(each["library"], each["algorithm"], each["size_bytes"]) for each in cases} == {
        ("wolfcrypt", "aes-128-gcm", 16384),
        ("bouncycastle", "aes-128-gcm", 16384),
    }


def test_plan_gives_reasons_and_an_estimate(plain):
    selection = [
        "--library",
        "openssl",
        "--algorithm",
        "aes-128-cbc",
        "--size",
        "16",
        "--size",
        "17",
    ]
    printed = plain.run(*CIPHERCLOCK, "plan", *selection)
    assert "only multiples of 16 bytes" in printed
    assert "2 supported, 2 unsupported" in printed
    assert "Estimate:" in printed


def test_quick_has_at_most_six_java_series_from_16_bytes_to_1_mib(plain):
    cases = pd.DataFrame(cipherclock_json(plain, "plan")).query(
        "variant == 'default' and ~algorithm.str.startswith('jni')"
    )
    java = cases[cases["route"] == "jvm"].drop_duplicates(["library", "algorithm", "operation"])
    assert 0 < len(java) <= 6
    assert {16, 2**20} <= set(cases["size_bytes"])


def test_run_is_always_afresh_and_analyze_gives_the_same_tables(plain):
    # Up to three launches are all used, however noisy they were. A fourth may be left out.
    first = cipherclock_json(
        plain, "run", "--suite", "suite.yaml", "--rounds", "2", "--out", "first"
    )
    assert [row["launches"] for row in first] == [2] * 6
    assert all(row["time_ns_low"] < row["time_ns"] < row["time_ns_high"] for row in first)
    plain.run(*CIPHERCLOCK, "analyze", "first", "--out", "again")
    for table in ("summary", "size_model", "comparison"):
        name = f"tables/{table}.csv"
        assert (plain.folder / "again" / name).read_text() == (
            plain.folder / "first" / name
        ).read_text()

    second = cipherclock_json(
        plain, "run", "--suite", "suite.yaml", "--rounds", "1", "--out", "second"
    )
    assert [(row["launches"], row["time_ns_low"]) for row in second] == [(1, None)] * 6
    printed = plain.run(*CIPHERCLOCK, "analyze", "first", "second", "first/raw", "--out", "both")
    assert "are pooled" in printed
    assert list(pd.read_csv(plain.folder / "both/tables/summary.csv")["launches"]) == [3] * 6


@pytest.mark.exhaustive
def test_analyze_keeps_unlike_protocols_apart(plain):
    plain.run(*CIPHERCLOCK, "run", "--suite", "suite.yaml", "--out", "first")
    (plain.folder / "suite.yaml").write_text(SUITE.replace("samples: 3", "samples: 4"))
    plain.run(*CIPHERCLOCK, "run", "--suite", "suite.yaml", "--out", "second")
    assert "kept apart" in plain.run(*CIPHERCLOCK, "analyze", "first", "second", "--out", "both")
    assert list(pd.read_csv(plain.folder / "both/tables/summary.csv")["launches"]) == [3] * 12


@pytest.mark.parametrize("library", ["openssl", "platform"])
@pytest.mark.exhaustive
def test_the_smallest_and_largest_sizes_are_measured(plain, library):
    (plain.folder / "suite.yaml").write_text(
        "protocol: {native: {samples: 1}, java: {samples: 1, warmup_ms: 0}}\n"
        f"cases: {{libraries: {library}, algorithms: aes-256-ctr, sizes: [1, 64MiB]}}"
    )
    rows = cipherclock_json(plain, "run", "--suite", "suite.yaml", "--rounds", "1")
    assert sorted(row["size_bytes"] for row in rows) == [1, 1, 2**26, 2**26]


def test_raw_runs_follow_the_published_schema_and_name_nobody(plain):
    (plain.folder / "suite.yaml").write_text(
        "protocol: {java: {warmup_ms: 50}}\nrounds: 1\n"
        "cases: {libraries: [openssl, platform], algorithms: aes-128-cbc, sizes: [16, 17]}"
    )
    plain.run()
    published = json.loads((ROOT / "docs/raw-run.schema.json").read_text())
    assert published == schema.json_schema()
    [raw] = plain.folder.glob("data/raw/*.jsonl")
    for line in raw.read_text().splitlines():
        jsonschema.validate(json.loads(line), published)
    for private in (
        f'"{socket.gethostname()}',
        f"{Path.home()}/",
        f'"{getpass.getuser()}"',
        str(plain.folder),
    ):
        assert private not in raw.read_text()
    java = plain.exported().cases.query("route == 'jvm' and status == 'measured'")
    assert set(java["provider"]) == {"SunJCE"}
    assert java["runtime"].str.contains("VM").all()


def test_rounds_are_shuffled_and_the_seed_decides_how(plain):
    def order(name, seed):
        plain.configure(name=name, seed=seed)
        plain.run()
        return list(plain.exported().cases[["algorithm", "size_bytes"]].itertuples(index=False))

    first = order("a", 1)
    assert first[:6] != first[6:12]
    assert order("b", 1) == first != order("c", 2)


def test_imported_files_join_the_tidy_tables_under_their_own_kind(plain):
    (plain.folder / "theirs.csv").write_text(
        "device,library,algorithm,operation,size_bytes,launch,time_ns\nboard,openssl,md5,hash,16,1,90\n"
    )
    (plain.folder / "tool.json").write_text(GOOGLE_BENCHMARK)
    (plain.folder / "names.yaml").write_text("- {file: tool.json, library: mine}\n")
    plain.params |= {"imports": ["theirs.csv", "tool.json"], "mapping": "names.yaml"}
    plain.configure()
    plain.run()
    plain.run(*CIPHERCLOCK, "stage", "tidy")
    samples = pd.read_parquet(plain.folder / "data/tidy/samples.parquet")
    assert samples["kind"].value_counts().to_dict() == {"host": 54, "imported": 2}
    assert "mine" in set(samples["library"])


def test_imports_that_a_colleague_lacks_are_taken_from_their_pulled_copies(tmp_path):
    study, outside = Study(tmp_path / "study", []), tmp_path / "outside"
    for board in ("a", "b"):
        (outside / board).mkdir(parents=True)
        (outside / board / "tool.json").write_text(GOOGLE_BENCHMARK.replace("md5", board))
    (outside / "names.yaml").write_text("- {file: tool.json, library: mine}\n")
    paths = [str(outside / "a"), str(outside / "b/tool.json")]
    study.params |= {"imports": paths, "mapping": str(outside / "names.yaml")}
    study.configure()
    study.run()

    def pulled():
        return {path: path.read_bytes() for path in study.folder.glob("data/raw/**/*.*")}

    before = pulled()
    shutil.rmtree(outside)
    assert study.run().count("so what data/raw has from it is used") == 3
    assert pulled() == before

    study.params["imports"] = [*paths, str(outside / "c/tool.json")]
    study.configure()
    assert "Give its path" in study.run(status=2)
