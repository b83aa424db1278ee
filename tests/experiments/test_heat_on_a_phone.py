"""Sensors, the gate and soaks, end to end over adb, on a test phone with scripted sensors."""

import os
import signal

import pytest

from cipherstats.experiments import preheat, sensors, soak
from cipherstats.timing import heat
from experiments import scripted
from experiments.scripted import BRIEF, FAST, MD5, WARMS, ZONES, quantity, study_of, tables_of
from study import finish, wait_until

ROUNDS = f"rounds: 2\n{FAST}{BRIEF}cases: {{{MD5}}}\n"
# Rounds this short would earn no wait.
TWO_ROUNDS = ROUNDS + "cool_down: {share: 100}\n"


@pytest.fixture
def phone(lab):
    return scripted.with_zones(lab.add_phone())


def test_a_soak_shows_temperature_frequency_and_throttling_on_the_payloads_clock(lab, phone):
    scripted.with_clocks(phone, os.sched_getaffinity(0))
    capped = """case $doing in
      *'"round":2'*'"soak"'*)
        each_cpu scaling_max_freq 1200000; each_cpu scaling_cur_freq 1200000 ;;
    esac"""
    scripted.script(phone, WARMS + capped)
    load = f"{{{MD5}, experiment: soak, soak: {{windows: 4, window_s: 0.25}}}}"
    study = study_of(lab, f"rounds: 2\n{FAST}cases: {load}\n")
    # The phone stays warm after a launch until the gate has seen that it is.
    assert "waits to cool between rounds, for at most 2 min" in study.run()

    tables = tables_of(study)
    assert dict(zip(tables["zones"]["zone"], tables["zones"]["reason"], strict=True)) == {
        "modem-skin-usr": "not named as a CPU's",
        "cpu-stuck-usr": "stuck at one value",
        "cpu-off-usr": "disabled",
        "vbat": "not a temperature",
        "cpu-1-0-usr": "",
    }
    last = tables["experiment_samples"].sort_values("start_ns").groupby("launch").last()
    assert list(last["cpu_c"]) == [52, 52]
    assert list(last["cpu_mhz"]) == [2400, 1200]
    assert list(tables["cases"]["throttled"]) == [False, True]
    [counts] = sensors.throttling(tables["cases"], tables["waits"]).to_dict("records")
    assert (counts["throttled"], counts["gates"], counts["gates_at_limit"]) == (1, 2, 0)
    summary = heat.summary(heat.launches(tables["experiment_samples"]))
    assert "showed throttling in 1 of 2 soaks" in soak.answer(summary)[0]


def test_a_sensor_that_vanishes_leaves_a_gap_and_no_other_stands_in(lab, phone):
    phone.write(f"{ZONES[1:]}/thermal_zone8/type", "cpu-0-0-usr\n")
    phone.write(f"{ZONES[1:]}/thermal_zone8/temp", "30000\n")
    lesser = f"""case $doing in *probe*) t=31000 ;; *) t=30000 ;; esac
      echo $t >{ZONES}/thermal_zone8/temp\n"""
    vanishes = f"""case $doing in *'"cool"'*) rm -rf {ZONES}/thermal_zone7 ;; esac\n"""
    warm_later = WARMS.replace("*probe* | ", "*probe*) cpu 38000 ;; ")
    scripted.script(phone, warm_later + lesser + vanishes)
    study = study_of(lab, TWO_ROUNDS)
    study.run()

    tables = tables_of(study)
    cpu = quantity(tables, "CPU temperature")
    assert cpu["source"] == "cpu-1-0-usr"
    assert cpu["missing"] > 0
    assert list(tables["cases"]["status"]) == ["measured"] * 2
    assert list(tables["cases"]["cpu_c"].isna()) == [False, True]
    assert tables["readings"]["cpu_c"].min() == 36
    assert "readings are missing" in sensors.sources_answer(tables["sensors"])[0]


def test_a_phone_that_never_cools_is_measured_after_the_limit_and_marked(lab, phone):
    status = """echo 'Thermal Status: 3'; echo 'Current temperatures from HAL:'"""
    scripted.script(phone, "case $doing in ?*) cpu 80000 ;; esac", status)
    study = study_of(lab, ROUNDS + "cool_down: {limit_s: 0.05, share: 100}\n")
    printed = study.run()

    assert "round 1: still 41.0 °C too warm" in printed
    assert "round 2: still 41.0 °C too warm" in printed
    tables = tables_of(study)
    gates = tables["waits"].query("purpose == 'cool'")
    assert list(gates["outcome"]) == ["limit"] * 2
    assert (gates["waited_s"] >= 0.05).all()
    assert list(tables["cases"]["throttled"]) == [True] * 2


def test_without_readable_zones_the_thermal_service_gives_the_temperature(lab):
    phone = lab.add_phone()
    service = """case $doing in *probe* | *'"launch"'*) t=50.5 ;; *) t=35.5 ;; esac
      # The first answer of the probe comes before its load.
      case $doing in *probe*) [ -e /tmp/began ] || t=35.5; : >/tmp/began ;; esac
      echo 'Thermal Status: 0'
      echo 'Cached temperatures:'
      echo '  Temperature{mValue=99.0, mType=0, mName=BIG, mStatus=0}'
      echo 'Current temperatures from HAL:'
      echo "  Temperature{mValue=$t, mType=0, mName=BIG, mStatus=0}"
      echo '  Temperature{mValue=4.1, mType=6, mName=volts, mStatus=0}'"""
    scripted.script(phone, ":", service)
    study = study_of(lab, TWO_ROUNDS)
    assert "waits to cool" in study.run()

    tables = tables_of(study)
    assert quantity(tables, "CPU temperature")["source"] == "thermalservice BIG"
    assert set(tables["readings"]["cpu_c"].dropna()) == {35.5, 50.5}
    assert list(tables["cases"]["throttled"]) == [False] * 2


def test_an_interrupted_preheat_is_done_again_before_its_run(lab, phone):
    holds = """case $doing in *'"purpose":"preheat"'*)
      : >/data/heating; [ -e /data/go ] || sleep 4 ;; esac\n"""
    heats = """case $doing in *probe* | *'"purpose":"preheat"'* | *'"preheated"'*) cpu 52000 ;;
      *) cpu 36000 ;; esac\n"""
    scripted.script(phone, holds + heats)
    pairs = f"{{{MD5}, experiment: preheat, preheat: {{heat_s: 0.05, run_s: 0.2}}}}"
    study = study_of(lab, f"rounds: 4\n{FAST}cases: {pairs}\n")
    process = study.start()
    wait_until((phone.data / "heating").exists, process)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    phone.write("data/go", "")
    study.run()

    tables = tables_of(study)
    assert (tables["waits"]["purpose"] == "preheat").sum() == 4
    [effect] = preheat.effect(tables["experiment_samples"]).to_dict("records")
    assert (effect["pairs"], effect["warmer_c"]) == (4, 16)


def test_windows_after_a_rest_give_a_curve_as_the_thesis_own_protocol_did(lab, phone):
    scripted.script(phone, WARMS)
    timing = "protocol: {native: {samples: 4, batch_ms: 100, rest_ms: 1, limit_ms: 60000}}"
    study = study_of(lab, f"rounds: 1\n{FAST}{timing}\ncases: {{{MD5}}}\n")
    study.run()
    assert len(study.exported().samples) == 4
    assert soak.steps(tables_of(study)["experiment_samples"])["cpu_c"].iloc[-1] == 52
