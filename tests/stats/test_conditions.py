"""Times from undisturbed batches, on a real host's noise and on cases made to show one thing."""

import numpy as np
import pytest

from cipherstats import Results, audit, compare, launch_medians, summarize
from cipherstats.stats.intervals import critical_t, means, two_stage_means
from cipherstats.timing import conditions
from stats.simulation import coverage, join, judged, scaled, simulate, with_host_noise


def reach(table, column):
    return (table[f"{column}_high"] / table[column] - 1).median()


def test_the_calibration_loop_narrows_a_time_and_its_interval_still_covers():
    samples = with_host_noise(1, replicates=400)
    summary = summarize(samples)
    assert coverage(summary, "time_ns", 1000) >= 0.9
    assert reach(summary, "time_ns") < 0.03
    assert reach(summarize(samples.drop(columns="yardstick")), "time_ns") > 0.1


def test_equal_rivals_seldom_differ_and_a_small_difference_shows():
    equal = compare(with_host_noise(2, replicates=400, factors=(1, 1)))
    assert (equal["p_holm"] < 0.05).mean() <= 0.07
    assert coverage(equal, "ratio", 1) >= 0.92
    apart = compare(with_host_noise(3, replicates=100, launches=60, factors=(1.02, 1)))
    assert (apart["ratio_low"] > 1).mean() >= 0.9


@pytest.mark.parametrize("slowed_ratio", [1.01, 1.3])
def test_disturbed_laps_count_only_for_rivals_that_stay_nearly_equal(slowed_ratio):
    def side(seed, library, calm_factor, slow_factor):
        samples = simulate(seed, sizes=[64], launches=60, launch_noise=0, sample_noise=0.02)
        slow = samples.eval("launch > 2 or sample > 1")
        samples["time_ns"] *= np.where(slow, 1.5 * slow_factor, calm_factor)
        return samples.assign(library=library, yardstick=np.where(slow, 1.5, 1))

    samples = judged(join(side(6, "a", 1.01, slowed_ratio), side(7, "b", 1, 1)))
    [row] = compare(samples).to_dict("records")
    assert row["ratio_low"] < 1.01 < row["ratio_high"]
    assert (row["ratio_low"] > 1) == (slowed_ratio == 1.01)
    assert compare(launch_medians(samples)).equals(compare(samples))


def test_a_batch_is_never_chosen_by_its_own_time():
    samples = simulate(4, sizes=[64], sample_noise=0.3)
    calm = summarize(judged(samples.assign(yardstick=1.0)))
    assert calm["time_ns"][0] == summarize(samples)["time_ns"][0]


def test_each_pool_has_its_own_level():
    readings_ns = np.array([100.0] * 20 + [300.0] * 20 + [0.0])
    after_ns = readings_ns * np.where(np.arange(41) == 3, 1.5, 1)
    found = conditions.relative(readings_ns, after_ns, np.array([0] * 20 + [1] * 21))
    assert found.tolist() == pytest.approx([1, 1, 1, 1.5, *[1] * 36, np.nan], nan_ok=True)


def test_the_share_used_and_the_time_from_all_batches_stand_beside_the_time():
    samples = simulate(5, sizes=[800], launch_noise=0, sample_noise=0)
    slow = samples.eval("sample >= 4 or launch == 0")
    samples = judged(scaled(samples, slow, 2).assign(yardstick=np.where(slow, 2, 1)), cycles=2400.0)
    [row] = Results.of(samples).summary.to_dict("records")
    assert (row["launches"], row["launches_used"], row["marks"]) == (5, 4, "")
    figures = [row[name] for name in ("time_ns", "time_all_ns", "undisturbed", "cycles_per_byte")]
    assert figures == pytest.approx([1000, 2000, 0.32, 3])
    assert summarize(launch_medians(samples)).equals(summarize(samples))


@pytest.mark.parametrize(
    ("amiss", "marks"),
    [
        ({}, ""),
        ({"yardstick": 1.5}, "disturbed"),
        ({"throttled": True}, "throttled"),
        ({"pinned": False}, "unpinned"),
        ({"slept": True}, "slept, disturbed"),
        ({"cpu_ns": 1.0}, "disturbed, starved"),
        ({"cpu_ns": 1.0, "scope": "file"}, ""),
        ({"calls": 10**6}, "long calls"),
    ],
)
def test_every_case_gets_an_answer_and_its_marks_reach_the_audit(amiss, marks):
    samples = judged(simulate(6, sizes=[800]).assign(yardstick=1.0), **amiss)
    [row] = Results.of(samples).summary.to_dict("records")
    assert (row["marks"], row["launches"]) == (marks, 5)
    assert ", ".join(audit.findings(samples)["rule"]) == marks.replace("long calls", "long-calls")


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


def test_launches_that_agree_exactly_still_allow_for_drift_between_campaigns():
    exact = simulate(9, sizes=[800], launches=15, launch_noise=0, sample_noise=0)
    others = [
        scaled(exact, True, factor).assign(library=name)
        for name, factor in {"a": 1, "b": 1.01, "c": 2}.items()
    ]
    samples = judged(join(*others).assign(yardstick=1.0))
    assert reach(summarize(samples), "time_ns") == pytest.approx(0.013, abs=0.001)
    alike, unlike, _ = compare(samples).to_dict("records")
    assert alike["ratio_high"] < 1
    assert unlike["ratio_high"] / unlike["ratio"] == pytest.approx(1.013, abs=0.001)


def test_a_clock_that_moves_within_the_tolerance_widens_times_but_not_ratios():
    exact = simulate(9, sizes=[800], launches=60, launch_noise=0, sample_noise=0)
    clock = 1 + 0.08 * exact["launch"] / 60
    moving = exact.assign(time_ns=exact["time_ns"] * clock, yardstick=clock)
    samples = judged(join(moving, scaled(moving, True, 2).assign(library="other")))
    # Another campaign may have the best clock throughout.
    assert summarize(samples).sort_values("time_ns")["time_ns_low"].iloc[0] < 1000
    assert reach(compare(samples), "ratio") < 0.013


def test_a_clock_that_was_seen_to_step_may_stay_on_the_other_step_next_time():
    exact = simulate(9, sizes=[800], launches=60, launch_noise=0, sample_noise=0)
    clock = np.where(exact["launch"] < 6, 1.045, 1)
    [row] = summarize(
        judged(exact.assign(time_ns=exact["time_ns"] * clock, yardstick=clock))
    ).to_dict("records")
    assert row["time_ns_high"] > 1045


def test_runs_without_calibration_keep_their_numbers_beside_runs_with_one():
    old = simulate(10, device="old")
    both = judged(join(old.assign(yardstick=np.nan), simulate(11).assign(yardstick=1.0)))
    assert summarize(both).query("device == 'old'").reset_index(drop=True).equals(summarize(old))
