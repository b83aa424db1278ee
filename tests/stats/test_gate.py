import numpy as np
import pandas as pd
import pytest

from cipherstats.comparisons import gate

TASK = {"device": "d", "kind": "simulated", "operation": "hash", "scope": "message"}
TASK |= {"hardware": "auto", "core": "fastest", "route": "native", "variant": "", "size_bytes": 64}


def launches(ratio, trials, rounds):
    table = pd.MultiIndex.from_product(
        [range(trials), ["old", "new"], range(1, rounds + 1)],
        names=["algorithm", "library", "launch"],
    ).to_frame(index=False)
    noise = np.exp(np.random.default_rng(1).normal(0, 0.03, len(table)))
    return table.astype({"algorithm": "str"}).assign(
        **TASK,
        time_ns=noise * np.where(table["library"] == "new", ratio, 1),
        status="measured",
        reason="",
        library_version="1",
    )


def first_verdicts(table):
    """Each trial stops at its first look that decides."""
    verdicts = {}
    for look, rounds in enumerate([5, 10, 20, 40, 80, 160], 1):
        seen = table[table["launch"] <= rounds]
        judged = gate.judge(seen, seen, ("old", "new"), 0.02, look).set_index("algorithm")
        verdicts = judged.query("verdict != 'undecided'")["verdict"].to_dict() | verdicts
    return pd.Series(verdicts).value_counts()


def test_looking_again_and_again_rarely_passes_a_candidate_at_the_limit():
    counts = first_verdicts(launches(1.02, 1000, 160))
    assert 0 < counts["passed"] <= 30
    assert 0 < counts["slower"] <= 30


@pytest.mark.parametrize(("ratio", "verdict"), [(1, "passed"), (1.045, "slower")])
def test_more_rounds_decide_what_lies_off_the_limit(ratio, verdict):
    assert first_verdicts(launches(ratio, 100, 160))[verdict] >= 95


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
def test_one_launch_without_a_time_settles_it(old, new, verdict):
    cases = launches(0.5, 1, 10)
    cases.loc[cases["launch"] == 10, "status"] = [old, new]
    samples = cases[cases["status"] == "measured"]
    assert gate.judge(samples, cases, ("old", "new"), 0.02, 1)["verdict"].tolist() == [verdict]


def test_later_interim_analyses_do_not_widen_the_margin_between_campaigns():
    table = launches(1.04, 20, 640).assign(undisturbed=1.0)
    judged = gate.judge(table, table, ("old", "new"), 0.02, 6)
    assert set(judged["verdict"]) == {"slower"}
    assert judged["is_settled"].all()


@pytest.mark.parametrize(
    ("library", "rounds", "set_aside", "verdict"),
    [("old", 2, 2, "slower"), ("new", 2, 2, "slower"), ("old", 3, 0, "undecided")],
)
def test_only_rare_rounds_are_set_aside_for_being_far_off(library, rounds, set_aside, verdict):
    table = launches(1.08, 1, 20)
    table.loc[(table["library"] == library) & (table["launch"] <= rounds), "time_ns"] *= 2.3
    [judged] = gate.judge(table, table, ("old", "new"), 0.02, 1).itertuples()
    assert (judged.set_aside, judged.verdict) == (set_aside, verdict)
