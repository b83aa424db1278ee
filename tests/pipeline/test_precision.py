"""`precision` adds rounds once, within `budget_s`."""

import pytest

from cipherclock.measure.precision import FirstStage, Margin, further_rounds
from study import CIPHERCLOCK, SUITE

FIRST = {
    name: FirstStage(10, Margin(margin, 0), 1)
    for name, margin in {"wide": 0.04, "wider": 0.08, "narrow": 0.01}.items()
}


def test_only_wide_series_get_rounds_by_the_square_of_their_excess():
    assert further_rounds(FIRST, 0.02, 1000, 900) == ({"wide": 31, "wider": 154}, 0.02)


def test_no_rounds_are_spent_on_the_variance_between_campaigns():
    assert FirstStage(10, Margin(0.005, 0.013), 1).further_rounds(0.001) == 0
    assert FirstStage(10, Margin(0.019, 0.013), 1).further_rounds(0.02) == 7


@pytest.mark.parametrize(("left_s", "most"), [(50, 900), (1000, 40), (-5, 900)])
def test_a_short_budget_loosens_the_aim_and_is_kept(left_s, most):
    more, aim = further_rounds(FIRST, 0.02, left_s, most)
    assert aim > 0.02
    assert sum(more.values()) <= max(left_s, 0)
    assert all(count <= most for count in more.values())


def measure_unevenly(study, faults, budget_s):
    """One case in three is slow, so that three rounds are far too few."""
    faults.set("uneven")
    few = SUITE.replace("[md5, sha-256]", "md5")
    (study.folder / "suite.yaml").write_text(f"{few}precision: 2%\nbudget_s: {budget_s}\n")
    return study.run()


def test_a_budget_that_is_spent_adds_no_rounds_and_says_so(study, faults):
    assert "does not fit into budget_s" in measure_unevenly(study, faults, 0.000001)
    assert not study.exported().samples["added"].any()


def test_added_rounds_are_measured_once_and_stay_when_the_device_is_away(study, faults):
    measure_unevenly(study, faults, 3)
    samples, begun = study.exported().samples, faults.cases_begun()
    assert samples["added"].any()
    assert (samples["added"] == (samples["launch"] > 3)).all()
    for targets in (["host"], []):
        study.configure(targets=targets)
        study.run()
        assert study.exported().samples.equals(samples)
    assert faults.cases_begun() == begun


def test_rounds_stated_outside_the_suite_are_exact(study):
    (study.folder / "suite.yaml").write_text(SUITE + "precision: 0.001%\n")
    study.configure(rounds=3)
    study.run()
    study.assert_complete()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("precision: 0.02", "like 2%"),
        ("precision: 0%", "above zero"),
        ("budget_s: 5", "Add `precision: 2%`"),
    ],
)
def test_a_doubtful_setting_is_refused(study, line, message):
    (study.folder / "suite.yaml").write_text(f"{SUITE}{line}\n")
    assert message in study.run(*CIPHERCLOCK, "stage", "params", status=2)
