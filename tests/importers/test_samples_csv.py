import re

import pytest

from cipherclock import importers
from cipherclock.common.errors import InputError
from cipherclock.importers.csv import blocks
from cipherclock.tidy import limits

HEADER = "device,library,algorithm,operation,size_bytes,launch,time_ns"


def with_times(*times, separator=","):
    rows = [f"d,l,a,o,16,1,{time.replace(',', '@')}" for time in times]
    return "\n".join([HEADER, *rows]).replace(",", separator).replace("@", ",")


def values(table):
    return table.drop(columns="line").to_dict("records")


def test_absent_columns_take_their_defaults_and_unknown_names_are_kept(load, fixture):
    assert load(fixture("samples.csv")).iloc[4].to_dict() == {
        "device": "Téléphone 7",
        "kind": "imported",
        "library": "HomeBrew",
        "algorithm": "Rot-13",
        "operation": "encrypt",
        "scope": "message",
        "hardware": "auto",
        "core": "fastest",
        "route": "native",
        "variant": "",
        "size_bytes": 1024,
        "launch": "1",
        "time_ns": 1250000.5,
        "file": "in",
        "line": 6,
    }


SAVED_AS = {
    "Excel's UTF-8": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "German Excel": lambda text: text.replace(",", ";").replace(".", ",").encode("cp1252"),
    "separator hint": lambda text: "sep=|\n" + text.replace(",", "|"),
    "title": lambda text: 'Device, library and "algorithm,,\n\n' + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,,,,\n  \n"),
    "comments": lambda text: text.replace("\n", "\n# checked\n"),
    "spaces": lambda text: text.replace(",", " ,\u00a0"),
    "spaces before quotes": lambda text: text.replace(",openssl", ', "openssl"'),
    "padding": lambda text: text.replace("\n", ",,\n"),
    "index column": lambda text: "," + text.strip().replace("\n", "\n7,"),
    "header in words": lambda text: text.replace(HEADER, HEADER.title().replace("_Ns", " (ns)")),
    "joined files": lambda text: text.replace("4302\n", f"4302\n\ufeff{HEADER}\n"),
    "people's spellings": lambda text: text.replace("aes-128", "AES128").replace("16384", "16KiB"),
    "whole numbers with a point": lambda text: text.replace(",1,", ",1.0,"),
    "separate accents": lambda text: text.replace("é", "e\u0301", 2),
    "colour codes": lambda text: text.replace("openssl", "\x1b[32mopenssl\x1b[0m"),
    "one name in capitals": lambda text: text.replace("HomeBrew", "HOMEBREW ", 1),
    "notes over two lines": lambda text: text.replace("\n", ',"a\nb, c"\n').replace(
        'ns,"a\nb, c"', "ns,note"
    ),
}


@pytest.mark.parametrize("block_chars", [7, blocks.BLOCK_CHARS])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(
    load, fixture, monkeypatch, way, block_chars
):
    clean = values(load(fixture("samples.csv")))
    monkeypatch.setattr(blocks, "BLOCK_CHARS", block_chars)
    assert values(load(SAVED_AS[way](fixture("samples.csv")))) == clean


@pytest.mark.parametrize(
    ("separator", "written", "meant"),
    [
        (",", ["1.234", "2"], [1.234, 2]),
        (",", ['"1,234"', "2.5"], [1234, 2.5]),
        (",", ['"1,234"', '"2,5"'], [1.234, 2.5]),
        (";", ["1.234", "1.234,5"], [1234, 1234.5]),
        (";", ["1.234", "0.125"], [1.234, 0.125]),
        (";", ["1\u202f234,5", "1,5E+03", "7 ns"], [1234.5, 1500, 7]),
        ("\t", ["1,234", "1,234,567"], [1234, 1234567]),
    ],
)
def test_the_whole_column_decides_the_decimal_mark(load, monkeypatch, separator, written, meant):
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 7)
    assert load(with_times(*written, separator=separator)).time_ns.tolist() == meant


@pytest.mark.parametrize(
    ("separator", "written"),
    [(";", ["5", "1,234"]), (";", ["5", "1.234"]), ("\t", ["2.5", "1,234", "2,5"])],
)
def test_a_mark_that_nothing_decides_is_not_guessed(load, separator, written):
    with pytest.raises(InputError, match=r"in:3: time_ns .* is ambiguous"):
        load(with_times(*written, separator=separator))


@pytest.mark.parametrize("time", ["0", "-3", "", "nan", "inf", "1e999", "#N/A", "5 ms", "true"])
def test_a_row_with_an_unusable_time_is_left_out_with_its_line(load, time, capsys):
    assert load("Title\n\n" + with_times("5", time, "6")).time_ns.tolist() == [5, 6]
    assert "in:5: time_ns" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("d,l,a", "the header has 7 cells"),
        ("Mean,,,,,,7", "library is empty"),
        ("e,l,a,o,x,1,7", "the size"),
    ],
)
def test_a_bad_row_leaves_no_trace_but_a_warning(load, row, cause, capsys):
    assert load(f"{with_times('5')}\n{row}").equals(load(with_times("5")))
    assert f"in:3: {cause}" in capsys.readouterr().err


def test_all_rows_that_are_left_out_are_counted(load, capsys):
    load(with_times("5", *"0" * 23))
    assert "3 more rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("written", "meant"),
    [("0", 0), ("1024.0", 1024), ('"16,384"', 16384), ("1e+06", 10**6), ("0.1 MB", 10**5)],
)
def test_sizes_are_read_as_programs_write_them(load, written, meant):
    assert load(f"{HEADER}\nd,l,a,o,{written},1,5").size_bytes[0] == meant


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "in:1: nothing to import"),
        (HEADER.replace("time_ns", "time_us"), "in:1: the header has no column time_ns"),
        (HEADER + ",Launch", "in:1: two columns are named launch"),
        (HEADER + ",kind\nd,l,a,o,1,1,5,tab", 'in:2: kind "tab" is not one'),
        (HEADER + "\nd, ,a,o,1,1,5", "in:2: library is empty"),
        (HEADER + "\nd,l,a,o,1,,5", "in:2: launch is empty"),
        (HEADER + "\nd,l,a,o,-1,1,5", 'in:2: the size "-1"'),
        (HEADER + "\nd,l,a,o,16.000,1,5", "could be 16 or 16000"),
        (HEADER + "\nd,l,a,o,1.05E+06,1,5", "may have been rounded"),
        (HEADER + "\nd,l,a,o,1,1,5,25", "such as a decimal comma"),
        (HEADER + ",\nd,l,a,o,1,1,5,25", "such as a decimal comma"),
        (HEADER + "\nd,l,a", "in:2: the header has 7 cells"),
        (HEADER + ',note\nd,l,a,o,1,1,5,"x\nd,l,a,o,1,1,6,y', "in:2: a quote that opens here"),
        pytest.param(HEADER + "\n" + "x" * (4 << 20), "in:2: the line is longer", id="long line"),
    ],
)
def test_a_bad_file_gets_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content)


def test_lines_stay_right_after_a_cell_of_several_lines(load):
    table = load(HEADER + ',note\nd,l,a,o,1,1,5,"x\ny"\n\nd,l,a,o,1,1,6,z\n')
    assert table.line.tolist() == [2, 5]


def test_labels_stay_text_even_if_they_look_like_numbers_or_gaps(load):
    table = load(HEADER + "\nNA,null,a,o,1,01,5\nNA,null,a,o,1,1,5")
    assert (table.device[0], table.library[0], *table.launch) == ("NA", "null", "01", "1")


def test_many_launches_keep_their_own_labels(load, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 1000)
    table = load("\n".join([HEADER, *(f"d,l,a,o,1,r{n},{n}" for n in range(1, 400))]))
    assert table.launch.tolist() == [f"r{time:.0f}" for time in table.time_ns]


def test_combining_files_joins_spellings_and_stays_categorical(load, fixture):
    clean = fixture("samples.csv")
    tables = [load(clean), load(clean.upper()), load(fixture("jmh.json"))]
    joined = importers.combine(tables)
    assert joined.library.value_counts().to_dict() == {
        "openssl": 8,
        "HomeBrew": 6,
        "bouncycastle": 4,
        "unknown": 2,
    }
    assert joined.device.dtype == "category"
    assert joined.time_ns.tolist() == [time for table in tables for time in table.time_ns]


@pytest.mark.parametrize(
    ("limit", "count"),
    [("MAX_CASES", 6), ("MAX_LIBRARIES", 3), ("MAX_PAIRS", 6), ("MAX_PAIRED_LAUNCHES", 12)],
)
def test_an_analysis_is_refused_just_past_each_limit(load, monkeypatch, limit, count):
    rows = [f"d,{library},a,o,{size},{n},5" for library in "xyz" for size in "12" for n in "112"]
    samples = load("\n".join([HEADER, *rows]))
    monkeypatch.setattr(limits, limit, count)
    limits.check(samples)
    monkeypatch.setattr(limits, limit, count - 1)
    with pytest.raises(InputError, match=f"in: there are {count} .* limit is {count - 1}"):
        limits.check(samples)
