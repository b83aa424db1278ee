"""Small files that were once misread or refused."""

from pathlib import Path

import pytest

from cipherclock import importers
from cipherclock.common.errors import InputError
from cipherstats import audit

FAULTS = Path(__file__).parent / "faults"
RIGHT = {
    "name-digits.json": {"aes-192-cfb encrypt 0": 3000, "aes-256-ofb decrypt 2048": 5000},
    "name-operation.json": {"hmac-sha384 mac 512": 1500},
    "name-unread.json": {"sha-512 hash 2048 core": 4000, "ascon-aead128 encrypt 64": 500},
    "openssl-loop-cores.txt": {"sha-256 hash 1024 cpus=4": 1000, "sha-256 hash 1024 cpus=7": 731.4},
    "openssl-loop-lines.txt": {"aes-128-ctr encrypt 1024": 1000},
    "openssl-marked-row.md": {"aes-256-gcm encrypt 1200": 2000},
    "gbench-threads.json": {"sha-256 hash 1024 threads=4": 250},
    "gbench-zero-row.json": {"sha-256 hash 64": 200},
    "gbench-bare-nan.json": {"sha-1 hash 256": 400},
    "jmh-counter.json": {"aes-128-gcm encrypt 1024 stream": 1000},
    "siv-key-names.txt": {"aes-128-siv encrypt 1024": 9765.6, "aes-256-siv encrypt 1024": 12800},
    "mbedtls-port.txt": {
        "sha-256 hash 1024": 500_000,
        "aes-128-gcm encrypt 1024": 1_998_002,
        "ecdsa-p256 sign 0": 80e6,
    },
    "wolfcrypt-no-banner.txt": {"rsa-2048 encrypt 0": 20e6},
}
WARNED = {
    "name-digits.json": ":2: the size is unknown",
    "gbench-zero-row.json": ":15: a measurement",
    "wolfcrypt-no-banner.txt": ":1: nothing gives the size_bytes",
}


def times(table):
    names = table[["algorithm", "operation", "size_bytes", "variant"]].astype("str")
    return table.time_ns.groupby(names.agg(" ".join, axis=1).str.strip()).median().to_dict()


@pytest.mark.parametrize("name", RIGHT)
def test_the_file_gives_its_right_result(name, capsys):
    assert times(importers.read(FAULTS / name)) == pytest.approx(RIGHT[name], rel=1e-4)
    said = capsys.readouterr().err
    assert WARNED[name] in said if name in WARNED else "warning" not in said


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("openssl-error.txt", ":7: openssl reports an error"),
        ("wolfcrypt-side-by-side.txt", ":3: .* two runs side by side"),
    ],
)
def test_the_file_is_refused_with_the_true_cause(name, message):
    with pytest.raises(InputError, match=message):
        importers.read(FAULTS / name)


def test_a_loop_on_several_lines_gives_a_launch_for_each_turn():
    assert importers.read(FAULTS / "openssl-loop-lines.txt").launch.nunique() == 3


def test_google_benchmark_gives_one_time_for_the_same_work_in_every_version(load):
    older = (FAULTS / "gbench-threads.json").read_text().replace("v1.9.1", "v1.8.5")
    assert times(load(older.replace("1000.0", "250.0"))) == RIGHT["gbench-threads.json"]


def test_a_mapping_gives_the_size_that_a_lost_banner_had(load):
    table = load((FAULTS / "wolfcrypt-no-banner.txt").read_text(), "size_bytes: 2KiB")
    assert times(table) == {"sha-256 hash 2048": 1e9 / 1024, "rsa-2048 encrypt 0": 20e6}


def test_the_audit_doubts_unrelated_algorithms_at_one_rate():
    findings = audit.findings(importers.read(FAULTS / "audit-same-rate.txt"))
    assert findings["rule"].tolist() == ["same-rate"] * 5
