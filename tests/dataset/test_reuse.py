import json

import numpy as np
import pandas as pd
import pytest

from cipherclock.commands.compare import compare
from cipherstats import load_dataset, summarize
from cipherstats.comparisons.changes import changes
from cipherstats.core.keys import CASE
from dataset.fixtures import FORMAT_1
from study import CASES, CIPHERCLOCK, Study


@pytest.mark.parametrize("targets", [[], pytest.param(["host"], marks=pytest.mark.exhaustive)])
def test_a_dataset_is_the_input_of_another_study(made, tmp_path, targets):
    study = Study(tmp_path / "study", targets)
    study.env["CIPHERCLOCK_CACHE"] = str(tmp_path / "cache") if not targets else ""
    study.params["imports"] = [str(made)]
    study.configure()
    study.run()
    for stage in ("tidy", "results", "dataset"):
        study.run(*CIPHERCLOCK, "stage", stage)
    study.run(*CIPHERCLOCK, "verify", "results/dataset/dataset.zip")

    cases = pd.read_parquet(study.folder / "data/tidy/cases.parquet")
    assert (cases["campaign"] == "test").sum() == CASES * len(targets)
    assert cases["device"].nunique() == 1 + len(targets)


def simulated(time_ns_by_library, seed):
    noise = np.random.default_rng(seed)
    rows = [
        (
            "board",
            "imported",
            library,
            "md5",
            "hash",
            "message",
            "auto",
            "fastest",
            "native",
            "",
            16,
            launch,
            time_ns * noise.lognormal(0, 0.01),
        )
        for library, time_ns in time_ns_by_library.items()
        for launch in range(8)
    ]
    columns = "device kind library algorithm operation scope hardware core route variant"
    return pd.DataFrame(rows, columns=[*columns.split(), "size_bytes", "launch", "time_ns"])


def test_two_campaigns_show_what_got_faster_or_slower(tmp_path):
    before = simulated({"a": 100, "b": 100, "c": 100, "gone": 100}, 1)
    after = simulated({"a": 70, "b": 100, "c": 130, "new": 100}, 2)
    found = changes(before, after).set_index("library")
    assert found["verdict"].to_dict() == {"a": "faster", "b": "equivalent", "c": "slower"}
    assert found.loc["a", "ratio_low"] < 0.7 < found.loc["a", "ratio_high"]
    assert changes(before, after.assign(kind="phone")).empty

    study = Study(tmp_path / "study")
    before.to_csv(study.folder / "before.csv", index=False)
    after.assign(device="other").to_csv(study.folder / "after.csv", index=False)
    printed = study.run(*CIPHERCLOCK, "compare", "before.csv", "after.csv", "--out", "out")
    assert "are different devices" in printed
    written = pd.read_csv(study.folder / "out/tables/changes.csv").set_index("library")
    assert written["verdict"].to_dict() == found["verdict"].to_dict() | {"gone": "vanished"}


@pytest.mark.parametrize("failures", [1, 1000])
def test_compare_names_a_case_that_has_begun_to_fail(tmp_path, capsys, failures):
    records = [json.loads(line) for line in (FORMAT_1 / "host.jsonl").read_text().splitlines()]
    for case in [each for each in records if each.get("status") == "measured"][:failures]:
        case |= {"status": "failed", "reason": "wrong digest", "samples": [], "warmup": []}
        case.pop("baseline", None)
    (tmp_path / "after.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    compare(FORMAT_1 / "host.jsonl", tmp_path / "after.jsonl", tmp_path)
    verdicts = pd.read_csv(tmp_path / "tables/changes.csv")["verdict"]
    assert (verdicts == "now failed").sum() == (1 if failures == 1 else len(verdicts))
    assert "wrong digest" in capsys.readouterr().out


@pytest.mark.parametrize("is_released", [False, True])
def test_one_call_loads_a_dataset_whose_samples_give_its_summary(made, is_released):
    tables = load_dataset(FORMAT_1 / "dataset.zip" if is_released else made)
    assert {"samples", "cases", "devices", "summary", "comparison"} <= set(tables)
    again = summarize(tables["samples"])
    assert len(again) == len(tables["summary"].drop_duplicates(CASE)) > 0
    # A released dataset keeps its own times, which were medians.
    stored = pytest.approx(sorted(tables["summary"]["time_ns"]))
    assert (sorted(again["time_ns"]) == stored) != is_released
