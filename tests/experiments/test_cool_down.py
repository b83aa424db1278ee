"""How long a phone waits to cool, on a scripted Pixel whose only sensor is `dumpsys`."""

import pytest

from cipherclock.plan import cooling, plan, rounds
from cipherclock.plan.suite import Suite
from experiments.scripted import BRIEF, DOING, FAST, MD5, study_of, tables_of
from phones import vendors

# Sets $asked to the number of earlier readings.
COUNTS = "echo >>/data/asked; asked=$(($(wc -l </data/asked) - 1))\n"
STAYS_WARM = COUNTS + "now=$((asked ? 40 : 35))"


def cool_downs(study):
    tables = tables_of(study)
    return tables["waits"].query("purpose == 'cool'"), tables["readings"]


def test_short_rounds_on_a_phone_that_stays_warm_wait_only_as_their_work_earns(lab):
    vendors.warm_pixel(lab, STAYS_WARM)
    study = study_of(lab, f"rounds: 30\nsensors: {{probe_s: 0.8}}\ncases: {{{MD5}}}\n")
    printed = study.run()
    waits, readings = cool_downs(study)
    assert (set(waits["outcome"]), set(waits["excess_c"])) == ({"limit"}, {2})
    # After the first, it takes 12 s of work to earn three readings.
    assert 1 <= len(waits) <= 1 + readings["elapsed_s"].max() / 12
    # The probe's readings come first, and then those of a wait that sees no fall.
    assert readings.groupby("step").size().iloc[1] == 4
    assert printed.count("stays warmer than it began") == printed.count("waits to cool") == 1
    # The probe and the wait after it take 4 s, and the rest 1 s.
    assert "taking 30 measurements in about 5 s" in printed


def test_a_phone_that_still_cools_is_waited_for(lab):
    cools = f"""{DOING}
      case $doing in
        *'"launch"'*) now=55 ;;
        *'"cool"'*) {COUNTS} now=$((54 - asked)) ;;
        *) now=35 ;;
      esac"""
    vendors.warm_pixel(lab, cools)
    patient = "cool_down: {share: 1000, limit_s: 600}"
    study = study_of(lab, f"rounds: 2\n{FAST}{BRIEF}{patient}\ncases: {{{MD5}}}\n")
    study.run()
    assert list(cool_downs(study)[0]["outcome"]) == ["done", "done"]
    # From 54 °C to within 3 °C of the start.
    assert len((lab.phones[0].data / "asked").read_text()) == 17


def suite_of(case=None, **settings):
    usual = {"libraries": "openssl", "algorithms": "md5", "sizes": [1024]}
    return Suite.model_validate({"cases": [usual | (case or {})], **settings})


def added_s(suite):
    launched = rounds.of(plan.for_device(suite, None), suite.rounds)
    launches = [(each, at, each.sizes_bytes) for each, own in launched.items() for at in own]
    return cooling.on_a_phone_s(launches, suite)


def test_the_estimate_holds_the_waits():
    long_rounds = {"protocol": {"native": {"samples": 10, "batch_ms": 4000}}, "rounds": 5}
    # The probe, the wait after it, and a quarter of each round of 40 s but the last.
    assert added_s(suite_of(**long_rounds)) == pytest.approx(3 + 12 + 4 * 10, abs=0.5)
    limited = suite_of(**long_rounds, cool_down={"limit_s": 2})
    assert added_s(limited) == pytest.approx(3 + 2 + 4 * 2, abs=0.5)
    # One wait stands between two soaks, and it has one limit.
    soaks = suite_of({"experiment": "soak"}, rounds=5)
    assert added_s(soaks) == pytest.approx(3 + 5 * 120, abs=0.5)
