import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cipherstats
from cipherstats import KEY, launch_medians, size_model, summarize
from stats.simulation import coverage, join, simulate

ANALYSES = [
    summarize,
    size_model.segments,
    cipherstats.compare,
    cipherstats.crossovers,
    cipherstats.warmup_labels,
]


def test_time_is_the_mean_of_launch_means_with_a_t_interval():
    samples = simulate(1, sizes=[64])
    times = samples.groupby("launch")["time_ns"].mean()
    low, high = np.exp(stats.ttest_1samp(times / times.mean() - 1, 0).confidence_interval())
    row = summarize(samples).iloc[0]
    assert row["launches"] == 5
    assert [row["time_ns"], row["time_ns_low"], row["time_ns_high"]] == pytest.approx(
        times.mean() * np.array([1, low, high])
    )


@pytest.mark.parametrize("launches", [2, 5, 15])
def test_intervals_cover_the_true_time(launches):
    summary = summarize(simulate(2, sizes=[800], launches=launches, replicates=2000))
    assert 0.92 <= coverage(summary, "time_ns", 1000) <= 0.98


def test_one_launch_gives_no_interval_however_many_samples_it_has():
    summary = summarize(simulate(3, launches=1, samples=100))
    assert summary["time_ns"].notna().all()
    assert summary[["time_ns_low", "time_ns_high"]].isna().all(axis=None)


def test_kinds_are_not_pooled_even_under_one_device_name():
    summary = summarize(join(simulate(4, sizes=[16]), simulate(5, sizes=[16], kind="emulated")))
    assert summary["kind"].tolist() == ["emulated", "simulated"]


def test_launch_medians_can_stand_in_for_samples():
    samples = simulate(6)
    pd.testing.assert_frame_equal(summarize(launch_medians(samples)), summarize(samples))


@pytest.mark.parametrize("analysis", ANALYSES)
def test_results_ignore_row_order_and_how_names_are_stored(analysis):
    samples = join(simulate(7), simulate(8, library="mbedtls", fixed_ns=50, per_byte_ns=2))
    other = samples.sample(frac=1, random_state=0).astype(dict.fromkeys(KEY, object))
    other["variant"] = None
    other["library"] = pd.Categorical(other["library"], ["unused", "openssl", "mbedtls"])
    pd.testing.assert_frame_equal(analysis(other), analysis(samples))


@pytest.mark.parametrize("analysis", ANALYSES)
def test_no_samples_give_an_empty_table_with_the_usual_columns(analysis):
    samples = simulate(9)
    empty = analysis(samples.iloc[:0])
    assert empty.empty
    assert list(empty.columns) == list(analysis(samples).columns)


@pytest.mark.parametrize("time_ns", [0, -1, np.nan, np.inf])
def test_an_impossible_time_is_refused_rather_than_dropped(time_ns):
    samples = simulate(10)
    samples.loc[3, "time_ns"] = time_ns
    with pytest.raises(ValueError, match="positive"):
        summarize(samples)


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="launch"):
        summarize(simulate(11).drop(columns="launch"))
