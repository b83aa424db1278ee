"""Several campaigns and conditions in one study, in which a device stays one device."""

import json
import shutil

import pandas as pd
import pytest

from cipherclock.tidy import runs
from cipherstats import Results
from study import CASES, CIPHERCLOCK, SUITE, Study

pytestmark = pytest.mark.slow


def measured(study, name, condition="", others=(), status=0, **more):
    study.configure(name=name, condition=condition, **{"with": list(others)}, **more)
    return study.run(status=status)


def exported(study):
    listed = json.loads((study.folder / "data/raw/campaign.json").read_text())["sha256"]
    return [study.folder / "data/raw" / name for name in listed]


def test_repeats_are_pooled_and_conditions_compared_in_one_dataset(study, faults):
    measured(study, "monday")
    measured(study, "tuesday")
    measured(study, "friday", "saver, on", ["monday", "tuesday", "friday"])
    assert faults.cases_begun() == 3 * CASES
    for stage in ("tidy", "results", "dataset"):
        study.run(*CIPHERCLOCK, "stage", stage)
    study.run(*CIPHERCLOCK, "verify", "results/dataset/dataset.zip")
    summary, found = (
        pd.read_csv(study.folder / f"results/tables/{name}.csv") for name in ("summary", "ratios")
    )
    assert summary["device"].nunique() == 1
    assert summary.groupby(["condition", "variant"])["launches"].agg(list).to_dict() == {
        ("default", "condition: default"): [6] * 6,
        ("saver, on", "default"): [3] * 6,
    }
    assert summary["campaign_sd_measured"].notna().eq(summary["condition"] == "default").all()
    found = found[found["factor"].isin(["condition", "campaign"])]
    assert found.groupby(["a", "b"]).size().to_dict() == {
        ("saver, on", "default"): 6,
        ("tuesday", "monday"): 6,
    }
    described = json.loads((study.folder / "results/dataset/zenodo.json").read_text())
    assert "on 1 device of kind host" in described["description"]

    # A colleague who has only data/raw gets the same, and so does a study that imports it.
    theirs = Study(study.folder.with_name("theirs"))
    theirs.params = study.params | {"campaign": study.params["campaign"] | {"targets": []}}
    theirs.configure()
    shutil.copytree(study.folder / "data/raw", theirs.folder / "data/raw")
    theirs.run()
    assert [path.read_bytes() for path in exported(theirs)] == [
        path.read_bytes() for path in exported(study)
    ]
    shutil.copy(study.folder / "results/dataset/dataset.zip", study.folder / "own.zip")
    study.params["imports"] = ["own.zip"]
    measured(study, "friday", "saver, on", ["monday"])
    again = runs.read(exported(study))
    assert (len(again.devices), len(again.cases)) == (1, 3 * CASES)
    assert list(again.experiments["campaigns"]["condition"]) == ["saver, on", "default", "default"]


def test_stored_results_never_pass_for_those_of_a_new_condition(study, faults):
    measured(study, "monday", "cool")
    assert "change campaign.name too" in measured(study, "monday", "hot", status=2)
    assert 'Did you mean "monday"?' in measured(study, "later", "hot", ["mondya"], status=2)
    assert faults.cases_begun() == CASES
    assert 'had the condition "cool"' in measured(study, "monday", "cold", targets=[])
    measured(study, "later", "hot", ["monday"], targets=["host"])
    assert list(runs.read(exported(study)).cases["condition"].unique()) == ["hot", "cold"]


def test_only_the_tasks_that_another_campaign_measured_otherwise_are_set_apart(study):
    measured(study, "monday")
    (study.folder / "suite.yaml").write_text(
        SUITE.replace("samples: 3", "samples: 4").replace("[md5, sha-256]", "md5")
    )
    measured(study, "tuesday", others=["monday"])
    cases = runs.read(exported(study)).cases
    assert set(cases[["campaign", "algorithm", "variant"]].itertuples(index=False)) == {
        ("tuesday", "md5", "default"),
        ("monday", "md5", "campaign: monday"),
        ("monday", "sha-256", "default"),
    }


def test_a_condition_that_halves_the_clock_doubles_the_times(study, tmp_path):
    measured(study, "monday")
    [raw] = exported(study)
    paths = []
    for name, factor in (("saver", 2), ("", 1)):
        records = [json.loads(line) for line in raw.read_text().splitlines()]
        for record in records:
            record["run"] = str(factor) * 8 + record["run"][8:]
            if record["record"] == "run":
                record |= {"campaign": f"day {factor}", "condition": name}
            for batch in record.get("samples", []):
                batch[2:4] = [factor * batch[0] * (100 + record["size_bytes"])] * 2
                batch[6:8], batch[10:12] = [factor * 5000] * 2, [3_000_000 // factor] * 2
        paths.append(tmp_path / f"{factor}.jsonl")
        paths[-1].write_text("".join(f"{json.dumps(each)}\n" for each in records))
    results = Results.of(runs.read(paths).samples)
    assert list(results.ratios.query("factor == 'condition'")["ratio"]) == pytest.approx([2] * 6)
    assert set(results.summary["clock_mhz"]) == {1500, 3000}
