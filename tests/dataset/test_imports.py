"""A dataset holds its study's own tables, whatever was imported, and they can be derived again."""

import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.common.resources import PUBLISHED
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive
from cipherclock.tidy import imported, inputs, tidy
from cipherstats import load_dataset
from dataset.fixtures import FORMAT_1, GOOGLE_BENCHMARK, pack
from dataset.tampering import reseal
from study import ROOT

pytestmark = pytest.mark.slow

RESULTS = ("summary", "size_model", "comparison", "ratios", "fleet", "findings")
RUNS = {"host.jsonl": (FORMAT_1 / "host.jsonl").read_bytes()}
CSV = "device,library,algorithm,operation,size_bytes,launch,time_ns\n=pi,{},md5,hash,1048576,1,1\n"
PRINTED = (PUBLISHED / "saraiva2019_throughput.csv").read_bytes()
# An importer would take ECDH for ecdh-p256, if it met that name in a CSV.
UNKNOWN_NAME = GOOGLE_BENCHMARK.replace("BM_SHA256/1024", "ECDH")
OF_TOOLS = {
    f"imports/{path.name}": path.read_bytes()
    for path in sorted((ROOT / "tests/importers/fixtures").glob("*"))
    if path.suffix != ".yaml"
}
EVERY_KIND = {
    **RUNS,
    **OF_TOOLS,
    "imports/board.json": GOOGLE_BENCHMARK,
    "imports/named.json": UNKNOWN_NAME,
    "imports/printed.csv": PRINTED,
    "imports/pi.csv": CSV.format("Mine"),
    "imports/again.csv": CSV.format("mine"),
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return pack(tmp_path_factory.mktemp("mixed"), EVERY_KIND, labels={"=pi": "On my desk"})


def result_tables(dataset):
    with zipfile.ZipFile(dataset) as packed:
        return [packed.read(f"results/tables/{name}.csv") for name in RESULTS]


def test_its_result_tables_are_the_studys_and_follow_from_its_raw_files(mixed):
    own = [(mixed.parents[1] / f"tables/{name}.csv").read_bytes() for name in RESULTS]
    assert result_tables(mixed) == own
    tables = load_dataset(mixed)
    stand_in = f"import-{files.sha256(mixed.parents[2] / 'imports/pi.csv')[:8]}"
    assert stand_in in set(tables["findings"]["source"])
    assert "ECDH" in set(tables["summary"]["algorithm"])
    assert tables["samples"]["repeat"].any() and tables["samples"]["rounding"].notna().any()
    assert verify(mixed).endswith("tables follow from the raw runs.")


def test_labels_and_other_tools_words_stay_out(mixed, tmp_path):
    folder = archive.unpack(mixed, tmp_path)
    assert {path.name for path in (folder / "data/raw").rglob("*")} == {
        *("campaign.json", "host.jsonl", imported.NAME)
    }
    for name in archive.names_in(folder):
        is_table = name.endswith(".parquet")
        text = pd.read_parquet(folder / name).to_csv() if is_table else (folder / name).read_text()
        assert not any(word in text for word in ("On my desk", "private", "BM_SHA256")), name


def test_a_study_that_imports_it_gets_the_same_tables(mixed, tmp_path):
    raw = {f"imports/{path.name}": path.read_bytes() for path in inputs.expand([mixed])}
    assert result_tables(pack(tmp_path, raw)) == result_tables(mixed)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "raw",
    [
        {"imports/board.json": GOOGLE_BENCHMARK},
        {"imports/printed.csv": PRINTED},
        {**RUNS, "imports/drain.csv": (PUBLISHED / "saraiva2019_battery.csv").read_bytes()},
        RUNS,
        {},
    ],
)
def test_it_verifies_with_one_kind_of_file(tmp_path, raw):
    assert verify(pack(tmp_path, raw)).endswith("tables follow from the raw runs.")


def test_an_earlier_dataset_imports_whole():
    dataset = FORMAT_1 / "imports.zip"
    samples = tidy.load(inputs.expand([dataset])).samples
    assert list(samples["time_ns"]) == list(load_dataset(dataset)["samples"]["time_ns"])


def rewritten(made, folder, edit):
    folder = archive.unpack(made, folder)
    path = folder / "data/raw" / imported.NAME
    edit(pq.read_table(path), path)
    reseal(folder)
    return folder


def with_column(name, value):
    def edit(table, path):
        at = table.schema.get_field_index(name)
        pq.write_table(table.set_column(at, name, pa.array([value]).cast(table[name].type)), path)

    return edit


def test_an_imported_sample_cannot_be_changed(made, tmp_path):
    with pytest.raises(CipherclockError, match="time_ns is 700, but the raw runs give 699"):
        verify(rewritten(made, tmp_path, with_column("time_ns", 699)))


@pytest.mark.parametrize(
    "edit",
    [
        with_column("time_ns", -1),
        with_column("size_bytes", None),
        with_column("kind", "satellite"),
        with_column("device", "\x1b[2J"),
        lambda table, path: pq.write_table(table.drop_columns("launch"), path),
        lambda table, path: pq.write_table(table.append_column("note", [["unchecked"]]), path),
        lambda _, path: path.write_text("PAR1"),
    ],
)
def test_what_no_importer_could_have_given_is_refused(made, tmp_path, edit):
    with pytest.raises(InputError, match=r"imported\.parquet: not the samples of a dataset"):
        tidy.load(inputs.expand([rewritten(made, tmp_path, edit)]))
