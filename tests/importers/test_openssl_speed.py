import re

import pytest

from cipherclock.common.errors import InputError

BULK = "type 16 bytes\n"


def times(table):
    return {(r.algorithm, r.operation, r.size_bytes): r.time_ns for r in table.itertuples()}


@pytest.mark.parametrize("name", ["speed.txt", "speed-mr.txt"])
def test_rates_become_times_per_operation(load, fixture, name):
    table = load(fixture(name))
    assert times(table) == pytest.approx(
        {
            ("sha-256", "hash", 16): 500,
            ("sha-256", "hash", 1024): 2000,
            ("aes-128-gcm", "encrypt", 16): 2_000_000,
            ("aes-128-gcm", "encrypt", 1024): 1000,
            ("rsa-2048", "sign", 0): 500_000,
            ("rsa-2048", "verify", 0): 20_000,
            ("rsa-2048", "encrypt", 0): 25_000,
            ("rsa-2048", "decrypt", 0): 625_000,
            ("ecdh-p256", "agree", 0): 80_000,
            ("ml-kem-768", "keygen", 0): 50_000,
            ("ml-kem-768", "encapsulate", 0): 25_000,
            ("ml-kem-768", "decapsulate", 0): 40_000,
        }
    )
    assert (set(table.library), set(table.variant), table.launch.nunique()) == (
        {"openssl"},
        {""},
        1,
    )


@pytest.mark.parametrize("name", ["speed.txt", "speed-mr.txt"])
def test_case_spaces_and_decimal_commas_change_nothing(load, fixture, name):
    clean = fixture(name)
    saved = re.sub(r"(?<=\d)\.(?=\d\d)", ",", clean.upper()).replace("\n", " \r\n\r\n\t")
    assert times(load("My phone\n" + saved)) == times(load(clean))


@pytest.mark.parametrize("name", ["speed.txt", "speed-mr.txt"])
def test_each_run_in_a_file_is_a_launch(load, fixture, name):
    table = load(fixture(name) * 3)
    assert set(table.groupby(["algorithm", "operation", "size_bytes"]).launch.nunique()) == {3}


def test_two_rows_of_one_run_are_one_launch(load):
    assert load(BULK + "aes-128-cbc 10.00k\nAES-128-CBC 11.00k").launch.nunique() == 1


@pytest.mark.parametrize(
    ("before", "row", "column", "value"),
    [
        ("$ openssl speed -decrypt -evp aes-128-cbc", "aes-128-cbc", "operation", "decrypt"),
        ("Forked child 0\nForked child 1", "aes-128-cbc", "variant", "workers=2"),
        ("CPUINFO: OPENSSL_armcap=0x0 env:0", "aes-128-cbc", "variant", "env:0"),
        ("version: 3.5.5", "aes-128-cbc", "variant", "version=3.5.5"),
        ("LibreSSL 3.3.6", "aes-128-cbc", "library", "libressl"),
        ("", "aes-128 cbc", "variant", "low-level"),
    ],
)
def test_unlike_runs_are_not_pooled(load, before, row, column, value):
    table = load(f"{BULK}aes-128-cbc 10.00k\n{before}\n{BULK}{row} 20.00k")
    assert table[column][0] != table[column][1] == value


def test_workers_give_the_sizes_of_a_machine_readable_run(load):
    workers = "".join(f"Got: +H:64 from {n}\nGot: +F:3:md5:32000.00 from {n}\n" for n in "01")
    table = load(workers + "+F:3:md5:64000.00\n")
    assert (times(table), table.variant[0]) == ({("md5", "hash", 64): 1e6}, "workers=2")


def test_a_slow_operation_is_read_from_its_more_exact_time(load):
    table = load("sign verify sign/s verify/s\nrsa 15360 bits 2.857143s 0.000914s 0.3 1094.3")
    assert table.time_ns.tolist() == pytest.approx([2.857143e9, 1e9 / 1094.3])


def test_an_algorithm_that_did_not_run_is_reported(load, capsys):
    assert set(load(BULK + "md2 0.00\nmd5 10.00k").algorithm) == {"md5"}
    assert 'in:2: "md2" at 16 bytes has a rate of 0' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("type 16 bytes 64 bytes\nmd5 10.00k", "in:2: the row has 1 rates for 2 sizes"),
        ("type 16 bytes 64 bytes\nmd5 10.00k 2", "in:2: "),
        (BULK + "sha1 123", 'in:2: "sha1 123" is a damaged row'),
        (BULK + "md5 -10.00k", "has a rate of -625"),
        (BULK + "md5 512000.00", "in:2: a rate has lost its k"),
        (BULK + "md5 infk", "has a rate of inf"),
        ("op op/s\n256 bits ecdh (nistp256) 0.0001s", "in:2: the row has 1 numbers"),
        ("+H:16\n+F:3:md5:fast", 'in:2: "fast" is not a number'),
        ("+F2:2:2048:488.5", "in:1: "),
        ("Doing md5 for 3s on 16 size blocks: ", "nothing to import"),
    ],
)
def test_a_damaged_row_gets_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content)


@pytest.mark.parametrize("row", ["sha1 123", "sha1 -10.00k", "sha1 512000.00", "sha1 1.00k 2.00k"])
def test_a_damaged_row_does_not_lose_its_table(load, row, capsys):
    assert set(load(f"{BULK}md4 10.00k\n{row}\nmd5 10.00k").algorithm) == {"md4", "md5"}
    assert "in:3: " in capsys.readouterr().err
