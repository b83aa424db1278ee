"""Each maker's quirks end in right results, or in a message with the right remedy."""

import os

import pytest

import needs
from cipherstats.experiments import energy
from experiments import scripted
from experiments.scripted import FAST, study_of, tables_of
from phones import vendors
from study import CIPHERCLOCK, SUITE, finish, wait_until

BRIEF = SUITE.replace("openssl", "mbedtls").replace("rounds: 3", "rounds: 1")
two_cpus = pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0), reason="needs CPUs 0 and 1")


def state(phone, *names):
    return [(phone.data / name).read_text().strip() for name in names]


def held_in_a_job(phone, study):
    """Starts a job, and returns once it is in its second case, where it stays."""
    phone.faults.set("gate 1")
    process = study.start()
    wait_until(study.stored_cases, process)
    return process


def settings(phone):
    return state(phone, "stay_on_while_plugged_in", "screen_off_timeout")


@two_cpus
def test_a_snapdragon_in_fixed_performance_mode_is_a_series_apart_and_not_throttled(lab):
    phone = vendors.snapdragon(lab)
    study = study_of(lab, f"{BRIEF}{FAST}fixed_performance: true\n")
    study.run()
    tables = study.exported()
    found = tables.cases[["variant", "status", "cpu", "pinned", "throttled"]].drop_duplicates()
    assert found.to_numpy().tolist() == [["fixed performance", "measured", 1, True, False]]
    assert "1 × Kryo 4xx Gold at 2.40 GHz" in tables.devices["clusters"][0]
    assert '"1500000"' in next(study.folder.glob("data/raw/*.jsonl")).read_text()
    assert state(phone, "fixed_performance", "wake_locks") == ["false", "0"]

    (phone.data / "fixed_performance").unlink()
    study.configure(name="refused")
    stored = study.stored_cases()
    assert "Remove `fixed_performance` from the suite" in study.run(status=1)
    assert study.stored_cases() == stored
    assert state(phone, "wake_locks") == ["0"]


@two_cpus
def test_an_unplugged_phone_holds_a_wake_lock_and_lets_go_of_it_by_itself(lab):
    phone, study = vendors.snapdragon(lab), lab.study().use_faulty_payload()
    study.configure(patience_s=0)
    process = held_in_a_job(phone, study)
    phone.stop_adbd()
    finish(process, 1)
    assert [*state(phone, "wake_locks"), *settings(phone)] == ["1", "7", "30000"]
    phone.faults.set("none")
    [journal] = phone.root.glob("jobs/*/journal.jsonl")
    wait_until(lambda: '"record":"end"' in journal.read_text())
    assert [*state(phone, "wake_locks"), *settings(phone)] == ["0", "0", "30000"]


def test_android_8_is_held_awake_by_its_screen_even_after_a_crash_and_is_cleaned(lab):
    phone, study = vendors.android_8(lab), lab.study().use_faulty_payload()
    process = held_in_a_job(phone, study)
    assert settings(phone) == ["7", "2147483647"]
    phone.kill("runner")
    assert '"No data transfer"' in finish(process, 1)
    assert settings(phone) == ["0", "30000"]
    assert not (phone.root / "payload/oat").exists()

    (study.folder / "suite.yaml").write_text(f"{SUITE}fixed_performance: true\n")
    study.run()
    assert set(study.exported().cases["reason"]) == {
        "fixed performance mode needs Android 11 or newer"
    }


def test_a_xiaomi_that_refuses_settings_and_apps_loses_only_the_apps_series(lab):
    needs.installed(*needs.APK_TOOLS)
    phone = vendors.xiaomi(lab)
    study = study_of(lab, BRIEF.replace("mbedtls", "[mbedtls, platform]") + "android_routes: apk\n")
    printed = study.run()
    assert "may sleep" in printed
    assert '"USB debugging (Security settings)"' in printed
    assert '"Install via USB"' in printed
    assert "put back" not in printed
    cases = study.exported().cases
    assert cases.groupby(["route", "status"]).size().to_dict() == {
        ("apk", "unsupported"): 6,
        ("native", "measured"): 6,
    }
    assert "INSTALL_FAILED_USER_RESTRICTED" in cases["reason"].max()

    assert "reusing 6 of 12" in study.run()
    assert (phone.data / "installs").read_text() == "\n\n"
    phone.power_off()
    lab.adb("disconnect")
    assert "using the stored results" in study.run()
    assert len(study.exported().cases) == 12


def test_a_refused_undo_is_reported_and_made_up_for_by_the_next_run(lab):
    phone, study = vendors.guarded(lab, "realme"), lab.study().use_faulty_payload()
    (phone.data / "guarded").unlink()
    process = held_in_a_job(phone, study)
    phone.write("data/guarded", "")
    phone.faults.set("none")
    printed = finish(process)
    assert "refused to put back screen-timeout and stay-awake" in printed
    assert '"Disable permission monitoring"' in printed
    (phone.data / "guarded").unlink()
    study.run()
    assert settings(phone) == ["0", "30000"]


def test_a_samsungs_stale_battery_is_read_afresh(lab):
    vendors.samsung(lab, scripted.draws(125, 500))
    study = study_of(lab, scripted.energy_suite(rounds=1))
    assert "warning" not in study.run()
    tables = tables_of(study)
    assert scripted.quantity(tables, "battery current")["source"] == "cmd battery get -f"
    assert list(tables["energy_windows"].eval("voltage_v * current_a")) == pytest.approx([2, 0.5])


@pytest.mark.parametrize(
    ("files", "word"),
    [({}, "cannot resolve the load"), ({"current_now": -300}, "only its current will give")],
)
def test_a_mediateks_coarse_counter_is_named_before_it_is_unplugged(lab, files, word):
    vendors.mediatek(lab, status="Charging", **files)
    before, _, _ = study_of(lab, scripted.energy_suite()).run(status=1).partition("unplug it")
    assert word in before
    assert "steps of 50 mAh" in before
    assert "energy.window_s above 1392" in before


@pytest.mark.parametrize(("powered", "status"), [("false", 0), ("true", 1)])
def test_android_decides_whether_a_battery_that_is_not_charging_has_a_charger(lab, powered, status):
    phone = scripted.with_battery(lab.add_phone(), status="Not charging", current_now=-300)
    scripted.script(phone, vendors.dumped(USB_powered=powered))
    study = study_of(lab, scripted.energy_suite(rounds=1))
    assert ("a charger is connected" in study.run(status=status)) == (powered == "true")
    if not status:
        assert list(tables_of(study)["energy_windows"]["obstacle"]) == ["", ""]


def test_a_retail_pixel_refuses_its_rails_and_must_be_unplugged(lab):
    vendors.pixel(lab, scripted.draws(1, 500))
    printed = study_of(lab, scripted.energy_suite(rounds=1)).run(status=1)
    assert "unplug it within" in printed
    assert "a charger is connected" in printed


def test_a_rooted_pixels_rails_give_the_cpus_energy_while_it_charges(lab):
    vendors.pixel(lab, scripted.draws(1, 500), has_root=True)
    study = study_of(lab, scripted.energy_suite())
    assert "unplug" not in study.run()
    tables = tables_of(study)
    windows = tables["energy_windows"]
    assert set(windows["obstacle"]) == {"a charger was connected"}
    # A reading adds 1 J to the CPU's two rails, and another 0.5 J to the GPU's.
    loads_j = windows.loc[windows["phase"] == "load", "rails_j"]
    assert list(loads_j) == pytest.approx(list(loads_j.round().clip(lower=1)))
    assert (windows.loc[windows["phase"] == "idle", "rails_j"] < 0.1).all()
    found = energy.estimates(windows)[["method", "pairs"]]
    assert found.to_numpy().tolist() == [["power rails (the CPU alone)", 2]]


def test_termux_is_told_that_energy_needs_adb(lab):
    phone = vendors.samsung(lab, ":")
    for name in ("cmd", "dumpsys"):
        phone.add_command(name, "exit 1")
    phone.start_sshd()
    study = study_of(lab, scripted.energy_suite(rounds=1))
    study.configure(targets=["termux://127.0.0.1:8022"])
    assert "measure energy over adb" in study.run()


def test_only_the_abis_of_attached_phones_are_built(lab):
    def built():
        printed = study.run(*CIPHERCLOCK, "stage", "build")
        return printed, [each.parent.name for each in study.folder.glob("build/payload/*/runner")]

    study = study_of(lab, BRIEF)
    printed, abis = built()
    assert ("No phone answers" in printed, abis) == (True, [])
    lab.add_phone()
    assert built()[1] == ["x86_64"]
