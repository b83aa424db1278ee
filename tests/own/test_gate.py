"""`cipherclock gate`. No verdict here rests on less than a factor of ten in time."""

import json
import re
from xml.etree import ElementTree

import pytest

from own import acme
from study import CIPHERCLOCK, ROOT

SLOW = f"for (volatile int n = 0; n < 500; n++) {acme.CALL}"


def gate(study, old, new, within, *more, status):
    acme.in_c(study.folder, "before")
    acme.in_c(study.folder, "after", old, new)
    acme.suite(study.folder, {name: f"sources: libs/{name}" for name in ("before", "after")})
    printed = study.run(
        *(*CIPHERCLOCK, "gate", "--suite=suite.yaml", "--out=out", f"--within={within}"),
        "--budget-s=1",
        *(more or ["--baseline=before", "--candidate=after"]),
        status=status,
    )
    return printed, json.loads((study.folder / "out/gate.json").read_text())


def test_a_slower_candidate_is_stopped(study):
    printed, found = gate(study, acme.CALL, SLOW, "3%", status=1)
    [case] = found["cases"]
    assert (found["passed"], case["verdict"]) == (False, "slower")
    assert case["ratio_low"] > 10
    assert re.search(r"Not passed:\*\* after 0.1 \(\w{8}\) against before 0.1", printed)
    assert case["candidate_ns"] == pytest.approx(case["baseline_ns"] * case["ratio"])
    assert not found["identical"]

    [suite] = ElementTree.parse(study.folder / "out/junit.xml").getroot()
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("1", "1", "0")
    assert suite.find("testcase[@name='sha-256 hash at 64 B']/failure").get("type") == "slower"
    hashed = suite.find("properties/property[@name='candidate.content_sha256']")
    assert hashed.get("value") == found["candidate"]["content_sha256"]

    measures = json.loads((study.folder / "out/bencher.json").read_text())["sha-256 hash at 64 B"]
    assert measures["latency"] == {"value": pytest.approx(case["candidate_ns"])}
    bounds = {"value": "ratio", "lower_value": "ratio_low", "upper_value": "ratio_high"}
    assert measures["time-ratio"] == pytest.approx({key: case[n] for key, n in bounds.items()})


def test_it_holds_the_first_call_the_slowest_calls_memory_and_code(study):
    costly = f"""static const volatile uint8_t table[1 << 20] = {{1}};
  static volatile uint8_t room[8 << 20];
  static size_t calls;
  for (size_t at = 0; !calls && at < sizeof room; at += 64) room[at] = table[at % sizeof table];
  for (volatile int n = 0; calls % 20 == 19 && n < 100; n++) {acme.CALL}
  calls++;
  {acme.CALL}"""
    acme.in_c(study.folder, "before")
    acme.in_c(study.folder, "after", acme.CALL, costly)
    suite = acme.suite(
        study.folder, {name: f"sources: libs/{name}" for name in ("before", "after")}
    )
    names = ("first-call", "single-calls", "memory", "code-size")
    groups = "".join(f"\n  - {{algorithms: sha-256, sizes: 64, experiment: {n}}}" for n in names)
    suite.write_text(re.sub("cases: .*", f"cases:{groups}", suite.read_text()))
    command = (*CIPHERCLOCK, "gate", "--suite=suite.yaml", "--budget-s=1")
    printed = study.run(
        *command, "--within=50%", "--out=up", "--baseline=before", "--candidate=after", status=1
    )
    cases = {
        each["measure"]: each
        for each in json.loads((study.folder / "up/gate.json").read_text())["cases"]
    }
    assert {name: each["verdict"] for name, each in cases.items()} == {
        **dict.fromkeys(["first call", "99th percentile"], "slower"),
        **dict.fromkeys(["memory", "code size"], "larger"),
    }
    assert cases["code size"]["baseline_bytes"] < 10_000
    assert cases["code size"]["candidate_bytes"] == pytest.approx(1 << 20, rel=0.02)
    assert "99th percentile" in printed
    measures = json.loads((study.folder / "up/bencher.json").read_text()).values()
    assert sorted(map(min, measures)) == ["bytes", "bytes", "latency", "latency"]
    study.run(*command, "--within=50%", "--out=down", "--baseline=after", "--candidate=before")


def test_the_manual_s_recipe_takes_a_fresh_baseline_in_a_workspace_that_is_kept(study):
    manual = (ROOT / "docs/gate.md").read_text()
    manual = manual[manual.index("## In CI") :]
    [suite], [recipe] = (
        re.findall(rf"```{kind}\n(.*?)```", manual, re.S) for kind in ("yaml", "sh")
    )
    brief = f"{acme.BRIEF}precision: 2%\nbudget_s: 1\n{suite.replace('[64, 16KiB]', '64')}"
    (study.folder / "gate.yaml").write_text(brief)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    study.run(*git, "init", "--quiet", "--initial-branch=main")
    study.run(*git, "remote", "add", "origin", ".")

    def commit():
        study.run(*git, "add", "libs")
        study.run(*git, "commit", "--quiet", "--message=change")

    adapter = acme.in_c(study.folder, "acme", acme.CALL, SLOW)
    commit()
    adapter.write_text(adapter.read_text().replace(SLOW, acme.CALL))
    study.run("sh", "-c", recipe)
    commit()
    adapter.write_text(adapter.read_text().replace(acme.CALL, SLOW))
    assert "1 slower" in study.run("sh", "-c", recipe, status=1)

    study.run(*git, "remote", "remove", "origin")
    study.run("sh", "-c", recipe, status=128)
    assert not (study.folder / "gate").exists()


def test_two_sides_with_the_same_content_get_a_remark(study):
    printed, found = gate(study, acme.CALL, acme.CALL, "99%", status=0)
    assert found["identical"]
    assert "Both sides have the same content" in printed


def test_a_faster_one_passes_and_its_version_stays_text(study):
    new = f"{SLOW}\n  return 32;\n}}\n" + 'const char *adapter_version(void) { return "<b>|*"; }'
    old = f'{acme.CALL}\n  return 32;\n}}\n\nconst char *adapter_version(void) {{ return "0.1"; }}'
    _, found = gate(study, old, new, "3%", "--baseline=after", "--candidate=before", status=0)
    assert (found["baseline"]["library"], found["baseline"]["version"]) == ("after", "<b>|*")
    junit = ElementTree.parse(study.folder / "out/junit.xml")
    assert junit.find(".//property[@name='baseline.version']").get("value") == "<b>|*"
    assert junit.find(".//failure") is None
    assert [each["verdict"] for each in found["cases"]] == ["passed"]
    assert (found["cases"][0]["long_rounds"], found["cases"][0]["rarest_launch"]) == (5, 12)
    assert r"against after \<b\>\|\*" in (study.folder / "out/gate.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [(acme.CALL, "", "failed"), ('"sha-256"', '"sha-512"', "lost its support")],
)
def test_a_candidate_that_does_no_work_is_not_the_faster(study, old, new, verdict):
    _, found = gate(study, old, new, "3%", status=1)
    [case] = found["cases"]
    assert (case["verdict"], case["ratio"]) == (verdict, None)
    assert case["reason"]
    assert json.loads((study.folder / "out/bencher.json").read_text()) == {}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--candidate=OpenSSL", "--within=3%"], "openssl is the baseline too"),
        (["--candidate=mbedtls", "--within=3"], "Write a percentage above zero"),
        (["--candidate=acme", "--within=3%"], '--candidate: unknown library "acme"'),
        (
            ["--candidate=mbedtls", "--within=3%", "--suite=quick"],
            "cannot judge the experiment jni",
        ),
        (["--candidate=mbedtls", "--within=3%", "--algorithm=speck128-256-gcm"], "supports none"),
    ],
)
def test_what_cannot_be_gated_is_bad_input(study, options, said):
    assert said in study.run(*CIPHERCLOCK, "gate", "--baseline=openssl", *options, status=2)
