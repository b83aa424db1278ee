"""Times a suite against its estimate, on a scripted Pixel whose only sensor is `dumpsys`.

    PYTHONPATH=tests python -m experiments.duration [SUITE] [--warm-c 0 5]

It needs the test phone and its ART. The phone has this computer's speed, so keep that idle.
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import phones.lab
from cipherclock.common.console import duration
from cipherclock.plan import cooling, plan, rounds, suite_file
from cipherclock.raw import facts
from experiments.scripted import tables_of
from phones import vendors
from study import CIPHERCLOCK


def estimate_s(suite):
    launched = rounds.of(plan.for_device(suite, facts.expected("x86_64", 34)), suite.rounds)
    launches = [(each, at, each.sizes_bytes) for each, own in launched.items() for at in own]
    return rounds.estimate_s(launched) + cooling.on_a_phone_s(launches, suite)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("suite", nargs="?", default="quick")
    options.add_argument("--warm-c", nargs="+", type=int, default=[0, 5])
    asked = options.parse_args()
    phones.lab.require()
    expected_s = estimate_s(suite_file.load(asked.suite))
    for warm_c in asked.warm_c:
        with tempfile.TemporaryDirectory() as folder, phones.lab.Lab(Path(folder, "lab")) as lab:
            warms = f"[ -e /data/asked ] && now={35 + warm_c} || now=35; : >/data/asked"
            vendors.warm_pixel(lab, warms, art=True)
            study = lab.study()
            study.configure(suite=asked.suite)
            study.run(*CIPHERCLOCK, "stage", "build")
            start_s = time.monotonic()
            printed = study.run()
            taken_s = time.monotonic() - start_s
            waited_s = tables_of(study)["waits"].query("purpose == 'cool'")["waited_s"].sum()
        assert re.search(f"in about {duration(expected_s)}", printed), printed
        print(
            f"{warm_c} °C warm: {taken_s:.0f} s, of which {waited_s:.0f} s cooling; estimate "
            f"{expected_s:.0f} s; ratio {taken_s / expected_s:.2f}"
        )


if __name__ == "__main__":
    main()
