"""Rounds in time slots, on a test phone whose scripted time zone moves its clock on by days."""

import signal
import time

from cipherstats.experiments import time_of_day
from experiments.scripted import MD5, study_of, tables_of
from study import finish

SLOTS = "experiment: time-of-day\ntime_of_day: {slots: {day: 06:00-18:00, night: 18:00-06:00}}\n"


def set_clock(phone, halves):
    """`halves` is shell arithmetic for the half days that have passed since a noon two days ago."""
    noon_min = 12 * 60 - int(time.time()) // 60 % 1440 - 2 * 1440
    phone.add_command(
        "date",
        f"""ended=$(cat jobs/*/journal.jsonl | grep -c '"record":"exit"')
        m=$(({noon_min} + 720 * ({halves}))) sign=+
        [ $m -ge 0 ] || m=$((-m)) sign=-
        printf '%s%02d%02d\\n' $sign $((m / 60)) $((m % 60))""",
    )


def test_five_days_give_one_round_in_each_slot_and_a_verdict(lab):
    set_clock(lab.add_phone(), "ended")
    study = study_of(lab, f"rounds: 10\n{SLOTS}cases: {{{MD5}}}\n")
    study.run()

    cells = time_of_day.cells(tables_of(study)["experiment_samples"])
    # A night that runs past midnight belongs to the day on which it began.
    assert list(cells.groupby("day")["slot"].agg(list)) == [["day", "night"]] * 5
    effects = time_of_day.effects(cells)
    assert effects["ratio_low"].notna().all()
    assert "too few days" not in time_of_day.answer(effects)[0]


def test_a_campaign_can_be_stopped_between_slots_and_never_uses_one_twice(lab):
    phone = lab.add_phone()
    set_clock(phone, "0")
    study = study_of(lab, f"rounds: 2\n{SLOTS}cases: {{{MD5}}}\n")
    for _ in range(2):
        process = study.start()
        assert any("round 2 waits for the next time slot" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        finish(process, 130)
        assert study.stored_cases() == 1

    set_clock(phone, "1")
    assert "reusing 1 of 2" in study.run()
    effects = time_of_day.effects(time_of_day.cells(tables_of(study)["experiment_samples"]))
    assert list(effects["slot"]) == ["day", "night"]
    assert "too few days to conclude: 1 with two slots" in time_of_day.answer(effects)[0]
