import pytest

from cipherclock.report.pages import front
from cipherstats import Results, compare
from stats.simulation import judged, simulate


@pytest.mark.parametrize("yardstick", [1.0, 1.5])
def test_it_says_why_a_busy_device_has_wide_intervals(yardstick):
    samples = judged(simulate(1, sizes=[64, 800]).assign(yardstick=yardstick))
    summary = Results.of(samples).summary
    said = front._precision(summary, compare(samples))
    assert ("In 2 cases the core was seldom unshared" in said) == (yardstick > 1)
