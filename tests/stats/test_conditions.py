"""Times from undisturbed batches, on a real host's noise and on cases made to show one thing."""

import re

import numpy as np
import pytest

from cipherstats import Results, audit, compare, launch_medians, summarize
from cipherstats.stats.intervals import critical_t, means, two_stage_means
from cipherstats.timing import calibration
from stats.simulation import coverage, join, judged, scaled, simulate, with_host_noise


def reach(table, column):
    return (table[f"{column}_high"] / table[column] - 1).median()


def test_the_calibration_loop_narrows_a_time_and_its_interval_still_covers():
    samples = with_host_noise(1, replicates=400)
    summary = summarize(samples)
    assert coverage(summary, "time_ns", 1000) >= 0.9
    assert reach(summary, "time_ns") < 0.04
    assert reach(summarize(samples.drop(columns="yardstick")), "time_ns") > 0.1


def test_equal_rivals_seldom_differ_and_a_small_difference_shows():
    equal = compare(with_host_noise(2, replicates=400, factors=(1, 1)))
    assert (equal["p_holm"] < 0.05).mean() <= 0.07
    assert coverage(equal, "ratio", 1) >= 0.92
    apart = compare(with_host_noise(3, replicates=100, launches=60, factors=(1.02, 1)))
    assert (apart["ratio_low"] > 1).mean() >= 0.9


def test_a_batch_is_never_chosen_by_its_own_time():
    samples = simulate(4, sizes=[64], sample_noise=0.3)
    calm = summarize(judged(samples.assign(yardstick=1.0)))
    assert calm["time_ns"][0] == summarize(samples)["time_ns"][0]


def columns(loop_ns, clock_mhz, harness=0):
    both = [np.array(np.broadcast_to(each, (2, 41)), dtype=float) for each in (loop_ns, clock_mhz)]
    readings = calibration.Readings(*both, np.zeros(41, int), np.broadcast_to(harness, 41))
    return readings.columns(readings)


def test_each_harness_has_its_own_level():
    before_ns = np.array([100.0] * 20 + [300.0] * 20 + [np.nan])
    after_ns = before_ns * np.where(np.arange(41) == 3, 1.5, 1)
    found = columns([before_ns, after_ns], np.nan, [0] * 20 + [1] * 21)["yardstick"]
    assert found.tolist() == pytest.approx([1, 1, 1, 1.5, *[1] * 36, np.nan], nan_ok=True)


def test_a_low_clock_is_no_disturbance_and_a_shared_core_is():
    clock_mhz = np.array([3000] * 10 + [1000] * 31)
    shared = np.where(np.arange(41) % 10 == 5, 1.6, 1)
    found = columns(3e7 / clock_mhz * shared, clock_mhz)
    assert found["yardstick"] == pytest.approx(shared)
    assert (found["top_mhz"] == 3000).all()


def test_an_interrupted_chain_spoils_its_batch_and_not_the_clock():
    found = columns(1e4, [[3000] * 41, [1500] + [3000] * 40])
    assert (found["yardstick"][0], found["clock_mhz"][0]) == (2, 3000)


def test_the_share_used_and_the_time_from_all_batches_stand_beside_the_time():
    samples = simulate(5, sizes=[800], launch_noise=0, sample_noise=0)
    slow = samples.eval("sample >= 4 or launch == 0")
    samples = judged(
        scaled(samples, slow, 2).assign(yardstick=np.where(slow, 2, 1)),
        cycles=2400.0,
        top_mhz=2400,
        clock_mhz=2400,
    )
    [row] = Results.of(samples).summary.to_dict("records")
    assert (row["launches"], row["launches_used"], row["marks"]) == (5, 4, "")
    figures = [row[name] for name in ("time_ns", "time_all_ns", "undisturbed", "cycles_per_byte")]
    assert figures == pytest.approx([1000, 1680, 0.32, 3])
    assert (row["calls"], row["calls_used"], row["cycles_source"]) == (5000, 1600, "counter")
    assert summarize(launch_medians(samples)).equals(summarize(samples))


@pytest.mark.parametrize(
    ("amiss", "marks"),
    [
        ({}, ""),
        ({"yardstick": 1.5}, "disturbed"),
        ({"throttled": True}, "throttled"),
        ({"pinned": False}, "unpinned"),
        ({"slept": True}, "slept, disturbed"),
        ({"cpu_ns": 1.0, "waited": True, "yardstick": 1.5}, ""),
        ({"cycles": 3050.0}, ""),
        ({"cycles": 2500.0}, "counter differs"),
        ({"calls": 10**6}, "long calls"),
    ],
)
def test_every_case_gets_an_answer_and_its_marks_reach_the_audit(amiss, marks):
    samples = judged(simulate(6, sizes=[800]).assign(yardstick=1.0), **amiss)
    [row] = Results.of(samples).summary.to_dict("records")
    assert (row["marks"], row["launches"]) == (marks, 5)
    assert ", ".join(audit.findings(samples)["rule"]) == re.sub(r"(?<!,) ", "-", marks)


def test_code_that_slows_its_core_is_marked_and_timed_at_its_own_best():
    calm = simulate(7, sizes=[800], launch_noise=0, sample_noise=0)
    slow = calm["sample"] >= 3
    rival = scaled(calm, slow, 2).assign(yardstick=np.where(slow, 2, 1))
    both = judged(join(rival, rival.assign(library="wide", yardstick=1.3 * rival["yardstick"])))
    assert Results.of(both).summary["marks"].tolist() == ["", "disturbed, slows its core"]
    assert summarize(both)["time_ns"].tolist() == pytest.approx([1000, 1000])


def test_a_case_that_never_had_the_core_at_its_best_gets_an_interval_that_reaches_it():
    calm = simulate(7, sizes=[800], launches=15, launch_noise=0, sample_noise=0)
    slowed = scaled(calm, True, 1.3).assign(yardstick=1.4)
    others = [slowed.assign(library="b"), scaled(slowed, True, 2).assign(library="c")]
    samples = judged(join(calm.assign(library="a", yardstick=1.0), *others))
    assert coverage(summarize(samples)[:2], "time_ns", 1000) == 1
    unlike, _, in_one_spell = compare(samples).to_dict("records")
    assert unlike["verdict"] == "undecided"
    assert in_one_spell["ratio_high"] / in_one_spell["ratio"] < 1.02


def test_rounds_added_for_a_wide_interval_keep_its_coverage():
    groups, first, most = 20_000, 4, 60
    values = np.random.default_rng(8).normal(size=(groups, most))
    reaches = critical_t(np.full(groups, first - 1.0)) * values[:, :first].std(axis=1, ddof=1)
    group, place = np.nonzero(np.arange(most) < np.maximum(first, (reaches / 1.0) ** 2)[:, None])

    def covered(estimate):
        low, high = estimate.bounds()
        return ((low < 0) & (high > 0)).mean()

    assert covered(two_stage_means(values[group, place], group, groups, place >= first)) > 0.945
    assert covered(means(values[group, place], group, groups)) < 0.935


def test_runs_without_calibration_keep_their_numbers_beside_runs_with_one():
    old = simulate(10, device="old")
    both = judged(join(old.assign(yardstick=np.nan), simulate(11).assign(yardstick=1.0)))
    assert summarize(both).query("device == 'old'").reset_index(drop=True).equals(summarize(old))
