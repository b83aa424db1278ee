"""Each method against a known truth. All data here is simulated and seeded."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from cipherstats import Thresholds
from cipherstats.experiments import (
    energy,
    preheat,
    simulated,
    time_of_day,
    validation,
)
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
