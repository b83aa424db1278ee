import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from cipherstats import compare, fastest, summarize
from cipherstats.stats.intervals import holm
from stats.simulation import coverage, join, simulate


def libraries_timed(seed, times_ns, **options):
    options = {"sizes": [0], **options}
    return join(
        *(
            simulate([seed, n], library=f"library-{n}", fixed_ns=time_ns, **options)
            for n, time_ns in enumerate(times_ns)
        )
    )


def test_equal_libraries_seldom_yield_a_winner():
    comparison = compare(libraries_timed(1, [100] * 8, replicates=2000, samples=3))
    won = comparison["verdict"].isin(["faster", "slower"]).groupby(comparison["device"]).any()
    assert won.mean() <= 0.055
    assert 0.92 <= coverage(comparison, "ratio", 1) <= 0.98


def test_a_difference_of_30_percent_is_found_among_eight_libraries():
    comparison = compare(libraries_timed(2, [130] + [100] * 7, replicates=300))
    against_slow = comparison[comparison["library_a"] == "library-0"]
    assert (against_slow["verdict"] == "slower").mean() >= 0.9


def test_pairing_by_round_sees_through_drift():
    samples = libraries_timed(3, [100, 120], launch_noise=0.005, sample_noise=0.01)
    samples["time_ns"] *= 1.5 ** samples["launch"]
    row = compare(samples).iloc[0]
    assert row["paired"]
    assert row["verdict"] == "faster"
    assert row["ratio"] == pytest.approx(100 / 120, rel=0.02)


def test_a_lost_launch_costs_only_its_round():
    samples = libraries_timed(4, [100, 200])
    row = compare(samples[(samples["library"] == "library-0") | (samples["launch"] > 0)]).iloc[0]
    assert (row["paired"], row["verdict"]) == (True, "faster")


def test_launches_with_unrelated_labels_get_welchs_test():
    samples = libraries_timed(5, [100, 110])
    samples["launch"] = samples["library"].astype(str) + samples["launch"].astype(str)
    times = samples.groupby(["library", "launch"])["time_ns"].mean()
    mean = times.groupby("library").transform("mean")
    # The logarithm, to first order about the mean.
    logs = np.log(mean) + times / mean - 1
    expected = stats.ttest_ind(logs["library-0"], logs["library-1"], equal_var=False)
    row = compare(samples).iloc[0]
    assert not row["paired"]
    assert row["p_holm"] == pytest.approx(expected.pvalue)
    assert [row["ratio_low"], row["ratio_high"]] == pytest.approx(
        np.exp(expected.confidence_interval())
    )


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"launches": 40}, "equivalent"),
        ({"launch_noise": 0, "sample_noise": 0}, "equivalent"),
        ({"launch_noise": 0.3}, "undecided"),
        ({"launches": 1}, "undecided"),
    ],
)
def test_equivalence_needs_evidence(options, verdict):
    assert compare(libraries_timed(6, [100, 100], **options))["verdict"].tolist() == [verdict]


def test_libraries_just_beyond_the_margin_are_seldom_called_equivalent():
    comparison = compare(libraries_timed(7, [100, 105.1], replicates=1000, launches=20, samples=3))
    assert (comparison["verdict"] == "equivalent").mean() <= 0.05


@pytest.mark.parametrize(
    "column", ["device", "kind", "algorithm", "operation", "scope", "hardware", "core", "variant"]
)
def test_unlike_work_is_not_compared(column):
    assert compare(join(simulate(8), simulate(9, library="mbedtls", **{column: "other"}))).empty


def test_native_and_java_routes_are_compared():
    comparison = compare(join(simulate(8), simulate(9, library="platform", route="jvm")))
    assert comparison["route_b"].tolist() == ["jvm"] * 5


def test_holm_agrees_with_statsmodels_in_each_family():
    random = np.random.default_rng(10)
    p_values, family = random.uniform(0, 0.2, 60), random.integers(0, 5, 60)
    adjusted = holm(p_values, family)
    for member in family == np.arange(5)[:, None]:
        assert adjusted[member] == pytest.approx(multipletests(p_values[member], method="holm")[1])


@pytest.mark.parametrize(("times_ns", "tied"), [([200, 100, 400], 0), ([100, 100, 400], 1)])
def test_the_fastest_library_wins_only_if_it_beats_every_other(times_ns, tied):
    samples = libraries_timed(11, times_ns)
    row = fastest(summarize(samples), compare(samples)).iloc[0]
    assert row["tied_with"] == row["runner_up"] * tied
    assert row["lead_low"] < row["lead"] < row["lead_high"]
    assert row["lead"] == pytest.approx(sorted(times_ns)[1] / 100, rel=0.1)
