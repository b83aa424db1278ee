"""The benchmarks that come with BoringSSL, wolfCrypt and mbedTLS."""

import json

import pytest

from cipherclock.common.errors import InputError

MIB = 1 << 20
WOLFCRYPT = {
    ("aes-128-gcm", "encrypt", MIB, ""): 2e6,
    ("aes-128-gcm", "decrypt", MIB, "no-aad"): 4e6,
    ("sha-1", "hash", MIB, ""): 5e6,
    ("pbkdf2", "derive-key", 0, ""): 1.25e6,
    ("rsa-3072", "keygen", 0, ""): 7e9,
    ("ecdh-p256", "agree", 0, ""): 80_000,
    ("ml-kem-768", "encapsulate", 0, ""): 25_000,
    ("ed25519", "sign", 0, ""): 50_000,
}
EXPECTED = {
    "bssl.txt": {
        ("rsa-2048", "sign", 0, ""): 500_000,
        ("rsa-2048", "verify", 0, ""): 20_000,
        ("rsa-2048", "verify", 0, "fresh key"): 25_000,
        ("aes-128-gcm", "encrypt", 1350, ""): 2000,
        ("aes-128-gcm", "decrypt", 1350, ""): 4000,
        ("sha-256", "hash", 1, ""): 125,
        ("ecdh-p256", "agree", 0, "new key"): 100_000,
        ("x25519", "agree", 0, ""): 50_000,
    },
    "mbedtls.txt": {
        ("sha-256", "hash", 1024, ""): 4000,
        ("aes-128-gcm", "encrypt", 1024, ""): 10_000,
        ("aes-256-cfb", "encrypt", 1024, ""): 8000,
        ("rsa-2048-raw", "encrypt", 0, ""): 100_000,
        ("rsa-2048-raw", "decrypt", 0, ""): 4e6,
        ("ecdsa-p256", "sign", 0, ""): 500_000,
        ("ecdh-p256", "agree", 0, "new key"): 2e6,
        ("x25519", "agree", 0, ""): 1e6,
    },
    "wolfcrypt.txt": WOLFCRYPT,
    "wolfcrypt.csv": WOLFCRYPT,
}
BLOCK = "wolfCrypt Benchmark (block bytes 1024, min 1.0 sec each)\n"


def times(table):
    return {
        (r.algorithm, r.operation, r.size_bytes, r.variant): r.time_ns for r in table.itertuples()
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_each_row_becomes_a_time_per_operation(load, fixture, name, capsys):
    table = load(fixture(name))
    assert times(table) == pytest.approx(EXPECTED[name])
    assert set(table.library) == {name.split(".")[0].replace("bssl", "boringssl")}
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize("name", EXPECTED)
def test_repeats_in_a_loop_are_launches(load, fixture, name):
    table = load("".join(f"== run {n} ==\n{fixture(name)}" for n in range(3)))
    assert (times(table), table.launch.nunique()) == (pytest.approx(EXPECTED[name]), 3)


@pytest.mark.parametrize("name", EXPECTED)
def test_repeats_under_other_headings_are_kept_apart(load, fixture, name, capsys):
    table = load("".join(f"{head}:\n{fixture(name)}" for head in ("Old", "New", "Old", "New")))
    assert (len(times(table)), table.launch.nunique()) == (4 * len(EXPECTED[name]), 1)
    assert "each section of the file is a variant" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("bssl.txt", "$ bssl speed", "$ OPENSSL_armcap=0 bssl speed"),
        ("bssl.txt", "$ bssl speed", "$ bssl speed -threads 4"),
        ("bssl.txt", "$ /home/me/old/bssl speed", "$ /home/me/new/bssl speed"),
        ("mbedtls.txt", "$ taskset -c 0 ./benchmark", "$ taskset -c 7 ./benchmark"),
        ("wolfcrypt.txt", "Math: Multi-Precision: Fast", "Math: Multi-Precision: Wolf(SP)"),
    ],
)
def test_runs_that_were_started_otherwise_are_kept_apart(load, fixture, name, first, second):
    table = load(f"{first}\n{fixture(name)}{second}\n{fixture(name)}")
    assert len(times(table)) == 2 * len(EXPECTED[name])
    assert not table.variant.str.contains("home|section").any()


def test_one_log_may_hold_every_tool(load, fixture):
    names = ("speed.txt", "bssl.txt", "wolfcrypt.csv", "mbedtls.txt")
    table = load("".join(map(fixture, names)))
    counts = {"openssl": 12, "boringssl": 8, "wolfcrypt": 8, "mbedtls": 8}
    assert table.library.value_counts().to_dict() == counts


def test_bssl_json_gives_the_same_as_its_text(load):
    row = {"description": "SHA-256 (16 bytes)", "numCalls": 4, "microseconds": 1}
    assert times(load(json.dumps([row | {"bytesPerCall": 16}]))) == {
        ("sha-256", "hash", 16, ""): 250
    }


def test_a_fork_of_bssl_is_not_taken_for_boringssl(load):
    table = load("Did 10 AEAD-AES-128-GCM seal (16 bytes) operations in 1us (1.0 ops/sec)")
    assert (table.library[0], table.algorithm[0]) == ("unknown", "aes-128-gcm")


def test_a_mapped_size_keeps_the_rate_of_mbedtls(load):
    table = load("SHA-256 : 250000 KiB/s, 8 cycles/byte", "size_bytes: 4096")
    assert times(table) == {("sha-256", "hash", 4096, ""): 16_000}


@pytest.mark.parametrize(
    ("above", "unit", "unit_bytes", "is_doubted"),
    [
        ("wolfSSL version 4.4.1", "MB", MIB, False),
        ("wolfSSL version 4.4.1", "mB", 10**6, False),
        ("wolfSSL version 5.7.0", "MB", 10**6, False),
        ("$ ./benchmark -base10", "MB", 10**6, False),
        ("", "KB", 1024, True),
    ],
)
def test_wolfcrypts_version_decides_its_units(load, capsys, above, unit, unit_bytes, is_doubted):
    table = load(f"{above}\n{BLOCK}MD5 2 {unit} took 1.000 seconds, 2.000 {unit}/s")
    assert table.time_ns[0] == pytest.approx(1024e9 / 2 / unit_bytes)
    assert ("-base10" in capsys.readouterr().err) == is_doubted


def test_a_csv_that_may_hide_its_unit_is_doubted(load, capsys):
    load(f"{BLOCK}Algorithm,MB/s,\nMD5,300.5,")
    assert "in KiB/s without saying so" in capsys.readouterr().err


def test_wolfcrypt_without_its_block_size_asks_for_it(load):
    with pytest.raises(InputError, match=r"in:1: nothing gives the size_bytes"):
        load("MD5 2 MiB took 1.000 seconds, 2.000 MiB/s")


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("bssl.txt", "Did 12 MD5 (16 bytes) operations in 10", "is a damaged row"),
        ("bssl.txt", "Did 0 MD5 (16 bytes) operations in 10us", "has no usable time"),
        ("mbedtls.txt", "MD5 : FAILED: -0x0070", "did not run"),
        ("mbedtls.txt", "MD5 : 123", "is a damaged row"),
        ("mbedtls.txt", "RSA-4096 : 0 private/s", "has no usable time"),
        ("wolfcrypt.txt", "MD5 5 MiB took 1.000 seconds, 5.0", "is a damaged row"),
        (
            "wolfcrypt.txt",
            "MD5 5 MiB took 1.0 seconds, 5.0 MiB/s\nBenchmark MD5 failed: -1",
            "fail",
        ),
        ("wolfcrypt.csv", "DH,2048,agree,1,000,1000,000,", "does not fit the header"),
        ("wolfcrypt.csv", "DH,2 048,agree,1.000,1000.000,", "does not fit the header"),
    ],
)
def test_a_row_without_a_result_is_reported(load, fixture, capsys, name, rows, message):
    assert times(load(fixture(name) + rows)) == pytest.approx(EXPECTED[name])
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("separator", "point"), [(", ", "."), (" , ", "."), (";", ",")])
def test_wolfcrypts_csv_may_be_saved_again(load, fixture, separator, point):
    banner, _, rows = fixture("wolfcrypt.csv").partition("Symmetric")
    saved = rows.replace(",", separator).replace(".", point)
    assert times(load(f"{banner}Symmetric{saved}")) == pytest.approx(WOLFCRYPT)
