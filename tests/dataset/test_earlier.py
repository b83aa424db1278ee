"""Datasets and raw runs that earlier releases wrote. Never rewrite those files."""

import json
import re
import tarfile
from importlib import metadata

import numpy as np
import pandas as pd
import pytest

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError
from cipherclock.dataset import earlier
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive, listing
from cipherclock.tidy import runs
from cipherstats import read_csv
from dataset.fixtures import FORMAT_1
from dataset.tampering import in_frame, in_rows, replace, reseal
from study import ROOT

SAMPLES = "data/tidy/samples"


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    """`imports` has awkward names, stray files, and an earlier campaign on another kernel."""
    found = {"imports": FORMAT_1 / "imports.zip", "host": FORMAT_1 / "dataset.zip"}
    for version in earlier.RELEASES:
        found[version] = tmp_path_factory.mktemp("released") / "dataset.zip"
        with tarfile.open(ROOT / "tests/release" / version / "study.tar.xz") as study:
            found[version].write_bytes(
                study.extractfile("study/results/dataset/dataset.zip").read()
            )
    return found


def test_raw_runs_of_format_1_open_whole():
    content = (FORMAT_1 / "host.jsonl").read_text()
    read = runs.read([FORMAT_1 / "host.jsonl"])
    assert (read.cases["status"] == "measured").sum() == content.count('"status":"measured"')
    assert set(read.cases["route"]) == {"native", "jvm"}

    # That release's time was the geometric mean of the launches' medians.
    stored = read_csv(FORMAT_1 / "summary.csv")
    case = list(stored.columns[:11])
    medians_ns = read.samples.groupby([*case, "launch"], observed=True)["time_ns"].median()
    log_ns = np.log(medians_ns).groupby(case, observed=True).mean()
    both = stored.merge(np.exp(log_ns).reset_index(name="time_ns_now"))
    assert len(both) == len(stored) > 0
    assert ((both["time_ns"] / both["time_ns_now"] - 1).abs() < 1e-8).all()


@pytest.mark.parametrize(
    ("name", "version"),
    [("host", "0.1.0"), ("imports", "0.1.0"), ("0.1.0", "0.1.0"), ("0.2.0", "0.2.0")],
)
def test_each_file_is_checked_or_named_as_unchecked(zips, tmp_path, name, version):
    said = verify(zips[name])
    assert "ONLY PARTLY CHECKED" in said.splitlines()[0]
    assert f"Only cipherclock {version} can check them" in said
    assert not re.search("verified|tables follow", said)
    unchecked = set(re.split(r"[\s,]+", said.partition("NOT CHECKED")[2]))
    for file in archive.names_in(archive.unpack(zips[name], tmp_path)):
        is_checked = file in (*earlier.CHECKED, archive.SUMS) or file.startswith("data/raw/")
        assert is_checked != (file.rpartition("/")[2] in unchecked), file


def test_the_version_that_it_claims_never_gets_a_forged_table_passed(zips, tmp_path):
    folder = archive.unpack(zips["0.2.0"], tmp_path)
    in_rows("results/tables/summary.csv", lambda rows: rows.pop())(folder)
    reseal(folder)
    assert "summary.csv" in verify(folder).partition("NOT CHECKED, so these could hold")[2]
    for version, message in [
        (metadata.version("cipherclock"), "does not follow from its raw runs"),
        ("0.1.0", "could not read raw format 2"),
    ]:
        replace("dataset.json", '"0.2.0"', f'"{version}"')(folder)
        reseal(folder)
        with pytest.raises(CipherclockError, match=message):
            verify(folder)
        replace("dataset.json", f'"{version}"', '"0.2.0"')(folder)


def in_both(table, edit):
    """Changes the Parquet file, and makes its CSV agree."""

    def change(folder):
        path = folder / f"data/tidy/{table}.parquet"
        in_frame(path, edit)(folder)
        earlier.save_as_then(path, path.with_suffix(".csv"))

    return change


def moved(column, row=0):
    """Gives one row another value that the column has."""

    def edit(table):
        values = table[column].astype(object).to_numpy(copy=True)
        values[row] = next(each for each in values if each != values[row])
        return table.assign(**{column: values})

    return edit


def renamed(column, rename):
    return lambda table: table.assign(**{column: table[column].astype("str").map(rename)})


def one_kept_apart(table):
    """One sample gets an ending like those that keep campaigns apart."""
    devices = table["device"].astype("str")
    return table.assign(device=devices.mask(table.index == 5, devices + " in other"))


def change_a_time(rows):
    column = rows[0].index("time_ns")
    rows[3][column] = f"{float(rows[3][column]) * 0.9999:.10g}"


def add_unlisted_runs(folder):
    (folder / "data/raw/more.jsonl").write_bytes((FORMAT_1 / "host.jsonl").read_bytes())


OF_ANY = [
    (in_both("samples", moved("time_ns")), "samples.parquet: row 1, time_ns is"),
    (in_both("samples", moved("device")), "samples.parquet: row 1, device is"),
    (in_both("samples", moved("size_bytes")), "samples.parquet: row 1, size_bytes is"),
    (in_both("samples", moved("launch", 1)), "samples.parquet: row 2, launch is"),
    (in_both("samples", lambda table: table[1:].reset_index(drop=True)), r"it has \d+ rows, but"),
    (in_rows(f"{SAMPLES}.csv", change_a_time), "samples.csv: row 3, time_ns is"),
    (in_rows(f"{SAMPLES}.csv", lambda rows: rows.append(rows[1])), r"samples.csv: it has \d+ rows"),
]
FORGERIES = [
    *((name, *each) for name in ("imports", "0.2.0") for each in OF_ANY),
    ("0.2.0", in_both("experiment_samples", moved("part")), "row 1, part is"),
    ("0.2.0", in_both("experiment_samples", moved("calls")), "row 1, calls is"),
    ("0.2.0", in_both("warmup", moved("time_ns")), "warmup.parquet: row 1, time_ns"),
    ("0.2.0", in_both("samples", renamed("kind", lambda _: "phone")), "kind is phone"),
    ("0.2.0", in_both("samples", renamed("library", str.upper)), "row 1, library is"),
    ("0.2.0", in_both("samples", lambda table: table.drop(columns="calls")), "calls is missing"),
    ("0.2.0", in_rows("data/tidy/experiment_samples.csv", change_a_time), "row 3, time_ns is"),
    ("0.2.0", lambda folder: (folder / f"{SAMPLES}.csv").unlink(), "samples.csv: missing"),
    ("0.2.0", lambda folder: (folder / f"{SAMPLES}.parquet").write_text("x"), "cannot be read"),
    ("0.2.0", add_unlisted_runs, "more.jsonl: campaign.json does not list it"),
    ("imports", in_both("samples", one_kept_apart), "row 6, device is"),
    ("imports", in_both("samples", renamed("variant", lambda _: "x")), "row 1, variant is x"),
    ("imports", in_both("samples", moved("library", -1)), r"row \d+, library is"),
    ("imports", replace("data/raw/imports/board.csv", "108.0", "107.0"), "time_ns is 108.0, but"),
    ("imports", replace("data/raw/imports/board.csv", "time_ns", "ns"), "neither a raw run nor"),
    (
        "imports",
        replace("data/raw/imports/board.csv", "hmac(sha256)", "hmac-sha256"),
        r"algorithm is hmac\(sha256\), but",
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "change", "message"), FORGERIES)
def test_a_forged_sample_is_named_though_the_hashes_fit(zips, tmp_path, name, change, message):
    folder = archive.unpack(zips[name], tmp_path)
    change(folder)
    reseal(folder)
    with pytest.raises(CipherclockError, match=message) as raised:
        verify(folder)
    assert raised.value.exit_status == 1


def test_a_failed_check_in_one_campaign_of_0_1_0_removed_the_samples_of_all(zips, tmp_path):
    folder = archive.unpack(zips["host"], tmp_path)
    raw = folder / listing.FOLDER
    listed = listing.read(raw)
    records = [json.loads(line) for line in (raw / min(listed.sha256)).read_text().splitlines()]
    case = next(each for each in records if each.get("status") == "measured")
    launch = next(r for r in records if (r["record"], r["step"]) == ("launch", case["step"]))
    later = [records[0] | {"campaign": "later"}, launch, case | {"status": "failed", "samples": []}]
    text = "".join(json.dumps(each | {"run": "f" * 16}) + "\n" for each in later)
    (raw / "later.jsonl").write_text(text)
    listed.sha256["later.jsonl"] = files.sha256(raw / "later.jsonl")
    listed.write(raw)
    failed = pd.Series(launch["series"] | {"size_bytes": case["size_bytes"]})

    def without_it(rows):
        return rows[(rows[failed.index] != failed).any(axis=1)].reset_index(drop=True)

    for table in ("samples", "warmup"):
        in_both(table, without_it)(folder)
    reseal(folder)
    assert "every sample is as the raw runs" in verify(folder)
