"""Changes whose hashes were made to fit."""

import json
import random
import shutil

import pyarrow.parquet as pq
import pytest

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError
from cipherclock.dataset import verify as checks
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive
from dataset.tampering import at_random, in_frame, in_rows, replace, reseal

pytestmark = pytest.mark.slow

SUMMARY, SAMPLES = "results/tables/summary.csv", "data/tidy/samples.parquet"


@pytest.fixture(scope="module")
def derived_before(tmp_path_factory):
    return tmp_path_factory.mktemp("derived")


@pytest.fixture(autouse=True)
def derive_once(derived_before, monkeypatch):
    """Deriving takes most of the time, and the same sources always give the same files."""
    derive = checks._derive

    def remembered(stated, derived, description):
        raw = stated / "data/raw"
        sources = [(name, files.sha256(raw / name)) for name in archive.names_in(raw)]
        kept = derived_before / str(hash((*sources, description.model_dump_json())))
        if kept.exists():
            shutil.copytree(kept, derived)
        else:
            derive(stated, derived, description)
            shutil.copytree(derived, kept)

    monkeypatch.setattr(checks, "_derive", remembered)


@pytest.fixture
def folder(made, tmp_path):
    return archive.unpack(made, tmp_path / "dataset")


def test_resealing_alone_changes_nothing(folder):
    reseal(folder)
    assert "tables follow from the raw runs" in verify(folder)


@pytest.mark.parametrize("seed", range(25))
def test_any_one_change_fails(folder, seed):
    changed = at_random(folder, random.Random(seed))
    reseal(folder)
    with pytest.raises(CipherclockError) as raised:
        verify(folder)
    assert "SHA256SUMS" not in str(raised.value), changed


def delete_the_tables(folder):
    for name in ("data/tidy", "results"):
        shutil.rmtree(folder / name)


def drop_an_interval(rows):
    column = rows[0].index("time_ns_low")
    for row in rows:
        del row[column]


def lead_with_a_cell(rows):
    for row in rows[1:]:
        row.insert(0, "1")


def in_notes_for_pandas(old, new):
    def change(folder):
        table = pq.read_table(folder / SAMPLES)
        notes = json.loads(table.schema.metadata[b"pandas"])
        next(each for each in notes["columns"] if each["name"] == old).update(new)
        pq.write_table(
            table.replace_schema_metadata({"pandas": json.dumps(notes)}), folder / SAMPLES
        )

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (delete_the_tables, "cases.csv: missing"),
        (in_rows(SUMMARY, drop_an_interval), "summary.csv: the column time_ns_low is missing"),
        (in_rows(SUMMARY, lead_with_a_cell), r"summary.csv: row 1 has \d+ cells for"),
        (in_rows(SUMMARY, lambda rows: rows.pop()), r"summary.csv: it has \d+ rows, but"),
        (in_rows("data/published/perez2018_jni.csv", lambda rows: rows.pop()), r"jni.csv:\d+: not"),
        (replace("data/published/README.md", "e", "a"), "README.md:1: not what"),
        (replace("data/tidy/published.csv", ",7.2,", ",7.20,"), "table is 7.20, but"),
        (replace("dataset.json", "CC-BY-4.0", "MIT"), r"CITATION.cff:\d+: not what"),
        (replace("CITATION.cff", "CC-BY-4.0", "MIT"), r"CITATION.cff:\d+: not what"),
        (replace("dataset.json", '"format": 2', '"format": 0'), r"dataset.json:\d+: not what"),
        (replace("data/raw/campaign.json", "{", '{"note": "x",'), "campaign.json:2: not what"),
        (
            in_frame(SAMPLES, lambda table: table.astype({"time_ns": "str"})),
            "the column time_ns holds text, and should hold double",
        ),
        (in_notes_for_pandas("time_ns", {"name": "other"}), "notes for pandas change its columns"),
        (in_notes_for_pandas("time_ns", {"numpy_type": "string"}), "samples.parquet: "),
        (lambda folder: (folder / SAMPLES).write_text("PAR1"), "cannot be read as a table"),
        (lambda folder: (folder / "data/published/my.csv").write_text("a\n"), "my.csv: no dataset"),
    ],
)
def test_a_forgery_is_named(folder, change, message):
    change(folder)
    reseal(folder)
    with pytest.raises(CipherclockError, match=message):
        verify(folder)
