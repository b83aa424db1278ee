"""Every claim is decided on data that has all its candidates, and on none that lacks one."""

import itertools

import numpy as np
import pandas as pd
import pytest

from cipherclock.plan import plan, suite_file
from cipherstats import size_model, summarize
from cipherstats.experiments import simulated
from cipherstats.studies import ometov2021, oulehla, perez2018, salkanovic2021, saraiva2019
from stats.simulation import SERIES, preheats
from studies.test_verdicts import NOTHING, files

MODES = {"ecb": 1, "cbc": 1.2, "cts": 2, "ctr": 2.2, "ofb": 2.4, "cfb": 3}


def summary(rows, **shared):
    table = pd.DataFrame(
        [SERIES | {"size_bytes": 1024, "audit": ""} | shared | row for row in rows]
    )
    return table.assign(time_ns_low=0.99 * table["time_ns"], time_ns_high=1.01 * table["time_ns"])


def thesis():
    names = {"OpenSSL": "openssl", "BoringSSL": "boringssl", "mbedTLS": "mbedtls"}
    names |= {"wolfCrypt": "wolfcrypt", "Bouncy Castle": "bouncycastle"}
    times = summary(
        {"algorithm": algorithm, "library": names[name], "time_ns": 1e3 * (1 + at), "is": name}
        for algorithm, claim in perez2018.FASTEST.items()
        for at, name in enumerate(claim.candidates)
    )
    heated = preheats(1, 1.2)
    slots = {"aes-128-cbc": "AES", "ecdh-p256": "ECDH", "rsa-2048-oaep-sha1": "RSA"}
    experiments = [
        simulated.jni_calls(1, "string", 100, 1).assign(**{"is": "a round trip"}),
        heated.assign(**{"is": heated["arm"] + " runs"}),
        *(
            simulated.days(1, 6, 1.2, algorithm=algorithm, **{"is": f"{name} by time slot"})
            for algorithm, name in slots.items()
        ),
    ]

    def verdicts(without):
        rows = simulated.join(experiments).query("`is` != @without")
        trips = perez2018.round_trips(times[:0], rows)
        kept = (
            times[~times["algorithm"].str.startswith("aes")] if without == "native AES" else times
        )
        return perez2018.claims(kept.query("`is` != @without"), trips, rows)

    return verdicts


def salkanovic():
    ciphers = {"aes-128": 2, "aes-256": 3, "blowfish-128": 12, "des": 50, "3des-192": 200}
    rows = [
        {"algorithm": f"{cipher}-{mode}-pkcs5", "time_ns": 1e6 * time * factor}
        for (cipher, time), (mode, factor) in itertools.product(ciphers.items(), MODES.items())
    ]
    rows += [
        {"algorithm": name, "time_ns": 1e6} for name in ("rc4-128", "chacha20", "chacha20-poly1305")
    ]
    rows += [
        {"algorithm": "pbe-md5-des", "variant": f"{count} iterations", "time_ns": 1e3 * count}
        for count in (1000, 10000)
    ]
    times = salkanovic2021.select(
        summary(rows, scope="file", operation="round-trip", library="platform")
    )

    def verdicts(without):
        word = "chacha20$" if without == "ChaCha20" else rf"(^|-){without.lower()}\b"
        is_it = times["algorithm"].str.count(word).gt(0) | (times["variant"] == without)
        return salkanovic2021.claims(times[~is_it])

    return verdicts


def saraiva():
    names = {"RC6": "rc6-128-gcm", "Twofish": "twofish-128-gcm", "LEA": "lea-128-gcm"}
    rows = [
        {"algorithm": algorithm, "is": name, "time_ns": 5e6} for name, algorithm in names.items()
    ]
    rows += [
        {"is": "AES with its instructions", "time_ns": 1e6},
        {"is": "AES without them", "hardware": "off", "time_ns": 6e6},
        {"is": "SPECK", "algorithm": "speck128-128-gcm", "time_ns": 3e6},
        {"is": "ChaCha20-Poly1305", "algorithm": "chacha20-poly1305", "time_ns": 2e6},
    ]
    times = summary(rows, library="cryptopp", size_bytes=2**20)
    windows = pd.concat(
        simulated.windows(1, 300, row["time_ns"] / 2e6).assign(
            **{name: row[name] for name in ("is", "algorithm", "hardware", "library", "size_bytes")}
        )
        for row in times.to_dict("records")
    )

    def verdicts(without):
        own = saraiva2019.select(times.query("`is` != @without"), NOTHING.devices)
        joules = saraiva2019.energies(windows.query("`is` != @without"), NOTHING.devices)
        return saraiva2019.claims(own, own[:0].assign(drain_mah=np.nan), joules)

    return verdicts


def ometov():
    names = {
        **{f"aes-256-{mode}": f"AES-256-{mode.upper()}" for mode in ("gcm", "cbc", "ctr", "ecb")},
        "rsa-2048-pss-sha512": "PSS with SHA-512",
        "rsa-2048-pss-sha256": "PSS with another digest",
        "rsa-2048-pkcs1-sha256": "PKCS #1",
        "rsa-3072-oaep-sha512-mgf1sha1": "OAEP with SHA-512",
        "rsa-3072-oaep-sha1": "OAEP with another digest",
        "rsa-3072-pkcs1": "PKCS #1",
        "rsa-3072-raw": "no padding",
    }
    times = summary(
        {"algorithm": algorithm, "is": name, "time_ns": 1e6} for algorithm, name in names.items()
    )

    def verdicts(without):
        table = ometov2021.claims(
            ometov2021.select(times.query("`is` != @without")), NOTHING.devices
        )
        # Those about phones in general have a test of their own.
        return table[~table["claim"].str.contains("predict")]

    return verdicts


def oulehlas():
    launches = oulehla.by_launch(files())
    assert len(summarize(launches)) == 15

    def verdicts(without):
        kept = launches[~launches["library"].str.startswith(f"{without.lower()}-")]
        return oulehla.claims(kept, size_model.fit(kept))

    return verdicts


@pytest.mark.parametrize("study", [thesis, salkanovic, saraiva, ometov, oulehlas])
def test_a_claim_that_lacks_one_contender_cannot_be_decided(study):
    verdicts = study()
    whole = verdicts("nothing")
    assert whole.loc[whole["verdict"] == "cannot decide", "evidence"].tolist() == []
    assert (whole["section"] != "").all()
    candidates = whole["contenders"].str.split("; ").explode()
    for name, rows in candidates.groupby(candidates).groups.items():
        for row in verdicts(name).loc[rows].to_dict("records"):
            assert row["verdict"] == "cannot decide", (name, row)
            absent, _, rest = row["evidence"].partition(". The suite ")
            assert name in absent
            assert suite_file.load(rest.split()[0]).cases


def test_the_suite_lets_the_modes_be_decided_where_the_platform_lacks_two():
    planned = plan.for_device(suite_file.load("salkanovic2021"), None)
    rows = [
        {"algorithm": each.algorithm.name, "library": each.series.library}
        | {"time_ns": 1e6 * MODES[each.algorithm.mode]}
        for each in planned
        if each.algorithm.mode in MODES
        and each.algorithm.family == "cipher"
        and (each.series.library, each.algorithm.mode[:2]) != ("platform", "ct")
    ]
    times = salkanovic2021.select(summary(rows, scope="file", operation="round-trip"))
    table = salkanovic2021.claims(times)
    assert table.loc[table["claim"].str.contains("mode"), "verdict"].tolist() == ["supports"] * 2
