"""The built-in suites hold every case that their studies printed."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from cipherclock.common import resources
from cipherclock.plan import plan, rounds, suite, suite_file
from cipherclock.tidy import published
from payloads import command, measure

PUBLISHED = Path(__file__).parents[2] / "data/published"
CASE = ["library", "algorithm", "operation", "scope", "hardware", "variant", "size_bytes"]


@cache
def supported(name):
    words = [sys.executable, "-m", "cipherclock", "plan", "--suite", name, "--json"]
    rows = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return {tuple(row[column] for column in CASE) for row in rows}


def printed(study):
    rows = published.read(PUBLISHED).query("study == @study and algorithm != 'jni-string'")
    rows = rows.dropna(subset="time_ns").astype(dict.fromkeys(CASE[:-1], "str"))
    misprinted = (rows["table"] == "7.7") & (study == "perez2018")
    rows.loc[misprinted, ["library", "variant"]] = ["wolfcrypt", "default"]
    return set(rows[CASE].itertuples(index=False, name=None))


def test_perez2018_has_every_printed_case():
    assert len(printed("perez2018")) == 184
    assert printed("perez2018") <= supported("perez2018")


def test_the_thesis_own_protocol_has_just_its_cases_and_takes_138_hours():
    assert supported("perez2018-original") == printed("perez2018")
    planned = plan.for_device(suite_file.load("perez2018-original"), None)
    estimate_s = sum(each.estimate_s(size) for each in planned for size in each.sizes_bytes)
    assert round(estimate_s / 3600) == 138


def test_salkanovic2021_has_every_printed_case_in_the_platform_or_bouncy_castle():
    offered = {case[1:] for case in supported("salkanovic2021")}
    wanted = {case[1:] for case in printed("salkanovic2021")}
    assert len(offered) == 688
    assert wanted <= offered
    # The study only plotted these.
    assert {case[0] for case in offered - wanted} == {"chacha20", "chacha20-poly1305"}


def test_saraiva2019_has_every_printed_case():
    assert len(supported("saraiva2019")) == 114
    assert printed("saraiva2019") == supported("saraiva2019")


@pytest.mark.parametrize("name", ["oulehla", "ometov2021"])
def test_some_library_on_the_host_has_each_case(name):
    # Those in the scope setup move keys, as only Keystore does.
    planned = [
        each
        for each in plan.for_device(suite_file.load(name), None)
        if each.series.scope != "setup"
    ]
    wanted = {
        (each.series.algorithm, each.series.operation, each.series.variant or "default", size_bytes)
        for each in planned
        for size_bytes in each.sizes_bytes
    }
    assert len(wanted) >= 50
    assert wanted == {(case[1], case[2], case[5], case[6]) for case in supported(name)}


@pytest.mark.parametrize("study", ["perez2018", "salkanovic2021", "saraiva2019", "oulehla"])
@pytest.mark.exhaustive
def test_each_original_protocol_runs_with_its_windows_scaled_down(study, tmp_path):
    timing = getattr(
        suite_file.load(f"{study}-original").protocol, "native" if "saraiva" in study else "java"
    )
    scaled = {**timing.model_dump(), "batch_ms": 0.1, "warmup_ms": 0}
    scaled |= {"rest_ms": timing.rest_ms / 1e5, "pause_ms": timing.pause_ms / 1e4}
    path = tmp_path / "scaled.yaml"
    path.write_text(
        json.dumps({"extends": f"{study}-original", "protocol": {"native": scaled, "java": scaled}})
    )
    algorithm = "aes-256-ecb-pkcs5" if study == "oulehla" else "aes-128-gcm"
    chosen = suite.narrow(suite_file.load(str(path)), [], [algorithm], [], [128])
    first = plan.for_device(chosen, None)[0]
    [case] = measure(command(first.series.library), [first], tmp_path)
    assert (case["status"], len(case["samples"])) == ("measured", timing.samples)


def test_quick_stays_quick():
    chosen = suite_file.load("quick")
    planned = [each for each in plan.for_device(chosen, None) if not each.experiment]
    assert sum(each.is_java for each in planned) <= 6
    assert not {"boringssl", "cryptopp"} & {each.series.library for each in planned}
    assert rounds.estimate_s(rounds.of(planned, chosen.rounds)) < 200


def test_planning_loads_neither_numpy_nor_the_reference_code():
    code = (
        "import sys; from cipherclock import cli; cli._application(); "
        "from cipherclock.plan import plan, suite_file;"
        "plan.for_device(suite_file.load('quick'), None);"
        "sys.exit(bool({'numpy', 'Crypto', 'cipherclock.reference.challenge'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "path", sorted(resources.SUITES.glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_built_in_suite_loads_and_says_what_it_is(path):
    assert suite_file.load(path.stem).description
