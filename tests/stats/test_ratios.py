import numpy as np
import pandas as pd
import pytest

from cipherclock import catalogue
from cipherstats import compare, fleet, ratios
from cipherstats.comparisons.factors import FACTORS
from stats.simulation import SERIES, coverage, join, simulate, with_host_noise

ONE_SIZE = {"sizes": [1024], "samples": 1}


@pytest.mark.parametrize(
    ("column", "name_a", "name_b", "expected"),
    [
        ("algorithm", "aes-256-gcm", "aes-128-gcm", ("key size", "256", "128")),
        ("algorithm", "ecdsa-p256-sha256", "ecdsa-p224-sha256", ("key size", "256", "224")),
        ("algorithm", "rsa-1024", "rsa-512", ("key size", "1024", "512")),
        ("algorithm", "aes-128-cfb-pkcs5", "aes-128-cbc-pkcs5", ("mode", "cfb", "cbc")),
        ("algorithm", "chacha20-poly1305", "chacha20", ("mode", "poly1305", "none")),
        ("algorithm", "des-cbc-iso10126", "des-cbc-pkcs5", ("padding", "iso10126", "pkcs5")),
        ("algorithm", "rsa-2048-oaep-sha1", "rsa-2048-pkcs1", ("padding", "oaep-sha1", "pkcs1")),
        ("algorithm", "rsa-2048-oaep-sha1", "rsa-2048-oaep-sha256", ("digest", "sha1", "sha256")),
        ("algorithm", "sha-512", "sha-256", ("digest", "sha-512", "sha-256")),
        ("algorithm", "twofish-128-gcm", "rc6-128-gcm", ("cipher", "twofish", "rc6")),
        ("operation", "verify", "sign", ("direction", "verify", "sign")),
        ("hardware", "off", "auto", ("hardware", "off", "auto")),
        ("variant", "new key, 64 KiB buffer", "new key", ("buffering", "64 KiB", "whole")),
        ("variant", "new key, sd-card, text", "new key, text", ("storage", "sd-card", "internal")),
        ("variant", "jpg file", "default", ("content", "jpg file", "random")),
        ("variant", "key import", "default", ("key move", "import", "none")),
        ("core", "cpu0-3", "fastest", ("core", "cpu0-3", "fastest")),
        ("route", "apk", "app_process", ("route", "apk", "app_process")),
        ("device", "phone 10", "phone 9", ("device", "phone 10", "phone 9")),
    ],
)
def test_two_cases_that_differ_in_one_factor_give_one_row(column, name_a, name_b, expected):
    slow = simulate(1, fixed_ns=1424, **ONE_SIZE, **{column: name_a})
    [row] = ratios(join(slow, simulate(2, **ONE_SIZE, **{column: name_b}))).to_dict("records")
    assert (row["factor"], row["a"], row["b"]) == expected
    assert (row[column], row["verdict"]) == (name_a, "slower")
    assert row["ratio"] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize(
    "other",
    [
        {"algorithm": "aes-256-cbc"},
        {"algorithm": "aes-256-gcm", "library": "mbedtls"},
        {"algorithm": "aes-256-gcm", "operation": "decrypt"},
        {"device": "other", "kind": "host"},
        {"variant": "samples 30"},
        {"operation": "keygen"},
    ],
)
def test_cases_that_differ_in_more_or_in_no_factor_give_none(other):
    assert ratios(join(simulate(1), simulate(2, **other))).empty


def test_no_factor_has_more_rows_than_there_are_cases():
    tasks = [(name, op) for name, each in catalogue.ALGORITHMS.items() for op in each.operations]
    cases = pd.DataFrame(tasks, columns=["algorithm", "operation"]).merge(
        pd.DataFrame({"device": [f"phone {n}" for n in range(17)]}), how="cross"
    )
    rest = {name: value for name, value in SERIES.items() if name not in cases}
    found = ratios(cases.assign(**rest, size_bytes=16, launch=0, time_ns=100.0))
    assert 0.9 * len(cases) < found["factor"].value_counts().max() <= len(cases)
    assert set(found["verdict"]) == {"undecided"}


def test_an_unknown_factor_is_named():
    with pytest.raises(ValueError, match=f"'colour'; choose from {next(iter(FACTORS))}"):
        ratios(simulate(1), ["colour"])


def campaigns(seed, devices, replicates, **options):
    """Each size stands for a campaign of its own, with its own luck in every launch."""
    rows = simulate(seed, replicates=devices * replicates, **ONE_SIZE, **options)
    campaign, device = np.divmod(rows["device"].cat.codes.astype("int64"), devices)
    return rows.assign(device="phone " + device.astype("str"), size_bytes=1 + campaign)


@pytest.mark.parametrize("devices", [3, 17])
def test_intervals_of_ratios_cover_the_truth(devices):
    short, long = (
        campaigns(seed, devices, 3000 // devices, algorithm=name)
        for seed, name in enumerate(["aes-128-gcm", "aes-256-gcm"])
    )
    samples = join(short, long.assign(time_ns=1.3 * long["time_ns"]))
    samples["time_ns"] *= np.where(samples["device"] == "phone 0", 1, 2)
    found = ratios(samples)
    assert 0.92 <= coverage(found.query("factor == 'key size'"), "ratio", 1.3) <= 0.98
    between = found.query("factor == 'device'")
    assert 0.92 <= coverage(between, "ratio", np.where(between["b"] == "phone 0", 2, 1)) <= 0.98


def test_they_cover_it_in_a_hosts_real_noise_too():
    samples = with_host_noise(1, replicates=300, factors=(1, 1.3))
    names = samples["library"].map({"library-0": "aes-128-gcm", "library-1": "aes-256-gcm"})
    found = ratios(samples.assign(algorithm=names, library="openssl"), ["key size"])
    assert coverage(found, "ratio", 1.3) >= 0.92


@pytest.mark.parametrize("devices", [3, 17])
def test_intervals_of_the_fleet_cover_the_ratio_of_devices_in_general(devices):
    ours, theirs = (
        campaigns(seed, devices, 1500, launches=2, library=f"l{seed}") for seed in (1, 2)
    )
    own = np.random.default_rng(3).lognormal(0, 0.2, (1501, devices))
    factor = 1.5 * own[ours["size_bytes"], ours["device"].str[6:].astype("int64")]
    found = fleet(compare(join(ours.assign(time_ns=ours["time_ns"] * factor), theirs)))
    assert set(found["devices"]) == {devices}
    assert 0.92 <= coverage(found, "ratio", 1.5) <= 0.98
    assert found["spread"].median() == pytest.approx(1.2, abs=0.04)


def test_the_fleet_never_pools_kinds_and_one_device_decides_nothing():
    places = [("a", "phone", 2), ("b", "phone", 2.1), ("c", "phone", 1.9), ("d", "host", 0.1)]
    samples = join(
        *(
            simulate(
                1,
                device=device,
                kind=kind,
                library=library,
                per_byte_ns=cost,
                fixed_ns=0,
                **ONE_SIZE,
            )
            for device, kind, ratio in places
            for library, cost in (("mbedtls", ratio), ("openssl", 1))
        )
    )
    host, phones = fleet(compare(samples)).to_dict("records")
    assert (host["devices"], host["verdict"], np.isnan(host["ratio_low"])) == (1, "undecided", True)
    assert (phones["devices"], phones["verdict"]) == (3, "slower")
    assert (phones["ratio_least"], phones["ratio_most"]) == pytest.approx((1.9, 2.1))
