"""`cipherclock gate`. No verdict here rests on less than a factor of ten in time."""

import json

import pytest

from own import acme
from study import CIPHERCLOCK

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
    assert "**Not passed:** after 0.1 against before 0.1" in printed


def test_a_faster_one_passes_and_its_version_stays_text(study):
    new = f"{SLOW}\n  return 32;\n}}\n" + 'const char *adapter_version(void) { return "<b>|*"; }'
    old = f'{acme.CALL}\n  return 32;\n}}\n\nconst char *adapter_version(void) {{ return "0.1"; }}'
    _, found = gate(study, old, new, "3%", "--baseline=after", "--candidate=before", status=0)
    assert found["baseline"] == {"library": "after", "version": "<b>|*"}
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
