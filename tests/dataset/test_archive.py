"""Every entry of a zip, and every file of an unzipped folder, is accounted for."""

import io
import random
import zipfile

import pytest

from cipherclock.common.errors import CipherclockError
from cipherclock.dataset.verify import verify
from cipherclock.raw import archive

ATTRIBUTES = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        "


@pytest.fixture
def entries(tmp_path):
    folder = tmp_path / "small"
    (folder / "results").mkdir(parents=True)
    (folder / "results/summary.csv").write_text("time_ns\n1\n")
    archive.write_sums(folder)
    return {name: (folder / name).read_bytes() for name in archive.names_in(folder)}


def zipped(entries):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in entries.items():
            packed.writestr(name, data)
    return content.getvalue()


def extract(content, folder):
    (folder / "dataset.zip").write_bytes(content)
    return archive.extract(folder / "dataset.zip", folder / "out")


def inside(entries):
    return {f"real/{name}": data for name, data in entries.items()}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("results/summary.csv", b"time_ns\n2\n"),
        ("__MACOSX/summary.csv", b"time_ns\n2\n"),
        ("__MACOSX/real/results/._summary.csv", b"time_ns\n2\n"),
        ("__MACOSX/real/._nothing", ATTRIBUTES),
        ("real/summary.DS_Store", b""),
    ],
)
def test_an_entry_beside_the_dataset_is_refused(entries, tmp_path, name, data):
    with pytest.raises(CipherclockError, match=f"{name}: real/SHA256SUMS does not list it"):
        extract(zipped(inside(entries) | {name: data}), tmp_path)


def test_what_macos_adds_is_left_out(entries, tmp_path):
    litter = {"__MACOSX/real/results/._summary.csv": ATTRIBUTES, "real/.DS_Store": b"\0\0\0\1Bud1"}
    found, left_out = extract(zipped({"real/": b""} | inside(entries) | litter), tmp_path)
    assert (archive.names_in(found), left_out) == (list(entries), list(litter))


def test_content_that_another_tool_would_unpack_is_refused(entries, tmp_path):
    with pytest.raises(CipherclockError, match="belongs to none of its entries"):
        extract(zipped({"results/summary.csv": b"forged"}) + zipped(entries), tmp_path)
    with pytest.raises(CipherclockError, match="has content of its own"):
        extract(zipped(entries | {"results/": b"forged"}), tmp_path)


@pytest.mark.parametrize("line", [b"trust me\n", b"0" * 64 + b"  results/summary.csv\n"])
def test_each_line_of_the_hashes_is_one_more_file(entries, tmp_path, line):
    with pytest.raises(CipherclockError, match=r"SHA256SUMS:[12]: not the hash of one more file"):
        extract(zipped(entries | {archive.SUMS: line + entries[archive.SUMS]}), tmp_path)


def test_a_zip64_with_a_comment_is_read(entries, tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    content = zipped(entries)[:-2] + b"\4\0note"
    assert b"PK\6\6" in content
    assert archive.names_in(extract(content, tmp_path)[0]) == list(entries)


def test_a_link_in_a_folder_is_refused(entries, tmp_path):
    (tmp_path / "small/more").symlink_to(tmp_path / "small/results")
    with pytest.raises(CipherclockError, match="'more' is a link"):
        archive.extract(tmp_path / "small", tmp_path / "out")


def test_an_unzipped_folder_verifies(made, tmp_path):
    with zipfile.ZipFile(made) as packed:
        packed.extractall(tmp_path / "dataset")
    (tmp_path / "dataset/data/published/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
    said = verify(tmp_path / "dataset")
    assert "tables follow from the raw runs" in said
    assert said.endswith("no part of it:\n  data/published/.DS_Store")
    with pytest.raises(CipherclockError, match="so it is no dataset"):
        verify(made.parent)


def test_a_damaged_zip_is_refused_or_gives_the_same_files(entries, tmp_path):
    sound = zipped(entries)
    for seed in range(400):
        noise, content = random.Random(seed), bytearray(sound)
        content[noise.randrange(len(content))] = noise.randrange(256)
        (folder := tmp_path / str(seed)).mkdir()
        try:
            found, _ = extract(content, folder)
        except CipherclockError:
            continue
        assert {name: (found / name).read_bytes() for name in archive.names_in(found)} == entries
