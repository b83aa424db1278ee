import json

import pytest

from cipherclock.common.errors import InputError
from report.test_recommend import run
from stats.simulation import join, simulate

COSTS_MS = {"m=128KiB t=1": 0.04, "m=19MiB t=2": 90, "m=64MiB t=3": 450, "m=40MiB t=1": 95}


def measured(folder, costs_ms=COSTS_MS, **slowdowns):
    named = {"kind": "host", "algorithm": "argon2id", "operation": "derive-key", "sizes": [0]}
    join(
        *(
            simulate(1, device=device, variant=variant, fixed_ns=1e6 * time_ms * slower, **named)
            for device, slower in (slowdowns or {"one": 1}).items()
            for variant, time_ms in costs_ms.items()
        )
    ).to_csv(folder / "samples.csv", index=False)
    return folder / "samples.csv"


def advised(*arguments):
    return json.loads(run(*arguments, "--purpose=hash-password", "--json"))


@pytest.mark.parametrize(
    ("options", "variant"),
    [([], "m=64MiB t=3"), (["--within=0.5s"], "m=64MiB t=3"), (["--within=300ms"], "m=19MiB t=2")],
)
def test_the_strongest_costs_that_fit_are_advised_and_all_are_named(tmp_path, options, variant):
    [row] = advised(measured(tmp_path), *options)
    assert row["variant"] == variant
    assert all(each in row["evidence"] for each in COSTS_MS)


def test_the_slowest_device_decides_for_all(tmp_path):
    rows = advised(measured(tmp_path, fast=1, slow=3), "--within=500ms")
    assert [row["variant"] for row in rows] == ["m=19MiB t=2"] * 2


def test_costs_that_fit_only_under_another_condition_are_not_advised(tmp_path):
    costs_ms = {"m=19MiB t=2": 270, "m=64MiB t=3": 1350, "condition: cold, m=64MiB t=3": 450}
    [row] = advised(measured(tmp_path, costs_ms))
    assert row["variant"] == "m=19MiB t=2"


def test_a_slow_device_gets_the_minimum_and_nothing_weaker(tmp_path):
    [row] = advised(measured(tmp_path, slow=20))
    assert row["variant"] == "m=19MiB t=2"
    assert "no safe costs fit into 1 s" in row["evidence"]
    with pytest.raises(InputError, match="no safe costs fit into 10 ms"):
        advised(measured(tmp_path), "--within=10ms")


@pytest.mark.parametrize("variant", ["m=128KiB t=1", "m=18MiB t=2", "interactive"])
def test_weak_or_unknown_costs_are_never_advised(tmp_path, variant):
    with pytest.raises(InputError, match="OWASP's minimum"):
        advised(measured(tmp_path, {variant: 50}))


@pytest.mark.parametrize("options", [["--within=500"], ["--within=1s", "--purpose=encrypt"]])
def test_a_time_that_means_nothing_is_bad_input(tmp_path, options):
    with pytest.raises(InputError, match="--within"):
        run(measured(tmp_path), *options)
