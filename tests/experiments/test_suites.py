"""What a suite may say about experiments, and the steps that it becomes."""

import json
import re

import pytest

from cipherclock.build.payload import Payload
from cipherclock.common.abi import host_abi
from cipherclock.common.errors import InputError
from cipherclock.device.job import steps
from cipherclock.plan import plan, rounds, suite_file
from cipherclock.plan.protocol import id_of

MD5 = "libraries: openssl, algorithms: md5, sizes: 16"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "own.yaml").write_text(text)
        return suite_file.load(str(tmp_path / "own.yaml"))

    return load


def purposes(chosen):
    """What each step after the probe is for; a launch goes by its variant."""
    planned = plan.for_device(chosen, None)
    scheduled = steps.schedule(rounds.of(planned, chosen.rounds), Payload(), host_abi(), "1")
    lines = (
        steps.render(scheduled, chosen, "test", 1)
        .decode()
        .partition("\nprobe\t")[2]
        .splitlines()[1:]
    )
    notes = [
        json.loads("{" + line.split("\t")[1] + "}")
        for line in lines
        if not line.startswith("turns")
    ]
    return " ".join(note.get("purpose") or note["series"]["variant"] or "plain" for note in notes)


@pytest.mark.parametrize("name", ["jni", "soak", "time-of-day", "energy", "quick"])
def test_an_experiments_series_never_share_a_variant_with_ordinary_ones(name):
    planned = plan.for_device(suite_file.load(name), None)
    special = {each.series.variant for each in planned if each.experiment}
    assert special
    assert not special & {each.series.variant for each in planned if not each.experiment}


def test_a_gate_stands_before_each_round_and_on_both_sides_of_a_soak(load):
    order = purposes(load(f"rounds: 8\ncases:\n- {{{MD5}}}\n- {{{MD5}, experiment: soak}}"))
    assert order.count("cool plain cool soak") and order.count("cool soak cool plain")
    assert order.count("cool") == 16


def test_preheated_and_cooled_runs_come_in_both_orders_after_equal_waits(load):
    order = purposes(load(f"rounds: 20\ncases: {{{MD5}, experiment: preheat}}"))
    runs = re.findall("cool preheat preheated|cool rest cooled", order)
    assert len(runs) == 40
    assert 4 < sum("preheat" in first for first in runs[::2]) < 16


def test_idle_and_load_come_in_both_orders(load):
    pairs = purposes(load(f"rounds: 20\ncases: {{{MD5}, experiment: energy}}")).split("unplugged")
    idle_first = [pair.index("idle") < pair.index("energy") for pair in pairs[1:]]
    assert 4 < sum(idle_first) < 16


def test_only_settings_that_change_a_result_change_the_protocol(load):
    def protocol(settings, top=""):
        text = f"{top}\ncases: {{{MD5}, experiment: energy, energy: {{{settings}}}}}"
        return id_of(plan.for_device(load(text), None)[0])

    assert protocol("") == protocol("unplug_limit_s: 5", "cool_down: {limit_s: 1}")
    assert protocol("") != protocol("settle_s: 5")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("experiment: sauna", "own.yaml:1"),
        ("soak: {windows: 3}", "Add `experiment: soak`"),
        ("experiment: soak, soak: {window: 3}", "Did you mean"),
        ("experiment: soak, soak: {window_s: 0}", "greater than or equal to 0.01"),
        ("experiment: jni", "the experiment jni cannot use openssl's md5"),
        ("time_of_day: {slots: {a: 07:00-09:00}}", "2 to 12 named spans"),
        ("time_of_day: {slots: {a: 7-9, b: 10:00-11:00}}", "Write it like 22:00-02:00"),
        ("time_of_day: {slots: {a: 22:00-02:00, b: 01:00-03:00}}", "a and b overlap"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(load, settings, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        plan.for_device(load(f"cases: {{{MD5}, {settings}}}"), None)


def test_the_experiments_in_quick_are_short():
    quick = suite_file.load("quick")
    special = [each for each in plan.for_device(quick, None) if each.experiment]
    assert {each.experiment.name for each in special} == {"jni", "soak"}
    assert rounds.USUAL * sum(one.estimate_s(n) for one in special for n in one.sizes_bytes) < 65
