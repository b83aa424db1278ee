import os
import resource
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cipherclock import importers
from cipherclock.common import text
from cipherclock.common.errors import InputError
from cipherclock.raw import lines
from study import CIPHERCLOCK

CLEAN = "device: Señor’s phone\nsize: 16\n"  # noqa: RUF001
HEADER = b"device,library,algorithm,operation,size_bytes,launch,time_ns\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_gives_the_same_text(tmp_path, encoding, line_end):
    path = tmp_path / "a.txt"
    path.write_bytes(CLEAN.replace("\n", line_end).encode(encoding))
    assert text.read(path) == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"first\n\x7fELF\x02\x01\x00\x00", "a.txt: the file is binary"),
        (b"a" * 999 + b"\nb\0", "a.txt:2: the file is binary"),
        (b"PK\x03\x04", "application/zip.*sheet as CSV"),
        (b"\x1f\x8b\x08", "gzip"),
        ("é\nb é".encode()[:-1], "a.txt:2: the file is binary or damaged"),
        (b"\xef\xbb\xbfa\n\xe9\n", "a.txt:2: .* not UTF-8"),
        (b"a\n\x81", "a.txt:2: the file is binary or damaged"),
        ("a\nb".encode("utf-16")[:-1], "a.txt:2: the file is binary or damaged"),
    ],
)
def test_what_is_not_text_is_refused_with_its_place(tmp_path, content, message):
    path = tmp_path / "a.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        text.read(path)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"]), max_size=30))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "utf8.txt"
    path.write_text(f"device: {name}\n", encoding="utf-8")
    assert text.read(path) == f"device: {name}\n"


def samples_of(device, count=1, encoding="utf-8"):
    return f"{device},openssl,md5,hash,16,1,42\n".encode(encoding) * count


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_after_16_mib_of_ascii_are_read(tmp_path, encoding):
    path = tmp_path / "late.csv"
    path.write_bytes(HEADER + samples_of("p" * 200, 80_000) + samples_of("téléphone", 1, encoding))
    assert path.stat().st_size > 16 * text.MIB
    assert set(importers.read(path).device) == {"p" * 200, "téléphone"}


@pytest.mark.parametrize(("before", "after"), [(0, 3), (3, 0), (20_000, 1)])
@pytest.mark.parametrize("device", ["Café", "Телефон", "小米"])
def test_one_windows_byte_in_utf8_is_refused_with_its_line(tmp_path, device, before, after):
    path = tmp_path / "mixed.csv"
    stray = samples_of("Café", 1, "cp1252")
    path.write_bytes(HEADER + samples_of(device, before) + stray + samples_of(device, after))
    with pytest.raises(InputError, match=rf"mixed.csv:{before + 2}: .* save .*UTF-8"):
        importers.read(path)


def test_a_huge_file_is_judged_by_its_start_and_never_garbled(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "JUDGED_BYTES", 1000)
    path, plain = tmp_path / "huge.csv", HEADER + samples_of("a", 100)
    for encoding in ("utf-8", "utf-16"):
        path.write_bytes((plain + samples_of("Café")).decode().encode(encoding))
        assert set(importers.read(path).device) == {"a", "Café"}
    path.write_bytes(plain + samples_of("Café", 1, "cp1252"))
    with pytest.raises(InputError, match=r"huge.csv:102: .* not utf-8. Save it as"):
        importers.read(path)
    path.write_bytes(HEADER + samples_of("Café", 100, "cp1252") + samples_of("Café"))
    with pytest.raises(InputError, match=r"huge.csv:2: .* other text in the file is"):
        importers.read(path)


@pytest.mark.parametrize("judged_bytes", range(1000, 1003))
def test_the_judged_start_may_end_within_a_character(tmp_path, monkeypatch, judged_bytes):
    monkeypatch.setattr(text, "JUDGED_BYTES", judged_bytes)
    (path := tmp_path / "huge.txt").write_text("€" * 1000, encoding="utf-8")
    assert text.read(path) == "€" * 1000


def test_zero_bytes_in_a_csv_are_refused_with_their_line(tmp_path):
    path = tmp_path / "cut.csv"
    path.write_bytes(HEADER + samples_of("a", 50) + samples_of("\0\0b"))
    with pytest.raises(InputError, match=r"cut.csv:52: .* zero byte"):
        importers.read(path)


def test_raw_runs_are_utf8_and_may_be_joined(tmp_path):
    path = tmp_path / "run.jsonl"
    line = '{"record":"wait","run":"0123456789abcdef","seq":1,"step":1,"purpose":"é","round":1,'
    line += '"launch_in":1,"limit_s":1}\r\n'
    path.write_bytes(line.encode("utf-8-sig") * 2)
    assert [each.content for each in lines.read(path)] == [line.strip().encode()] * 2
    path.write_bytes(line.encode() + line.encode("cp1252"))
    with pytest.raises(InputError, match=r"run.jsonl:2: .*not UTF-8.* Save the file as UTF-8"):
        list(lines.read(path))


def test_a_missing_file_a_folder_and_a_pipe_are_each_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, message in [("absent", "no such file"), (".", "folder"), ("pipe", "a pipe")]:
        with pytest.raises(InputError, match=message):
            text.read(tmp_path / name)


def test_an_oversized_file_is_refused_with_the_limit(tmp_path):
    path = tmp_path / "big.txt"
    with path.open("wb") as stream:
        stream.truncate(text.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        text.read(path)


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"a\0b\0"]), st.binary(max_size=40))
def test_any_bytes_give_clean_text_or_a_message(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "bytes.txt"
    path.write_bytes(start + rest)
    try:
        assert not {"\0", "\r"} & set(text.read(path))
    except InputError as error:
        assert error.place.startswith(str(path))


OVERSIZED = {
    "libraries.csv": ("d,lib{},md5,hash,64,1,5\n", 600),
    "wide.log": ("other output, with no table in it" * 2 + "\n", 1_000_000),
    "long.log": ("a\n", 25_000_000),
    "deep.json": ("[", 3_000_000),
    "many.json": ("[[],", 15_000_000),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused_within_500_mb(tmp_path, name):
    piece, times = OVERSIZED[name]
    numbered = "".join(map(piece.format, range(times))) if name.endswith(".csv") else ""
    (tmp_path / name).write_text(HEADER.decode() + numbered if numbered else piece * times)
    done = subprocess.run(
        [*CIPHERCLOCK, "analyze", name, "--out", "out"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2),
        capture_output=True,
        text=True,
    )
    (tmp_path / name).unlink()
    assert (done.returncode, "limit" in done.stderr) == (2, True), done.stderr
