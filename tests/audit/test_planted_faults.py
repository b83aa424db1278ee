import numpy as np
import pandas as pd
import pytest

from cipherclock import catalogue, importers
from cipherclock.commands.analyze import write_results
from cipherstats import Results, audit
from cipherstats.core.names import traits
from stats.simulation import join, scaled, simulate

NARROW = (128, 256, 512, 1024)
COSTS = {"one": 1.0, "two": 1.6, "no-aes-instructions": 30.0}


def campaign(seed=0, algorithm="aes-128-ctr", operations=("encrypt", "decrypt"), **options):
    series = [(library, operation) for library in COSTS for operation in operations]
    return join(
        *(
            simulate(
                [seed, number],
                **{"per_byte_ns": COSTS[library], **options},
                library=library,
                algorithm=algorithm,
                operation=operation,
            )
            for number, (library, operation) in enumerate(series)
        )
    ).astype({"library": "str", "operation": "str"})


def found(samples):
    return set(audit.findings(samples)[["rule", "library"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("noise", [0.03, 0.25])
@pytest.mark.parametrize("sizes", [NARROW, (16, 256), (16, 256, 4096, 2**20)])
def test_a_clean_campaign_with_a_slow_library_raises_nothing(sizes, noise):
    samples = campaign(sizes=sizes, replicates=40, launch_noise=noise, sample_noise=noise)
    assert found(samples) == set()


@pytest.mark.parametrize(
    "honest",
    [
        {"fixed_ns": 5e6, "sizes": (16, 128, 1024, 16384)},
        {"fixed_ns": 1e4, "per_byte_ns": 0.5, "sizes": NARROW, "route": "art"},
        {"fixed_ns": 8e8, "per_byte_ns": 600, "sizes": (1000, 10_000), "algorithm": "ecies"},
        {"fixed_ns": 1e6, "per_byte_ns": 1e3, "sizes": NARROW},
    ],
)
def test_a_large_fixed_cost_or_great_slowness_is_no_fault(honest):
    other = simulate(9, library="other", **{"algorithm": "aes-128-ctr", **honest})
    assert found(join(campaign(sizes=honest["sizes"]), other)) == set()


def test_native_code_far_ahead_of_two_interpreters_is_no_fault():
    slow = [simulate(n, library=f"java{n}", route="art", per_byte_ns=500) for n in (1, 2)]
    assert found(join(simulate(0), *slow)) == set()


@pytest.mark.parametrize("algorithm", ["aes-128-ctr", "Kuznyechik"])
@pytest.mark.parametrize("sizes", [NARROW, (64, 1024, 16384)])
def test_a_fixed_number_of_bytes_is_found(algorithm, sizes):
    lazy = simulate(
        9, library="lazy", algorithm=algorithm, sizes=sizes, fixed_ns=900, per_byte_ns=0
    )
    assert found(join(campaign(algorithm=algorithm, sizes=sizes), lazy)) == {("flat-time", "lazy")}


def test_work_that_stops_growing_above_some_size_is_found():
    samples = simulate(1, per_byte_ns=20, sizes=(16, 256, 4096, 65536))
    capped = scaled(samples, samples["size_bytes"] > 4096, 1 / 16)
    assert found(capped) == {("flat-time", "openssl")}


@pytest.mark.parametrize(
    ("algorithm", "operation", "options"),
    [
        ("dh-3072", "agree", {"sizes": [0], "fixed_ns": 100}),
        ("x25519", "agree", {"sizes": [0], "fixed_ns": 3000}),
        ("rsa-2048-pss-sha512", "sign", {"sizes": [32], "fixed_ns": 5000}),
        ("AES256/OFB", "decrypt", {"sizes": [2**20], "per_byte_ns": 1 / 34}),
        ("aes-256-gcm", "encrypt", {"sizes": [2**20], "per_byte_ns": 1 / 34, "kind": "phone"}),
        ("unheard-of", "hash", {"sizes": [2**20], "per_byte_ns": 1e-3}),
    ],
)
def test_an_impossible_rate_is_found_with_no_other_library(algorithm, operation, options):
    samples = simulate(1, algorithm=algorithm, operation=operation, **options)
    assert found(samples) == {("too-fast", "openssl")}


def test_many_workers_may_beat_one_core():
    samples = simulate(1, algorithm="md5", operation="hash", per_byte_ns=0.1, variant="workers=16")
    assert found(samples) == set()


def test_a_library_orders_of_magnitude_ahead_is_found_even_for_an_unknown_algorithm():
    samples = campaign(algorithm="newkem", operations=["agree"], sizes=[0], fixed_ns=5e6)
    assert found(scaled(samples, samples["library"] == "two", 1e-3)) == {("far-ahead", "two")}


def test_only_the_faster_direction_of_a_stream_mode_is_doubted():
    samples = campaign(algorithm="chacha20")
    quick = (samples["library"] == "no-aes-instructions") & (samples["operation"] == "decrypt")
    findings = audit.findings(scaled(samples, quick, 1 / 12))
    assert set(findings["rule"]) == {"direction-gap"}
    assert set(findings["operation"]) == {"decrypt"}


def test_cbc_may_decrypt_far_faster_than_it_encrypts():
    samples = campaign(algorithm="aes-128-cbc")
    assert found(scaled(samples, samples["operation"] == "decrypt", 1 / 12)) == set()


@pytest.mark.parametrize("power", [-1, 1])
@pytest.mark.parametrize("counter", ["sample", "launch"])
def test_a_counter_that_is_not_reset_is_found(counter, power):
    samples = campaign(launches=12, samples=12, per_byte_ns=20, operations=["encrypt"])
    faulty = scaled(samples, samples["library"] == "two", (samples[counter] + 1.0) ** power)
    assert found(faulty.astype({"launch": "str"})) == {("accumulating", "two")}


def test_a_step_of_the_jit_is_not_taken_for_a_counter():
    samples = simulate(1, replicates=50)
    assert found(scaled(samples, samples["sample"] < 5, 30)) == set()


def test_modes_that_do_not_differ_are_a_warning():
    modes = ("ecb", "cbc", "cfb", "ofb")
    quiet = {"launch_noise": 0.002, "per_byte_ns": 9}
    alike = join(
        *(simulate(n, algorithm=f"camellia-128-{m}", **quiet) for n, m in enumerate(modes))
    )
    findings = audit.findings(alike)
    assert set(findings[["rule", "effect"]].itertuples(index=False)) == {("modes-alike", "warning")}
    assert found(scaled(alike, alike["algorithm"].str.endswith("ecb"), 0.8)) == set()


def test_a_copy_of_a_file_counts_once_and_both_reports_are_named(tmp_path):
    first = simulate(1, sizes=[64]).assign(kind="imported")
    first.to_csv(tmp_path / "a.csv", index=False)
    first.to_csv(tmp_path / "b.csv", index=False)
    both = importers.combine([importers.read(tmp_path / name) for name in ("a.csv", "b.csv")])
    findings = audit.findings(both)
    assert findings[["rule", "source", "effect"]].to_numpy().tolist() == [
        ["reported-twice", "a.csv", "warning"],
        ["reported-twice", "b.csv", "set aside"],
    ]
    assert Results.of(both).times["time_ns"].item() == pytest.approx(
        Results.of(first).times["time_ns"].item()
    )


def test_excluded_cases_stay_in_the_summary_are_crossed_out_and_meet_no_rival(tmp_path, capsys):
    lazy = simulate(9, library="lazy", algorithm="aes-128-ctr", fixed_ns=900, per_byte_ns=0)
    write_results(join(campaign(operations=["encrypt"]), lazy), tmp_path)
    summary, comparison, findings = (
        pd.read_csv(tmp_path / "tables" / f"{name}.csv")
        for name in ("summary", "comparison", "findings")
    )
    assert np.array_equal(summary["audit"] == "excluded", summary["library"] == "lazy")
    assert set(findings["library"]) == {"lazy"}
    assert "doubts 5 of 20 cases" in " ".join(capsys.readouterr().err.split())
    assert {*comparison["library_a"], *comparison["library_b"]} == set(COSTS)
    assert (
        "excluded by the audit" in next((tmp_path / "figures").glob("throughput*.svg")).read_text()
    )


def test_what_a_name_says_agrees_with_the_catalogue():
    public = {"agreement", "public-encryption", "signature", "kem"}
    for name, algorithm in catalogue.ALGORITHMS.items():
        read = traits(name)
        if algorithm.family in ("aead", "cipher", "hash") or algorithm.family in public:
            assert read.public_key == (algorithm.family in public), name
        if algorithm.family in ("aead", "cipher") and read.mode and algorithm.mode:
            assert read.mode == algorithm.mode, name
