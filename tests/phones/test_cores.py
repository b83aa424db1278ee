"""The right core, on test phones whose sysfs describes this machine's CPUs 0 and 1 as unlike."""

import os
import re

import pandas as pd
import pytest

from study import CIPHERCLOCK, SUITE

pytestmark = pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0), reason="needs CPUs 0 and 1")
SMALL, BIG = "0xd03", "0xd09"


def phone_with(lab, khz, capacities=(), parts=(), cpus=None):
    phone = lab.add_phone(boot=False)
    phone.write("sys/devices/system/cpu/present", f"0-{len(khz) - 1}\n")
    for name, values in {"cpufreq/cpuinfo_max_freq": khz, "cpu_capacity": capacities}.items():
        for cpu, value in enumerate(values):
            phone.write(f"sys/devices/system/cpu/cpu{cpu}/{name}", f"{value}\n")
    if parts:
        entry = "processor\t: {}\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n"
        phone.write("cpuinfo", "".join(entry.format(*each) for each in enumerate(parts)))
        phone.cpuinfo = phone.folder / "cpuinfo"
    phone.boot(cpus=cpus)


def ran_on(study):
    cases = study.exported().cases
    return {(row.core, row.cpu, row.pinned) for row in cases.itertuples()}


@pytest.mark.parametrize(
    ("layout", "fastest"),
    [
        ({"khz": [2_900_000, 1_800_000]}, 0),
        ({"khz": [2_000_000, 1_800_000], "capacities": [400, 1024]}, 1),
        ({"khz": [1_989_000] * 2, "capacities": [1024, 400]}, 0),
        ({"khz": [1_989_000] * 2, "parts": [SMALL, BIG]}, 1),
        # As a parked prime core is, it is missing from the affinity that the runner starts with.
        ({"khz": [1_800_000, 2_900_000], "cpus": "0"}, 1),
    ],
    ids=["frequency", "capacity", "equal frequencies", "design", "parked"],
)
def test_each_case_runs_on_the_core_that_its_label_names(lab, layout, fastest):
    phone_with(lab, **layout)
    study = lab.study()
    (study.folder / "suite.yaml").write_text(
        SUITE.replace("rounds: 3", "rounds: 1") + "cores: [each, fastest]\n"
    )
    study.run()
    assert ran_on(study) == {("cpu0", 0, True), ("cpu1", 1, True), ("fastest", fastest, True)}


def test_a_case_kept_off_the_fastest_core_is_marked_and_never_called_fastest(lab):
    """The kernel refuses a CPU that this machine lacks as it refuses one outside a cpuset."""
    absent = os.cpu_count()
    phone_with(lab, khz=[2_000_000, *[1_800_000] * (absent - 1), 2_900_000])
    study = lab.study()
    assert "refused the pin to fastest" in study.run()
    assert ran_on(study) == {("cpu0 unpinned", 0, False)}

    study.run(*CIPHERCLOCK, "analyze", "data/raw", "--out", "out")
    assert (
        pd.read_csv(study.folder / "out/tables/summary.csv")["marks"].str.contains("unpinned").all()
    )
    assert "unpinned" in set(pd.read_csv(study.folder / "out/tables/findings.csv")["rule"])
    assert re.search("marked .*unpinned", study.run(*CIPHERCLOCK, "recommend", "data/raw"))
    for stage in ("tidy", "results", "dataset"):
        study.run(*CIPHERCLOCK, "stage", stage)
    assert "| unpinned | 6 |" in (study.folder / "results/dataset/METHODS.md").read_text()


def test_one_batch_on_another_cpu_is_enough(lab):
    phone_with(lab, khz=[1_800_000, 2_900_000])
    study = lab.study()
    study.run()
    [raw] = study.folder.glob("data/raw/*.jsonl")
    raw.write_text(re.sub(r'("samples":\[\[(?:[^,]*,){8})1', r"\g<1>0", raw.read_text(), count=1))
    cases = study.exported().cases
    assert (~cases["pinned"]).sum() == (cases["core"] != "fastest").sum() == 1
