"""A time is the mean cost of a call, at a stated clock, with one interval. All simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cipherstats import Results, Thresholds, changes, compare, crossovers, size_model, summarize
from cipherstats.comparisons import crossing
from cipherstats.experiments import preheat, simulated
from cipherstats.timing import groups
from stats.simulation import SIZES, TOP_MHZ, coverage, join, judged, scaled, simulate

PLAIN = Thresholds(campaign_sd_native=0, campaign_sd_top_clock=0)


def exact(seed=0, **given):
    """Launches of 1 µs a call, which agree exactly."""
    settings = {"sizes": [800], "launches": 12, "launch_noise": 0, "sample_noise": 0} | given
    return simulate(seed, **settings).assign(yardstick=1.0)


def only_row(samples):
    [row] = Results.of(samples).summary.to_dict("records")
    return row


def margin(table, column):
    return np.log(table[f"{column}_high"] / table[column])


@pytest.mark.parametrize("calibrated", [True, False])
@pytest.mark.parametrize(("where", "factor"), [("sample == 7", 6), ("launch == 3", 7)])
def test_a_rare_slow_batch_or_launch_counts_in_times_ratios_and_lines(where, factor, calibrated):
    usual = exact(sizes=SIZES)
    both = join(scaled(usual, usual.eval(where), factor).assign(library="a"), usual)
    samples = judged(both) if calibrated else both.drop(columns="yardstick")
    assert summarize(samples).query("library == 'a' and size_bytes == 16")[
        "time_ns"
    ].item() == pytest.approx(324)
    assert compare(samples)["ratio"].to_numpy() == pytest.approx(1.5)
    assert size_model.fit(samples)["per_byte_ns"].tolist() == pytest.approx([1.5, 1])


def test_batches_weigh_as_their_calls():
    samples = exact()
    few = samples["sample"] < 5
    row = only_row(judged(scaled(samples, few, 2), calls=np.where(few, 10, 90)))
    assert (row["time_ns"], row["calls"]) == (pytest.approx(1100), 6000)


@pytest.mark.parametrize(
    ("given", "time_ns"),
    [
        ({"waited": False}, 1000),
        ({"waited": True}, 1500),
        ({"waited": True, "queued_ns": 4000.0}, 1100),
        # Raw formats 1 and 2 do not say, and only a runtime or a file is known to wait.
        ({"waited": np.nan}, 1000),
        ({"waited": np.nan, "route": "jvm"}, 1500),
    ],
)
def test_waiting_is_a_cost_and_being_preempted_is_not(given, time_ns):
    samples = exact()
    samples = judged(scaled(samples, samples["sample"] == 0, 6), cpu_ns=1000.0, **given)
    assert only_row(samples)["time_ns"] == pytest.approx(time_ns)


def throttled(share_that_follows):
    samples = exact(launches=15, launch_noise=0.003)
    slowdown = 1 + samples["launch"] / 14
    time_ns = samples["time_ns"] * slowdown**share_that_follows
    return judged(samples.assign(time_ns=time_ns), clock_mhz=TOP_MHZ / slowdown)


def test_a_phone_that_throttles_gives_its_cycles_and_its_time_at_the_top_clock():
    row = only_row(throttled(1))
    figures = [row[name] for name in ("time_ns", "clock_mhz", "cycles", "time_all_ns")]
    assert figures == pytest.approx([1000, 3000, 3000, 1500], rel=0.003)
    assert (row["cycles_source"], row["marks"], row["undisturbed"]) == ("clock", "", 1)
    assert row["cycles_high"] / row["cycles"] < 1.02


@pytest.mark.parametrize("share_that_follows", [0, 0.5])
def test_work_bound_by_memory_is_converted_only_as_far_as_it_follows_the_clock(share_that_follows):
    assert only_row(throttled(share_that_follows))["time_ns"] == pytest.approx(1000, rel=0.01)


def test_a_time_that_is_converted_far_and_untested_has_a_wide_interval():
    row = only_row(judged(exact(launch_noise=0.003), clock_mhz=0.75 * TOP_MHZ))
    assert row["time_ns"] == pytest.approx(750, rel=0.01)
    assert row["time_ns_high"] > 850


def test_work_that_waits_is_judged_by_neither_the_clock_nor_the_loop():
    samples = exact(fixed_ns=5e6, per_byte_ns=0).assign(yardstick=2.5)
    row = only_row(judged(samples, cpu_ns=4e4, waited=True, clock_mhz=600.0, calls=1))
    assert (row["time_ns"], row["marks"], row["cycles_source"]) == (pytest.approx(5e6), "", "")
    assert np.isnan([row["cycles"], row["clock_mhz"]]).all()
    assert row["time_ns_high"] < 5.4e6


def test_calls_that_were_timed_one_by_one_have_quartiles():
    samples = exact(samples=100)
    tries = np.random.default_rng(1).geometric(0.22, len(samples))
    samples["time_ns"] *= tries
    row = only_row(judged(samples, calls=1))
    assert row["time_ns"] == pytest.approx(1000 * tries.mean())
    quartiles = [row[name] for name in ("first_quartile_ns", "median_call_ns", "third_quartile_ns")]
    assert quartiles == pytest.approx(1000 * np.quantile(tries, [0.25, 0.5, 0.75]))
    assert np.isnan(only_row(judged(samples))["median_call_ns"])


def test_what_is_added_between_campaigns_is_a_setting_beside_the_plain_interval():
    samples = judged(exact(launch_noise=0.02))
    row = only_row(samples)
    assert row["campaign_sd"] == pytest.approx(np.hypot(0.007, 0.01))
    plain = np.log(row["time_ns_plain_high"] / row["time_ns"])
    added = stats.norm.ppf(0.975) * row["campaign_sd"]
    assert margin(row, "time_ns") == pytest.approx(np.hypot(plain, added))
    assert margin(summarize(samples, thresholds=PLAIN), "time_ns").item() == pytest.approx(plain)


def test_a_case_has_one_interval_whatever_else_is_selected():
    own = throttled(1).assign(
        library="a", yardstick=1.3, undisturbed=lambda rows: rows["sample"] < 3
    )
    samples = join(own, judged(exact(sizes=SIZES)))
    pd.testing.assert_frame_equal(summarize(samples).head(1), summarize(own))


def campaigns(sd, count=300, **given):
    """Each is a device of its own, in which every size has its own luck."""
    samples = exact(sizes=SIZES, replicates=count, launch_noise=0.002, samples=2, **given)
    cell = samples.groupby(["device", "size_bytes"], observed=True).ngroup()
    luck = np.random.default_rng(len(given)).lognormal(0, sd, cell.max() + 1)[cell]
    return judged(samples.assign(time_ns=samples["time_ns"] * luck))


def test_lines_and_crossovers_hold_what_other_campaigns_find():
    samples = campaigns(0.007)
    fits, plain = size_model.fit(samples), size_model.fit(samples, thresholds=PLAIN)
    truths = {"fixed_ns": 200, "per_byte_ns": 1, "fixed_cycles": 600, "per_byte_cycles": 3}
    for column, truth in truths.items():
        assert coverage(fits, column, truth) >= 0.93
        assert coverage(plain, column, truth) < 0.5
    other = campaigns(0, fixed_ns=100, per_byte_ns=2, library="other")
    assert coverage(crossovers(join(samples, other)), "crossover_bytes", 100) >= 0.93


def test_two_campaigns_of_one_code_seldom_differ():
    before, after = campaigns(0.012, 100), campaigns(0.012, 100, fixed_ns=200)
    assert coverage(changes(before, after), "ratio", 1) >= 0.93


def test_repeats_measure_the_variance_between_campaigns():
    def repeat(number, factor):
        own = judged(scaled(exact(), True, factor)).assign(campaign=f"c{number}")
        return own.assign(launch=own["launch"] + 1000 * number)

    factors = [0.94, 1, 1.06]
    samples = join(*(repeat(*each) for each in enumerate(factors)))
    row = only_row(samples)
    assert row["campaign_sd"] == row["campaign_sd_measured"] == pytest.approx(0.06)
    steady = join(*(repeat(number, 1) for number in range(3))).assign(library="z")
    assert margin(compare(join(samples, steady)), "ratio").item() > 0.11
    assert np.isnan(only_row(repeat(0, 1))["campaign_sd_measured"])


def test_experiments_take_means_too():
    calls = simulated.jni_calls(1, "critical", 60, 0).query("size_bytes == 16")
    rare = calls.eval("part == 'sample' and sample == 4")
    paired = crossing.launches(calls.assign(time_ns=calls["time_ns"] + 900 * rare))
    assert crossing.overheads(paired)["overhead_ns"].item() == pytest.approx(160, abs=5)
    rows = simulated.join(
        simulated.rows("preheat", arm, launch=np.arange(20) // 10, cpu_c=40.0, time_ns=times_ns)
        for arm, times_ns in {"preheated": np.tile([600.0, *[100] * 9], 2), "cooled": 100.0}.items()
    )
    assert preheat.effect(rows)["ratio"].item() == pytest.approx(1.5)
    assert groups.intervals(rows, ["arm"], logs=["time_ns"])["time_ns"].max() == pytest.approx(150)
