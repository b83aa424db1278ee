"""A simulated phone that offers only `dumpsys battery`, which hears from its gauge each minute."""

import pandas as pd
import pytest

from cipherclock.raw.results import Context
from cipherclock.raw.schema import Facts, Feed, Reading, Run, Sensors
from cipherclock.tidy import experiments
from cipherclock.tidy.experiments import DeviceName
from cipherclock.tidy.sensors import Readings
from cipherstats.core.keys import CASE

RUN, S_NS = "0" * 16, 10**9
IDLE_MA, LOAD_MA, LOAD_FROM_S, LOAD_TO_S = 120, 480, 65, 345


def dumped(at_s):
    heard_s = at_s // 60 * 60
    used_mah = (IDLE_MA * heard_s + (LOAD_MA - IDLE_MA) * max(0, heard_s - LOAD_FROM_S)) / 3600
    return (
        f"  USB powered: false\n  present: true\n  voltage: 4000\n"
        f"  current now: -{LOAD_MA if heard_s >= LOAD_FROM_S else IDLE_MA}\n"
        f"  Charge counter: {round(3_000_000 - 1000 * used_mah)}\n"
    )


def load_window():
    facts = Facts(RUN, "arm64-v8a", "", 0, False, "", [], {}, [], [])
    feed = Feed("battery", "dumpsys", "", dumped(0), "", True)
    context = Context(
        Run(RUN, 0, 0, 2, "test", "0", 0, 0, facts),
        Sensors(RUN, 1, 0, S_NS, 10 * S_NS, [feed]),
        [Reading(RUN, s, 0, s * S_NS, s * S_NS, [dumped(s)], 0) for s in range(0, 400, 10)],
    )
    case = {
        **dict.fromkeys([*CASE, "launch"], ""),
        **{"experiment": "energy", "run": RUN, "step": 1, "calls": 1},
        **{"from_ns": LOAD_FROM_S * S_NS, "to_ns": LOAD_TO_S * S_NS},
    }
    readings = {DeviceName("", ""): Readings([context])}
    return experiments.energy_windows(pd.DataFrame([case]), readings, {RUN: context}).iloc[0]


def test_what_was_heard_before_a_window_does_not_count_in_it():
    window = load_window()
    assert window["current_a"] == pytest.approx(LOAD_MA / 1000)
    assert 3600 * window["counter_mah"] / window["counter_s"] == pytest.approx(LOAD_MA)
