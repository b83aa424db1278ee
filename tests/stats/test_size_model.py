import numpy as np
import pytest
import statsmodels.api as sm

from cipherstats import crossovers, size_model, summarize
from cipherstats.present import answers
from cipherstats.stats import gamma
from stats.simulation import SIZES, coverage, join, scaled, simulate

MIB = 2**20


@pytest.mark.filterwarnings("ignore:The Identity link")
@pytest.mark.parametrize("noise", [0.03, 0.4])
def test_a_direct_fit_agrees_with_statsmodels(noise):
    samples = simulate(1, launches=1, samples=1, replicates=10, sample_noise=noise)
    for row in size_model.fit(samples).query("part == 'whole'").itertuples():
        rows = samples[samples["device"] == row.device]
        family = sm.families.Gamma(sm.families.links.Identity())
        glm = sm.GLM(rows["time_ns"], sm.add_constant(rows["size_bytes"]), family=family)
        expected = glm.fit(tol=1e-13, use_t=True)
        assert row.basis == "scatter"
        assert [row.fixed_ns, row.per_byte_ns] == pytest.approx(list(expected.params), rel=1e-5)
        bounds = [row.fixed_ns_low, row.fixed_ns_high, row.per_byte_ns_low, row.per_byte_ns_high]
        assert bounds == pytest.approx(expected.conf_int().to_numpy().ravel(), rel=1e-4)


def test_points_far_from_any_line_still_get_positive_fitted_times():
    times_ns = np.exp(np.random.default_rng(2).normal(5, 3, 2500))
    points = gamma.Points(np.tile(SIZES, 500) * 1.0, times_ns, np.repeat(np.arange(500), 5), 500)
    assert (points.predict(gamma.fit(points)) > 0).all()


@pytest.mark.parametrize("options", [{}, {"launches": 1, "launch_noise": 0}])
def test_intervals_cover_the_true_costs(options):
    fits = size_model.fit(simulate(3, replicates=2000, **options))
    assert 0.92 <= coverage(fits, "fixed_ns", 200) <= 0.98
    assert 0.92 <= coverage(fits, "per_byte_ns", 1) <= 0.98
    assert (fits["part"] == "whole").mean() >= 0.98


def test_a_cache_cliff_restricts_the_range_and_keeps_the_coverage():
    samples = simulate(4, sizes=[*SIZES, 4 * MIB, 16 * MIB], replicates=1000)
    segments = size_model.segments(scaled(samples, samples["size_bytes"] > MIB, 1.3))
    fits = size_model.main_lines(segments)
    assert ((fits["part"] == "restricted") & (fits["size_max_bytes"] == MIB)).mean() >= 0.95
    assert 0.92 <= coverage(fits, "per_byte_ns", 1) <= 0.98
    above = segments[segments["part"] == "above"]
    assert above["per_byte_ns"].median() == pytest.approx(1.3, rel=0.02)


def test_a_cliff_is_found_in_a_sweep_of_many_sizes():
    samples = simulate(5, sizes=np.unique(np.geomspace(16, 64 * MIB, 200).astype(int)))
    row = size_model.fit(scaled(samples, samples["size_bytes"] > MIB, 1.3)).iloc[0]
    assert MIB / 4 < row["size_max_bytes"] <= MIB


def test_a_shortcut_for_tiny_messages_is_left_below_the_range():
    samples = simulate(6, sizes=[1, 16, 64, *SIZES[1:]])
    segments = size_model.segments(scaled(samples, samples["size_bytes"] == 1, 0.4))
    assert segments["part"].tolist() == ["restricted", "below"]
    assert segments["size_min_bytes"].tolist() == [16, 1]
    assert np.isnan(segments["per_byte_ns"].iloc[1])


def test_a_size_that_costs_far_more_per_byte_is_fitted_apart():
    samples = simulate(7)
    segments = size_model.segments(scaled(samples, samples["size_bytes"] == MIB, 30))
    assert segments["part"].tolist() == ["restricted", "costly"]
    assert segments["per_byte_ns"].tolist() == pytest.approx([1, 30], rel=0.05)


def test_a_series_that_no_line_fits_says_so():
    samples = simulate(8, sizes=SIZES[2:])
    row = size_model.fit(scaled(samples, samples["size_bytes"] == 65536, 2)).iloc[0]
    assert (row["part"], row["lack_of_fit"]) == ("whole", "found")


def test_noise_that_hides_the_shape_is_not_taken_for_a_good_fit():
    fits = size_model.fit(simulate(15, samples=1, sample_noise=0.25, replicates=100))
    assert (fits["lack_of_fit"] == "inconclusive").mean() >= 0.8


def test_one_size_gives_no_line():
    assert size_model.fit(simulate(9, sizes=[128])).empty


def test_two_values_give_a_line_but_no_interval_or_test():
    row = size_model.fit(simulate(10, sizes=[0, 1000], launches=1)).iloc[0]
    assert row["fixed_ns"] == pytest.approx(200, rel=0.1)
    assert np.isnan(row["fixed_ns_low"])
    assert row["lack_of_fit"] == "untested"


def test_data_without_noise_is_recovered_exactly():
    row = size_model.fit(simulate(11, launch_noise=0, sample_noise=0)).iloc[0]
    assert [row["fixed_ns"], row["per_byte_ns"]] == pytest.approx([200, 1])
    assert row["lack_of_fit"] == "none found"


def test_a_launch_that_died_early_is_left_out_of_the_line():
    samples = simulate(12)
    fits = size_model.fit(samples[(samples["launch"] > 0) | (samples["size_bytes"] <= 256)])
    assert fits["launches"].tolist() == [4]


@pytest.mark.parametrize("slow_sizes", [SIZES, SIZES[:2]])
def test_a_line_goes_through_the_summarys_times_though_launches_differ_widely(slow_sizes):
    samples = simulate(16, sample_noise=0.001, launch_noise=0)
    is_moved = samples["size_bytes"].isin(slow_sizes)
    samples = scaled(samples, is_moved & (samples["launch"] == 0), 1.9)
    samples = scaled(samples, is_moved & (samples["launch"] == 1), 0.1)
    misses = size_model.residuals(summarize(samples), size_model.segments(samples))
    assert len(misses) == len(SIZES)
    assert misses["miss_percent"].abs().max() < 0.2


def test_intervals_cover_the_costs_where_launches_lack_sizes():
    samples = simulate(17, replicates=1000, launches=15, samples=1, sample_noise=0.02)
    fits = size_model.fit(samples[np.random.default_rng(18).random(len(samples)) < 0.7])
    fits = fits[fits["part"] == "whole"]
    assert 0.92 <= coverage(fits, "fixed_ns", 200) <= 0.98
    assert 0.92 <= coverage(fits, "per_byte_ns", 1) <= 0.98


def test_a_line_that_misses_the_smallest_size_states_no_fixed_cost():
    samples = simulate(19)
    row = size_model.fit(scaled(samples, samples["size_bytes"] == 16, 0.2)).iloc[0]
    assert (row["part"], row["size_min_bytes"]) == ("restricted", 256)
    assert np.isnan([row["fixed_ns"], row["fixed_ns_low"], row["fixed_ns_high"]]).all()
    assert row["intercept_ns"] == pytest.approx(200, rel=0.1)


def test_a_lead_that_changes_outside_the_lines_range_is_not_called_unchanging():
    second = simulate(20, library="second", fixed_ns=400, per_byte_ns=2)
    found = crossovers(join(simulate(21), scaled(second, second["size_bytes"] == 16, 0.2)))
    assert found["outcome"].tolist() == ["reverses"]
    assert "cannot place in 1. One library leads at all sizes" in answers.crossings(found)[0]


def test_no_crossing_is_stated_outside_the_sizes_that_were_measured():
    found = rivals(204, 0.5, replicates=200).dropna(subset="crossover_bytes")
    assert 0 < len(found) < 200
    assert found["crossover_bytes"].min() >= SIZES[0]


def rivals(fixed_ns, per_byte_ns, **options):
    second = simulate(14, library="second", fixed_ns=fixed_ns, per_byte_ns=per_byte_ns, **options)
    return crossovers(join(simulate(13, **options), second))


def test_intervals_cover_the_true_crossover():
    found = rivals(1200, 0.5, replicates=1000)
    assert 0.92 <= coverage(found, "crossover_bytes", 2000) <= 0.98
    assert ((found["outcome"] == "crosses") & (found["faster_above"] == "second")).mean() >= 0.98


@pytest.mark.parametrize(
    ("fixed_ns", "per_byte_ns", "outcome"),
    [(400, 2, "none in range"), (200, 1, "unbounded"), (1200, 1, "unbounded")],
)
def test_no_size_is_named_for_lines_that_do_not_clearly_cross(fixed_ns, per_byte_ns, outcome):
    found = rivals(fixed_ns, per_byte_ns, replicates=200)
    assert (found["outcome"] == outcome).mean() >= 0.9
    assert found.loc[found["outcome"] == outcome, "crossover_bytes"].isna().all()


def test_a_crossing_at_the_end_of_the_range_is_only_possible():
    assert (rivals(208, 0.5, replicates=200)["outcome"] == "may cross").mean() >= 0.9


def test_one_launch_gives_a_crossover_without_an_interval():
    row = rivals(1200, 0.5, launches=1).iloc[0]
    assert row["outcome"] == "no interval"
    assert row["crossover_bytes"] == pytest.approx(2000, rel=0.3)
    assert np.isnan(row["crossover_bytes_low"])
