"""What the report says of any two things, held against simulations with a known truth."""

import html
import re

import pandas as pd
import pytest

from cipherclock.commands import analyze
from cipherclock.tidy.stage import algorithms
from cipherstats import Results, Thresholds, plots, ratio, read_csv
from cipherstats.page import Page
from cipherstats.present import answers, contrasts, exchanges, views
from report.study import make_study, reported
from stats.simulation import join, simulate

CALM = {"launch_noise": 0.001, "sample_noise": 0.001, "samples": 2, "fixed_ns": 0}
SIZES = [1024, 16384]


def bulk(seed, cost_ns=1.0, **names):
    return simulate(seed, **CALM | {"sizes": SIZES, "per_byte_ns": cost_ns} | names)


def operation(seed, time_ns, algorithm, operation):
    named = {"algorithm": algorithm, "operation": operation}
    return simulate(seed, **CALM | {"sizes": [0], "fixed_ns": time_ns}, **named)


def plain(sentences):
    """Without the device's name and the intervals."""
    [sentence] = sentences
    return re.sub(r" \([\d.,]+ to [\d.,]+\)", "", sentence.partition(": ")[2])


def opening(samples):
    results = Results.of(samples)
    return plain(answers.speeds(views.headline(views.rates(results.times), 2), results.comparison))


def test_throughput_opens_with_the_algorithms_in_use_and_calls_no_tie_a_win():
    others = [
        bulk(2, 0.1, algorithm="rc4-128"),
        bulk(3, 0.2, hardware="off"),
        bulk(4, 4, library="mbedtls"),
        bulk(5, 2, algorithm="sha-256", operation="hash"),
    ]
    said = opening(join(bulk(1, 1.25), *others))
    assert said == (
        "to encrypt 16 KiB with AES-128-GCM, OpenSSL is fastest, at 800 MB/s; Mbed TLS reaches "
        "250 MB/s. To hash 16 KiB with SHA-256, OpenSSL reaches 500 MB/s."
    )
    said = opening(join(bulk(1, 1.25), bulk(6, 1.28, library="wolfcrypt"), *others))
    assert "is not shown to beat wolfCrypt; Mbed TLS reaches 250 MB/s." in said
    assert "fastest" not in said


def test_a_tie_names_the_route_that_ties():
    costs_ns = {"apk": 1.0, "app_process": 1.01, "jvm": 4}
    routes = (bulk(at, ns, library="tink", route=n) for at, (n, ns) in enumerate(costs_ns.items()))
    assert "beat Tink (app_process); Tink (JVM) reaches 250 MB/s." in opening(join(*routes))


def test_a_whole_exchange_counts_both_sides_keys():
    costs_ns = {
        ("x25519", "keygen"): 1e4,
        ("x25519", "agree"): 4e4,
        ("ml-kem-768", "keygen"): 2e4,
        ("ml-kem-768", "encapsulate"): 1e4,
        ("ml-kem-768", "decapsulate"): 3e4,
    }
    samples = join(*(operation(at, ns, *task) for at, (task, ns) in enumerate(costs_ns.items())))
    found = exchanges.against_classical(Results.of(samples).launches, algorithms(), Thresholds())
    expected = {"whole key exchange": 0.6, "keygen": 2, "encapsulate": 0.25, "decapsulate": 0.75}
    assert found.set_index("operation")["ratio"].to_dict() == pytest.approx(expected, rel=0.01)
    assert (found["ratio_low"] < found["ratio"]).all()
    said = plain(contrasts.post_quantum(found))
    start = "for a whole key exchange in OpenSSL, ML-KEM-768 takes"
    assert said == f"{start} {found['ratio'][0]:.3f} times as long as X25519."


def test_strongbox_is_set_against_the_default_place():
    samples = join(bulk(1), bulk(2, 50, variant="StrongBox")).assign(library="keystore")
    assert plain(contrasts.hardware(Results.of(samples).ratios)) == (
        "to encrypt 16 KiB in Keystore, AES-128-GCM takes 50.0 times as long with its key in "
        "StrongBox as in the default place."
    )


def test_an_undecided_ratio_is_called_so():
    noisy = (
        bulk(seed, algorithm=name, launch_noise=0.2)
        for seed, name in enumerate(["aes-128-gcm", "chacha20-poly1305"])
    )
    found = Results.of(join(*noisy)).ratios
    assert set(found["verdict"]) == {"undecided"}
    assert plain(contrasts.algorithms(found)).endswith("cannot tell whether the two differ.")


@pytest.mark.parametrize(("slower", "is_chance"), [(4, True), (20, False)])
def test_a_few_changes_among_many_cases_are_put_down_to_chance(slower, is_chance):
    found = Results.of(two_conditions()).ratios.query("factor == 'condition' and device == 'x'")
    table = join(*[found] * 25).assign(verdict=["slower"] * slower + ["undecided"] * (100 - slower))
    [said] = contrasts.before_and_after(table, "condition", Thresholds(), "")
    assert ("by chance" in said) == is_chance


def two_conditions():
    """Three devices, on which `saver` doubles every time."""
    parts = []
    for at, (device, library) in enumerate((d, n) for d in "xyz" for n in ("openssl", "mbedtls")):
        named = {"device": device, "library": library}
        after = bulk(at, 2, **named, campaign="friday", condition="saver")
        before = bulk(at + 9, **named, campaign="monday", condition="default")
        parts += [
            after,
            before.assign(launch=before["launch"] + 1000, variant="condition: default"),
        ]
    return join(*parts)


@pytest.mark.parametrize(
    ("by", "legend"),
    [
        ("condition", ["default", "saver"]),
        ("device", ["x", "y", "z"]),
        ("size_bytes", ["1 KiB", "16 KiB"]),
        ("library", ["mbedtls", "openssl"]),
    ],
)
def test_any_column_can_be_the_series_of_a_figure(by, legend):
    chart = next(plots.series(two_conditions(), by))
    assert [text.get_text() for text in chart.figure.legends[0].get_texts()] == legend
    assert "(simulated)" in chart.caption


def test_a_figure_of_ratios_draws_the_table():
    table = ratio(two_conditions(), {"condition": "saver", "device": "x"}, {"condition": "default"})
    [chart] = plots.ratios(table)
    [axes] = chart.figure.axes
    assert axes.get_title().split() == ["saver", "/", "default:", "aes-128-gcm", "encrypt"]
    drawn = [y for line in axes.lines if line.get_marker() != "None" for y in line.get_ydata()]
    assert sorted(drawn) == sorted(table["ratio"]) and len(drawn) == 4


def test_ratios_share_the_scale_of_those_that_are_drawn():
    costs_ns = {"aes-128-gcm": 1, "aes-256-gcm": 1.2, "chacha20-poly1305": 3, "3des-192-cbc": 90}
    samples = join(*(bulk(at, ns, algorithm=n) for at, (n, ns) in enumerate(costs_ns.items())))
    samples = join(samples, samples.assign(operation="decrypt"))
    others = {"algorithm": list(costs_ns)[1:]}
    [chart] = plots.ratios(ratio(samples, others, {"algorithm": "aes-128-gcm"}), limit=3)
    [(low, high)] = {axes.get_ylim() for axes in chart.figure.axes}
    assert low < 1 and 3 < high < 6


@pytest.mark.slow
def test_analyze_draws_devices_and_conditions_side_by_side(tmp_path):
    analyze.write_results(two_conditions(), tmp_path)
    drawn = {path.name.partition("-")[0] for path in tmp_path.glob("figures/*.svg")}
    assert {"devices", "fleet", "conditions"} <= drawn
    assert set(read_csv(tmp_path / "tables/fleet.csv")["devices"]) == {3}


@pytest.mark.slow
def test_conditions_get_a_chapter_and_the_studies_see_only_the_leading_one(tmp_path, monkeypatch):
    samples = two_conditions()
    study = make_study(tmp_path, samples)
    held = samples[["device", "kind", "campaign", "condition"]].drop_duplicates()
    held.assign(began="", system="", fingerprint="").to_parquet(
        study / "data/tidy/campaigns.parquet"
    )
    first = reported(study, "campaigns")
    assert "Results were measured under “saver”, unless" in html.unescape(first.read_text())
    chapter = html.unescape(first.with_name("chapter-campaigns.html").read_text())
    assert chapter.count("times as long under “saver” as with no stated condition") == 3
    assert chapter.count("All 4 cases are slower.") == 3
    table = pd.read_csv(study / "results/tables/campaigns/conditions.csv")
    assert list(table["ratio"]) == pytest.approx([2] * 12, rel=0.01)

    monkeypatch.chdir(study)
    assert set(Page("any", other_conditions=False).results.summary["condition"]) == {"saver"}
