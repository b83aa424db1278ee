"""Each method against a known truth. All data here is simulated and seeded."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.tsa.ardl import ARDL

from cipherclock.common.resources import PUBLISHED
from cipherclock.tidy import published
from cipherstats import Thresholds
from cipherstats.experiments import (
    energy,
    jni,
    preheat,
    simulated,
    soak,
    time_of_day,
    validation,
)
from cipherstats.experiments.simulated import autoregressive
from cipherstats.stats import ardl
from stats.simulation import preheats


def covers(row, column, truth):
    return row[f"{column}_low"] < truth < row[f"{column}_high"]


def only(table):
    [row] = table.to_dict("records")
    return row


@pytest.mark.parametrize("question", validation.QUESTIONS, ids=lambda each: each.name)
@pytest.mark.parametrize("seed", [1, 2])
def test_a_method_finds_what_is_planted_and_seldom_what_is_not(question, seed):
    naive, ours = validation.rates(question, 1000, 200, seed).to_dict("records")
    assert ours["false_percent"] <= 7.5
    assert ours["found_percent"] >= 90
    assert naive["false_percent"] > 15


@pytest.mark.parametrize(("runs", "length"), [(1, 30), (1, 120), (5, 120)])
@pytest.mark.parametrize("memory", [0, 0.8, 0.95])
def test_ardl_holds_its_size_on_short_and_persistent_traces(runs, length, memory):
    random = np.random.default_rng(3)
    warming_c = 45 - 15 * np.exp(-5 * np.arange(length) / length)

    def run():
        log_rate = autoregressive(random, length, memory, 0.02) + random.normal(0, 0.01, length)
        return log_rate, warming_c + autoregressive(random, length, 0.9, 1)

    assert sum(ardl.fit([run() for _ in range(runs)]).p_value < 0.05 for _ in range(1000)) <= 75


def test_ardl_agrees_with_statsmodels():
    random = np.random.default_rng(4)
    cause = autoregressive(random, 125, 0.8, 1)
    response = 0.5 * cause + autoregressive(random, 125, 0.5, 0.3)
    fitted = ARDL(response, 5, cause[:, None], 5).fit().params
    lasting = fitted[6:].sum() / (1 - fitted[1:6].sum())
    assert ardl.fit([(response, cause)]).value == pytest.approx(lasting)


def test_a_soak_gives_the_planted_effect_despite_a_gap_in_its_readings():
    samples = simulated.soaks(1, percent_per_c=-0.5)
    samples.loc[400:600, "cpu_c"] = np.nan
    effect = only(soak.temperature_effect(samples))
    assert covers(effect, "rate_percent_per_c", -0.5)
    assert effect["verdict"] == "slower when warmer"


def test_a_constant_temperature_shows_no_effect_and_says_why():
    effect = only(soak.temperature_effect(simulated.soaks(1, cpu_c=40.0)))
    assert effect["verdict"] == "too few readings, or none that differ"


def test_throttling_is_timed_and_its_cost_measured():
    windows = soak.windows(simulated.soaks(2, throttle_s=120))
    assert len(windows) == 3 * 30
    summary = only(soak.summary(soak.launches(windows)))
    assert covers(summary, "sustained_over_peak", 0.7)
    assert summary["throttled_after_s"] == pytest.approx(120, abs=0.25)
    assert summary["slowed_after_s"] == pytest.approx(120)


def test_one_lasting_drop_is_undecided_and_never_called_no_effect():
    effect = only(soak.temperature_effect(simulated.soaks(1, throttle_s=120)))
    assert effect["verdict"].startswith("undecided")
    assert np.isnan(effect["rate_percent_per_c"])


def test_a_steady_soak_neither_sags_nor_throttles():
    summary = only(soak.summary(soak.launches(soak.windows(simulated.soaks(3)))))
    assert covers(summary, "sustained_over_peak", 1)
    assert (summary["throttled"], summary["slowed"], summary["watched"]) == (0, 0, 3)


@pytest.mark.parametrize(("ratio", "verdict"), [(1.08, "slower"), (1, "equivalent")])
def test_preheating_is_judged_within_rounds(ratio, verdict):
    effect = only(preheat.effect(preheats(1, ratio)))
    assert covers(effect, "ratio", ratio)
    assert (effect["verdict"], effect["warmer_c"]) == (verdict, 20)


def test_slots_with_missing_cells_agree_with_statsmodels():
    cells = time_of_day.cells(simulated.days(1, 6, 1.02).drop([1, 9]))
    table = anova_lm(ols("np.log(time_ns) ~ C(day) + C(slot)", cells).fit(), typ=2)
    assert time_of_day.effects(cells)["p_holm"][0] == pytest.approx(table["PR(>F)"]["C(slot)"])


def test_a_slow_night_is_found_in_five_days_and_not_claimed_in_four():
    five, four = (time_of_day.effects(time_of_day.cells(simulated.days(2, n, 1.1))) for n in (5, 4))
    assert covers(only(five.query("slot == 'night'")), "ratio", 1.1 ** (2 / 3))
    assert set(five["verdict"]) == {"depends on the slot"}
    assert set(four["verdict"]) == {"too few days"}
    assert four["ratio_low"].isna().all()


def test_the_jni_calls_give_the_planted_costs_and_keep_negative_ones():
    samples = simulated.join(
        [simulated.jni_calls(1, "region", 40, 0.1), simulated.jni_calls(2, "direct", -5, 0)]
    )
    direct, region = jni.costs(jni.launches(samples)).to_dict("records")
    assert covers(region, "fixed_ns", 40)
    assert covers(region, "per_byte_ns", 0.1)
    assert direct["fixed_ns_high"] < 0


def test_native_code_wins_above_the_planted_size():
    native = simulated.jni_calls(1, "cipher", 1000, 0, work_per_byte_ns=1)
    provider = simulated.jni_calls(2, "provider", 0, 0, work_per_byte_ns=1.5, library="platform")
    samples = simulated.join([native, provider.query("part == 'sample'")])
    measured = jni.beside_providers(samples)
    crossings, ratios = jni.break_even(measured), jni.against_providers(measured)
    assert covers(only(crossings), "crossover_bytes", 2000)
    assert list(ratios["faster"]) == ["provider"] * 3 + ["native"] * 2
    assert (
        "mbedTLS through JNI leads above" in jni.break_even_answer(ratios, crossings, ratios[:0])[0]
    )
    assert set(jni.cipher_shares(jni.launches(samples))["claim"]) == {"refuted"}


def test_an_overhead_far_below_zero_does_not_confirm_the_claim():
    shares = jni.cipher_shares(jni.launches(simulated.jni_calls(1, "cipher", -5, -0.01)))
    assert (shares["share_percent_high"] < 0).all()
    assert set(shares["claim"]) == {"undecided"}


def test_the_thesis_times_a_round_trip_above_its_encryption():
    table = jni.thesis(published.read(PUBLISHED)).query("size_bytes == 1024")
    assert len(table) == 4
    assert (table["round_trip_percent"] > 100).all()


def test_energy_covers_the_truth_and_the_estimate_is_named_as_one():
    counter, current, estimate = energy.estimates(simulated.windows(1, 300)).to_dict("records")
    assert covers(counter, "joules_per_operation", 1.5e-3)
    assert covers(current, "joules_per_mib", 1.5e-3 * 64)
    assert "estimate" in estimate["method"]


def test_rails_keep_the_pairs_that_a_charger_takes_from_the_battery():
    windows = simulated.windows(1, 300, obstacle="a charger was connected")
    # The CPU takes four fifths of what the whole device does.
    metered = windows.assign(rails_s=290, rails_j=0.8 * 290 * windows.eval("voltage_v * current_a"))
    [rails] = energy.estimates(metered).to_dict("records")
    assert (rails["method"], rails["pairs"]) == (energy.RAILS, 5)
    assert covers(rails, "joules_per_operation", 1.2e-3)


def test_ten_seconds_are_below_the_resolution_of_a_coarse_counter():
    counter = energy.estimates(simulated.windows(1, 10)).iloc[0]
    assert counter["outcome"] == "below resolution"
    assert pd.isna(counter["joules_per_mib"])


def test_a_counter_that_rounds_every_pair_alike_still_gives_an_interval():
    result = energy.per_operation(np.full(5, 1.0), np.ones(5), 0.2, Thresholds())
    assert result.high - result.low > 0.2


def test_an_overhead_is_the_time_less_the_baseline_though_one_launch_is_far_slower():
    calls = simulated.jni_calls(1, "region", 400, 1)
    calls["time_ns"] *= np.where(calls["launch"] == 0, 5, 1)
    paired = jni.launches(calls)
    table = jni.overheads(paired)
    assert list(table["overhead_ns"]) == pytest.approx(
        list(table["time_ns"] - table["baseline_ns"])
    )
    [line] = jni.costs(paired).to_dict("records")
    line_ns = line["fixed_ns"] + line["per_byte_ns"] * table["size_bytes"]
    assert list(line_ns) == pytest.approx(list(table["overhead_ns"]), rel=0.02)
