"""The cost of JNI against a known truth. All data here is simulated and seeded."""

import numpy as np
import pytest

from cipherclock.common.resources import PUBLISHED
from cipherclock.tidy import published
from cipherstats import Results
from cipherstats.comparisons import crossing
from cipherstats.experiments import jni, simulated
from cipherstats.studies import perez2018
from stats.simulation import join, simulate

SIZES = [16, 256, 1024, 4096, 16384]
QUIET = {"sizes": SIZES, "launch_noise": 0.005, "sample_noise": 0.01}


def covers(row, column, truth):
    return row[f"{column}_low"] < truth < row[f"{column}_high"]


def sides(ordinary, *experiments):
    """With a crossing of 1,000 ns."""
    samples = simulated.join([simulated.jni_calls(1, "critical", 1000, 0), *experiments])
    results = Results.of(ordinary, experiments=samples)
    called = crossing.from_java(results.not_excluded, results.jni)
    return called, crossing.in_java(samples, results.not_excluded)


def test_the_jni_calls_give_the_planted_costs_and_keep_negative_ones():
    samples = simulated.join(
        [simulated.jni_calls(1, "region", 40, 0.1), simulated.jni_calls(2, "direct", -5, 0)]
    )
    direct, region = crossing.costs(crossing.launches(samples)).to_dict("records")
    assert covers(region, "fixed_ns", 40)
    assert covers(region, "per_byte_ns", 0.1)
    assert direct["fixed_ns_high"] < 0


def test_an_overhead_is_the_time_less_the_baseline_though_one_launch_is_far_slower():
    calls = simulated.jni_calls(1, "region", 400, 1).query("launch != 1 or size_bytes != 256")
    calls["time_ns"] *= np.where(calls["launch"] == 0, 5, 1)
    paired = crossing.launches(calls)
    table = crossing.overheads(paired)
    assert list(table["overhead_ns"]) == pytest.approx(
        list(table["time_ns"] - table["baseline_ns"])
    )
    [line] = crossing.costs(paired).to_dict("records")
    line_ns = line["fixed_ns"] + line["per_byte_ns"] * table["size_bytes"]
    assert list(line_ns) == pytest.approx(list(table["overhead_ns"]), rel=0.1)


def test_every_native_library_meets_the_platform_with_its_crossing():
    ordinary = join(
        simulate(1, library="openssl", fixed_ns=100, per_byte_ns=1, **QUIET),
        simulate(2, library="mbedtls", fixed_ns=100, per_byte_ns=3, **QUIET),
        simulate(3, library="platform", route="jvm", fixed_ns=100, per_byte_ns=1.5, **QUIET),
    )
    called, java = sides(ordinary)
    small = crossing.times(called).query("library == 'openssl' and size_bytes == 16").iloc[0]
    assert covers(small, "time_ns", 1116)
    assert small["time_ns_high"] > 1.03 * small["time_ns"]
    assert small["crossing_percent"] == pytest.approx(90, abs=1)
    table = crossing.break_even(crossing.against_providers(called, java))
    mbedtls, openssl = table.to_dict("records")
    assert covers(openssl, "break_even_bytes", 2000)
    assert (openssl["faster_from_bytes"], mbedtls["slower"]) == (4096, 5)
    [said] = jni.break_even_answer(table)
    assert "OpenSSL is faster than the platform from 4 KiB, after drawing level at" in said
    assert "Mbed TLS is slower than the platform at every size" in said


def test_a_break_even_between_far_sizes_could_be_anywhere_between_them():
    far = QUIET | {"sizes": [16, 1024, 1 << 20]}
    ordinary = join(
        simulate(1, library="openssl", fixed_ns=100, per_byte_ns=1, **far),
        simulate(3, library="platform", route="jvm", fixed_ns=100, per_byte_ns=1.2, **far),
    )
    [row] = crossing.break_even(crossing.against_providers(*sides(ordinary))).to_dict("records")
    assert (row["break_even_bytes_low"], row["break_even_bytes_high"]) == (1024, 1 << 20)


def test_a_provider_that_leads_at_large_sizes_ends_the_range():
    ordinary = join(
        simulate(1, library="openssl", fixed_ns=100, per_byte_ns=2, **QUIET),
        simulate(3, library="platform", route="jvm", fixed_ns=3000, per_byte_ns=1, **QUIET),
    )
    [said] = jni.break_even_answer(
        crossing.break_even(crossing.against_providers(*sides(ordinary)))
    )
    assert "OpenSSL is faster than the platform from 16 B to 1 KiB, and slower at 2" in said


def test_another_campaigns_calls_are_kept_out_of_the_answer_and_the_curve():
    calls = simulated.join(
        simulated.jni_calls(1, "critical", fixed_ns, 0, variant=variant)
        for fixed_ns, variant in ((100, "critical"), (900, "system: 2, critical"))
    )
    paired = crossing.launches(calls)
    called, _ = sides(simulate(1, **QUIET))
    [said] = jni.costs_answer(crossing.costs(paired), crossing.times(called))
    assert 90 < float(said.partition("adds ")[2].split()[0]) < 110
    charts = list(jni.plot_overhead(crossing.overheads(paired)))
    assert ["system: 2" in each.figure.axes[0].get_title() for each in charts] == [False, True]


def test_the_sum_is_held_against_the_same_code_really_crossed():
    names = {"algorithm": "aes-256-gcm", "fixed_ns": 20, "per_byte_ns": 1, **QUIET}
    ordinary = join(simulate(1, library="libsodium", **names), simulate(2, **names))
    real = simulated.jni_calls(2, "cipher", 1250, 0, 1, algorithm="aes-256-gcm")
    sums = crossing.sums(*sides(ordinary, real))
    assert list(sums["library"]) == ["libsodium"] * len(SIZES)
    assert covers(sums.iloc[0], "miss_percent", 100 * (1036 / 1286 - 1))
    assert "AES-256-GCM in libsodium, the sum's largest miss" in jni.sums_answer(sums)[0]


@pytest.mark.parametrize(
    ("costs_ns", "claim"), [((1000, 0), "refuted"), ((-5, -0.01), "undecided")]
)
def test_the_thesis_claim_is_not_confirmed_by_an_overhead_far_below_zero(costs_ns, claim):
    shares = perez2018.crossing_shares(simulated.jni_calls(1, "cipher", *costs_ns))
    assert set(shares["claim"]) == {claim}


def test_the_thesis_times_a_round_trip_above_its_encryption():
    table = perez2018.trips_beside_encryption(published.read(PUBLISHED)).query("size_bytes == 1024")
    assert len(table) == 4
    assert (table["round_trip_percent"] > 100).all()
