import json
import re
import zipfile
from importlib import metadata

import pandas as pd
import pytest

from cipherclock.common import files
from cipherclock.common.errors import CipherclockError, InputError
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive
from dataset.tampering import replace, reseal
from study import CIPHERCLOCK, Study


def change_a_sample(folder):
    """One nanosecond, in the wall time of one batch."""
    raw = folder / "data/raw/host.jsonl"
    first_batch = r'("samples":\[\[\d+,\d+,)(\d+)'
    raw.write_text(
        re.sub(first_batch, lambda m: f"{m[1]}{int(m[2]) + 1}", raw.read_text(), count=1)
    )


def change_a_cell(folder):
    summary = pd.read_csv(folder / "results/tables/summary.csv", dtype="str", keep_default_na=False)
    summary.loc[2, "time_ns"] = str(float(summary.loc[2, "time_ns"]) * 0.9999)
    summary.to_csv(folder / "results/tables/summary.csv", index=False)


def change_a_parquet_cell(folder):
    devices = pd.read_parquet(folder / "data/tidy/devices.parquet")
    devices.assign(kind="phone").to_parquet(folder / "data/tidy/devices.parquet")


CHANGES = [
    (
        change_a_sample,
        "data/raw/host.jsonl",
        r"samples.csv: row \d+, time_ns is .* from host.jsonl:\d+",
    ),
    (change_a_cell, "summary.csv", r"summary.csv: row 3, time_ns is"),
    (
        change_a_parquet_cell,
        "devices.parquet",
        "devices.parquet: row 1, kind is phone, but the raw runs give host",
    ),
    (replace("METHODS.md", "no phone", "a phone"), "METHODS.md", "METHODS.md:5: not what"),
    (
        replace("datapackage.json", '"unit": "ns"', '"unit": "s"'),
        "datapackage.json",
        r"datapackage.json:\d+: not what",
    ),
    (
        replace("data/published/perez2018_jni.csv", "6105", "6106"),
        "perez2018_jni.csv",
        r"perez2018_jni.csv:\d+: not what",
    ),
    (
        lambda folder: (folder / "results/tables/size_model.csv").unlink(),
        "size_model.csv",
        "size_model.csv: missing",
    ),
    (
        lambda folder: (folder / "results/tables/mine.csv").write_text("a\n"),
        "mine.csv",
        "mine.csv: no dataset has",
    ),
]


def test_a_fresh_zip_passes_with_no_tools_on_the_path(made, tmp_path):
    study = Study(tmp_path / "reviewer")
    study.env = {"PATH": "/nonexistent", "CIPHERCLOCK_CACHE": str(tmp_path / "cache")}
    assert "tables follow from the raw runs" in study.run(*CIPHERCLOCK, "verify", made)


@pytest.mark.parametrize(("change", "file", "place"), CHANGES)
def test_a_change_is_named_even_if_the_hashes_were_updated(made, tmp_path, change, file, place):
    folder = archive.unpack(made, tmp_path / "unpacked")
    change(folder)
    archive.pack(folder, tmp_path / "changed.zip")
    with pytest.raises(CipherclockError, match=f"{file}: .*SHA256SUMS"):
        verify(tmp_path / "changed.zip")

    reseal(folder)
    archive.pack(folder, tmp_path / "changed.zip")
    with pytest.raises(CipherclockError, match=place) as raised:
        verify(tmp_path / "changed.zip")
    assert raised.value.exit_status == 1


def test_a_difference_within_the_tolerance_passes(made, tmp_path):
    folder = archive.unpack(made, tmp_path / "unpacked")
    path = folder / "results/tables/summary.csv"
    summary = pd.read_csv(path, dtype="str", keep_default_na=False)
    summary.assign(time_ns=summary["time_ns"].astype(float) * (1 + 1e-8)).to_csv(path, index=False)
    package = json.loads((folder / "datapackage.json").read_text())
    [resource] = (each for each in package["resources"] if each["path"].endswith(path.name))
    resource |= {"bytes": path.stat().st_size, "hash": f"sha256:{files.sha256(path)}"}
    (folder / "datapackage.json").write_text(
        json.dumps(package, indent=2, ensure_ascii=False) + "\n"
    )
    archive.write_sums(folder)
    archive.pack(tmp_path, tmp_path.with_suffix(".zip"))
    assert "follow from the raw runs" in verify(tmp_path.with_suffix(".zip"))


def test_a_truncated_zip_is_refused(made, tmp_path):
    (tmp_path / "cut.zip").write_bytes(made.read_bytes()[:-1000])
    with pytest.raises(InputError, match="not a whole zip file"):
        verify(tmp_path / "cut.zip")


@pytest.mark.parametrize(
    ("name", "size_bytes", "message"),
    [
        ("../outside", 1, "leaves its folder"),
        ("data/../../outside", 1, "leaves its folder"),
        ("{tmp}/outside", 1, "leaves its folder"),
        ("zeros", 50 << 20, "expands beyond the limit"),
        ("notes.txt", 1, "it is no dataset"),
    ],
)
def test_an_unsound_zip_is_refused_before_it_does_harm(tmp_path, name, size_bytes, message):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED) as bad:
        bad.writestr(name.format(tmp=tmp_path), bytes(size_bytes))
    with pytest.raises(InputError, match=message):
        archive.unpack(tmp_path / "bad.zip", tmp_path / "inside")
    assert not (tmp_path / "outside").exists()


def test_the_total_size_is_limited(made, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="expands beyond the limit"):
        verify(made)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            replace("dataset.json", '"format": 2', '"format": 3'),
            "its format is 3.*Upgrade cipherclock",
        ),
        (
            replace("dataset.json", metadata.version("cipherclock"), "0.0.9"),
            "cipherclock '0.0.9' made it, and this version can check only datasets of 0.1.0, 0.2.0",
        ),
        (replace("dataset.json", "{", "["), "dataset.json: missing or damaged"),
        (
            replace("data/raw/campaign.json", '"host.jsonl"', '"../../../x.jsonl"'),
            "leaves its folder",
        ),
    ],
)
def test_a_description_that_cannot_be_followed_is_refused(made, tmp_path, change, message):
    folder = archive.unpack(made, tmp_path / "unpacked")
    change(folder)
    archive.write_sums(folder)
    archive.pack(folder, tmp_path / "changed.zip")
    with pytest.raises(CipherclockError, match=message):
        verify(tmp_path / "changed.zip")
