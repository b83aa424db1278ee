import numpy as np
import pytest
import statsmodels.api as sm

from cipherstats import crossovers, size_model, summarize
from cipherstats.present import size_answers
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


def in_blocks(samples, block_bytes, fixed_ns=200):
    """As code that works on whole blocks, however short the message."""
    worked_bytes = np.ceil(samples["size_bytes"] / block_bytes) * block_bytes
    factor = (fixed_ns + worked_bytes) / (200 + samples["size_bytes"])
    return samples.assign(time_ns=samples["time_ns"] * factor)


@pytest.mark.parametrize("block_bytes", [256, 512, 1024])
def test_code_that_works_in_wide_blocks_has_both_costs_and_fits_every_size(block_bytes):
    samples = in_blocks(
        simulate(6, sizes=[16, 64, 256, 1024, *SIZES[2:]], replicates=200), block_bytes
    )
    fits = size_model.fit(samples)
    assert 0.9 <= coverage(fits, "per_byte_ns", 1) <= 0.99
    assert fits["fixed_ns"].median() == pytest.approx(200 + block_bytes, rel=0.02)
    assert fits["break_bytes"].median() == pytest.approx(block_bytes, rel=0.15)
    assert (fits["part"] == "whole").all()
    assert (fits["size_min_bytes"] == 16).all()
    misses = size_model.residuals(summarize(samples), fits)
    assert len(misses) == 200 * 7
    assert misses["miss_percent"].abs().max() < 10


def test_the_verdict_and_the_residuals_cover_sizes_that_the_model_leaves_out():
    samples = simulate(6, sizes=[*SIZES, 4 * MIB])
    samples = scaled(samples, samples["size_bytes"] > MIB, 1.6)
    [row] = (fits := size_model.fit(samples)).itertuples()
    assert (row.part, row.lack_of_fit) == ("restricted", "found")
    assert row.misfit == pytest.approx(0.6, abs=0.05)
    last = size_model.residuals(summarize(samples), fits).iloc[-1]
    assert (last["miss_percent"], last["fitted"]) == (pytest.approx(100 * row.misfit), False)


def test_times_from_one_printed_rate_have_no_fixed_cost():
    samples = simulate(
        6, fixed_ns=0, per_byte_ns=0.7, launches=1, samples=1, launch_noise=0, sample_noise=0
    )
    assert size_model.fit(samples).filter(like="fixed_ns").iloc[0].tolist() == [0, 0, 0]


def test_the_answer_is_about_the_algorithms_that_people_use_library_by_library():
    exact = {"launch_noise": 0, "sample_noise": 0}
    samples = join(
        simulate(1, algorithm="aes-128-ofb", fixed_ns=1, **exact),
        simulate(2, **exact),
        simulate(3, library="mbedtls", fixed_ns=90, per_byte_ns=2.5, **exact),
    )
    [said] = size_answers.costs(size_model.fit(samples))
    assert "encryption, a message costs 200 ns and a byte 1.00 ns in OpenSSL; 90.0 ns and" in said
    assert said.index("GCM") < said.index("OFB")


def test_the_answer_says_which_costs_are_rough():
    fits = size_model.fit(simulate(2, launch_noise=0, sample_noise=0))
    [said] = size_answers.costs(fits.assign(fixed_ns_low=100, fixed_ns_high=300))
    assert "costs 200 ns (100 to 300) and a byte 1.00 ns in OpenSSL." in said
    assert size_answers.costs(fits.assign(lack_of_fit="found"))[0].endswith("by a rough fit.")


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


def test_a_shortcut_for_short_messages_gives_the_fixed_cost():
    samples = simulate(19, sizes=[16, 64, *SIZES[1:]])
    row = size_model.fit(scaled(samples, samples["size_bytes"] <= 64, 0.4)).iloc[0]
    assert (row["part"], row["size_min_bytes"], row["sizes"]) == ("whole", 16, 6)
    assert 64 < row["break_bytes"] <= 256
    assert row["fixed_ns"] == pytest.approx(80, rel=0.1)
    assert row["intercept_ns"] == pytest.approx(200, rel=0.1)


def test_a_lead_that_changes_among_short_messages_is_placed_there():
    second = simulate(20, library="second", fixed_ns=400, per_byte_ns=2)
    found = crossovers(join(simulate(21), scaled(second, second["size_bytes"] == 16, 0.2)))
    [row] = found.itertuples()
    assert (row.outcome, row.faster_above, row.size_min_bytes) == ("crosses", "openssl", 16)
    assert 16 < row.crossover_bytes_low < row.crossover_bytes_high < 256
    assert "OpenSSL overtakes second at " in size_answers.crossings(found)[0]


def test_a_lead_that_changes_twice_is_not_told_as_one_crossing():
    second = simulate(20, library="second", per_byte_ns=0.7)
    found = crossovers(
        join(
            simulate(21),
            scaled(second, second["size_bytes"] == 256, 2).pipe(
                lambda rows: scaled(rows, rows["size_bytes"] == 16, 0.5)
            ),
        )
    )
    [row] = found.itertuples()
    assert (row.outcome, row.crossover_bytes_low, row.crossover_bytes_high) == (
        "reverses",
        256,
        4096,
    )
    assert "than second at 256 B, and slower at 4 KiB" in size_answers.crossings(found)[0]


@pytest.mark.parametrize(("short", "long"), [("apk", "app_process"), ("app_process", "apk")])
def test_a_crossing_of_one_librarys_routes_names_the_route_that_leads(short, long):
    first = simulate(20, library="tink", route=short, fixed_ns=200, per_byte_ns=2)
    found = crossovers(join(first, simulate(21, library="tink", route=long, fixed_ns=2000)))
    assert list(found["faster_above"]) == [f"tink ({long})"]
    said = size_answers.crossings(found)[0].lower()
    assert f"tink ({long}) overtakes tink ({short}) at" in said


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


def test_a_library_that_is_never_more_than_equal_overtakes_nobody():
    found = rivals(400, 0.99, launch_noise=0.001, sample_noise=0.001)
    assert found["outcome"].tolist() == ["may cross"]


def test_a_crossing_at_the_end_of_the_range_is_only_possible():
    assert (rivals(208, 0.5, replicates=200)["outcome"] == "may cross").mean() >= 0.9


def test_one_launch_gives_a_crossover_without_an_interval():
    row = rivals(1200, 0.5, launches=1).iloc[0]
    assert row["outcome"] == "no interval"
    assert row["crossover_bytes"] == pytest.approx(2000, rel=0.3)
    assert np.isnan(row["crossover_bytes_low"])
