"""The explorer's table has the cases of experiments, and those without a time."""

import re

import numpy as np
import pandas as pd
import pytest

from cipherclock.report.pages import cases
from cipherstats.core.keys import CASE
from cipherstats.experiments import simulated
from report.study import analysed, make_study
from stats.simulation import simulate


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("study"), simulate(1, sizes=[64]))
    batches = simulated.join(
        [
            simulated.jni_calls(1, "region", 200, 0),
            simulated.soaks(2, throttle_s=100),
            simulated.days(3, 4, 1),
        ]
    )
    windows = simulated.windows(4, 60)
    windows.to_parquet(study / "data/tidy/energy_windows.parquet")
    batches.to_parquet(study / "data/tidy/experiment_samples.parquet")
    tried = pd.read_parquet(path := study / "data/tidy/cases.parquet")
    launches = pd.concat([batches, windows.assign(experiment="energy")])
    launches = launches[[*CASE, "launch", "experiment"]].drop_duplicates()
    pd.concat([tried, launches.assign(status="measured", reason="")]).to_parquet(path)
    return cases.every(analysed(study))


def test_an_experiments_case_has_its_time_and_what_was_found(found):
    [call] = found.table.query("experiment == 'jni' and size_bytes == 1024").itertuples()
    assert call.time_ns_low < 20 + 0.05 * 1024 + 200 < call.time_ns_high
    assert float(call.note.removeprefix("the crossing adds ").split()[0]) == pytest.approx(200, 0.1)
    [soak] = found.table.query("experiment == 'soak'").itertuples()
    assert float(soak.note.removeprefix("slowed: sustained ").split("%")[0]) == pytest.approx(
        70, 0.05
    )
    [energy] = found.table.query("experiment == 'energy'")["note"]
    assert re.search(r"current: 1,[45]\d\d µJ", energy)


def test_launches_at_several_times_of_day_are_not_taken_for_repetitions(found):
    [case] = found.table.query("experiment == 'time-of-day'").itertuples()
    assert case.time_ns > 0 and np.isnan(case.time_ns_low) and np.isnan(case.rate_mb_per_s_high)


def test_each_time_is_the_mean_of_the_launches_behind_it(found):
    timed = found.table.dropna(subset="time_ns").set_index(CASE)["time_ns"].sort_index()
    assert len(timed) == 8 and np.allclose(found.launches.groupby(CASE)["time_ns"].mean(), timed)


def test_a_case_without_a_time_comes_last_and_says_why(found):
    last = found.table.tail(11).query("experiment == ''")
    assert last["time_ns"].isna().all()
    assert set(last["note"]) == {"failed: wrong output", "unsupported: no Android here"}
