"""The gate's statistics, on simulated batches. Each trial is an algorithm of its own."""

import numpy as np
import pandas as pd
import pytest

from cipherstats.audit.evidence import COLUMNS
from cipherstats.comparisons import gate

TASK = {"device": "d", "kind": "simulated", "operation": "hash", "scope": "message"}
TASK |= {"hardware": "auto", "core": "fastest", "route": "native", "size_bytes": 64}
TERMS, FIRST = gate.Terms("old", "new", 0.02), gate.Rounds(52, 5, 416)
NO_FINDINGS = pd.DataFrame(columns=COLUMNS).astype({"variant": "str", "size_bytes": int})
LONG = gate.long_label(64)


def batches(trials, rounds, count, variant, slowdown, seed):
    """A launch's luck lasts through all its batches."""
    table = pd.MultiIndex.from_product(
        [map(str, range(trials)), ["old", "new"], range(1, rounds + 1), range(count)],
        names=["algorithm", "library", "launch", "sample"],
    ).to_frame(index=False)
    chance = np.random.default_rng(seed)
    luck, lot = (
        np.repeat(draw(size=len(table) // count), count) for draw in (chance.normal, chance.random)
    )
    factor = np.where(table["library"] == "new", slowdown(table["sample"], lot), 1)
    noise = np.exp(0.03 * luck + chance.normal(0, 0.003, len(table)))
    table = table.assign(**TASK, variant=variant, time_ns=1000 * noise * factor, calls=100)
    return table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))


def simulate(slowdown, trials=1, rounds=52, long_rounds=5, short=3, long=20):
    """`slowdown` takes a batch's place in its launch, and the launch's lot between 0 and 1."""
    parts = [batches(trials, rounds, short, "default", slowdown, 1)]
    parts.append(batches(trials, long_rounds, long, LONG, slowdown, 2))
    return pd.concat(parts, ignore_index=True)


def cases_of(samples):
    cases = samples[samples["sample"] == 0].reset_index(drop=True)
    return cases.assign(status="measured", reason="", library_version="1")


def judge(samples, cases=None, excluded=NO_FINDINGS):
    cases = cases_of(samples[samples["launch"] == 1]) if cases is None else cases
    return gate.judge(samples, cases, excluded, TERMS, FIRST)


def first_verdicts(slowdown, trials):
    """Each trial stops at the first of three interim analyses that decides."""
    table, verdicts = simulate(slowdown, trials, 208, 20, short=1, long=2), {}
    for times in (1, 2, 4):
        last = times * np.where(table["variant"] == LONG, FIRST.long, FIRST.short)
        judged = judge(table[table["launch"] <= last]).set_index("algorithm")
        verdicts = judged.query("verdict != 'undecided'")["verdict"].to_dict() | verdicts
    return pd.Series(verdicts).value_counts().reindex(["passed", "slower"], fill_value=0)


@pytest.mark.parametrize(
    "slowdown",
    [lambda *_: 1.02, lambda _, lot: 1.02 / 1.5 * np.where(lot < 1 / 12, 7, 1)],
    ids=["steadily", "by one launch in 12"],
)
def test_interim_analyses_rarely_decide_on_a_candidate_at_the_limit(slowdown):
    """Once in 40 is 15, and chance adds up to 8."""
    assert first_verdicts(slowdown, 600).max() <= 23


@pytest.mark.parametrize(("ratio", "verdict"), [(1, "passed"), (1.045, "slower")])
def test_more_rounds_decide_what_lies_off_the_limit(ratio, verdict):
    assert first_verdicts(lambda *_: ratio, 100)[verdict] >= 90


def test_one_slow_launch_in_12_is_stopped():
    counts = first_verdicts(lambda _, lot: np.where(lot < 1 / 12, 7, 1), 100)
    assert counts["passed"] <= 4
    assert counts["slower"] >= 90


@pytest.mark.parametrize(
    "slowdown",
    [
        lambda place, _: np.where(place % 3 == 1, 2.5, 1),
        lambda place, _: np.where(place == 17, 11, 1),
        lambda place, _: np.where(place >= 4, 1.625, 1),
    ],
    ids=["in short launches", "only in long ones", "ever after a while"],
)
def test_slow_calls_count_in_full(slowdown):
    [row] = judge(simulate(slowdown)).itertuples()
    assert (row.verdict, row.ratio) == ("slower", pytest.approx(1.5, abs=0.04))
    assert (row.rounds, row.long_rounds, row.rarest_launch, row.rarest_call) == (52, 5, 12, 2000)


def test_the_ratio_is_of_mean_times_and_not_of_their_logarithms():
    table = simulate(lambda *_: 1, rounds=120)
    table.loc[(table["library"] == "new") & (table["launch"] % 12 == 0), "time_ns"] *= 7
    assert judge(table)["ratio"].item() == pytest.approx(1.5, abs=0.03)


def test_nothing_passes_without_long_launches():
    [row] = judge(simulate(lambda *_: 0.5, long_rounds=0)).itertuples()
    assert (row.verdict, row.needs, row.rarest_call) == ("undecided", gate.LONG, 300)


def test_the_luck_of_a_long_launch_does_not_count():
    table = simulate(lambda *_: 0.99, rounds=208)
    is_unlucky = (table["library"] == "new") & (table["variant"] == LONG) & (table["launch"] == 2)
    table.loc[is_unlucky, "time_ns"] *= 2
    assert judge(table)["verdict"].item() == "passed"


@pytest.mark.parametrize(("waited", "verdict"), [(True, "slower"), (False, "passed")])
def test_waiting_counts_and_being_preempted_does_not(waited, verdict):
    table = simulate(lambda place, _: np.where(place == 17, 11, 0.9))
    table = table.assign(cpu_ns=simulate(lambda *_: 0.9)["time_ns"], waited=waited)
    assert judge(table)["verdict"].item() == verdict


def test_it_asks_for_the_rounds_that_would_narrow_the_interval():
    steady, uneven = (lambda *_: 1.02), (lambda place, lot: 1.02 + (place == 17) * (lot - 0.5))
    assert judge(simulate(steady, long_rounds=20))["needs"].item() == gate.SHORT
    assert judge(simulate(uneven))["needs"].item() == gate.LONG
    [row] = judge(simulate(steady, rounds=416, long_rounds=20)).itertuples()
    assert (row.verdict, row.needs) == ("undecided", "")


@pytest.mark.parametrize("variant", ["default", LONG])
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("measured", "failed", "failed"),
        ("failed", "measured", "baseline failed"),
        ("measured", "unsupported", "lost its support"),
        ("unsupported", "measured", "new"),
        ("unsupported", "failed", "failed"),
        ("unsupported", "unsupported", "unsupported"),
    ],
)
def test_one_launch_without_a_time_settles_it(old, new, verdict, variant):
    samples = simulate(lambda *_: 0.5)
    cases = cases_of(samples)
    cases.loc[(cases["launch"] == 4) & (cases["variant"] == variant), "status"] = [old, new]
    assert judge(samples, cases)["verdict"].tolist() == [verdict]


@pytest.mark.parametrize(
    ("library", "verdict"), [("new", "excluded"), ("old", "baseline excluded")]
)
def test_a_case_that_the_audit_excludes_fails(library, verdict):
    samples = simulate(lambda *_: 0.5)
    found = samples[samples["library"] == library].head(1).assign(message="Too fast.")
    [row] = judge(samples, excluded=found).itertuples()
    assert (row.verdict, row.reason) == (verdict, "Too fast.")
