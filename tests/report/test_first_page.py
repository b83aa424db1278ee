import re

import pytest

from cipherclock.report.pages import front
from cipherstats import Results, compare
from report.study import analysed, make_study
from stats.simulation import join, judged, simulate


@pytest.mark.parametrize("yardstick", [1.0, 1.5])
def test_it_says_why_a_busy_device_has_wide_intervals(yardstick):
    samples = judged(simulate(1, sizes=[64, 800]).assign(yardstick=yardstick))
    summary = Results.of(samples).summary
    said = front._precision(summary, compare(samples))
    assert ("In 2 cases the core was seldom unshared" in said) == (yardstick > 1)


def openings(folder, platform_factor, devices=("model",)):
    def series(seed, factor, **names):
        return simulate(
            seed, fixed_ns=100 * factor, per_byte_ns=factor, sizes=[16, 1024, 16384], **names
        )

    samples = join(
        *(series(1, 1, device=each) for each in devices),
        *(
            series(2, platform_factor, device=each, library="platform", route="jvm")
            for each in devices
        ),
    )
    lead = {"device": devices[0], "kind": "simulated"}
    return front._answer(analysed(make_study(folder, samples)), lead).openings


def test_it_answers_for_1_kib_with_the_gain_over_the_default(tmp_path):
    common, own = openings(tmp_path, 3, ("one", "other"))
    assert common.startswith("To encrypt 1 KiB on all 2 devices, use AES-128-GCM in OpenSSL")
    found = re.match(
        r"one \(simulated\): To encrypt 1 KiB, use AES-128-GCM in OpenSSL \(Apache-2.0\)\. "
        r"In the same rounds it is \S+ \((\S+) to (\S+)\) times as fast as the platform's default, "
        r"and saves 2\.\d+ µs",
        own,
    )
    assert float(found[1]) < 3 < float(found[2])


def test_it_claims_no_gain_where_the_default_is_fastest(tmp_path):
    [said] = openings(tmp_path, 0.5)
    assert "use AES-128-GCM in platform" in said and "It is the default" in said
    assert "times as fast" not in said
