import numpy as np

from cipherstats import Results
from cipherstats.studies import ometov2021, salkanovic2021
from stats.simulation import simulate


def test_the_tail_of_key_generation_is_reported():
    keys = simulate(1, sizes=[0]).query("library == library.iloc[0]")
    keys = keys.assign(
        algorithm="rsa-2048", operation="keygen", time_ns=np.arange(1.0, len(keys) + 1)
    )
    [row] = ometov2021.key_times(keys).to_dict("records")
    assert (row["keys"], row["least_ns"], row["most_ns"]) == (len(keys), 1, len(keys))
    assert row["median_ns"] < row["p90_ns"] < row["most_ns"]
    assert ometov2021.key_times(keys.assign(algorithm="aes-128")).empty


def test_file_round_trips_are_timed_by_the_cpu_clock_as_in_the_study():
    samples = simulate(1, sizes=[10_000]).assign(operation="round-trip", scope="file")
    by_wall = salkanovic2021.by_cpu_time(Results.of(samples.assign(cpu_ns=np.nan))).times["time_ns"]
    by_cpu = salkanovic2021.by_cpu_time(
        Results.of(samples.assign(cpu_ns=samples["time_ns"] / 2))
    ).times["time_ns"]
    assert len(by_cpu) > 0
    assert np.allclose(by_cpu, by_wall / 2)
