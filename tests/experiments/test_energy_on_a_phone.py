"""Energy, end to end, on a test phone whose scripted battery gives 0.5 W idle and 2 W loaded."""

import pytest

from cipherclock.common import tar
from cipherclock.tidy import tidy
from cipherstats.experiments import energy
from experiments import scripted
from experiments.scripted import BATTERY, draws, energy_suite, quantity, study_of, tables_of
from study import CIPHERCLOCK


def phone_with_current(lab, per_ma, **values):
    phone = scripted.with_battery(lab.add_phone(), current_now=125 * per_ma, **values)
    scripted.script(phone, draws(125 * per_ma, 500 * per_ma) + f"echo $now >{BATTERY}/current_now")
    return phone


@pytest.mark.parametrize(
    ("per_ma", "unit"),
    [
        (-1000, "µA, negative when discharging"),
        (1000, "µA, positive when discharging"),
        (-1, "mA, negative when discharging"),
        (1, "mA, positive when discharging"),
    ],
)
def test_either_sign_and_unit_of_current_gives_the_same_power(lab, per_ma, unit):
    phone_with_current(lab, per_ma, charge_counter=3_000_000)
    study = study_of(lab, energy_suite())
    study.run()

    tables = tables_of(study)
    assert quantity(tables, "battery current")["unit"] == unit
    power_w = tables["energy_windows"].eval("voltage_v * current_a")
    assert list(power_w) == pytest.approx([2, 0.5] * 2)
    outcomes = energy.estimates(tables["energy_windows"]).set_index("method")["outcome"]
    assert outcomes["charge counter"] == "below resolution"
    assert f'"{500 * per_ma}"' in next(study.folder.glob("data/raw/*.jsonl")).read_text()


def test_a_charging_phone_gives_no_figure_and_resumes_once_unplugged(lab):
    phone = phone_with_current(lab, -1, status="Charging")
    study = study_of(lab, energy_suite())
    printed = study.run(status=1)
    assert "unplug it within" in printed
    assert "a charger is connected" in printed
    assert study.stored_cases() == 0

    scripted.with_battery(phone)
    study.run()
    assert list(energy.estimates(tables_of(study)["energy_windows"])["pairs"]) == [2]


def test_a_charger_connected_during_the_load_voids_the_pair(lab):
    phone = scripted.with_battery(lab.add_phone(), current_now=-300)
    plugs = f"""case $doing in *'"launch"'*) echo Charging >{BATTERY}/status ;; esac"""
    scripted.script(phone, plugs)
    study = study_of(lab, energy_suite(rounds=1))
    study.run()

    tables = tables_of(study)
    estimates = energy.estimates(tables["energy_windows"])
    assert estimates["joules_per_mib"].isna().all()
    [answer] = energy.answer(estimates, tables["cases"])
    assert answer.endswith("has no figure, because a charger was connected.")


def test_dumpsys_alone_serves_and_none_of_its_private_lines_is_kept(lab):
    phone = lab.add_phone()
    battery = (
        draws(100, 400)
        + """
      read -r left </data/charge; echo $((left - now)) >/data/charge; echo $now >/data/drain
      printf '  USB powered: false\\r\\n  present: true\\r\\n  voltage: 4000\\r\\n'
      printf '  Charge counter: %s\\r\\n  LLB CAL: private-date\\r\\n' $left"""
    )
    stats = """read -r drain </data/drain
      case $2 in --reset) echo 'Battery stats reset.' ;; *) [ $1 = batterystats ] || exit
        echo '  0 (2) 100 temp=301 top=u0a1:"com.private.app"'
        echo 'Statistics since last charge:'
        echo "    Capacity: 3000, Computed drain: 0.$drain, actual drain: 0"
        echo '    Uid u0a1: 9 ( private )' ;;
      esac"""
    phone.write("data/charge", "3000000\n")
    scripted.script(phone, battery, stats)
    study = study_of(lab, energy_suite(rounds=6, more=", batterystats: true").replace("0.4", "0.2"))
    study.run()

    tables = tables_of(study)
    assert quantity(tables, "battery charge")["source"] == "dumpsys battery"
    windows = tables["energy_windows"]
    assert list(windows["stats_mah"]) == [0.4, 0.1] * 6
    assert (windows["counter_mah"].dropna() > 0).all()
    assert "batterystats (the system's estimate)" in set(energy.estimates(windows)["method"])
    assert "private" not in next(study.folder.glob("data/raw/*.jsonl")).read_text()


def test_a_bundle_measures_energy_with_no_computer_attached(lab):
    phone = phone_with_current(lab, -1000)
    study = study_of(lab, energy_suite())
    study.run(*CIPHERCLOCK, "bundle", "--suite", "suite.yaml", "--abi", "x86_64", "--out", "b.tgz")
    tar.unpack(study.folder / "b.tgz", phone.data / "bundle")
    phone.shell("cd /data/bundle && sh run.sh")

    windows = tidy.load([*phone.data.glob("bundle/results/*.jsonl")]).experiments["energy_windows"]
    assert list(windows.eval("voltage_v * current_a")) == pytest.approx([2, 0.5] * 2)
